package cli

import "github.com/assay-eval/assay/internal/cli/headroom"

// ballast returns the memory to keep alive during a command. A run keeps so little
// that the garbage collector would otherwise work all the time.
func ballast() []byte { return headroom.Memory }
