package sampling

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/store"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/stats"
)

// Basis says what a criterion's best estimate rests on.
type Basis string

// The bases of a rate. Only the last three have a corrected estimate.
const (
	// NoBasis is that of a criterion with neither verdicts nor enough labels.
	NoBasis Basis = "none"
	// Exact is a check's rate, which needs no correction.
	Exact Basis = "exact"
	// AsJudged takes the judge at its word.
	AsJudged Basis = "as_judged"
	// OwnLabels corrects the judge by a sample of the run's own labels.
	OwnLabels Basis = "own_labels"
	// LabelsAlone is the weighted rate of the run's own labels, where there is no
	// judge or it is no better than guessing.
	LabelsAlone Basis = "labels_alone"
	// Borrowed corrects the judge by another run's labels.
	Borrowed Basis = "borrowed"
)

// The estimators that an evaluation may name. Any other name means auto.
const (
	estimatorPPI         = "ppi"
	estimatorRoganGladen = "rogan_gladen"
)

// Rate is a criterion's pass rate in one run.
type Rate struct {
	// Judged is the rate among decided verdicts. It is undefined without a judge.
	Judged    stats.Estimate  `json:"judged"`
	Corrected *stats.Estimate `json:"corrected"`
	Basis     Basis           `json:"basis"`
	// Note says why there is no correction, or what to beware of in it.
	Note      string     `json:"note"`
	Agreement *Agreement `json:"agreement"`
	// Labels describes the labels behind Corrected, or else the run's own, if any.
	Labels *LabelsUsed `json:"labels"`
	// LabelsNeeded is how many labels to add for a correction of the run's own.
	LabelsNeeded int `json:"labels_needed"`
	// LabelsHeldBack counts the labels that wait for an earlier draw to be answered.
	LabelsHeldBack int `json:"labels_held_back,omitzero"`
	// Refused is true if the judge is too close to guessing to correct by, or
	// is shown to err otherwise than on the run that would lend its labels.
	Refused bool `json:"refused"`
}

// Best returns the corrected estimate if there is one, else the judged one.
func (r *Rate) Best() stats.Estimate {
	if r.Corrected != nil {
		return *r.Corrected
	}
	return r.Judged
}

// Agreement is how well a judge matches a run's own labels.
type Agreement struct {
	stats.Agreement
	Confusion stats.Confusion `json:"confusion"`
	Labels    LabelsUsed      `json:"labels"`
}

// LabelsUsed names a sample of labels.
type LabelsUsed struct {
	Count    int             `json:"count"`
	Source   evidence.Source `json:"source"`
	Labeller string          `json:"labeller"`
	// Arm and Run are set if the labels are another run's.
	Arm string `json:"arm,omitempty"`
	Run string `json:"run,omitempty"`
}

// String says how many labels there are and who made them.
func (l LabelsUsed) String() string { return prose.Plural(l.Count, "label") + " from " + l.Maker() }

// Maker names the labels' source as a sentence would.
func (l LabelsUsed) Maker() string {
	return map[evidence.Source]string{evidence.ByPerson: "people", evidence.ByModel: "a model", evidence.ByRule: "a rule"}[l.Source]
}

func (c *Calibration) used() *LabelsUsed {
	return &LabelsUsed{Count: c.Labels, Source: c.Source, Labeller: c.Labeller}
}

// RateOf estimates a criterion's pass rate with the run's estimator: from the
// run's own sample if that is large enough, else by a calibration from lenders,
// else as judged. With nil lenders it never borrows.
func RateOf(ctx context.Context, t *results.Table, c *results.CriterionColumn, lenders *Calibrations) (Rate, error) {
	rate := Rate{Judged: JudgedRate(t, c), Basis: AsJudged, LabelsHeldBack: c.HeldBack}
	switch {
	case !c.HasJudge():
		rate.Basis = NoBasis
	case c.Exact:
		rate.Basis = Exact
	}
	if len(c.Parts) > 0 {
		rate.Note = cmp.Or(t.WhyNoRate(c), noteOnAll(t, c))
		return rate, nil
	}
	rate.Note = t.WhyNoRate(c)
	if c.Exact && c.Labels == nil {
		return rate, nil
	}
	own := CalibrationOf(t, c)
	if err := rate.agree(c, &own); err != nil || own.Rows == 0 {
		return rate, err
	}
	if own.Enough() {
		err := correct(t, &rate, c, &own)
		return rate, err
	}
	rate.LabelsNeeded = own.Needed()
	if rate.Basis == AsJudged && lenders != nil && t.Run.Manifest.Estimator != estimatorPPI {
		loan, err := lenders.Find(ctx, t.Run, c.GradedCriterion)
		if err == nil && loan != nil {
			err = borrow(t, &rate, c, &own, loan)
		}
		if err != nil {
			return rate, err
		}
	}
	rate.askForLabels(c)
	return rate, nil
}

