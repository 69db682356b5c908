//go:build unix && !linux

package child

import "syscall"

// dieWithParent has no help from the kernel here. A child exits when its input ends.
func dieWithParent(*syscall.SysProcAttr) {}
