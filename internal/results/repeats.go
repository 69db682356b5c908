package results

import (
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// MaxK is the largest k for which pass^k is given.
const MaxK = 20

// Repeats is the number of executions that the middle case has.
func (t *Table) Repeats() int {
	if counts := t.executionCounts(); len(counts) > 0 {
		return int(counts[len(counts)/2])
	}
	return 0
}

// executionCounts returns each case's number of executions, in rising order.
func (t *Table) executionCounts() (counts []int32) {
	for i, row := range t.Rows {
		switch {
		case i == 0 || row.Case != t.Rows[i-1].Case:
			counts = append(counts, 1)
		case row.Slot != t.Rows[i-1].Slot:
			counts[len(counts)-1]++
		}
	}
	slices.Sort(counts)
	return counts
}

// HasTrials reports whether a case's executions are tries of one system. A file
// may as well pool the answers of several, so its rows count only if they are
// numbered, or if every case has equally many.
func (t *Table) HasTrials() bool {
	if !t.Run.Manifest.Recorded || slices.ContainsFunc(t.Rows, func(row Row) bool { return row.Repeat != 0 }) {
		return true
	}
	counts := t.executionCounts()
	return len(counts) > 0 && counts[0] == counts[len(counts)-1]
}

// CaseCounts counts the outcomes of a case's executions. One that serves
// several items passes if it passes for all of them.
func (t *Table) CaseCounts(outcomes []evidence.Outcome, rows []int32) (counts stats.Counts) {
	for execution := range t.Executions(rows) {
		outcome := evidence.NotApplicable
		for _, row := range execution {
			outcome = both(outcome, outcomes[row])
		}
		estimate.AddOutcome(&counts, outcome)
	}
	return counts
}

// PassK returns pass^1 to pass^k: the chance that so many executions of a case
// all pass.
func (t *Table) PassK(outcomes []evidence.Outcome, k int) []stats.Estimate {
	var groups [][]stats.Counts
	for cluster := range t.Clusters() {
		var cases []stats.Counts
		for rows := range t.Cases(cluster) {
			cases = append(cases, t.CaseCounts(outcomes, rows))
		}
		groups = append(groups, cases)
	}
	estimates := make([]stats.Estimate, k)
	for i := range estimates {
		estimates[i] = stats.GroupedPassK(groups, i+1)
	}
	return estimates
}

// Unstable returns the rows of each case that both passed and failed.
func (t *Table) Unstable(outcomes []evidence.Outcome) [][]int32 {
	var unstable [][]int32
	for cluster := range t.Clusters() {
		for rows := range t.Cases(cluster) {
			if counts := t.CaseCounts(outcomes, rows); counts.Pass > 0 && counts.Fail > 0 {
				unstable = append(unstable, rows)
			}
		}
	}
	return unstable
}

// RepeatedOutcomes returns the outcomes that pass^k rests on: the verdicts, or the
// labels where there is no judge and every row has one. It is nil otherwise.
func RepeatedOutcomes(c *CriterionColumn) []evidence.Outcome {
	if c.HasJudge() {
		return c.Outcomes
	}
	if c.Sample == nil {
		return nil
	}
	outcomes := slices.Clone(c.Outcomes)
	for i, outcome := range outcomes {
		if outcome != evidence.Unknown {
			continue
		}
		outcomes[i] = c.Sample.Labels[i]
		if outcomes[i] == 0 {
			return nil
		}
	}
	return outcomes
}
