package estimate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/notice"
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
	// UnknownRange is Judged with every UNKNOWN failing in its low limit and passing
	// in its high one. It is nil without any.
	UnknownRange *stats.Estimate `json:"unknown_range"`
	Basis        Basis           `json:"basis"`
	// Note says why there is no correction, or what to beware of in it.
	Note      string     `json:"note"`
	Agreement *Agreement `json:"agreement"`
	// Labels describes the labels behind Corrected, or else the run's own, if any.
	Labels *LabelsUsed `json:"labels"`
	// LabelsNeeded is how many labels to add for a correction of the run's own.
	LabelsNeeded int `json:"labels_needed"`
	// LabelsSkipped counts the rows of the run's own sample that were seen and not
	// answered. They are among its labels, as UNKNOWN.
	LabelsSkipped int `json:"labels_skipped,omitzero"`
	// Refused is true if the judge is too close to guessing to correct by, or
	// is shown to err otherwise than on the run that would lend its labels.
	Refused bool `json:"refused"`
}

// Best returns the corrected estimate if there is one, else [Rate.AsJudged].
func (r *Rate) Best() stats.Estimate {
	if r.Corrected != nil {
		return *r.Corrected
	}
	return r.AsJudged()
}

// AsJudged returns the judged estimate as it is shown: widened by any UNKNOWN verdicts.
func (r *Rate) AsJudged() stats.Estimate {
	if r.UnknownRange != nil && r.Judged.Defined() {
		return *r.UnknownRange
	}
	return r.Judged
}

// Agreement is how well a judge matches a run's own labels.
type Agreement struct {
	stats.Agreement
	Confusion stats.Confusion `json:"confusion"`
	Labels    LabelsUsed      `json:"labels"`
	// TunedOn counts the labels that are left out, as the judge may have been tuned on them.
	TunedOn int `json:"tuned_on,omitzero"`
}

// LabelsUsed names a sample of labels.
type LabelsUsed struct {
	Count    int             `json:"count"`
	Source   evidence.Source `json:"source"`
	Labeller string          `json:"labeller"`
	// Arm and Run are set if the labels are another run's.
	Arm string `json:"arm,omitempty"`
	Run string `json:"run,omitempty"`
	// Earlier is true if that run is not its arm's latest.
	Earlier bool `json:"earlier,omitzero"`
	// WholeRun is true if a slice or a split borrows them from the run that it is part of.
	WholeRun bool `json:"whole_run,omitzero"`
}

// String says how many labels there are and who made them.
func (l LabelsUsed) String() string { return notice.Plural(l.Count, "label") + " from " + l.Maker() }

// Lender names the run whose labels were borrowed, as a sentence would.
func (l LabelsUsed) Lender() string { return RunInWords(l.Arm, l.Earlier) }

// RunInWords names a run in a sentence. An arm's name alone means its latest run.
func RunInWords(arm string, earlier bool) string {
	if earlier {
		return "an earlier run of " + arm
	}
	return arm
}

// Maker names the labels' source as a sentence would.
func (l LabelsUsed) Maker() string {
	return map[evidence.Source]string{evidence.ByPerson: "people", evidence.ByModel: "a model", evidence.ByRule: "a rule"}[l.Source]
}

func (c *Calibration) used() *LabelsUsed {
	return &LabelsUsed{Count: c.Labels, Source: c.Source, Labeller: c.Labeller}
}

// Rate estimates the pass rate: from the run's own sample if that is large enough,
// else by the calibration that find returns, else as judged. It never borrows if find
// is nil or returns nil. A combination of criteria is always as judged.
func (v Verdicts) Rate(find func() (*OtherRun, error)) (Rate, error) {
	r := Rate{Judged: v.Judged(), Basis: AsJudged, Note: v.WhyNoRate()}
	if v.HasJudge && slices.Contains(v.Outcomes, evidence.Unknown) {
		r.UnknownRange = new(BoundsOf(v.Rows, func(row int32) evidence.Outcome { return v.Outcomes[row] }))
	}
	switch {
	case !v.HasJudge:
		r.Basis = NoBasis
	case v.Exact:
		r.Basis = Exact
	}
	if len(v.Parts) > 0 || v.Exact && v.Labels == nil {
		return r, nil
	}
	own := v.Calibration()
	if err := r.agree(v, &own); err != nil || own.Rows == 0 {
		return r, err
	}
	if own.Enough() {
		err := r.correct(v, &own)
		return r, err
	}
	r.LabelsNeeded = own.Needed()
	if r.Basis == AsJudged && find != nil && v.Estimator != estimatorPPI {
		other, err := find()
		if err == nil && other != nil {
			err = r.borrow(v, &own, other)
		}
		if err != nil {
			return r, err
		}
	}
	r.askForLabels(v)
	return r, nil
}

// BorrowedRate is [Verdicts.Rate] by a given calibration, whatever the estimator. Enough
// labels of the rows' own still come first.
func (v Verdicts) BorrowedRate(other OtherRun) (Rate, error) {
	r, own := Rate{Judged: v.Judged(), Basis: AsJudged}, v.Calibration()
	if own.Enough() && RulesOf(v.Rows) != FirstRules {
		return v.Rate(nil)
	}
	err := r.borrow(v, &own, &other)
	return r, err
}

func (r *Rate) note(format string, args ...any) {
	r.Note = strings.TrimSpace(r.Note + " " + fmt.Sprintf(format, args...))
}

