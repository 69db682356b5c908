package parity_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/scratch"
	"github.com/assay-eval/assay/internal/label"
)

// The criterion that the readers are asked about, and one of the tags.
const (
	criterion = "c0"
	tag       = "topic0"
)

var arms = []string{"old", "new"}

// features are what a random project has.
type features struct {
	Duplicates, Groups, Repeats, Crashes, SharedOutputs bool
	UnknownVerdicts, UnknownLabels, Skips, ByModel      bool
}

// labellings are the sheets that a random project may have, in the order they are drawn.
var labellings = []struct {
	name   string
	sheets []scratch.Sheet
}{
	{"no labels", nil},
	{"too few", []scratch.Sheet{{Arm: "new", Rows: 12}}},
	{"the baseline's", []scratch.Sheet{{Arm: "old", Rows: 70}}},
	{"the candidate's", []scratch.Sheet{{Arm: "new", Rows: 70}}},
	{"each arm's", []scratch.Sheet{{Arm: "old", Rows: 45}, {Arm: "new", Rows: 45}}},
	{"many of each arm", []scratch.Sheet{{Arm: "old", Rows: 90}, {Arm: "new", Rows: 90}}},
	{"pairs", []scratch.Sheet{{Arm: "old", Versus: "new", Rows: 90}}},
	{"the baseline's, then pairs", []scratch.Sheet{{Arm: "old", Rows: 50}, {Arm: "old", Versus: "new", Rows: 70}}},
	{"two labellers'", []scratch.Sheet{{Arm: "old", Rows: 50}, {Arm: "new", Rows: 50, By: label.Labeller{Name: "bo"}}}},
	{"a second opinion", []scratch.Sheet{{Arm: "new", Rows: 50}, {Arm: "new", Rows: 30, Overlap: true, By: label.Labeller{Name: "bo"}}}},
	{"everything", []scratch.Sheet{{Arm: "old", Rows: 1000}, {Arm: "new", Rows: 1000}}},
}

// randomProject has two recorded arms, of which "old" is the baseline.
type randomProject struct {
	*scratch.Project
	features
	random *rand.Rand
	// labels has what a labeller writes for an output, where that is not the truth.
	labels map[string]evidence.Outcome
}

func newRandomProject(t *testing.T, seed uint64) *randomProject {
	p := &randomProject{random: rand.New(rand.NewPCG(seed, 1)), labels: map[string]evidence.Outcome{}}
	for _, feature := range []*bool{
		&p.Duplicates, &p.Groups, &p.Repeats, &p.Crashes, &p.SharedOutputs, &p.UnknownVerdicts, &p.UnknownLabels, &p.Skips, &p.ByModel,
	} {
		*feature = p.chance(0.35)
	}
	cases := p.drawCases()
	p.Project = scratch.New(cases, 1)
	t.Cleanup(p.Remove)
	old, candidate := p.drawAnswers("old", cases), p.drawAnswers("new", cases)
	for i := range candidate {
		if p.SharedOutputs && p.chance(0.3) {
			candidate[i] = old[i]
		}
	}
	p.Record("old", old)
	p.Record("new", candidate)
	p.Eval(t.Context(), app.EvaluateRequest{})
	p.SetBaseline(t.Context(), "old")
	return p
}

func (p *randomProject) chance(of float64) bool { return p.random.Float64() < of }

// leavesLabelsOpen reports whether a labeller may skip a row, or call it unknown.
func (p *randomProject) leavesLabelsOpen() bool { return p.UnknownLabels || p.Skips }

func (p *randomProject) drawCases() []scratch.Case {
	cases := scratch.Cases(110 + p.random.IntN(40))
	for i := range cases {
		c := &cases[i]
		c.Tag = fmt.Sprint("topic", p.random.IntN(2))
		if p.Groups {
			c.Group = fmt.Sprint("group", p.random.IntN(40))
		}
		if p.Duplicates && i >= 5 && p.chance(0.25) {
			original := cases[p.random.IntN(5)]
			c.Input, c.Group = original.Input, original.Group
		}
	}
	return cases
}

func (p *randomProject) drawAnswers(arm string, cases []scratch.Case) (answers []scratch.Answer) {
	rate, specificity := 0.5+0.35*p.random.Float64(), 0.7+0.25*p.random.Float64()
	for i, c := range cases {
		repeats := 1
		if p.Repeats {
			repeats += i % 3
		}
		for repeat := range repeats {
			grade := scratch.Grade{Good: p.chance(rate), Verdict: evidence.PassIf(!p.chance(specificity))}
			if grade.Good {
				grade.Verdict = evidence.PassIf(p.chance(0.93))
			}
			if p.UnknownVerdicts && p.chance(0.06) {
				grade.Verdict = evidence.Unknown
			}
			output := fmt.Sprint(arm, " answers ", c.ID, ", take ", repeat)
			switch {
			case p.UnknownLabels && p.chance(0.08):
				p.labels[output] = evidence.Unknown
			case p.Skips && p.chance(0.05):
				p.labels[output] = 0
			}
			answers = append(answers, scratch.Answer{
				Case: c.ID, Repeat: repeat, Output: output, Crashed: p.Crashes && p.chance(0.05), Grades: []scratch.Grade{grade},
			})
		}
	}
	return answers
}

func (p *randomProject) label(t *testing.T, sheets []scratch.Sheet) {
	for _, sheet := range sheets {
		sheet.Criteria = p.Criteria
		if p.ByModel && sheet.Arm == "new" {
			sheet.By = label.Labeller{Name: "teacher", Source: evidence.ByModel}
		}
		sheet.Answer = func(row scratch.Row) evidence.Outcome {
			if outcome, differs := p.labels[row.Output]; differs {
				return outcome
			}
			return scratch.Truthful(row)
		}
		p.Label(t.Context(), sheet)
	}
}
