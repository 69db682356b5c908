package demo

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/label"
)

// wordingJudge passes an answer that has at least half of the reference's
// keywords. It does not look at numbers, which is what makes it lenient.
type wordingJudge struct{}

// Needs implements [evidence.Judge].
func (wordingJudge) Needs() evidence.Fields {
	return evidence.Fields{Requires: evidence.FieldOutput | evidence.FieldReference}
}

// Judge implements [evidence.Judge].
func (wordingJudge) Judge(_ context.Context, _ evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
	wanted := keywords(view.Reference.String(), true)
	found := shared(wanted, keywords(view.Output, true))
	share := float64(found) / float64(max(len(wanted), 1))
	return evidence.Verdict{
		Outcome:     evidence.PassIf(share >= 0.5),
		Probability: &share,
		Reason:      fmt.Sprintf("The answer has %d of the reference's %d keywords.", found, len(wanted)),
	}, nil
}

var figure = regexp.MustCompile(`\d+(:\d+| \w+)`)

// labelByRule stands in for a person: it passes an answer that gives the
// reference's figure with its unit.
func labelByRule(_ context.Context, item label.Item) (evidence.Outcome, string, error) {
	wanted := figure.FindString(item.Reference.String())
	if strings.Contains(item.Output, " "+wanted) {
		return evidence.Pass, "", nil
	}
	return evidence.Fail, fmt.Sprintf("The answer does not say %q.", wanted), nil
}
