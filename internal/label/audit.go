package label

import (
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/stats"
)

// Audit sets a run's stored verdicts against its sample of labels.
type Audit struct {
	// Calibration is nil for a judge that gives no probabilities.
	Calibration *stats.Calibration
	// Disputed holds the dev split's rows on which verdict and label differ.
	Disputed []int32
	// DevLabels counts the dev split's labelled rows.
	DevLabels int
}

// AuditJudge is [Judges.CompareJudges] for the run's own judge, and calls nothing.
func AuditJudge(t *results.Table, c *results.CriterionColumn) (audit Audit, err error) {
	if c.Sample == nil {
		return audit, nil
	}
	var rows []int32
	var opinions []runner.Opinion
	for _, row := range judgeable(t, c) {
		if c.Sample.Labels[row] == 0 {
			continue
		}
		verdict := evidence.Verdict{Outcome: c.Outcomes[row]}
		if p, ok := c.Probability.At(int(row)); ok {
			verdict.Probability = &p
		}
		rows, opinions = append(rows, row), append(opinions, runner.Opinion{Verdict: verdict})
		if t.Rows[row].Split != evidence.Dev {
			continue
		}
		audit.DevLabels++
		if verdict.Outcome != c.Sample.Labels[row] {
			audit.Disputed = append(audit.Disputed, row)
		}
	}
	audit.Calibration, err = reliabilityOf(t, c, rows, opinions, weigh(t, c))
	return audit, err
}
