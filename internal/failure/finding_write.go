package failure

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Claim makes or changes a draft finding. What it leaves empty stays as it was.
type Claim struct {
	Name, Claim, Uncertainty, Mode string
	// Arms names arms or runs. The default is every arm in which the mode has a prevalence.
	Arms []string
}

// Write measures a mode afresh and writes a draft finding about it.
func (s *Analysis) Write(ctx context.Context, c Claim) (*Finding, error) {
	name, err := newName("finding", c.Name)
	if err != nil {
		return nil, err
	}
	f, err := s.Finding(name)
	if errors.Is(err, ErrRefused) {
		f = &Finding{file: newFile(FindingFolder, name), State: Draft}
	} else if err != nil {
		return nil, err
	}
	if _, sealed := s.book.seals[f.Name]; sealed || f.State != Draft {
		return nil, refuse("the finding %s was frozen, and cannot change: write another, under a new name", f.Name)
	}
	next := FindingKeys{Claim: cmp.Or(tidy(c.Claim), f.Claim), Uncertainty: cmp.Or(tidy(c.Uncertainty), f.Uncertainty), Mode: cmp.Or(c.Mode, f.Mode)}
	if next.Claim == "" || next.Mode == "" {
		return nil, refuse("a finding needs a claim, and the failure mode that it is about")
	}
	if len(c.Arms) == 0 {
		for _, m := range f.Measurements {
			c.Arms = append(c.Arms, m.Scope.Arm)
		}
	}
	if err := s.ground(ctx, &next, c.Arms); err != nil {
		return nil, err
	}
	return f, f.become(s.project.Dir, next)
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

// ground fills in all of a finding that comes from evidence.
func (s *Analysis) ground(ctx context.Context, k *FindingKeys, names []string) error {
	m, err := s.measurable(k.Mode)
	if err != nil {
		return err
	}
	runs, err := s.runsFor(ctx, m, names)
	if err != nil {
		return err
	}
	k.Mode, k.ModeVersion, k.Measurements, k.Incidents = m.Name, m.Criterion.FromVersion, nil, nil
	lenders, lacking := sampling.NewCalibrations(s.store), refuse("no run has been asked %s: run assay eval", m.Criterion.Name)
	for _, run := range runs {
		p, t, err := s.measure(ctx, m.Criterion.Name, run, lenders)
		if err != nil {
			return err
		}
		if p.Estimate == nil {
			lacking = refuse("%s has no prevalence in %s to rest a claim on (%s): run assay %s", m.Name, p.Arm, p.Note, strings.Join(p.Next, " "))
			if len(names) > 0 {
				return lacking
			}
			continue
		}
		measurement, err := s.measurement(ctx, p, t)
		if err != nil {
			return err
		}
		k.Measurements = append(k.Measurements, measurement)
	}
	if len(k.Measurements) == 0 {
		return lacking
	}
	list := s.IncidentsOf(m)
	for _, in := range list[:min(mostLinks, len(list))] {
		k.Incidents = append(k.Incidents, in.At(in.Notes[0]))
	}
	return nil
}

func (s *Analysis) measurement(ctx context.Context, p Prevalence, t *results.Table) (Measurement, error) {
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
		if answer == 0 && p.Basis != sampling.LabelsAlone {
			answer = column.Outcomes[i]
		}
		if len(m.Traces) == mostLinks || row.Split == evidence.Test || answer != evidence.Fail {
			continue
		}
		execution, err := s.store.Execution(ctx, row.ExecutionRow)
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
func (s *Analysis) Freeze(ctx context.Context, name string) (*Finding, error) {
	f, err := s.Finding(name)
	if err != nil || f.State == Frozen {
		return f, err
	}
	if f.State == Altered {
		return nil, refuse("%s: %s", f.Path, f.Fault)
	}
	var runs []string
	for _, m := range f.Measurements {
		runs = append(runs, m.Scope.Run)
	}
	next := f.FindingKeys
	if err := s.ground(ctx, &next, runs); err != nil {
		return nil, err
	}
	if changed("", f.Measurements, next.Measurements) != nil {
		return nil, refuse("the runs no longer give the measurements in %s: refresh them with assay findings write %s, and check the claim", f.Path, f.Name)
	}
	next.Frozen = &Seal{By: store.Actor(ctx), On: time.Now().Format(time.DateOnly)}
	next.Frozen.Digest = next.digest()
	return f, s.allOrNone([]string{f.Path}, func() error {
		if err := f.become(s.project.Dir, next); err != nil {
			return err
		}
		f.State = Frozen
		_, err := s.record(ctx, Event{Action: Froze, Finding: f.Name, Digest: next.Frozen.Digest})
		return err
	})
}
