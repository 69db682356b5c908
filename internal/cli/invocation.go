package cli

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/assay-eval/assay/internal/view"
)

// style suits the writer, and makes suggested commands work as this one did.
func (a *program) style(w io.Writer) view.Style {
	style := view.StyleFor(w)
	style.Commands = a.commands()
	return style
}

// commands spells actions for the same program and project folder as this command.
func (a *program) commands() view.Commands {
	return view.Commands{Program: programName(os.Args[0]), Dir: a.dir}
}

var (
	// goRun matches where go run puts a program: its work folder, or the build cache.
	goRun = regexp.MustCompile(`/(b\d+/exe|[0-9a-f]{64}-d)/assay(\.exe)?$`)
	// nearby matches a relative path to assay that needs no quotes.
	nearby = regexp.MustCompile(`^[\w.-]+/([\w.-]+/)*assay(\.exe)?$`)
)

// programName says how to start assay again, for someone who has not installed it.
func programName(started string) string {
	switch path := filepath.ToSlash(started); {
	case goRun.MatchString(path):
		if _, err := os.Stat("cmd/assay"); err == nil {
			return "go run ./cmd/assay"
		}
	case nearby.MatchString(path):
		if _, err := exec.LookPath("assay"); err != nil {
			return started
		}
	}
	return "assay"
}
