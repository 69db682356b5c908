package failure

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// Prevalence is the share of a run's traces that fail a mode's criterion.
type Prevalence struct {
	Arm        string `json:"arm"`
	Run        string `json:"run"`
	Evaluation string `json:"evaluation"`
	Criterion  string `json:"criterion"`
	// Estimate is nil until a check gives it or labels correct the judge, and Note then says why.
	Estimate *stats.Estimate `json:"prevalence"`
	// Flagged is the share that the judge failed. It is not the prevalence.
	Flagged *stats.Estimate      `json:"flagged"`
	Basis   estimate.Basis       `json:"basis"`
	Labels  *estimate.LabelsUsed `json:"labels"`
	Note    string               `json:"note"`
	// Action would give a missing estimate.
	Action *notice.Action `json:"action,omitzero"`
	// Next is for the command line to fill with Action's arguments.
	Next []string `json:"next,omitempty"`
}

// Grounds says in a few words what the estimate rests on, or why there is none.
func (p Prevalence) Grounds() string {
	switch {
	case p.Estimate == nil:
		return p.Note
	case p.Basis == estimate.Exact || p.Labels == nil:
		return "an exact check"
	case p.Basis == estimate.Borrowed:
		return "corrected by " + p.Labels.String() + ", borrowed from " + p.Labels.Lender()
	case p.Basis == estimate.LabelsAlone && p.Flagged != nil:
		return p.Labels.String() + ", as the judge is no better than a guess"
	case p.Basis == estimate.LabelsAlone:
		return p.Labels.String()
	default:
		return "corrected by " + p.Labels.String()
	}
}

// measurable returns a mode whose criterion the project has.
func (a *Analysis) measurable(name string) (*Mode, error) {
	m, err := a.Mode(name)
	if err != nil {
		return nil, err
	}
	if m.Criterion == nil {
		return nil, notice.Errorf(notice.Refused, "%s has no criterion, and its incidents alone say nothing of how common it is", m.Name).
			Advise("run %s", notice.FailuresCriterion.On(m.Name))
	}
	if _, ok := a.project.Criteria.Get(m.Criterion.Name); !ok {
		return nil, notice.Errorf(notice.InvalidFile, "%s names the criterion %q, which the project no longer has: correct the name there", m.Path, m.Criterion.Name)
	}
	return m, nil
}

// runsAsking keeps the runs whose evaluations ask a mode's criterion. Given none,
// it chooses among each arm's latest.
func (a *Analysis) runsAsking(m *Mode, runs []store.Run) ([]store.Run, error) {
	if len(runs) == 0 {
		runs = a.latest()
	}
	var asking []store.Run
	for _, run := range runs {
		if run.Manifest.IsRegression() {
			return nil, notice.Errorf(notice.Refused, "run %s is of cases that were chosen for having failed, so it has no prevalence: name an arm", run.Name)
		}
		evaluation, _ := a.project.Evaluations.Get(run.Manifest.Evaluation)
		if _, asks := evaluation.Criteria.Get(m.Criterion.Name); asks {
			asking = append(asking, run)
			a.drawOn(run)
		}
	}
	return asking, nil
}

// Prevalence measures a mode in some runs, or else in each arm's latest.
func (a *Analysis) Prevalence(ctx context.Context, mode string, runs []store.Run) (all []Prevalence, err error) {
	m, err := a.measurable(mode)
	if err != nil {
		return nil, err
	}
	runs, err = a.runsAsking(m, runs)
	if err != nil {
		return nil, err
	}
	calibrations := sampling.NewCalibrations(a.store)
	for _, run := range runs {
		p, _, err := a.measure(ctx, m.Criterion.Name, run, calibrations)
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	return all, nil
}

// measure also returns the run's table, if the run has answered the criterion as it now is.
func (a *Analysis) measure(ctx context.Context, criterion string, run store.Run, calibrations *sampling.Calibrations) (Prevalence, *results.Table, error) {
	arm := run.Manifest.Arm
	p := Prevalence{Arm: arm, Run: run.Name, Evaluation: run.Manifest.Evaluation, Criterion: criterion, Basis: estimate.NoBasis}
	declared, _ := a.project.Criteria.Get(criterion)
	present := evidence.Criterion{Name: criterion, Question: declared.Question, Guidance: declared.Guidance}
	if !slices.ContainsFunc(run.Manifest.Criteria, func(c evidence.GradedCriterion) bool { return c.Criterion == present }) {
		p.Note, p.Action = "the criterion has not been applied", new(notice.Judge.On())
		return p, nil, nil
	}
	if run.State != store.RunComplete {
		p.Note, p.Action = "the run is incomplete", new(notice.Eval.With(notice.Arm, arm))
		return p, nil, nil
	}
	t, err := a.store.Load(ctx, run, results.Filter{}, "prevalence")
	if err != nil {
		return p, nil, err
	}
	rate, err := sampling.RateOf(ctx, t, t.Criterion(criterion), calibrations)
	p.Basis, p.Labels, p.Flagged = rate.Basis, rate.Labels, failing(rate.AsJudged())
	if rate.Basis == estimate.Exact || rate.Corrected != nil {
		p.Estimate = failing(rate.Best())
	}
	if p.Estimate == nil {
		p.Note, p.Action = cmp.Or(rate.Note, "no trace has a verdict"), new(label.DrawSheet(arm, criterion))
		if rate.LabelsNeeded > 0 {
			p.Note = fmt.Sprintf("labels still needed: %d", rate.LabelsNeeded)
		}
	} else if n := crashes(t); n > 0 {
		p.Note = fmt.Sprintf("Traces in which the application itself failed count against every criterion, and %s has %d.", arm, n)
	}
	return p, t, err
}

// failing turns a pass rate round. It is nil for a rate that is undefined.
func failing(pass stats.Estimate) *stats.Estimate {
	if !pass.Defined() {
		return nil
	}
	pass = pass.Clip(0, 1)
	pass.Point, pass.Low, pass.High = 1-pass.Point, 1-pass.High, 1-pass.Low
	return &pass
}

func crashes(t *results.Table) (n int) {
	for _, row := range t.Rows {
		if row.Status.Failed() {
			n++
		}
	}
	return n
}