func (r *Rate) agree(v Verdicts, own *Calibration) error {
	if own.Labels == 0 {
		return nil
	}
	r.Labels = own.used()
	if !v.HasJudge {
		return nil
	}
	measured := own
	if v.Sample.Tuned() {
		measured = new(v.JudgeCalibration())
	}
	if measured.TunedOn > 0 {
		r.note("The judge was edited after %s, and may have been fitted to them. They still correct this run, but only test-split or later labels measure the judge or are lent.",
			notice.Plural(measured.TunedOn, "label"))
	}
	agreement, err := measured.Agreement()
	r.Agreement = &Agreement{agreement, measured.Confusion, *measured.used(), measured.TunedOn}
	return err
}

func (r *Rate) askForLabels(v Verdicts) {
	add := "add " + notice.Plural(r.LabelsNeeded, "random label")
	switch r.Basis {
	case NoBasis:
		r.note("No judge and too few labels: %s to get a rate.", add)
	case Borrowed:
		r.note("For a correction of its own, %s.", add)
	default:
		r.note("Not corrected: %s.", add)
	}
	if v.Sample == nil && slices.ContainsFunc(v.Labels, Answered) {
		r.note("Hand-picked labels stay out of estimates.")
	}
}

// correct sets the rate from the run's own labels.
func (r *Rate) correct(v Verdicts, own *Calibration) error {
	weighted, err := v.correctedRate()
	if err != nil {
		return err
	}
	r.Corrected, r.Basis = &weighted, OwnLabels
	if 10*own.Unsampled > own.Rows {
		r.note("No label yet speaks for %d of the rows, which widens the interval: draw more.", own.Unsampled)
	}
	if !v.HasJudge {
		r.Basis = LabelsAlone
		return nil
	}
	if v.Sample.Tuned() {
		// The strata are not the judge's present verdicts, which only the default allows.
		r.Corrected.UnknownRate = r.Judged.UnknownRate
		return nil
	}
	// Labels of one class only say nothing against the judge, and the default needs no more.
	if refusal, ok := errors.AsType[*stats.RefusalError](r.Agreement.CheckJudge()); ok && refusal.Reason == stats.UninformativeJudge {
		r.refuse(refusal)
		return nil
	}
	name := v.Estimator
	if name != estimatorPPI && name != estimatorRoganGladen {
		return nil
	}
	if len(own.fillings()) > 0 && RulesOf(v.Rows) != FirstRules {
		r.note("The default estimator stands in for %s, which cannot allow for unknown labels.", name)
		return nil
	}
	if v.uneven() {
		r.note("The default estimator stands in for %s, which cannot allow for some cases having more repeats than others.", name)
		return nil
	}
	named, err := namedEstimate(name, own)
	refusal, refused := errors.AsType[*stats.RefusalError](err)
	switch {
	case refused:
		r.refuse(refusal)
	case errors.Is(err, stats.ErrNoData):
		r.note("The default estimator stands in for %s (%v).", name, err)
	case err != nil:
		return err
	default:
		*r.Corrected = v.ofAllRows(named)
		r.note("Warning: %s intervals can be too narrow with few labels or a rate near 0%% or 100%%; estimator: auto is safer.", name)
	}
	return nil
}

func (r *Rate) refuse(refusal *stats.RefusalError) {
	r.Basis, r.Refused = LabelsAlone, true
	r.note("Refused: %v. The rate is that of the labels alone.", refusal)
}

func namedEstimate(name string, own *Calibration) (stats.Estimate, error) {
	if name == estimatorRoganGladen {
		return own.roganGladen(own.Sample.Verdicts)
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

// ofAllRows turns a rate among the verdicts that the judge decided into one among all
// rows. An UNKNOWN verdict fails in the low limit and passes in the high one.
func (v Verdicts) ofAllRows(decided stats.Estimate) stats.Estimate {
	if RulesOf(v.Rows) == FirstRules {
		return v.withFailures(decided)
	}
	counts := v.tally().Counts()
	if counts.Unknown == 0 {
		return v.withFailures(decided)
	}
	// Failures are a share of the decided rows, since the UNKNOWN ones are added last.
	v.Outcomes = slices.Clone(v.Outcomes)
	for row, outcome := range v.Outcomes {
		if outcome == evidence.Unknown {
			v.Outcomes[row] = evidence.NotApplicable
		}
	}
	rate, unknown := v.withFailures(decided), float64(counts.Unknown)/float64(counts.Total())
	rate.Low, rate.High, rate.UnknownRate = rate.Low*(1-unknown), rate.High*(1-unknown)+unknown, unknown
	return rate
}

// withFailures scales a rate among the rows that the judge saw to all rows. A
// failure of the application is no error of the judge, and is never corrected.
func (v Verdicts) withFailures(rate stats.Estimate) stats.Estimate {
	tally := Tally(v.Rows, func(row int32) evidence.Outcome {
		if !Answered(v.Outcomes[row]) {
			return 0
		}
		return evidence.PassIf(!v.Rows.Failed(int(row)))
	})
	if failures := tally.Counts().Fail; failures > 0 {
		worked := stats.Rate(tally)
		rate.Point, rate.Low, rate.High = rate.Point*worked.Point, rate.Low*worked.Low, rate.High*worked.High
		rate.UnknownRate *= worked.Point
		rate.N += failures
	}
	return rate
}
