// Package subprocess runs users' functions and commands in pools of long-lived
// processes that speak JSON lines. The Python and JavaScript ends of the
// protocol are embedded, so users install nothing.
package subprocess

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// DefaultTimeout bounds one call. It is generous, because running out of time
// counts against the application.
const DefaultTimeout = 5 * time.Minute

// Spec names a function or a command.
type Spec struct {
	Python      string            `json:"python,omitempty" jsonschema:"A Python function, as file.py:function or module:function."`
	JavaScript  string            `json:"javascript,omitempty" jsonschema:"A JavaScript function, as file.js:function, or file.js for its default export."`
	Command     []string          `json:"command,omitempty" jsonschema:"A program and its arguments. It speaks JSON lines unless plain is true."`
	Plain       bool              `json:"plain,omitzero" jsonschema:"Start the command for each call, with the input on stdin and the answer on stdout."`
	Interpreter string            `json:"interpreter,omitempty" jsonschema:"The python or node program to use. By default: the active virtual environment, .venv, then PATH."`
	EnvFile     string            `json:"env_file,omitempty" jsonschema:"A file such as .env, whose variables the code gets unless they are already set."`
	Version     string            `json:"version,omitempty" jsonschema:"A name for this state of the code, such as ${GIT_SHA}. Results are reused until it changes."`
	Sources     []string          `json:"sources,omitempty" jsonschema:"Globs of the files that the code depends on. Results are reused until one changes. A glob that starts with ! leaves files out, even if the code reads them."`
	Timeout     yamlfile.Duration `json:"timeout,omitzero" jsonschema:"The longest that one call may take. The default is 5m."`
	Shared      bool              `json:"shared,omitzero" jsonschema:"Run many calls of a Python or JavaScript function at once in one process. It must keep nothing of a case in global variables, and a case may be started again if the process fails."`
	Relay       *bool             `json:"relay,omitzero" jsonschema:"Set to false to leave the model calls of a Python or JavaScript target or judge alone. assay then cannot see, retry, price or cap them."`
	Unredacted  bool              `json:"unredacted,omitzero" jsonschema:"Give this code the original text, and not what redact leaves. For code that sends it nowhere."`

	// EntryPoint names a Python entry point in the group assay.adapters, in
	// place of Python. Options become a function's keyword arguments.
	EntryPoint string  `json:"-"`
	Options    Options `json:"-"`

	findOnly bool
	// variables are those of EnvFile. They are read once, so that every process gets what the ID covers.
	variables secret.Variables
}

// Role is what a function is for. A command is told its role in each request.
type Role string

// The roles.
const (
	Target      Role = "target"
	Judge       Role = "judge"
	Metric      Role = "metric"
	Participant Role = "participant"
	Redactor    Role = "redactor"
	// Function is any other use, such as a fixture's setup.
	Function Role = "function"
)

// IsSet reports whether the spec names anything to run.
func (s Spec) IsSet() bool { return s.Kind() != "" }

// Kind returns python, javascript or command, or "" if the spec is not set.
func (s Spec) Kind() string {
	switch {
	case s.isPython():
		return "python"
	case s.JavaScript != "":
		return "javascript"
	case s.Command != nil:
		return "command"
	}
	return ""
}

// Address returns the function or command as the user wrote it.
func (s Spec) Address() string {
	if s.isInCaller() {
		return s.nameInCaller()
	}
	return s.Python + s.EntryPoint + s.JavaScript + strings.Join(s.Command, " ")
}

func (s Spec) isPython() bool { return s.Python != "" || s.EntryPoint != "" }

// Validate checks the spec without reading any file. A spec that is not set
// is valid, since it may be one choice among others.
func (s Spec) Validate() error {
	source, name := splitReference(s.Python)
	switch {
	case s.isPython() && s.JavaScript != "", s.Command != nil && (s.isPython() || s.JavaScript != ""):
		return errors.New("give only one of python, javascript and command")
	case s.Python != "" && (source == "" || name == ""):
		return yamlfile.At(fmt.Errorf("%q does not name a function: write file.py:function or module:function", s.Python), "python")
	case s.Command != nil && (len(s.Command) == 0 || s.Command[0] == ""):
		return yamlfile.At(errors.New("name a program and its arguments, such as [python, app.py]"), "command")
	case s.Plain && s.Command == nil:
		return yamlfile.At(errors.New("plain applies only to a command"), "plain")
	case s.Interpreter != "" && !s.isPython() && s.JavaScript == "":
		return yamlfile.At(errors.New("an interpreter applies only to python and javascript"), "interpreter")
	case s.EnvFile != "" && !s.IsSet():
		return yamlfile.At(errors.New("env_file applies only to a function or a command: assay reads the project's .env for itself"), "env_file")
	case s.Relay != nil && *s.Relay && s.Command != nil:
		return yamlfile.At(errors.New("only the model calls of python and javascript can be relayed"), "relay")
	case s.Shared && !s.isPython() && s.JavaScript == "":
		return yamlfile.At(errors.New("only python and javascript can share a process"), "shared")
	case s.Timeout < 0:
		return yamlfile.At(errors.New("the timeout must be positive"), "timeout")
	}
	return validateSources(s.Sources)
}

// TimeLimit returns the timeout, or its default.
func (s Spec) TimeLimit() time.Duration {
	if s.Timeout > 0 {
		return time.Duration(s.Timeout)
	}
	return DefaultTimeout
}

// splitReference parts "source:name". The colon of a Windows drive is left alone.
func splitReference(reference string) (source, name string) {
	i := strings.LastIndexByte(reference, ':')
	if i < 0 || strings.ContainsAny(reference[i:], `/\`) {
		return reference, ""
	}
	return reference[:i], reference[i+1:]
}
