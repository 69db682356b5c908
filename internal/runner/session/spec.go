package session

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/theory/jsonpath"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Spec is an environment: all that surrounds the application in an execution.
type Spec struct {
	Participant ParticipantSpec     `json:"participant,omitzero" jsonschema:"Who plays the user in the cases that name no model of their own."`
	Clock       string              `json:"clock,omitempty" jsonschema:"The time that the application should take as now, such as 2030-01-31T09:00:00Z or {{fixtures.now}}."`
	Setup       *Action             `json:"setup,omitzero" jsonschema:"Prepares the state before each execution."`
	Teardown    *Action             `json:"teardown,omitzero" jsonschema:"Removes the state after each execution, even if the setup failed."`
	Observe     map[string]Observer `json:"observe,omitempty" jsonschema:"Readings of the application's state, by subject."`
	Capture     []string            `json:"capture,omitempty" jsonschema:"What a complete capture holds besides the observations: tool_results, retrieved or usage."`

	Interpreter string            `json:"interpreter,omitempty" jsonschema:"The python or node program for the environment's functions."`
	Unredacted  bool              `json:"unredacted,omitzero" jsonschema:"Give the environment's functions and commands the original text, and not what redact leaves."`
	Version     string            `json:"version,omitempty" jsonschema:"A name for this state of the environment's code. Results are reused until it changes."`
	Sources     []string          `json:"sources,omitempty" jsonschema:"Globs of the files that the environment's code depends on. Results are reused until one changes."`
	Timeout     yamlfile.Duration `json:"timeout,omitzero" jsonschema:"The longest that one of the environment's functions, commands or requests may take. The default is 5m."`
}

// ParticipantSpec chooses the user's turns: by a model, or by a function.
type ParticipantSpec struct {
	Model      string                    `json:"model,omitempty" jsonschema:"The model that plays the user, from a case's persona and goal."`
	Params     map[string]evidence.Value `json:"params,omitempty" jsonschema:"Parameters that override the model's. Null leaves one out."`
	Python     string                    `json:"python,omitempty" jsonschema:"A Python function that returns the next message, or None to end."`
	JavaScript string                    `json:"javascript,omitempty" jsonschema:"A JavaScript function that returns the next message, or null to end."`
	Command    []string                  `json:"command,omitempty" jsonschema:"A program that does the same in JSON lines."`
	Relay      *bool                     `json:"relay,omitzero" jsonschema:"Set to false to leave the model calls of the function alone. assay then cannot retry, price or cap them."`
	MaxTurns   int                       `json:"max_turns,omitzero" jsonschema:"The most messages of the user in an adaptive case, the first included. The default is 10."`
}

// Action is one way to reach the application's state.
type Action struct {
	HTTP       *target.ProbeSpec `json:"http,omitzero" jsonschema:"A request."`
	Command    []string          `json:"command,omitempty" jsonschema:"A program and its arguments, which may name {{workspace}}, {{namespace}}, {{seed}} and {{clock}}. It gets the fixtures as JSON on stdin."`
	Python     string            `json:"python,omitempty" jsonschema:"A Python function, which gets the execution's context."`
	JavaScript string            `json:"javascript,omitempty" jsonschema:"A JavaScript function, which gets the execution's context."`
}

// Observer reads one subject through one boundary.
type Observer struct {
	Action
	File     string   `json:"file,omitempty" jsonschema:"A file to read, such as {{workspace}}/state.json."`
	Path     string   `json:"path,omitempty" jsonschema:"A JSONPath to the part to keep."`
	At       []string `json:"at,omitempty" jsonschema:"When to read: start, turn (after each reply) or end. The default is end."`
	Visible  bool     `json:"visible,omitzero" jsonschema:"Show the readings to the participant too. By default only judges see them."`
	Optional bool     `json:"optional,omitzero" jsonschema:"A capture is complete without this subject."`
}

// The points at which a subject can be read.
const (
	atStart = "start"
	atTurn  = "turn"
	atEnd   = "end"
)

const (
	defaultTurns = 10
	// mostTurns keeps a mistyped limit from running up a bill.
	mostTurns = 1000
)

// Validate checks the environment without reading any file.
func (s Spec) Validate() error {
	_, clockErr := parseClock(s.Clock)
	faults := []error{
		s.code(subprocess.Spec{Python: "any.py:any"}).Validate(),
		yamlfile.At(s.Participant.validate(), "participant"),
		yamlfile.At(clockErr, "clock"),
		yamlfile.At(s.Setup.validate(0), "setup"),
		yamlfile.At(s.Teardown.validate(0), "teardown"),
		yamlfile.At(allAmong(s.Capture, slices.Sorted(maps.Keys(captureTerms))...), "capture"),
	}
	for _, subject := range slices.Sorted(maps.Keys(s.Observe)) {
		faults = append(faults, yamlfile.At(s.Observe[subject].validate(), "observe", subject))
	}
	return errors.Join(faults...)
}

// code completes a function with what the environment says of all its code.
func (s Spec) code(function subprocess.Spec) subprocess.Spec {
	function.Timeout = s.Timeout
	if function.Command == nil {
		function.Interpreter = s.Interpreter
	}
	return function
}

func (p ParticipantSpec) function() subprocess.Spec {
	return subprocess.Spec{Python: p.Python, JavaScript: p.JavaScript, Command: p.Command, Relay: p.Relay}
}

func (p ParticipantSpec) isSet() bool { return p.Model != "" || p.function().IsSet() }

func (p ParticipantSpec) validate() error {
	switch {
	case p.Model != "" && p.function().IsSet():
		return errors.New("the user is played by a model or by a function: keep one")
	case p.Model == "" && len(p.Params) > 0:
		return yamlfile.At(errors.New("params need a model"), "params")
	case p.MaxTurns < 0 || p.MaxTurns > mostTurns:
		return yamlfile.At(fmt.Errorf("max_turns must be from 1 to %d", mostTurns), "max_turns")
	}
	return errors.Join(p.function().Validate(), yamlfile.At(model.ValidateParams(p.Params), "params"))
}

// validate takes the number of boundaries that are named outside the action.
func (a *Action) validate(named int) error {
	if a == nil {
		return nil
	}
	for _, set := range []bool{a.HTTP != nil, len(a.Command) > 0, a.Python != "", a.JavaScript != ""} {
		if set {
			named++
		}
	}
	switch {
	case named != 1:
		return errors.New("give exactly one of http, command, python and javascript, or file for an observation")
	case a.HTTP != nil:
		return yamlfile.At(a.HTTP.Validate(), "http")
	case len(a.Command) > 0:
		_, err := parsePlaces(a.Command...)
		return yamlfile.At(err, "command")
	}
	return subprocess.Spec{Python: a.Python, JavaScript: a.JavaScript}.Validate()
}

func (o Observer) validate() error {
	var files int
	var fileErr, pathErr error
	if o.File != "" {
		files++
		_, fileErr = parsePlaces(o.File)
	}
	if o.Path != "" {
		_, pathErr = jsonpath.Parse(o.Path)
	}
	return errors.Join(o.Action.validate(files), yamlfile.At(fileErr, "file"), yamlfile.At(pathErr, "path"),
		yamlfile.At(allAmong(o.At, atStart, atTurn, atEnd), "at"))
}

func allAmong(words []string, known ...string) error {
	for _, word := range words {
		if err := yamlfile.OneOf(word, known...); err != nil {
			return err
		}
	}
	return nil
}
