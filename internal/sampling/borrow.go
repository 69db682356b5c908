package sampling

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// RunCalibration is another run's calibration of the same judge and criterion version.
type RunCalibration struct {
	// Run holds only its arm's name if the calibration was read from saved labels.
	Run store.Run
	estimate.Calibration
	// OwnRun is true if Run is the whole of the run that borrows.
	OwnRun bool
	// Earlier is true if Run is stored, and is not its arm's latest.
	Earlier bool
	// At is when the criterion was last labelled, or the calibration saved.
	At        time.Time
	testCases int
	// labelledMS orders the calibrations of one arm.
	labelledMS int64
}

// Calibrations finds calibrations to borrow. It remembers what it has read, so it
// serves one command or page, and is not safe for concurrent use.
type Calibrations struct {
	store  *results.Store
	known  map[instrument][]*RunCalibration
	logged map[*RunCalibration]bool
}

type instrument struct{ criterion, judge evidence.ID }

func instrumentOf(c evidence.GradedCriterion) instrument {
	return instrument{c.Criterion.ID(), c.JudgeID}
}

// NewCalibrations looks among all the runs of a store.
func NewCalibrations(st *results.Store) *Calibrations {
	return &Calibrations{store: st, known: map[instrument][]*RunCalibration{}, logged: map[*RunCalibration]bool{}}
}

// ToBorrow returns the calibration that the table, or a part of it, borrows if it has too
// few labels of its own: that of its whole run, or else what [Calibrations.Find] returns.
func (l *Calibrations) ToBorrow(ctx context.Context, t *results.Table, c *results.CriterionColumn) (*RunCalibration, error) {
	whole := t.Whole()
	column := whole.Criterion(c.Name())
	if column == nil || column.Sample == nil {
		return l.Find(ctx, t.Run, c.GradedCriterion)
	}
	own := &RunCalibration{Run: t.Run, Calibration: JudgeCalibrationOf(whole, column), OwnRun: true}
	if !own.Enough() {
		return l.Find(ctx, t.Run, c.GradedCriterion)
	}
	own.testCases = whole.TestCases() - t.TestCases()
	return own, l.Use(ctx, own, "borrow calibration")
}

// Find returns a calibration of the criterion from a run other than the borrower, or
// nil if none has enough labels. A judge errs most alike on runs of one arm, so the
// arm's own latest labelled run comes first, and then the largest sample of any other.
func (l *Calibrations) Find(ctx context.Context, borrower store.Run, c evidence.GradedCriterion) (*RunCalibration, error) {
	all, err := l.All(ctx, c.Criterion.ID(), c.JudgeID)
	if err != nil {
		return nil, err
	}
	var best *RunCalibration
	ownArm := func(other *RunCalibration) bool { return other.Run.Manifest.Arm == borrower.Manifest.Arm }
	for _, each := range all {
		switch {
		case evidence.DifferingFile(c.Code, each.Run.Manifest.InstrumentCode()) != "":
			// The judge loads code that has changed since.
		case each.Run.Name != "" && each.Run.Name == borrower.Name, each.Labels < stats.MinLabels, !each.Enough():
		case best == nil, ownArm(each) && (!ownArm(best) || each.labelledMS > best.labelledMS):
			best = each
		}
	}
	if best == nil {
		return nil, nil
	}
	return best, l.Use(ctx, best, "borrow calibration")
}

// Use logs, once, that a calibration's test cases were read.
func (l *Calibrations) Use(ctx context.Context, used *RunCalibration, purpose string) error {
	if l.logged[used] {
		return nil
	}
	l.logged[used] = true
	return results.LogRead(ctx, l.store.Store, used.Run, purpose, used.testCases)
}

// All returns every calibration of a judge on a criterion, the largest first.
func (l *Calibrations) All(ctx context.Context, criterion, judge evidence.ID) ([]*RunCalibration, error) {
	key := instrument{criterion, judge}
	if all, known := l.known[key]; known {
		return all, nil
	}
	frames, err := readFrames(ctx, l.store.Store, criterion)
	if err != nil {
		return nil, err
	}
	all, err := l.ofRuns(ctx, key, frames)
	if err != nil {
		return nil, err
	}
	ofFrames, err := l.ofFrames(ctx, key, frames)
	if err != nil {
		return nil, err
	}
	all = append(all, ofFrames...)
	if len(all) > 0 {
		last, err := l.store.LastLabelled(ctx, criterion)
		if err != nil {
			return nil, err
		}
		for _, each := range all {
			each.At = last
		}
	}
	saved, err := ReadCalibrations(ctx, l.store.Store, criterion)
	if err != nil {
		return nil, err
	}
	for _, s := range saved {
		if s.Judge == judge {
			all = append(all, &RunCalibration{Run: savedRun(s.Arm), Calibration: s.calibration(), At: s.At, labelledMS: s.labelledMS(all)})
		}
	}
	slices.SortStableFunc(all, func(a, b *RunCalibration) int {
		return cmp.Or(cmp.Compare(b.Labels, a.Labels), cmp.Compare(a.Run.Manifest.Arm, b.Run.Manifest.Arm))
	})
	l.known[key] = all
	return all, nil
}

// labelledMS dates a saved calibration by the arm's last label before it was saved,
// so that it does not outrank the sample that it was made from.
func (s *SavedCalibration) labelledMS(others []*RunCalibration) int64 {
	var last int64
	for _, other := range others {
		if other.Run.Manifest.Arm == s.Arm && other.labelledMS <= s.At.UnixMilli() {
			last = max(last, other.labelledMS)
		}
	}
	return cmp.Or(last, s.At.UnixMilli())
}

