package improve

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// purpose is what the log of the test split calls this read.
const purpose = "judges improve"

// alphaOf is the level of a try's interval. A gain is claimed on one side of it, so all
// the tries on some labels together claim a false one at most 2.5% × π²/6 = 4.1% of the time.
func alphaOf(try int) float64 { return stats.DefaultAlpha / float64(try*try) }

func isShown(test *summary.HeldOutTest) bool {
	return test.Gain.Verdict == stats.Better && !test.OneSided
}

// test measures the present judge, and the one with more instructions, on the test labels.
func (a *attempt) test(ctx context.Context, instructions string) (*summary.HeldOutTest, error) {
	proposed, err := a.build(ctx, a.written.Instructed(instructions))
	if err != nil {
		return nil, err
	}
	rows := a.labels.test
	before, err := a.ask(ctx, a.present, rows)
	if err != nil {
		return nil, err
	}
	after, err := a.ask(ctx, proposed, rows)
	if err != nil {
		return nil, err
	}
	try, err := a.record(ctx, proposed)
	if err != nil {
		return nil, err
	}
	test := &summary.HeldOutTest{
		Labels: a.used(rows), Try: try.Number,
		Before: stats.MeasureMatch(before.clusters()), After: stats.MeasureMatch(after.clusters()),
	}
	for i, row := range rows {
		switch was, is := before[i].agrees(), after[i].agrees(); {
		case is && !was:
			test.Mended++
		case was && !is:
			test.Broken++
		}
		if holds(try.Reused, a.table.Rows[row].Case) {
			test.Reused++
		}
	}
	if test.Gain, err = stats.CompareMatches(before.clusters(), after.clusters(), alphaOf(try.Number)); err != nil {
		return nil, err
	}
	test.OneSided = test.Gain.Difference.Point > 0 && isOneSided(test.Before, test.After)
	if !isShown(test) {
		test.MoreLabels = a.labelsToShow(test)
		return test, nil
	}
	test.Saving, err = a.saving(before, after)
	return test, err
}

// labelsToShow is about how many more labels, in all splits, would let the next try show the
// gain that was seen. It is 0 if none was, or if the run has too few rows left.
func (a *attempt) labelsToShow(test *summary.HeldOutTest) int {
	next := test.Gain
	next.Alpha = alphaOf(test.Try + 1)
	more := next.MoreNeeded(0).More
	if test.OneSided || next.Difference.Point <= 0 || more > a.labels.openTest || len(a.labels.test)+more > mostTest {
		return 0
	}
	return a.labels.drawsFor(more, a.labels.openTest)
}

// saving predicts at a usual number of labels, and at no more than half the run, since
// no judge saves any once every row has one.
func (a *attempt) saving(before, after answers) (*summary.LabelSaving, error) {
	const usual = 100
	labels := max(stats.MinLabels, min(usual, a.labels.judged/2))
	saved, err := stats.LabelsSaved(before.clusters(), after.clusters(), a.labels.judged, labels)
	return &summary.LabelSaving{Before: labels + saved, After: labels, Saved: saved}, err
}

// record logs the read of the test split and stores the try, before anyone sees its result.
func (a *attempt) record(ctx context.Context, proposed *judge.Adapter) (sampling.Try, error) {
	try := sampling.Try{
		Criterion: a.column.Name(), Test: a.identify(proposed), Proposal: proposed.Authored(),
		Tuned: a.casesOf(a.labels.tuning), Tested: a.casesOf(a.labels.test),
	}
	st := a.store.Store
	if err := results.LogRead(ctx, st, a.table.Run, purpose, len(try.Tested)); err != nil {
		return try, err
	}
	release, err := st.Lock(ctx, "judge-tries")
	if err != nil {
		return try, err
	}
	defer release()
	earlier, err := sampling.TriesOf(ctx, st, try.Criterion)
	if err != nil {
		return try, err
	}
	try = numbered(earlier, try)
	return try, st.Write(func(tx *store.Tx) error { return sampling.PutTry(tx, &try) })
}

// numbered places a try among the earlier ones. One that repeats an earlier test is that test.
func numbered(earlier []*sampling.Try, try sampling.Try) sampling.Try {
	if at := slices.IndexFunc(earlier, func(other *sampling.Try) bool { return other.Test == try.Test }); at >= 0 {
		return *earlier[at]
	}
	try.Number = 1
	for _, other := range earlier {
		shared := slices.DeleteFunc(slices.Clone(try.Tested), func(key int64) bool { return !holds(other.Tested, key) })
		if len(shared) > 0 {
			try.Number++
		}
		if other.Proposal != try.Proposal {
			try.Reused = append(try.Reused, shared...)
		}
	}
	slices.Sort(try.Reused)
	try.Reused = slices.Compact(try.Reused)
	return try
}

// identify is equal for tests of the same two judges on the same labels.
func (a *attempt) identify(proposed *judge.Adapter) evidence.ID {
	labels := make([][3]int64, len(a.labels.test))
	for i, row := range a.labels.test {
		labels[i] = [3]int64{a.table.Rows[row].Trace, a.table.Rows[row].Answers, int64(a.column.Sample.Labels[row])}
	}
	return evidence.Hash("judge test", []any{a.column.Criterion.ID(), a.present.ID, proposed.ID, labels})
}

func (a *attempt) casesOf(rows []int32) []int64 {
	keys := make([]int64, len(rows))
	for i, row := range rows {
		keys[i] = a.table.Rows[row].Case
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// freezeRecorded gives a frame to each run whose labels came in its file. Drawn labels have
// one already, and it is by the frame that a report knows which labels came before an edit.
func (a *attempt) freezeRecorded(ctx context.Context) error {
	runs, err := a.store.Runs(ctx)
	if err != nil {
		return err
	}
	for _, run := range append([]store.Run{a.table.Run}, store.Latest(runs)...) {
		hasColumn := func(c evidence.GradedCriterion) bool { return c.Criterion == a.column.Criterion && c.Labels != nil }
		if !slices.ContainsFunc(run.Manifest.Criteria, hasColumn) {
			continue
		}
		t, err := a.store.Whole(ctx, run)
		if err == nil {
			err = label.Freeze(ctx, a.store.Store, t, a.column.Name())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
