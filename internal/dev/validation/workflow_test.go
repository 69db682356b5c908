package main

import (
	"math"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/scratch"
)

// quickSlack allows 3.5 standard errors around a target, which so few runs need.
func quickSlack(t tally) float64 {
	limit := t.target.least
	if limit == 0 {
		limit = t.target.most
	}
	return 3.5 * math.Sqrt(limit*(100-limit)/float64(t.answered))
}

// TestQuickWorkflows plays each workflow in one project. That finds a wrong choice of
// evidence, which misses in most runs, and not an interval that is a little too narrow.
func TestQuickWorkflows(t *testing.T) {
	doc := readMethods(t)
	for _, w := range workflows() {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			counted := w.run(t.Context(), 1, 1)
			for _, c := range counted {
				if c.runs != runsInProject || !c.met(quickSlack(c)) {
					t.Error(c)
				}
			}
			if len(counted) == 0 || !strings.Contains(doc, "| "+w.name+" | "+counted[0].what+" |") {
				t.Error("docs/methods.md lacks its rows; run the validation with -workflows and paste its table")
			}
		})
	}
}

func TestWrongWorkflowsAreCaught(t *testing.T) {
	uncorrected := workflow{"uncorrected", func(s *simulation) {
		s.start(scratch.Cases(100))
		s.record("new", lenientlyJudged)
		s.eval()
		for _, rate := range s.rates("new") {
			s.cover("The judged rate", &rate.Judged, lenientlyJudged.rate)
			s.cover("A rate that is not given", rate.Corrected, lenientlyJudged.rate)
			s.count("It is called better than 60%", falseVerdictTarget, rate.Judged.Low > lenientlyJudged.rate)
		}
	}}
	counted := uncorrected.run(t.Context(), 1, 1)
	if len(counted) != 3 {
		t.Errorf("counted %v", counted)
	}
	for _, c := range counted {
		if c.met(quickSlack(c)) || !strings.Contains(c.row(""), "(missed)") {
			t.Errorf("not caught: %s", c)
		}
	}
}
