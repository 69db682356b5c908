package judge

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// pattern is a regular expression in which a variable stands for its value as
// plain text, or for any member of a list.
type pattern struct {
	// pieces are the parts of the expression around the variables.
	pieces    []string
	variables []*operand
	// fixed is the whole expression, if there are no variables.
	fixed *regexp.Regexp
}

var patternVariable = regexp.MustCompile(`\{\{[^{}]*\}\}`)

func newPattern(source string) (*pattern, error) {
	if source == "" {
		return nil, errors.New("the regular expression is empty, and would match anything")
	}
	p := &pattern{pieces: patternVariable.Split(normal(source, false), -1)}
	for _, name := range patternVariable.FindAllString(source, -1) {
		variable, err := newOperand(evidence.Text(name))
		if err != nil {
			return nil, err
		}
		p.variables = append(p.variables, variable)
	}
	compiled, err := regexp.Compile(strings.Join(p.pieces, "(?:x)"))
	if err != nil {
		return nil, fmt.Errorf("%w (the syntax is RE2, which has no look-around or back-references)", err)
	}
	if len(p.variables) == 0 {
		p.fixed = compiled
	}
	return p, nil
}

func (p *pattern) compile(view evidence.View) (*regexp.Regexp, error) {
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
	return regexp.Compile(source.String())
}

type regex struct{ source *string }

func (r regex) validate() error { return compiles(r) }

func (r regex) build(context.Context, *builder) (*Adapter, error) {
	p, err := newPattern(*r.source)
	if err != nil {
		return nil, err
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
