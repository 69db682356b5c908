package failure

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Claim makes or changes a draft finding. What it leaves empty stays as it was.
type Claim struct {
	Name, Claim, Mode string
	// Uncertainty stays as it was only if it is nil.
	Uncertainty *string
	// Runs are measured. The default is the latest of every arm in which the mode has a prevalence.
	Runs []store.Run
}

// ArmsOfDraft names the arms that a draft finding measures. It gives none for any other name.
func (a *Analysis) ArmsOfDraft(name string) (arms []string) {
	if f, err := a.Finding(name); err == nil && f.State == Draft {
		for _, m := range f.Measurements {
			arms = append(arms, m.Scope.Arm)
		}
	}
	return arms
}

// Write measures a mode afresh and writes a draft finding about it.
func (a *Analysis) Write(ctx context.Context, c Claim) (*Finding, error) {
	name, err := newName("finding", c.Name)
	if err != nil {
		return nil, err
	}
	f, err := a.Finding(name)
	if notice.CodeOf(err) == notice.NotFound {
		f = &Finding{file: newFile(FindingFolder, name), State: Draft}
	} else if err != nil {
		return nil, err
	}
	if _, sealed := a.codebook.seals[f.Name]; sealed || f.State != Draft {
		return nil, notice.Errorf(notice.Refused, "the finding %s was frozen, and cannot change: write another, under a new name", f.Name)
	}
	next := FindingKeys{Claim: cmp.Or(tidy(c.Claim), f.Claim), Uncertainty: f.Uncertainty, Mode: cmp.Or(c.Mode, f.Mode)}
	if c.Uncertainty != nil {
		next.Uncertainty = tidy(*c.Uncertainty)
	}
	if next.Claim == "" || next.Mode == "" {
		return nil, notice.Errorf(notice.InvalidRequest, "a finding needs a claim, and the failure mode that it is about").Advise("See: %s", notice.FindingsWrite.Help())
	}
	if err := a.addEvidence(ctx, &next, c.Runs); err != nil {
		return nil, err
	}
	return f, f.become(a.project.Dir, next)
}

func (f *Finding) become(dir string, next FindingKeys) error {
	err := yamlfile.Edit(f.in(dir), slices.Concat(
		changed("claim", f.Claim, next.Claim), changed("uncertainty", f.Uncertainty, next.Uncertainty),
		changed("mode", f.Mode, next.Mode), changed("mode_version", f.ModeVersion, next.ModeVersion),
		changed("measurements", f.Measurements, next.Measurements), changed("incidents", f.Incidents, next.Incidents),
		changed("frozen", f.Frozen, next.Frozen))...)
	if err != nil {
		return err
	}
	return f.load(dir)
}

// mostLinks bounds each of a finding's lists of traces. The run holds them all.
const mostLinks = 10

// addEvidence fills in a finding's measurements and incidents.
func (a *Analysis) addEvidence(ctx context.Context, k *FindingKeys, chosen []store.Run) error {
	m, err := a.measurable(k.Mode)
	if err != nil {
		return err
	}
	runs, err := a.runsAsking(m, chosen)
	if err != nil {
		return err
	}
	k.Mode, k.ModeVersion, k.Measurements, k.Incidents = m.Name, m.Criterion.FromVersion, nil, nil
	calibrations := sampling.NewCalibrations(a.store)
	lacking := notice.Errorf(notice.Incomplete, "no run has been asked %s", m.Criterion.Name).Advise("run %s", notice.Eval)
	for _, run := range runs {
		p, t, err := a.measure(ctx, m.Criterion.Name, run, calibrations)
		if err != nil {
			return err
		}
		if p.Estimate == nil {
			lacking = notice.Errorf(notice.Incomplete, "%s has no prevalence in %s to rest a claim on (%s)", m.Name, p.Arm, p.Note).Advise("run %s", *p.Action)
			if len(chosen) > 0 {
				return lacking
			}
			continue
		}
		measurement, err := a.measurement(ctx, p, t)
		if err != nil {
			return err
		}
		k.Measurements = append(k.Measurements, measurement)
	}
	if len(k.Measurements) == 0 {
		return lacking
	}
	list := a.IncidentsOf(m)
	for _, in := range list[:min(mostLinks, len(list))] {
		k.Incidents = append(k.Incidents, in.At(in.Notes[0]))
	}
	return nil
}

func (a *Analysis) measurement(ctx context.Context, p Prevalence, t *results.Table) (Measurement, error) {
	manifest, column := t.Run.Manifest, t.Criterion(p.Criterion)
	m := Measurement{
		Scope:     Scope{p.Arm, p.Run, manifest.Dataset, manifest.Split, t.CaseCount(), manifest.Fingerprint()},
		Criterion: p.Criterion, CriterionID: column.Criterion.ID(), JudgeID: column.JudgeID, Prevalence: shareOf(*p.Estimate), Grounds: p.Grounds(),
	}
	for i, row := range t.Rows {
		var answer evidence.Outcome
		if column.Labels != nil {
			answer = column.Labels[i]
		}
		if answer == 0 && p.Basis != estimate.LabelsAlone {
			answer = column.Outcomes[i]
		}
		if len(m.Traces) == mostLinks || row.Split == evidence.Test || answer != evidence.Fail {
			continue
		}
		execution, err := a.store.Execution(ctx, row.ExecutionRow)
		if errors.Is(err, store.ErrForgotten) {
			continue
		} else if err != nil {
			return m, err
		}
		if trace := execution.Trace.ID(); !slices.Contains(m.Traces, trace) {
			m.Traces = append(m.Traces, trace)
		}
	}
	return m, nil
}

// Freeze closes a finding, if its runs still give the measurements that it states.
func (a *Analysis) Freeze(ctx context.Context, name string) (*Finding, error) {
	f, err := a.Finding(name)
	if err != nil || f.State == Frozen {
		return f, err
	}
	if f.State == Altered {
		return nil, notice.Errorf(notice.Refused, "%s: %s", f.Path, f.Fault)
	}
	var runs []store.Run
	for _, m := range f.Measurements {
		run, stored := a.run(m.Scope.Run)
		if !stored {
			return nil, notice.Errorf(notice.NotFound, "a run of %q was not found", m.Scope.Run).
				Advise("freeze the finding where it was written, or refresh it with %s", notice.FindingsWrite.On(f.Name))
		}
		runs = append(runs, run)
	}
	next := f.FindingKeys
	if err := a.addEvidence(ctx, &next, runs); err != nil {
		return nil, err
	}
	if changed("", f.Measurements, next.Measurements) != nil {
		return nil, notice.Errorf(notice.OutOfDate, "the runs no longer give the measurements in %s", f.Path).
			Advise("refresh them with %s, and check the claim", notice.FindingsWrite.On(f.Name))
	}
	next.Frozen = &Seal{By: store.Actor(ctx), On: time.Now().Format(time.DateOnly)}
	next.Frozen.Digest = next.digest()
	return f, a.allOrNone([]string{f.Path}, func() error {
		if err := f.become(a.project.Dir, next); err != nil {
			return err
		}
		f.State = Frozen
		_, err := a.record(ctx, Event{Action: Froze, Finding: f.Name, Digest: next.Frozen.Digest})
		return err
	})
}
