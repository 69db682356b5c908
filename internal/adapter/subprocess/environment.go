package subprocess

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// Environment identifies the interpreter of a function as it is found now, however it
// is written: the program that it leads to, and its virtual environment. It is zero
// if there is no such interpreter, or the code is not a function that assay starts.
func (c *Code) Environment(ctx context.Context) evidence.ID {
	if c.Function.IsZero() || c.spec.isInCaller() {
		return evidence.ID{}
	}
	program, err := c.spec.program(c.dir)
	if err != nil {
		return evidence.ID{}
	}
	if filepath.Base(filepath.Dir(program)) == "shims" {
		program = c.behindWrapper(ctx, program)
	}
	info, err := os.Stat(program)
	if err != nil {
		return evidence.ID{}
	}
	virtual := ""
	if root := filepath.Dir(realPath(filepath.Dir(program))); isFile(filepath.Join(root, "pyvenv.cfg")) {
		virtual = c.portablePath(root)
	}
	// The size tells of another version in the same place.
	return evidence.Hash("environment", []any{c.portablePath(realPath(program)), info.Size(), virtual})
}

// behindWrapper asks a version manager's wrapper, such as pyenv's, which program it runs.
// If it cannot say, the wrapper stands for the program.
func (c *Code) behindWrapper(ctx context.Context, wrapper string) string {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	arguments := []string{"-p", "process.execPath"}
	if c.spec.isPython() {
		arguments = []string{"-I", "-c", "import sys; print(sys.executable)"}
	}
	cmd := exec.CommandContext(ctx, wrapper, arguments...) //nolint:gosec // the user's own interpreter
	cmd.Dir = c.dir
	output, err := cmd.Output()
	if program := strings.TrimSpace(string(output)); err == nil && isFile(program) {
		return program
	}
	return wrapper
}

// portablePath writes a path within the project from its folder, so that the project can move.
func (c *Code) portablePath(file string) string {
	if inside := relativePath(c.dir, file); filepath.IsLocal(inside) {
		return inside
	}
	return file
}
