package judge

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/tmpl"
	"github.com/assay-eval/assay/internal/text/tmpl/pattern"
)

// regexTemplate is a regular expression in which a variable stands for its value as
// plain text, or for any member of a list.
type regexTemplate struct {
	// pieces are the parts of the expression around the variables.
	pieces    []string
	variables []*operand
	// fixed is the whole expression, if there are no variables.
	fixed *pattern.Regexp
	// matchesAll is true if the expression cannot miss, whatever its variables hold.
	matchesAll bool
}

var patternVariable = regexp.MustCompile(`\{\{[^{}]*\}\}`)

func newPattern(source string) (*regexTemplate, error) {
	if source == "" {
		return nil, errors.New("the regular expression is empty, and would match anything")
	}
	if err := cmp.Or(pattern.CheckQuoting(source), pattern.CheckSlashes(source), tmpl.RefuseJinjaAboutCase(source)); err != nil {
		return nil, err
	}
	p := &regexTemplate{pieces: patternVariable.Split(normal(source, false), -1)}
	for _, name := range patternVariable.FindAllString(source, -1) {
		variable, err := newNeedle(evidence.Text(name))
		if err != nil {
			return nil, err
		}
		p.variables = append(p.variables, variable)
	}
	compiled, err := pattern.Compile(strings.Join(p.pieces, "(?:x)"))
	if err != nil {
		return nil, err
	}
	if compiled.MatchesNone() {
		return nil, errors.New(`no text can match this, since ^ and $ stand for its start and end: write \$ or \^ for the sign itself, or start with (?m) to match lines`)
	}
	p.matchesAll = compiled.MatchesAll()
	if len(p.variables) == 0 {
		p.fixed = compiled
	}
	return p, nil
}

func (p *regexTemplate) compile(view evidence.View) (*pattern.Regexp, error) {
	if p.fixed != nil {
		return p.fixed, nil
	}
	var source strings.Builder
	source.WriteString(p.pieces[0])
	for i, variable := range p.variables {
		choices, err := variable.choices(view)
		if err != nil {
			return nil, err
		}
		quoted := make([]string, len(choices))
		for j, choice := range choices {
			quoted[j] = regexp.QuoteMeta(normal(choice.String(), false))
		}
		source.WriteString("(?:" + strings.Join(quoted, "|") + ")" + p.pieces[i+1])
	}
	return pattern.Compile(source.String())
}

type regex struct{ source *string }

func (r regex) validate() error { return compiles(r) }

func (r regex) build(context.Context, *builder) (*Adapter, error) {
	p, err := newPattern(*r.source)
	if err != nil {
		return nil, err
	}
	if p.matchesAll {
		return nil, errors.New("every text matches this, so the check cannot fail: look for a stray |, or a * or ? that should be +")
	}
	return exact("/"+brief(*r.source)+"/", reading(evidence.FieldOutput, p.variables...), func(view evidence.View) (evidence.Verdict, error) {
		compiled, err := p.compile(view)
		if err != nil {
			return evidence.Verdict{}, err
		}
		// Without the trim, $ would miss an answer that ends in a line break.
		if output := normal(view.Output, false); compiled.MatchString(output) || compiled.MatchString(strings.TrimSpace(output)) {
			return pass(), nil
		}
		return fail("the output does not match /%s/", brief(compiled.String())), nil
	}), nil
}
