// Command assay evaluates LLM applications and agents.
package main

import (
	"os"

	"github.com/assay-eval/assay/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
