package judge

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/tmpl"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// checkCanFail reports a check that passes whatever the application does.
// Patterns, expressions and schemas report that as they are compiled.
func (s Inline) checkCanFail() error {
	switch {
	case s.Length != nil && asksNothing(s.Length.Min, s.Length.Max):
		return errors.New("every output is this long, so the check cannot fail: give a min above 0, or a max")
	case s.Length != nil && s.Length.Max != nil && *s.Length.Max < 0:
		return errors.New("a length cannot be negative")
	case s.Called != nil && asksNothing(s.Called.Min, s.Called.Max):
		return errors.New("any number of calls would do, so the check cannot fail: give a min above 0, or a max")
	case s.Called != nil:
		return checkToolName(s.Called.Tool)
	case s.Never != nil:
		return checkToolName(s.Never.Tool)
	case s.Arguments != nil:
		return checkToolName(s.Arguments.Tool)
	case s.Order != nil:
		return errors.Join(yamlfile.At(checkToolName(s.Order.First.Tool), "first"), yamlfile.At(checkToolName(s.Order.Then.Tool), "then"))
	case s.Recorded != nil && isConstant(s.Recorded.Expr):
		return yamlfile.At(errors.New("this gives every row the same verdict: name the column that holds them"), "expr")
	case holdsOpposites(s.Any):
		return errors.New("the list holds a judge and its opposite, so it cannot fail: remove one")
	case s.Rubric != nil && strings.HasPrefix(*s.Rubric, "file://"):
		return errors.New("the file would not be read: write the requirement here, or use a model judge with template_file")
	}
	return nil
}

func asksNothing(least, most *int) bool { return most == nil && least != nil && *least <= 0 }

func isConstant(source string) bool {
	expr, err := tmpl.CompileExpr(source)
	if err != nil {
		return false
	}
	_, constant := expr.Constant()
	return constant
}

// checkToolName reports a name that is written as a pattern, a list or a template, and so is no tool's.
func checkToolName(name string) error {
	if strings.ContainsAny(name, "*|,^{") || name != strings.TrimSpace(name) {
		return fmt.Errorf("a tool's name is matched exactly, so %q would match no call: name one tool in each check, and join them with all or any", name)
	}
	return nil
}

func holdsOpposites(judges []Spec) bool {
	return slices.ContainsFunc(judges, func(one Spec) bool {
		return one.Not != nil && slices.ContainsFunc(judges, func(other Spec) bool {
			return slices.Equal(evidence.Canonical(other), evidence.Canonical(one.Not))
		})
	})
}

var wholeOutput = regexp.MustCompile(`^\s*\{\{+\s*output\s*\}\}+\s*$`)

// checkNeedle reports text to look for that is always found, or that its quotes have changed.
func checkNeedle(needle evidence.Value) error {
	if !needle.IsText() {
		return nil
	}
	if wholeOutput.MatchString(needle.String()) {
		return errors.New("this compares the output with itself: name what it should be, such as {{reference}}")
	}
	if strings.ContainsAny(needle.String(), "\b\f") {
		return fmt.Errorf(`in double quotes \b and \f are control characters, so %s would never be found: `+
			"put the text in single quotes in YAML, or double each backslash in JSON", show(needle))
	}
	return nil
}
