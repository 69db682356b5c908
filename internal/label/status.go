package label

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// State says whether a judge's calibration can be relied on.
type State string

// The states. Exact is that of a check, which needs no calibration.
const (
	Current State = "current"
	Stale   State = "stale"
	Exact   State = "exact"
)

// Reason says why a calibration is stale.
type Reason string

// The reasons.
const (
	JudgeChanged       Reason = "judge_changed"
	TooFewLabels       Reason = "too_few_labels"
	EstimatorsDisagree Reason = "estimators_disagree"
)

// leastInClass is the number of labelled passes, and of fails, that a calibration needs.
const leastInClass = 10

// JudgeStatus is the state of the judge that a project now gives a criterion.
type JudgeStatus struct {
	Criterion string      `json:"criterion"`
	Judge     string      `json:"judge"`
	JudgeID   evidence.ID `json:"judge_id"`
	Status    State       `json:"status"`
	// Trust is the worst that the labels of any arm show.
	Trust Trust `json:"trust"`
	// Arms has a record for each arm with labels, worst first, and Unlabelled names the others.
	Arms       []*Record `json:"arms"`
	Unlabelled []string  `json:"unlabelled_arms"`
	// Calibration is the judge's largest, or null if it has no labels.
	Calibration *Record     `json:"calibration"`
	Reasons     []Staleness `json:"reasons"`
}

// NeedsLabels is the word for a calibration that is incomplete, and not out of date.
const NeedsLabels = "needs labels"

// Word is the status as people are told it. Only labels that measured another judge
// are called stale: for any other reason they are as good as ever, and too few.
func (s JudgeStatus) Word() string {
	changed := slices.ContainsFunc(s.Reasons, func(r Staleness) bool { return r.Reason == JudgeChanged })
	if s.Status == Stale && !changed {
		return NeedsLabels
	}
	return string(s.Status)
}

// Record is what one arm's labels say of a judge.
type Record struct {
	Arm string `json:"arm"`
	// Run is empty if the labels were read from a file or outlived their run.
	Run string `json:"run,omitempty"`
	// Earlier is true if that run is not the arm's latest.
	Earlier bool                `json:"earlier,omitzero"`
	Trust   Trust               `json:"trust"`
	Labels  estimate.LabelsUsed `json:"labels"`
	Passes  int                 `json:"passes"`
	Fails   int                 `json:"fails"`
	Date    time.Time           `json:"date"`
	// TunedOn counts the labels that are left out, as the judge may have been tuned on them.
	TunedOn int `json:"tuned_on,omitzero"`
	stats.Agreement
}

// Name is what a sentence calls the run that was labelled.
func (r *Record) Name() string { return estimate.RunInWords(r.Arm, r.Earlier) }

// Staleness is one reason, with its remedy.
type Staleness struct {
	Reason Reason `json:"reason"`
	Detail string `json:"detail"`
	// Action deals with it.
	Action notice.Action `json:"action"`
	// Fix is for the command line to fill with Action's arguments.
	Fix []string `json:"fix"`
	// Mix is set where the mix test was made.
	Mix *stats.Mix `json:"mix,omitempty"`
}

// Status checks the calibration of every judge in use. It calls none of them.
func (j Judges) Status(ctx context.Context) (statuses []JudgeStatus, err error) {
	runs, err := j.Store.Runs(ctx)
	if err != nil {
		return nil, err
	}
	e := examiner{store: j.Store, runs: runs, calibrations: sampling.NewCalibrations(j.Store), tables: map[store.Row]*results.Table{}}
	seen := map[[2]evidence.ID]bool{}
	for _, c := range criteria(j.Project) {
		if c.judge.IsZero() {
			continue
		}
		adapter, err := j.Runner.Judge(ctx, c.evaluation, c.judge, c.Criterion)
		if err != nil {
			return nil, fmt.Errorf("criterion %s: %w", c.Name, err)
		}
		if key := [2]evidence.ID{c.ID(), adapter.ID}; !seen[key] {
			seen[key] = true
			name := fmt.Sprintf("status %s %q", key, adapter.Name)
			s, err := results.Keep(ctx, j.Store, name, store.Latest(runs), func(ctx context.Context) (JudgeStatus, error) {
				s := JudgeStatus{Criterion: c.Name, Judge: adapter.Name, JudgeID: adapter.ID, Status: Exact, Trust: Unmeasured}
				err := e.examine(ctx, &s, c.Criterion, adapter.Exact)
				return s, err
			})
			if err != nil {
				return nil, err
			}
			statuses = append(statuses, s)
		}
	}
	return statuses, nil
}

