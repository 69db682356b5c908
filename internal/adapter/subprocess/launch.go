package subprocess

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/secret"
)

// shimSettings tells a shim what to load.
type shimSettings struct {
	Role       Role    `json:"role"`
	Source     string  `json:"source"`
	Name       string  `json:"name"`
	EntryPoint string  `json:"entry_point"`
	Options    Options `json:"options"`
	// SidePipes moves the protocol from stdin and stdout to descriptors 3 and 4.
	SidePipes bool `json:"side_pipes"`
	// RelayPaths matches the paths of the model calls to hand to the relay. It is "" for none.
	RelayPaths string `json:"relay_paths"`
	// Shared has calls served side by side.
	Shared bool `json:"shared"`
	// MayFork says that descriptor 3 is a [template]'s socket, if the shim's process has the ID ProcessID.
	MayFork   bool `json:"may_fork"`
	ProcessID int  `json:"process_id"`
	// FindOnly has the entry point looked up, and not loaded.
	FindOnly bool `json:"find_only"`
	// NotContext is [notContext] for a target, and else empty.
	NotContext string `json:"not_context"`
	// NotView is [notView] for a judge or a metric, and else empty.
	NotView string `json:"not_view"`
}

// settings returns what the shim is to load.
func (s Spec) settings(role Role) shimSettings {
	source, name := splitReference(s.Python + s.JavaScript)
	return shimSettings{
		Role:       role,
		Source:     source,
		Name:       name,
		EntryPoint: s.EntryPoint,
		Options:    s.Options,
		SidePipes:  s.sidePipes(),
		NotContext: notContextOf[role],
		NotView:    notViewOf[role],
		RelayPaths: s.relayPaths(role),
		FindOnly:   s.findOnly,
	}
}

// sidePipes reports whether the protocol needs descriptors of its own. Python
// moves it off stdout by itself, which Node cannot do.
func (s Spec) sidePipes() bool { return s.JavaScript != "" && runtime.GOOS != "windows" }

// command prepares a process for the spec. The path dir is absolute.
func (s Spec) command(dir string) (*exec.Cmd, error) {
	program, err := s.program(dir)
	if err != nil {
		return nil, err
	}
	var arguments []string
	switch {
	case s.isPython():
		arguments = []string{"-c", pythonShim().start}
	case s.JavaScript != "":
		descriptor := "0"
		if s.sidePipes() {
			descriptor = "3"
		}
		arguments = []string{"-e", javaScriptShim().start, descriptor}
	default:
		arguments = s.Command[1:]
	}
	cmd := exec.Command(program, arguments...) //nolint:gosec,noctx // the user's own program, which outlives any one call
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), s.variables.Environ()...)
	cmd.Env = append(cmd.Env, "PYTHONUNBUFFERED=1", "PYTHONIOENCODING=utf-8:backslashreplace")
	secret.Inherit(cmd.Env)
	return cmd, nil
}

// program finds the interpreter, or the command's program.
func (s Spec) program(dir string) (string, error) {
	var candidates []string
	advice := "install it, or name it with the key interpreter"
	switch {
	case s.Command != nil:
		candidates, advice = []string{s.Command[0]}, "give the program and each argument as separate items, and write ./name for a program in the project"
	case s.Interpreter != "":
		candidates, advice = []string{s.Interpreter}, "correct the key interpreter"
	case s.JavaScript != "":
		candidates = []string{"node"}
	default:
		candidates = pythons(dir)
	}
	var failure *exec.Error
	for _, candidate := range candidates {
		if isPath(candidate) {
			candidate = disk.Resolve(dir, candidate)
		}
		program, err := exec.LookPath(candidate)
		if !errors.As(err, &failure) {
			return program, err
		}
	}
	return "", broken("cannot run %s (%w): %s", candidates[len(candidates)-1], failure.Err, advice)
}

// pythons lists the interpreters to try, best first.
func pythons(dir string) []string {
	inside, onPath := "bin/python", []string{"python3", "python"}
	if runtime.GOOS == "windows" {
		inside, onPath = "Scripts/python.exe", []string{"python"}
	}
	var candidates []string
	for _, environment := range []string{os.Getenv("VIRTUAL_ENV"), filepath.Join(dir, ".venv")} {
		if environment != "" {
			candidates = append(candidates, filepath.Join(environment, inside))
		}
	}
	return append(candidates, onPath...)
}

func isPath(program string) bool { return strings.ContainsAny(program, `/\`) }