func JudgedRate(t *results.Table, c *results.CriterionColumn) stats.Estimate {
	if !c.HasJudge() {
		return stats.Rate(stats.Tally{})
	}
	rate := stats.Rate(t.Tally(c.Outcomes))
	if t.WhyNoRate(c) != "" {
		none := stats.Rate(stats.Tally{})
		none.UnknownRate = rate.UnknownRate
		return none
	}
	return rate
}

func noteOnAll(t *results.Table, all *results.CriterionColumn) string {
	var notes []string
	if !all.Exact {
		notes = append(notes, "As judged: labels correct each criterion, but not their combination.")
	}
	if slices.ContainsFunc(t.Criteria, func(c *results.CriterionColumn) bool { return !c.HasJudge() }) {
		notes = append(notes, "Criteria without a judge are left out.")
	}
	return strings.Join(notes, " ")
}

func (r *Rate) note(format string, args ...any) {
	r.Note = strings.TrimSpace(r.Note + " " + fmt.Sprintf(format, args...))
}

func (r *Rate) agree(c *results.CriterionColumn, own *Calibration) error {
	if own.Labels == 0 {
		return nil
	}
	r.Labels = own.used()
	if !c.HasJudge() {
		return nil
	}
	agreement, err := stats.MeasureAgreement(own.Sample)
	r.Agreement = &Agreement{agreement, own.Confusion, *r.Labels}
	return err
}

func (r *Rate) askForLabels(c *results.CriterionColumn) {
	add := "add " + prose.Plural(r.LabelsNeeded, "random label")
	switch r.Basis {
	case NoBasis:
		r.note("No judge and too few labels: %s to get a rate.", add)
	case Borrowed:
		r.note("For a correction of its own, %s.", add)
	default:
		r.note("Not corrected: %s.", add)
	}
	if c.Sample == nil && slices.ContainsFunc(c.Labels, results.Answered) {
		r.note("Hand-picked labels stay out of estimates.")
	}
}

// correct sets the rate from the run's own labels.
func correct(t *results.Table, rate *Rate, c *results.CriterionColumn, own *Calibration) error {
	weighted, err := stats.CorrectedRate(Stratify(t, c, true))
	if err != nil {
		return err
	}
	rate.Corrected, rate.Basis = &weighted, OwnLabels
	if 10*own.Unsampled > own.Rows {
		rate.note("No label yet speaks for %d of the rows, which widens the interval: draw more.", own.Unsampled)
	}
	if !c.HasJudge() {
		rate.Basis = LabelsAlone
		return nil
	}
	// Labels of one class only say nothing against the judge, and the default needs no more.
	if refusal, ok := errors.AsType[*stats.RefusalError](rate.Agreement.CheckJudge()); ok && refusal.Reason == stats.UninformativeJudge {
		rate.refuse(refusal)
		return nil
	}
	name := t.Run.Manifest.Estimator
	if name != estimatorPPI && name != estimatorRoganGladen {
		return nil
	}
	named, err := namedEstimate(name, own)
	refusal, refused := errors.AsType[*stats.RefusalError](err)
	switch {
	case refused:
		rate.refuse(refusal)
	case errors.Is(err, stats.ErrNoData):
		rate.note("The default estimator stands in for %s (%v).", name, err)
	case err != nil:
		return err
	default:
		*rate.Corrected = withFailures(t, c, named)
		rate.note("Warning: %s intervals can be too narrow with few labels or a rate near 0%% or 100%%; estimator: auto is safer.", name)
	}
	return nil
}