// examiner finds the status of one judge after another, and reads each table once.
type examiner struct {
	store        *results.Store
	runs         []store.Run
	calibrations *sampling.Calibrations
	tables       map[store.Row]*results.Table
}

func (e *examiner) examine(ctx context.Context, s *JudgeStatus, criterion evidence.Criterion, exact bool) error {
	measured, err := e.calibrations.All(ctx, criterion.ID(), s.JudgeID)
	if err == nil && len(measured) > 0 {
		s.Calibration, err = recordOf(measured[0])
		err = errors.Join(err, e.calibrations.Use(ctx, measured[0], "judges status"))
	}
	if err == nil {
		err = e.addArms(ctx, s, criterion, measured)
	}
	if err != nil || exact {
		return err
	}
	switch {
	case len(measured) == 0:
		err = e.explainAbsence(ctx, s, criterion)
	case !hasEnoughLabels(measured[0]):
		s.Reasons = append(s.Reasons, tooFewLabels(s.Calibration, e.toLabel(criterion, s.Calibration.Arm)))
	default:
		err = e.crossCheck(ctx, s, criterion, measured[0])
	}
	s.Status = Current
	if len(s.Reasons) > 0 {
		s.Status = Stale
	}
	return err
}

func tooFewLabels(r *Record, action notice.Action) Staleness {
	detail := fmt.Sprintf("%d passes and %d fails are labelled; it takes %d of each, and %d labels in all.", r.Passes, r.Fails, leastInClass, stats.MinLabels)
	if r.TunedOn > 0 {
		detail += fmt.Sprintf(" That leaves out %s made before the judge was edited, which it may have been fitted to.", notice.Plural(r.TunedOn, "label"))
	}
	return Staleness{Reason: TooFewLabels, Action: action, Detail: detail}
}

// toLabel returns the action that gets labels for a criterion. It draws from a complete run,
// since the cases that another lacks may be the hard ones: an arm's latest if it can, and
// of those the preferred arm's. With no such run, the action makes one.
func (e *examiner) toLabel(criterion evidence.Criterion, preferred string) notice.Action {
	cannotBeLabelled := func(run store.Run) bool {
		asked := slices.ContainsFunc(run.Manifest.Criteria, func(c evidence.GradedCriterion) bool { return c.Criterion == criterion })
		return !asked || run.State != store.RunComplete || run.Manifest.IsRegression()
	}
	latest := slices.DeleteFunc(store.Latest(e.runs), cannotBeLabelled)
	if len(latest) > 0 {
		at := slices.IndexFunc(latest, func(run store.Run) bool { return run.Manifest.Arm == preferred })
		return DrawSheet(latest[max(at, 0)].Manifest.Arm, criterion.Name)
	}
	if complete := slices.DeleteFunc(slices.Clone(e.runs), cannotBeLabelled); len(complete) > 0 {
		return DrawSheet(complete[0].Name, criterion.Name)
	}
	return notice.Eval.On()
}

func recordOf(c *sampling.RunCalibration) (r *Record, err error) {
	r = &Record{Arm: c.Run.Manifest.Arm, Run: c.Run.Name, Earlier: c.Earlier, Date: c.At, TunedOn: c.TunedOn, Labels: estimate.LabelsUsed{Count: c.Labels, Source: c.Source, Labeller: c.Labeller}}
	r.Passes, r.Fails = labelledClasses(c)
	r.Agreement, err = c.Agreement()
	r.Trust = trustOf(r.Agreement, hasEnoughLabels(c))
	return r, err
}

