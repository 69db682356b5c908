package improve

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

const (
	// leastTuning and leastTest count labels that say PASS or FAIL, and leastOfEach the rarer of the two.
	leastTuning = 20
	leastTest   = stats.MinLabels
	leastOfEach = 3
	// mostTuning and mostTest bound the calls: every proposal is tried on each tuning label.
	mostTuning = 200
	mostTest   = 1000
)

// chooseRun takes the run with the most labels for a criterion as the project now asks it.
// It logs no read of the test split, since it only counts them.
func (a *attempt) chooseRun(ctx context.Context, runs []store.Run, criterion string) error {
	most := -1
	var fault error
	for _, run := range runs {
		t, err := a.store.Whole(ctx, run)
		if err != nil {
			return err
		}
		c, err := label.Column(t, criterion)
		if err == nil {
			err = a.checkStillAsked(run, c.Criterion)
		}
		if err != nil {
			fault = err
			continue
		}
		if labels := sampling.CalibrationOf(t, c).Labels; labels > most {
			a.table, a.column, most = t, c, labels
		}
	}
	if a.table == nil {
		return fault
	}
	return nil
}

func (a *attempt) checkStillAsked(run store.Run, then evidence.Criterion) error {
	evaluation, _ := a.project.Evaluations.Get(evaluationOf(run.Manifest))
	now, asked := evaluation.Criteria.Get(then.Name)
	if asked && now.Question == then.Question && now.Guidance == then.Guidance {
		return nil
	}
	return notice.Errorf(notice.OutOfDate, "%s is no longer asked as it was in the run of %s, whose labels answer the old question", then.Name, run.Manifest.Arm).
		Advise("put it back as it was, or run %s and label again", notice.Eval)
}

// division shares out a run's drawn labels, so that no case or group is on both sides.
type division struct {
	tuning, test []int32
	// openTuning and openTest count the rows of each side that have no label yet.
	openTuning, openTest int
	// judged counts all the rows that the judge answers for.
	judged    int
	inclusion sampling.Inclusion
}

// divide gives tuning the clusters that have no test case. The test gets the test cases of
// the clusters that no earlier try was tuned on, as one may have been before it was regrouped.
func divide(ctx context.Context, st *store.Store, t *results.Table, c *results.CriterionColumn) (division, error) {
	d := division{inclusion: sampling.InclusionOf(t, c)}
	forgotten, err := st.ForgottenKeys(ctx)
	if err != nil {
		return d, err
	}
	tries, err := sampling.TriesOf(ctx, st, c.Name())
	if err != nil {
		return d, err
	}
	hasTest, wasTuned := map[int32]bool{}, map[int32]bool{}
	for _, row := range t.Rows {
		if row.Split != evidence.Test {
			continue
		}
		hasTest[row.Cluster] = true
		if slices.ContainsFunc(tries, func(try *sampling.Try) bool { return holds(try.Tuned, row.Case) }) {
			wasTuned[row.Cluster] = true
		}
	}
	for i, row := range t.Rows {
		if !estimate.Answered(c.Outcomes[i]) || row.Status.Failed() || holds(forgotten, row.Case) {
			continue
		}
		d.judged++
		var given evidence.Outcome
		if c.Sample != nil {
			given = c.Sample.Labels[i]
		}
		forTuning, forTest := !hasTest[row.Cluster], row.Split == evidence.Test && !wasTuned[row.Cluster]
		switch {
		case forTuning && given == 0:
			d.openTuning++
		case forTuning && given.Decided():
			d.tuning = append(d.tuning, int32(i))
		case forTest && given == 0:
			d.openTest++
		case forTest:
			d.test = append(d.test, int32(i))
		}
	}
	// Rows are in the order of their cases' hashes, so the first are a fair sample.
	d.tuning, d.test = d.tuning[:min(len(d.tuning), mostTuning)], d.test[:min(len(d.test), mostTest)]
	return d, nil
}

// holds reports whether a sorted list has a key.
func holds(keys []int64, key int64) bool {
	_, found := slices.BinarySearch(keys, key)
	return found
}

// count counts the rows that have any of some labels.
func (a *attempt) count(rows []int32, labels ...evidence.Outcome) (n int) {
	for _, row := range rows {
		if slices.Contains(labels, a.column.Sample.Labels[row]) {
			n++
		}
	}
	return n
}

func (a *attempt) used(rows []int32) estimate.LabelsUsed {
	return estimate.LabelsUsed{Count: len(rows), Source: a.column.Sample.Source, Labeller: a.column.Sample.Labeller}
}

// runName finds the attempt's run in a command.
func (a *attempt) runName() string {
	return cmp.Or(a.earlier[a.table.Run.Name], a.table.Run.Manifest.Arm)
}

// checkEnough says how many labels to add, if there are too few to tune on or to test with.
func (a *attempt) checkEnough() error {
	d, name := a.labels, a.column.Name()
	tuning, test := len(d.tuning), a.count(d.test, evidence.Pass, evidence.Fail)
	if tuning < leastTuning || test < leastTest {
		err := notice.Errorf(notice.NeedsLabels, "improving the judge of %s takes %d drawn labels in the train and dev splits and %d in the test split, and %s has %d and %d",
			name, leastTuning, leastTest, a.runName(), tuning, test)
		return a.adviseMore(err, leastTuning-tuning, leastTest-test)
	}
	for _, outcome := range []evidence.Outcome{evidence.Pass, evidence.Fail} {
		if have := a.count(d.tuning, outcome); have < leastOfEach {
			err := notice.Errorf(notice.NeedsLabels, "improving the judge of %s takes %d labels that say %s in the train and dev splits, and %s has %d",
				name, leastOfEach, outcome, a.runName(), have)
			return a.adviseMore(err, (leastOfEach-have)*tuning/max(have, 1), 0)
		}
	}
	return nil
}

// adviseMore adds the step that gives each side about so many more labels.
func (a *attempt) adviseMore(err *notice.Error, tuning, test int) error {
	d := a.labels
	if a.table.Run.State != store.RunComplete {
		return err.Advise("its run is not complete: finish it with %s", notice.Eval.With(notice.Arm, a.table.Run.Manifest.Arm))
	}
	if tuning > d.openTuning || test > d.openTest {
		return err.Advise("the run has too few cases left to label: add cases, and run %s on all the splits", notice.Eval)
	}
	more := max(d.drawsFor(tuning, d.openTuning), d.drawsFor(test, d.openTest))
	return err.Advise("add about %s with %s", notice.Plural(more, "label"), Draw(a.runName(), a.column.Name(), more))
}

// drawsFor is how many draws give a side so many labels nine times in ten. Open counts its unlabelled rows.
func (d division) drawsFor(wanted, open int) int {
	if wanted <= 0 {
		return 0
	}
	all := d.openTuning + d.openTest
	withRoom := float64(wanted) + math.Sqrt(float64(wanted)) + 1
	return min(all, int(math.Ceil(withRoom*float64(all)/float64(open))))
}

// Draw is the action that draws so many more labels.
func Draw(arm, criterion string, labels int) notice.Action {
	return notice.LabelsDraw.With(notice.Arm, arm).With(notice.Criterion, criterion).With(notice.Count, strconv.Itoa(labels)).With(notice.Out, "sheet.csv")
}