func (r *Rate) refuse(refusal *stats.RefusalError) {
	r.Basis, r.Refused = LabelsAlone, true
	r.note("Refused: %v. The rate is that of the labels alone.", refusal)
}

func namedEstimate(name string, own *Calibration) (stats.Estimate, error) {
	if name == estimatorRoganGladen {
		return roganGladen(own.Sample.Verdicts, own)
	}
	if !own.Uniform {
		return stats.Estimate{}, fmt.Errorf("%w: PPI needs labels drawn uniformly", stats.ErrNoData)
	}
	var unlabelled stats.Counts
	for _, h := range own.Sample.Strata {
		switch rest := h.Size - h.Labels.Decided(); h.Verdict {
		case stats.Pass:
			unlabelled.Pass += rest
		case stats.Fail:
			unlabelled.Fail += rest
		default:
			unlabelled.Unknown += h.Size
		}
	}
	return stats.PPI(own.Confusion, unlabelled)
}

// roganGladen uses the closed form where it holds: for independent labels that
// were drawn uniformly.
func roganGladen(verdicts stats.Tally, by *Calibration) (stats.Estimate, error) {
	if by.Uniform && by.Sample.Verdicts.Clusters() == by.Rows {
		return stats.RoganGladen(verdicts, by.Confusion)
	}
	return stats.BorrowedRate(verdicts, by.Sample)
}

func borrow(t *results.Table, rate *Rate, c *results.CriterionColumn, own *Calibration, loan *RunCalibration) error {
	estimate, err := roganGladen(own.Sample.Verdicts, &loan.Calibration)
	lender := loan.Run.Manifest.Arm
	refusal, refused := errors.AsType[*stats.RefusalError](err)
	switch {
	case refused:
		rate.Refused = refusal.Reason == stats.UninformativeJudge
		rate.note("Refused, going by the labels of %s: %v.", lender, refusal)
	case errors.Is(err, stats.ErrNoData): // every verdict is UNKNOWN
	case err != nil:
		return err
	case loan.Strays(own.Sample.Verdicts) > 0:
		rate.Refused = true
		rate.note("Refused, going by the labels of %s: the judge passes more of this run than it would if every output were right, so it does not err alike on both.", lender)
	default:
		estimate = withFailures(t, c, estimate)
		rate.Corrected, rate.Basis, rate.Labels = &estimate, Borrowed, loan.used()
		rate.Labels.Arm, rate.Labels.Run = lender, loan.Run.Name
		rate.note("Calibration borrowed from %s (%s): it holds only if the judge errs alike on both runs.", lender, rate.Labels)
	}
	return nil
}

// withFailures scales a rate among the rows that the judge saw to all rows. A
// failure of the application is no error of the judge, and is never corrected.
func withFailures(t *results.Table, c *results.CriterionColumn, rate stats.Estimate) stats.Estimate {
	tally := t.TallyBy(func(row int32) evidence.Outcome {
		if !results.Answered(c.Outcomes[row]) {
			return 0
		}
		return evidence.PassIf(!t.Rows[row].Status.Failed())
	})
	if failures := tally.Counts().Fail; failures > 0 {
		worked := stats.Rate(tally)
		rate.Point, rate.Low, rate.High = rate.Point*worked.Point, rate.Low*worked.Low, rate.High*worked.High
		rate.UnknownRate *= worked.Point
		rate.N += failures
	}
	return rate
}

// BorrowedRate is [Table.Rate] by a given calibration, whatever labels the run has.
func BorrowedRate(t *results.Table, c *results.CriterionColumn, by Calibration) (Rate, error) {
	rate, own := Rate{Judged: JudgedRate(t, c), Basis: AsJudged}, CalibrationOf(t, c)
	lender := store.Run{Manifest: evidence.Manifest{Arm: "another run"}}
	err := borrow(t, &rate, c, &own, &RunCalibration{Run: lender, Calibration: by})
	return rate, err
}
