package judge

import (
	"context"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// longestCompared bounds the texts of an edit distance, whose cost is the product of their lengths.
const longestCompared = 20_000

// EditDistance limits how many characters must be added, removed or replaced to turn
// the trimmed output into a text.
type EditDistance struct {
	To  Texts `json:"to,omitzero" jsonschema:"The text to compare with, or a list of which any will do. The default is the reference."`
	Max *int  `json:"max,omitzero" jsonschema:"The most characters that may be added, removed or replaced."`
}

func (e *EditDistance) validate() error { return compiles(e) }

func (e *EditDistance) build(context.Context, *builder) (*Adapter, error) {
	if e.Max == nil {
		return nil, errors.New("give max, the most characters that may differ")
	}
	if *e.Max < 0 {
		return nil, yamlfile.At(errors.New("a distance cannot be negative"), "max")
	}
	source, most := e.To.orReference(), *e.Max
	want, err := newNeedle(source)
	if err != nil {
		return nil, yamlfile.At(err, "to")
	}
	detail := fmt.Sprintf("%s, at most %d", show(source), most)
	return exact(detail, reading(evidence.FieldOutput, want), func(view evidence.View) (evidence.Verdict, error) {
		choices, err := want.choices(view)
		if err != nil {
			return evidence.Verdict{}, err
		}
		output, least, allMeasured := comparedForm(view.Output), math.MaxInt, true
		for _, choice := range choices {
			distance, measured := editDistance(output, comparedForm(choice.String()))
			if measured && distance <= most {
				return pass(), nil
			}
			least, allMeasured = min(least, distance), allMeasured && measured
		}
		switch {
		case allMeasured:
			return fail("the edit distance to %s is %d, and should be at most %d", showChoices(choices), least, most), nil
		case least > most:
			return fail("the edit distance to %s is %d or more, and should be at most %d", showChoices(choices), least, most), nil
		}
		return unknown("an edit distance is measured between texts of at most 20,000 characters"), nil
	}), nil
}

// editDistance returns a lower bound, and false, for texts that are too long to measure.
func editDistance(a, b string) (distance int, measured bool) {
	if a == b {
		return 0, true
	}
	m, n := utf8.RuneCountInString(a), utf8.RuneCountInString(b)
	if max(m, n) > longestCompared {
		return max(m-n, n-m, 1), false
	}
	return levenshtein.ComputeDistance(a, b), true
}
