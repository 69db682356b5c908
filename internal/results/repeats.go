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
	if !t.Run.Manifest.Recorded || t.hasNumberedRepeats() {
		return true
	}
	counts := t.executionCounts()
	return len(counts) > 0 && counts[0] == counts[len(counts)-1]
}

func (t *Table) hasNumberedRepeats() bool {
	return slices.ContainsFunc(t.Rows, func(row Row) bool { return row.Repeat != 0 })
}

// numberSeries says, for each row of a recorded arm with numbered repeats, which of its case's
// dataset rows it is a try of. It returns nil for any other run.
//
// A file that is its own dataset has an item for every try, so items do not tell. There a
// case has as many dataset rows as it has rows with one number.
func (t *Table) numberSeries() []int32 {
	if !t.Run.Manifest.Recorded || !t.hasNumberedRepeats() {
		return nil
	}
	series := make([]int32, len(t.Rows))
	items, rowsOfRepeat := map[int64]int32{}, map[int32]int32{}
	for first, end := 0, 0; first < len(t.Rows); first = end {
		clear(items)
		clear(rowsOfRepeat)
		var most int32
		for ; end < len(t.Rows) && t.Rows[end].Case == t.Rows[first].Case; end++ {
			row := t.Rows[end]
			if _, seen := items[row.Item]; !seen {
				items[row.Item] = int32(len(items))
			}
			series[end] = rowsOfRepeat[row.Repeat]
			rowsOfRepeat[row.Repeat]++
			most = max(most, rowsOfRepeat[row.Repeat])
		}
		if len(items) <= int(most) {
			for i := first; i < end; i++ {
				series[i] = items[t.Rows[i].Item]
			}
		}
	}
	return series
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
