// Package redact removes text that must not leave the machine, by patterns or
// by a user's function.
package redact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/text/tmpl/pattern"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

const defaultReplacement = "[REDACTED]"

// Spec says what to remove. With both, the function sees what the patterns leave.
type Spec struct {
	Patterns    []string `json:"patterns,omitempty" jsonschema:"Regular expressions (RE2) whose matches are replaced."`
	Replacement string   `json:"replacement,omitempty" jsonschema:"What takes a match's place. The default is [REDACTED]."`
	subprocess.Spec
}

// IsZero reports whether the spec asks for no redaction.
func (s Spec) IsZero() bool { return len(s.Patterns) == 0 && !s.IsSet() }

// Validate checks the spec without reading any file.
func (s Spec) Validate() error {
	if s.Replacement != "" && len(s.Patterns) == 0 {
		return yamlfile.At(errors.New("a replacement needs patterns"), "replacement")
	}
	if s.Unredacted {
		return yamlfile.At(errors.New("put this key beside the function that is to see the original text"), "unredacted")
	}
	_, err := s.compile()
	return errors.Join(err, s.Spec.Validate())
}

func (s Spec) compile() ([]*regexp.Regexp, error) {
	patterns := make([]*regexp.Regexp, len(s.Patterns))
	for i, source := range s.Patterns {
		compiled, err := regexp.Compile(source)
		if err == nil {
			err = pattern.CheckQuoting(source)
		}
		if err == nil && compiled.MatchString("") {
			err = fmt.Errorf("%q matches empty text: make it require a character, as with + for *", source)
		}
		if err != nil {
			return nil, yamlfile.At(err, "patterns", strconv.Itoa(i))
		}
		patterns[i] = compiled
	}
	return patterns, nil
}

// Redactor is a call.Redactor. It is safe for concurrent use.
type Redactor struct {
	patterns    []*regexp.Regexp
	replacement string
	function    *subprocess.Pool
	id          evidence.ID
}

// New returns the redactor for a project folder, or nil for an empty spec. Take
// care not to put that nil in an interface.
func New(spec Spec, dir string) (*Redactor, error) {
	if err := spec.Validate(); err != nil || spec.IsZero() {
		return nil, err
	}
	patterns, err := spec.compile()
	if err != nil {
		return nil, err
	}
	r := &Redactor{patterns: patterns, replacement: cmp.Or(spec.Replacement, defaultReplacement)}
	var function evidence.ID
	if spec.IsSet() {
		if r.function, err = subprocess.NewPool(spec.Spec, subprocess.Redactor, dir, runtime.NumCPU()); err != nil {
			return nil, err
		}
		function, _ = r.function.Identity()
	}
	r.id = evidence.Hash("redactor", struct {
		Patterns    []string    `json:"patterns,omitempty"`
		Replacement string      `json:"replacement"`
		Function    evidence.ID `json:"function,omitzero"`
	}{spec.Patterns, r.replacement, function})
	return r, nil
}

// ID changes with the patterns, the replacement and the function.
func (r *Redactor) ID() evidence.ID { return r.id }

// Redact returns one text for each text given. After an error nothing may be sent.
func (r *Redactor) Redact(ctx context.Context, texts []string) ([]string, error) {
	redacted := make([]string, len(texts))
	for i, text := range texts {
		redacted[i] = r.replace(text)
		if r.function == nil || text == "" {
			continue
		}
		result, err := r.function.Call(unmetered{ctx}, redacted[i])
		if err != nil {
			return nil, err
		}
		if !result.IsText() {
			return nil, &evidence.ApparatusError{Err: errors.New("the function must return the redacted text, even if nothing changed"), Fatal: true}
		}
		redacted[i] = result.String()
	}
	return redacted, nil
}

// replace finds every pattern's matches in the original text, so that one
// replacement cannot break up another match and leave part of it behind.
func (r *Redactor) replace(text string) string {
	var matches [][]int
	for _, pattern := range r.patterns {
		matches = append(matches, pattern.FindAllStringIndex(text, -1)...)
	}
	if matches == nil {
		return text
	}
	slices.SortFunc(matches, slices.Compare)
	var out strings.Builder
	done := 0
	for _, match := range matches {
		if start, end := match[0], match[1]; start >= done && end > start {
			out.WriteString(text[done:start])
			out.WriteString(r.replacement)
			done = end
		} else if end > start {
			done = max(done, end)
		}
	}
	return out.String() + text[done:]
}

// unmetered hides a context's meters. The caller counts all the time spent on
// redaction as waiting, so the pool must not count its share again.
type unmetered struct{ context.Context } //nolint:containedctx // it is a context

// Value finds nothing.
func (unmetered) Value(any) any { return nil }

// Close stops the function's processes. A nil Redactor may be closed.
func (r *Redactor) Close() error {
	if r == nil {
		return nil
	}
	return r.function.Close()
}