// explainAbsence tells a judge that changed from one that was never measured.
func (e *examiner) explainAbsence(ctx context.Context, s *JudgeStatus, criterion evidence.Criterion) error {
	saved, err := sampling.ReadCalibrations(ctx, e.store.Store, criterion.ID())
	if err != nil {
		return err
	}
	var others []evidence.ID
	never := Staleness{Reason: TooFewLabels, Detail: "No drawn label measures this judge yet."}
	newest := ""
	for _, run := range slices.Backward(e.runs) {
		for _, c := range run.Manifest.Criteria {
			if c.Criterion == criterion {
				others, newest = append(others, c.JudgeID), run.Manifest.Arm
			} else if c.Criterion.Name == criterion.Name {
				never.Detail = "No drawn label measures this judge yet. Labels stay with the wording of the question that they answered."
			}
		}
	}
	for _, calibration := range saved {
		others = append(others, calibration.Judge)
	}
	for _, other := range others {
		measured, err := e.calibrations.All(ctx, criterion.ID(), other)
		if err != nil {
			return err
		}
		if len(measured) == 0 {
			continue
		}
		arm := measured[0].Run.Manifest.Arm
		changed := Staleness{
			Reason: JudgeChanged, Action: notice.Judge.With(notice.Arm, cmp.Or(measured[0].Run.Name, arm)),
			Detail: fmt.Sprintf("The judge changed after the %d labels of %s were made. They still hold: judge those traces again.", measured[0].Labels, arm),
		}
		if measured[0].Run.Name == "" {
			changed.Action = notice.Eval.With(notice.Arm, arm)
			changed.Detail = fmt.Sprintf("The judge changed after the %d labels of %s were saved. They hold for a run with the same outputs; any other needs new ones.", measured[0].Labels, arm)
		}
		s.Reasons = append(s.Reasons, changed)
		return nil
	}
	never.Action = e.toLabel(criterion, newest)
	s.Reasons = append(s.Reasons, never)
	return nil
}

// crossCheck asks whether the labels represent each latest run of the judge that is complete.
func (e *examiner) crossCheck(ctx context.Context, s *JudgeStatus, criterion evidence.Criterion, largest *sampling.RunCalibration) error {
	for _, run := range store.Latest(e.runs) {
		if !judges(run, criterion, s.JudgeID) || run.State != store.RunComplete {
			continue
		}
		if e.tables[run.Row] == nil {
			t, err := e.store.Load(ctx, run, results.Filter{}, "judges status")
			if err != nil {
				return err
			}
			e.tables[run.Row] = t
		}
		t := e.tables[run.Row]
		if stale := disagreement(t, t.Criterion(criterion.Name), largest); stale != nil {
			s.Reasons = append(s.Reasons, *stale)
		}
	}
	return nil
}

func disagreement(t *results.Table, c *results.CriterionColumn, largest *sampling.RunCalibration) *Staleness {
	arm, own := t.Run.Manifest.Arm, sampling.CalibrationOf(t, c)
	stale := &Staleness{Reason: EstimatorsDisagree, Action: DrawSheet(arm, c.Name())}
	if !own.Enough() {
		stale.Mix = new(stats.MixTest(largest.Sample.Verdicts, own.Sample.Verdicts))
		if !stale.Mix.Differs {
			return nil
		}
		labelled := "the labelled run of " + largest.Run.Manifest.Arm
		if largest.Earlier {
			labelled = "an earlier, labelled run of " + largest.Run.Manifest.Arm
		}
		stale.Detail = fmt.Sprintf("The judge passes %.0f%% of %s but %.0f%% of %s (mix test, p = %.2g), so those labels do not represent it. Its borrowed rate holds only if the judge errs alike on both.",
			100*stats.Rate(own.Sample.Verdicts).Point, arm, 100*stats.Rate(largest.Sample.Verdicts).Point, labelled, stale.Mix.PValue)
		return stale
	}
	// A queue's strata are weighted, so only a file's "random" labels can have the wrong mix.
	if c.Sample.Strata == nil {
		labelled, unlabelled := make([]evidence.Outcome, len(t.Rows)), make([]evidence.Outcome, len(t.Rows))
		for _, row := range judgeable(t, c) {
			if c.Sample.Labels[row] != 0 {
				labelled[row] = c.Outcomes[row]
			} else {
				unlabelled[row] = c.Outcomes[row]
			}
		}
		stale.Mix = new(stats.MixTest(t.Tally(labelled), t.Tally(unlabelled)))
		if stale.Mix.Differs {
			stale.Detail = fmt.Sprintf("The judge passes the labelled rows of %s at another rate than the rest (mix test, p = %.2g). If they were not drawn at random, say sampling: handpicked.", arm, stale.Mix.PValue)
			return stale
		}
	}
	if c.Sample.Tuned() {
		return nil // its strata describe the judge as it was before an edit
	}
	weighted, err := stats.CorrectedRate(own.Sample)
	inverted, refusal := own.Borrowed(own.Sample.Verdicts)
	if err != nil || refusal != nil || weighted.Overlaps(inverted) {
		return nil
	}
	stale.Detail = fmt.Sprintf("On %s the default estimator gives %s, and Rogan-Gladen %s.", arm, weighted, inverted)
	return stale
}
