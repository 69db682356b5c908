package compare

import (
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/stats"
)

func TestASequenceStopsOnlyOnAVerdictThatHolds(t *testing.T) {
	const budget = 400
	pass, fail, unknown := estimate.Score{Total: 1, Known: 1}, estimate.Score{Known: 1}, estimate.Score{Unknown: 1}
	// B wins two cases in five and ties two. The fifth is as given.
	for name, test := range map[string]struct {
		a, b     estimate.Score
		weight   int
		from, to int
		verdict  stats.Verdict
	}{
		"a tie":                      {pass, pass, 1, 1, 40, stats.Better},
		"an UNKNOWN":                 {pass, unknown, 1, 41, budget - 1, stats.Better},
		"a loss that ten rows share": {pass, fail, 10, budget, budget, stats.Worse},
	} {
		s, taken := newStopping(budget), 0
		for enough := false; !enough && taken < budget; taken++ {
			var g clusterGains
			switch taken % 5 {
			case 0, 1:
				g.add(fail, pass, 1)
			case 2, 3:
				g.add(pass, pass, 1)
			default:
				g.add(test.a, test.b, test.weight)
			}
			enough = testenv.Must(s.add(g))
		}
		if c := testenv.Must(s.result()); taken < test.from || taken > test.to || c.Verdict != test.verdict {
			t.Errorf("with %s: %s after %d cases", name, c.Verdict, taken)
		}
	}
}