// labelledMS is when one of the frame's draws was last answered.
func (f DrawnFrame) labelledMS(votes *Votes) (atMS int64) {
	for _, draw := range f.Draws {
		atMS = max(atMS, votes.answeredMS(draw))
	}
	return atMS
}

// lastLabelled is when a draw of some strata was last answered.
func (v *Votes) lastLabelled(strata []*Stratum) (atMS int64) {
	for _, h := range strata {
		for _, slot := range h.Slots {
			if slot.Draw != nil {
				atMS = max(atMS, v.answeredMS(slot.Draw))
			}
		}
	}
	return atMS
}

func (v *Votes) answeredMS(draw *Draw) (atMS int64) {
	for _, ask := range draw.Asks {
		for _, vote := range v.ByKey[ask.Key] {
			atMS = max(atMS, vote.AtMS)
		}
	}
	return atMS
}

func savedRun(arm string) store.Run { return store.Run{Manifest: evidence.Manifest{Arm: arm}} }

func (l *Calibrations) ofFrames(ctx context.Context, key instrument, frames []DrawnFrame) (all []*RunCalibration, err error) {
	var votes *Votes
	for _, f := range frames {
		if f.Pairs || f.Judge != key.judge {
			continue
		}
		if votes == nil {
			if votes, err = ReadVotes(ctx, l.store.Store, key.criterion); err != nil {
				return nil, err
			}
		}
		if calibration := f.calibration(votes); calibration != nil {
			all = append(all, &RunCalibration{Run: savedRun(f.Arm), Calibration: *calibration, labelledMS: f.labelledMS(votes)})
		}
	}
	return all, nil
}

// ofRuns reads the runs that may have a sample.
func (l *Calibrations) ofRuns(ctx context.Context, key instrument, frames []DrawnFrame) (all []*RunCalibration, err error) {
	runs, latest, err := l.candidates(ctx, key, frames)
	for _, run := range runs {
		earlier := !slices.ContainsFunc(latest, func(other store.Run) bool { return other.Row == run.Row })
		t, err := l.store.Whole(ctx, run)
		if err != nil {
			return nil, err
		}
		for _, c := range t.Criteria {
			if len(c.Parts) > 0 || instrumentOf(c.GradedCriterion) != key {
				continue
			}
			if calibration := JudgeCalibrationOf(t, c); calibration.Labels+calibration.TunedOn > 0 {
				labelledMS := cmp.Or(c.LabelledMS, run.Created.UnixMilli())
				all = append(all, &RunCalibration{Run: run, Calibration: calibration, Earlier: earlier, testCases: t.TestCases(), labelledMS: labelledMS})
			}
		}
	}
	return all, err
}

// Prepare finds the calibrations that a run with no sample of its own will ask for.
// Done before its table is loaded, that keeps one table in memory at a time.
func (l *Calibrations) Prepare(ctx context.Context, borrower store.Run) error {
	for _, c := range borrower.Manifest.Criteria {
		if c.Exact || c.Judge == "" || hasRandomColumn(c) {
			continue
		}
		key := instrumentOf(c)
		frames, err := readFrames(ctx, l.store.Store, key.criterion)
		if err != nil {
			return err
		}
		runs, _, err := l.candidates(ctx, key, frames)
		if err == nil && !slices.ContainsFunc(runs, func(run store.Run) bool { return run.Row == borrower.Row }) {
			_, err = l.All(ctx, key.criterion, key.judge)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// candidates lists the runs with a file's random labels, and the newest of each
// arm that has a frame, or behaviour whose traces were handed out. It also returns each arm's latest run.
func (l *Calibrations) candidates(ctx context.Context, key instrument, frames []DrawnFrame) (candidates, latest []store.Run, err error) {
	runs, err := l.store.Runs(ctx)
	if err != nil {
		return nil, nil, err
	}
	handedOut, err := l.store.RunsHandedOut(ctx, key.criterion)
	if err != nil {
		return nil, nil, err
	}
	latest = store.Latest(runs)
	for _, run := range runs {
		i := slices.IndexFunc(run.Manifest.Criteria, func(c evidence.GradedCriterion) bool { return instrumentOf(c) == key })
		isLatest := slices.ContainsFunc(latest, func(r store.Run) bool { return r.Row == run.Row })
		// A recorded file that was read again may have had its labels withdrawn.
		if i < 0 || run.Manifest.IsRegression() || run.Manifest.Recorded && !isLatest {
			continue
		}
		framed := isLatest && slices.ContainsFunc(frames, func(f DrawnFrame) bool { return f.Arm == run.Manifest.Arm })
		superseded := slices.ContainsFunc(candidates, func(newer store.Run) bool {
			return newer.Behaviour == run.Behaviour && newer.Manifest.Behaviour == run.Manifest.Behaviour &&
				newer.State == store.RunComplete && newer.Manifest.Sample == 0 && newer.Manifest.Split == "" && slices.Contains(handedOut, newer.Row)
		})
		if !hasRandomColumn(run.Manifest.Criteria[i]) && !framed && (superseded || !slices.Contains(handedOut, run.Row)) {
			continue
		}
		candidates = append(candidates, run)
	}
	return candidates, latest, nil
}
