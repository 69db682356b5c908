package cli

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/assay-eval/assay/internal/render"
)

// style suits the writer, and makes suggested commands work as this one did.
func (a *app) style(w io.Writer) render.Style {
	style := render.StyleFor(w)
	style.Program = a.command()
	return style
}

// command writes a command to suggest, for the same program and project folder.
func (a *app) command(args ...string) string {
	if a.dir != "." {
		args = append([]string{"-C", a.dir}, args...)
	}
	return program(os.Args[0]) + strings.TrimPrefix(render.Command(args...), "assay")
}

var (
	// goRun matches where go run puts a program: its work folder, or the build cache.
	goRun = regexp.MustCompile(`/(b\d+/exe|[0-9a-f]{64}-d)/assay(\.exe)?$`)
	// nearby matches a relative path to assay that needs no quotes.
	nearby = regexp.MustCompile(`^[\w.-]+/([\w.-]+/)*assay(\.exe)?$`)
)

// program says how to start assay again, for someone who has not installed it.
func program(started string) string {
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
