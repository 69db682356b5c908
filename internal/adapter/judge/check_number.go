package judge

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Number checks the last number in the output, where an answer usually stands.
type Number struct {
	Equals    evidence.Value `json:"equals,omitzero" jsonschema:"The number wanted, or any one of a list."`
	Tolerance float64        `json:"tolerance,omitzero" jsonschema:"How far from it the answer may be."`
	Relative  float64        `json:"relative,omitzero" jsonschema:"The same, as a share of the number wanted: 0.01 is 1%."`
	Min       *float64       `json:"min,omitzero" jsonschema:"The least number allowed, instead of equals."`
	Max       *float64       `json:"max,omitzero" jsonschema:"The greatest number allowed, instead of equals."`
}

func (n *Number) validate() error { return compiles(n) }

func (n *Number) build(context.Context, *builder) (*Adapter, error) {
	switch ranged := n.Min != nil || n.Max != nil; {
	case ranged == !n.Equals.IsZero():
		return nil, errors.New("give either equals, or min and max")
	case n.Tolerance < 0 || n.Relative < 0 || ranged && n.Tolerance+n.Relative > 0:
		return nil, errors.New("tolerance and relative go with equals, and cannot be negative")
	case ranged:
		return n.within()
	}
	want, err := newNeedle(n.Equals)
	if err == nil && want.template == nil {
		_, err = numbersOf(members(n.Equals))
	}
	if err != nil {
		return nil, yamlfile.At(err, "equals")
	}
	return exact(show(n.Equals), reading(evidence.FieldOutput, want), func(view evidence.View) (evidence.Verdict, error) {
		choices, err := want.choices(view)
		if err != nil {
			return evidence.Verdict{}, err
		}
		wanted, err := numbersOf(choices)
		if err != nil {
			return evidence.Verdict{}, err
		}
		return judgeLastNumber(view.Output, showChoices(choices), true, func(got float64) bool {
			return slices.ContainsFunc(wanted, func(number float64) bool {
				const rounding = 1 + 1e-9 // so that 1.1 is within 0.1 of 1
				return math.Abs(got-number) <= max(n.Tolerance, n.Relative*math.Abs(number))*rounding
			})
		}), nil
	}), nil
}

func (n *Number) within() (*Adapter, error) {
	limits, err := newBounds(n.Min, n.Max)
	if err != nil {
		return nil, err
	}
	return exact(limits.String(), reading(evidence.FieldOutput), func(view evidence.View) (evidence.Verdict, error) {
		return judgeLastNumber(view.Output, limits.String(), false, limits.hold), nil
	}), nil
}

// judgeLastNumber decides only if every reading of the last number agrees. Where
// one number is wanted, to hit it with the decimal mark swapped is no accident,
// so that is a reading too.
func judgeLastNumber(output, expected string, oneWanted bool, accepts func(float64) bool) evidence.Verdict {
	numerals := numeralsIn(output)
	if len(numerals) == 0 {
		return fail("the output holds no number")
	}
	last := numerals[len(numerals)-1]
	switch {
	case !slices.ContainsFunc(last.readings, func(reading float64) bool { return !accepts(reading) }):
		return pass()
	case slices.ContainsFunc(last.readings, accepts):
		return unknown("%s: have the application write plain digits", describeReadings(last.text, last.readings...))
	case oneWanted && accepts(last.swapped):
		return unknown("%s: have the application write plain digits", describeReadings(last.text, last.readings[0], last.swapped))
	case len(last.readings) > 1:
		return fail("expected %s, got %s", expected, last.text)
	}
	return fail("expected %s, got %s", expected, plain(last.readings[0]))
}

// numbersOf reads values that each hold exactly one number, such as "$1,200".
func numbersOf(values []evidence.Value) ([]float64, error) {
	numbers := make([]float64, len(values))
	for i, value := range values {
		found := numeralsIn(value.String())
		if len(found) != 1 {
			return nil, fmt.Errorf("%s is not one number", show(value))
		}
		if len(found[0].readings) > 1 {
			return nil, fmt.Errorf("%s: write it in plain digits, with a point for decimals", describeReadings(value.String(), found[0].readings...))
		}
		numbers[i] = found[0].readings[0]
	}
	return numbers, nil
}

// plain writes a number without an exponent.
func plain[T int | float64](number T) string {
	return strconv.FormatFloat(float64(number), 'f', -1, 64)
}

// bounds is an inclusive range with at least one end.
type bounds[T int | float64] struct{ least, most *T }

func newBounds[T int | float64](least, most *T) (bounds[T], error) {
	b := bounds[T]{least, most}
	if least == nil && most == nil {
		return b, errors.New("give min, max or both")
	}
	if least != nil && most != nil && *least > *most {
		return b, fmt.Errorf("min %s is above max %s", plain(*least), plain(*most))
	}
	return b, nil
}

func (b bounds[T]) hold(number T) bool {
	return (b.least == nil || number >= *b.least) && (b.most == nil || number <= *b.most)
}

func (b bounds[T]) String() string {
	switch {
	case b.most == nil:
		return "at least " + plain(*b.least)
	case b.least == nil:
		return "at most " + plain(*b.most)
	case *b.least == *b.most:
		return "exactly " + plain(*b.most)
	}
	return plain(*b.least) + " to " + plain(*b.most)
}

// limit caps an execution's latency or cost. One that was not measured is UNKNOWN.
type limit struct {
	most *float64
	of   evidence.Field
}

func (l limit) validate() error { return compiles(l) }

func (l limit) build(context.Context, *builder) (*Adapter, error) {
	most := *l.most
	if most < 0 {
		return nil, errors.New("a limit cannot be negative")
	}
	return exact(plain(most), evidence.Fields{Requires: l.of}, func(view evidence.View) (evidence.Verdict, error) {
		switch {
		case l.of == evidence.FieldLatency && *view.LatencyMS > most:
			return fail("took %.1f ms, over the limit of %s ms", *view.LatencyMS, plain(most)), nil
		case l.of == evidence.FieldCost && *view.CostUSD > most:
			return fail("cost $%s, over the limit of $%s", plain(*view.CostUSD), plain(most)), nil
		}
		return pass(), nil
	}), nil
}
