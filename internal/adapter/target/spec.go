// Package target connects to the application under test: a model with a prompt,
// an HTTP service, a function, a command, or an adapter registered by name.
package target

import (
	"errors"
	"fmt"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Spec is everything in an arm that says what to call.
type Spec struct {
	Model         string                    `json:"model,omitempty" jsonschema:"The name of a model record to call."`
	Prompt        Prompt                    `json:"prompt,omitzero" jsonschema:"A template for the user's message, or a list of chat messages. The default is {{input}}."`
	PromptFile    string                    `json:"prompt_file,omitempty" jsonschema:"A file that holds the prompt: chat messages if it is .json or .yaml, and else text."`
	System        string                    `json:"system,omitempty" jsonschema:"A template for the system message."`
	Params        map[string]evidence.Value `json:"params,omitempty" jsonschema:"Parameters for the model, over those of its record. A null leaves one out."`
	Tools         []Tool                    `json:"tools,omitempty" jsonschema:"Tools that the model may call, with scripted results."`
	MaxToolRounds int                       `json:"max_tool_rounds,omitzero" jsonschema:"How many times in one turn the model may get tool results. The default is 10."`

	HTTP *HTTP `json:"http,omitempty" jsonschema:"An HTTP service to call."`

	Adapter string             `json:"adapter,omitempty" jsonschema:"An adapter registered in Go, or a Python entry point in the group assay.adapters."`
	Options subprocess.Options `json:"options,omitzero" jsonschema:"Keyword arguments for a function, or options for an adapter."`
	ResultPaths
	ReuseCalls bool `json:"reuse_calls,omitzero" jsonschema:"Answer a function's model calls from the store when they are the same as before. The function itself still runs."`

	subprocess.Spec
}

// Kind returns model, http, python, javascript, command or adapter, or "" if
// the spec names no target.
func (s Spec) Kind() string {
	if kinds := s.kinds(); len(kinds) > 0 {
		return kinds[0]
	}
	return ""
}

// IsSet reports whether the spec names a target.
func (s Spec) IsSet() bool { return s.Kind() != "" }

// IsZero reports whether the spec has none of its keys.
func (s Spec) IsZero() bool { return string(evidence.Canonical(specKeys(s))) == "{}" }

// specKeys is a Spec without its methods.
type specKeys Spec

func (s Spec) kinds() []string {
	var kinds []string
	if s.Model != "" {
		kinds = append(kinds, "model")
	}
	if s.HTTP != nil {
		kinds = append(kinds, "http")
	}
	if s.Spec.IsSet() {
		kinds = append(kinds, s.Spec.Kind())
	}
	if s.Adapter != "" {
		kinds = append(kinds, "adapter")
	}
	return kinds
}

// Validate checks the spec and its inline templates without reading any file.
func (s Spec) Validate() error {
	kinds := s.kinds()
	switch {
	case len(kinds) == 0:
		return errors.New("say what to call, with one of model, http, python, javascript, command and adapter")
	case len(kinds) > 1:
		return yamlfile.At(fmt.Errorf("an arm calls one thing, but this has %s", strings.Join(kinds, " and ")), kinds[1])
	}
	if err := s.misplaced(kinds[0]); err != nil {
		return err
	}
	_, err := s.compile()
	switch kinds[0] {
	case "model":
		err = s.validateModel()
	case "http":
		_, err = s.HTTP.compile()
		err = yamlfile.At(err, "http")
	case "adapter":
		return errors.Join(err, s.entryPoint().Validate())
	}
	return errors.Join(err, s.Spec.Validate())
}

// misplaced finds keys that this kind of target would otherwise ignore.
func (s Spec) misplaced(kind string) error {
	var faults []error
	for _, key := range []struct {
		name, kind string
		set        bool
	}{
		{"prompt", "model", !s.Prompt.IsZero()},
		{"prompt_file", "model", s.PromptFile != ""},
		{"system", "model", s.System != ""},
		{"params", "model", len(s.Params) > 0},
		{"tools", "model", len(s.Tools) > 0},
		{"max_tool_rounds", "model", s.MaxToolRounds != 0},
	} {
		if key.set && key.kind != kind {
			faults = append(faults, yamlfile.At(fmt.Errorf("this key goes with %s, and has no effect on %s", key.kind, kind), key.name))
		}
	}
	faults = append(faults, s.validateReuse(kind))
	if kind != "adapter" {
		faults = append(faults, s.ValidateOptions(s.Options))
	}
	if s.ResultPaths != (ResultPaths{}) && (kind == "model" || kind == "http") {
		key := "answer_path"
		if s.AnswerPath == "" {
			key = "contexts_path"
		}
		faults = append(faults, yamlfile.At(errors.New("this key goes with a function or a command, or else inside http"), key))
	}
	if s.Unredacted && (kind == "model" || kind == "http") {
		faults = append(faults, yamlfile.At(errors.New("only a function, a command or an adapter can be given unredacted text"), "unredacted"))
	}
	if kind == "model" && s.Timeout != 0 {
		faults = append(faults, yamlfile.At(errors.New("set the timeout in the model's record"), "timeout"))
	}
	return errors.Join(faults...)
}

// entryPoint returns the Python function that an adapter's name stands for.
func (s Spec) entryPoint() subprocess.Spec { return s.Named(s.Adapter, s.Options) }
