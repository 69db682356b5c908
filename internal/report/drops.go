package report

import (
	"maps"
	"slices"
	"time"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

const oneDay = 24 * time.Hour

// addChanges finds the steps in each criterion's daily rate that were seen in the period.
// The test starts from the run's first day, since a start that moves with the reader
// would give chance a new try each day.
func (d *divider) addChanges(breakdown *summary.Breakdown, borrowings []borrowing) error {
	t := d.table.During(d.times, results.Period{Until: d.period.Until})
	for i, c := range t.Criteria {
		outcomes, inLabels := testedOutcomes(t, c)
		dates, days := d.daysOf(t, outcomes)
		steps := stats.Changes(days)
		// rateOf is the rate from one of the days until another, or until the end.
		rateOf := func(from, until int) (estimate.Rate, error) {
			period := results.Period{Since: dates[from]}
			if until < len(dates) {
				period.Until = dates[until]
			}
			part := t.During(d.times, period)
			return part.VerdictsOf(part.Criteria[i]).Rate(borrowings[i])
		}
		for n, step := range steps {
			if !dates[step.Seen].Add(oneDay).After(d.period.Since) {
				continue
			}
			change := summary.Shift{
				Criterion: c.Name(), Drop: step.Drop, InLabels: inLabels,
				On: dates[step.At].Format(time.DateOnly), Seen: dates[step.Seen].Format(time.DateOnly),
			}
			end := len(dates)
			if n+1 < len(steps) {
				end = steps[n+1].At
			}
			var err error
			if change.Before, err = rateOf(step.From, step.At); err != nil {
				return err
			}
			if change.After, err = rateOf(step.At, end); err != nil {
				return err
			}
			breakdown.Changes = append(breakdown.Changes, change)
			markPart(breakdown, d.firstDay(dates[step.At]).Format(time.DateOnly), change)
		}
	}
	return nil
}

func markPart(breakdown *summary.Breakdown, name string, change summary.Shift) {
	if i := slices.IndexFunc(breakdown.Parts, func(p summary.Part) bool { return p.Name == name }); i >= 0 {
		rate := breakdown.Parts[i].Criterion(change.Criterion)
		rate.Drop, rate.Rise = rate.Drop || change.Drop, rate.Rise || !change.Drop
	}
}

// testedOutcomes returns a criterion's drawn labels if it has no judge or they leave out no
// row, and else its verdicts. Other samples hold more of one verdict than the run does.
func testedOutcomes(t *results.Table, c *results.CriterionColumn) (outcomes []evidence.Outcome, inLabels bool) {
	switch {
	case c.Sample == nil && c.HasJudge():
		return c.Outcomes, false
	case c.Sample == nil:
		return make([]evidence.Outcome, len(t.Rows)), true
	}
	outcomes = slices.Clone(c.Outcomes)
	unlabelled := false
	for row, verdict := range c.Outcomes {
		if estimate.Answered(verdict) && !t.Failed(row) {
			outcomes[row] = c.Sample.Labels[row]
			unlabelled = unlabelled || outcomes[row] == 0
		}
	}
	if unlabelled && c.HasJudge() {
		return c.Outcomes, false
	}
	for row := range outcomes {
		// Failures are all known, so beside a sample of the rest they would weigh too much.
		if unlabelled && t.Failed(row) {
			outcomes[row] = 0
		}
	}
	return outcomes, true
}

// daysOf sums up the days that have an outcome, in order. A cluster counts once on each of its days.
func (d *divider) daysOf(t *results.Table, outcomes []evidence.Outcome) (dates []time.Time, days []stats.Day) {
	byDate, ofCluster := map[time.Time]stats.Day{}, map[time.Time]stats.Counts{}
	for cluster := range t.Clusters() {
		clear(ofCluster)
		for _, row := range cluster {
			if started, known := d.times.Of(t.Rows[row]); known && estimate.Answered(outcomes[row]) {
				date := started.Truncate(oneDay)
				counts := ofCluster[date]
				estimate.AddOutcome(&counts, outcomes[row])
				ofCluster[date] = counts
			}
		}
		for date, counts := range ofCluster {
			day := byDate[date]
			day.Add(counts)
			byDate[date] = day
		}
	}
	dates = slices.SortedFunc(maps.Keys(byDate), time.Time.Compare)
	for _, date := range dates {
		days = append(days, byDate[date])
	}
	return dates, days
}
