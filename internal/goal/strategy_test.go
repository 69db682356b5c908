package goal

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/stats"
)

// unknown is an axis on which an arm has no value.
const unknown = -1

func contender(arm string, cost, speed, recall float64) *Candidate {
	estimateOf := func(point float64) *stats.Estimate {
		if point == unknown {
			return nil
		}
		return &stats.Estimate{Point: point}
	}
	return &Candidate{
		Arm:      arm,
		Axes:     compare.Axes{CostUSD: estimateOf(cost), LatencyP95MS: estimateOf(speed)},
		Readings: []Reading{{Subject: estimate.Subject{Metric: "recall"}, Mean: estimateOf(recall)}},
	}
}

func TestBreakTie(t *testing.T) {
	goal := &project.Goal{TieBreak: []string{project.CostAxis, project.SpeedAxis, "recall"}}
	for name, test := range map[string]struct {
		contenders []*Candidate
		want       string
		reasons    []string
	}{
		"an axis that decides ends it": {
			[]*Candidate{contender("a", 2, 1, 1), contender("b", 1, 9, 0), contender("c", 3, 1, 1)},
			"b", []string{"It is the cheapest of 3 contenders."},
		},
		"an arm that has dropped out neither returns nor spoils an axis": {
			[]*Candidate{contender("a", 2, unknown, 1), contender("b", 1, 9, 0), contender("c", 1, 8, 0)},
			"c", []string{"It is among the cheapest of 3 contenders.", "It is the fastest at p95 of 2 contenders."},
		},
		"an unknown cost is not free, and higher is better on the goal's own axis": {
			[]*Candidate{contender("a", unknown, unknown, 0.5), contender("b", 1, unknown, 0.6)},
			"b", []string{
				"The tie-break skips cost, which is not known for a.",
				"The tie-break skips speed, which no contender reports.",
				"It is the best on recall of 2 contenders.",
			},
		},
		"rounding decides nothing, so quality does": {
			[]*Candidate{contender("a", 0.30000000000000004, 0, 1), contender("b", 0.3, 0, 1)},
			"a", []string{
				"The 2 contenders are level on cost.",
				"The 2 contenders are level on speed.",
				"The 2 contenders are level on recall.",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			chosen, reasons := new(Group).breakTie(goal, test.contenders)
			if chosen.Arm != test.want {
				t.Errorf("chose %s, want %s", chosen.Arm, test.want)
			}
			if diff := cmp.Diff(test.reasons, reasons); diff != "" {
				t.Errorf("reasons (-want +got):\n%s", diff)
			}
		})
	}
}
