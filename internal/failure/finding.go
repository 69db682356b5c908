package failure

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/measure"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/yamlfile"
	"github.com/assay-eval/assay/stats"
)

// Finding is a claim about a failure mode, with what it rests on.
type Finding struct {
	file
	FindingKeys
	State FindingState `json:"state"`
	// Fault says what is wrong with a finding that is Altered.
	Fault string `json:"fault,omitempty"`

	doc *yamlfile.Document
}

// FindingState says whether a finding can be relied on.
type FindingState string

// The states.
const (
	Draft  FindingState = "draft"
	Frozen FindingState = "frozen"
	// Altered is a finding that is not as it was frozen.
	Altered FindingState = "altered"
	// Removed is one that was frozen, and whose file is gone or has another name.
	Removed FindingState = "removed"
)

// FindingKeys is a finding as it is written. It holds no text of any case.
type FindingKeys struct {
	Claim        string        `json:"claim" jsonschema:"What was learnt, in words that the measurements bear on."`
	Uncertainty  string        `json:"uncertainty,omitempty" jsonschema:"What the intervals do not cover, such as cases unlike production."`
	Mode         string        `json:"mode" jsonschema:"The failure mode that the claim is about."`
	ModeVersion  int           `json:"mode_version" jsonschema:"The version of it that was measured."`
	Measurements []Measurement `json:"measurements" jsonschema:"The mode's prevalence in each run. Written by assay findings."`
	Incidents    []Link        `json:"incidents,omitempty" jsonschema:"The incidents from which the mode came, the first one first."`
	Frozen       *Seal         `json:"frozen,omitzero" jsonschema:"Written by assay findings freeze. Nothing may change after it."`
}

// Measurement is a prevalence, with what it is true of.
type Measurement struct {
	Scope       Scope         `json:"scope" jsonschema:"What was measured. The claim reaches no further."`
	Criterion   string        `json:"criterion" jsonschema:"The criterion that was applied."`
	CriterionID evidence.ID   `json:"criterion_id" jsonschema:"Its exact version."`
	JudgeID     evidence.ID   `json:"judge_id,omitzero" jsonschema:"The judge that applied it."`
	Prevalence  Share         `json:"prevalence" jsonschema:"The share of traces that fail it, with a 95% interval."`
	Grounds     string        `json:"grounds" jsonschema:"The check or the labels that the share rests on."`
	Traces      []evidence.ID `json:"traces,omitempty" jsonschema:"Some train and dev traces that fail it, by their label or else by the judge."`
}

// Scope is the run that a measurement is of.
type Scope struct {
	Arm         string         `json:"arm" jsonschema:"The arm."`
	Run         string         `json:"run" jsonschema:"The run."`
	Dataset     string         `json:"dataset" jsonschema:"The dataset."`
	Split       evidence.Split `json:"split,omitempty" jsonschema:"The split, if the run was of one."`
	Cases       int            `json:"cases" jsonschema:"The number of cases."`
	Fingerprint evidence.ID    `json:"fingerprint" jsonschema:"Identifies the application, the data and the judges."`
}

// Share is an estimate to four decimals, which a file keeps exactly.
type Share struct {
	Point       float64 `json:"point" jsonschema:"The estimate."`
	Low         float64 `json:"low" jsonschema:"The lower limit."`
	High        float64 `json:"high" jsonschema:"The upper limit."`
	N           int     `json:"n" jsonschema:"The number of traces."`
	Method      string  `json:"method" jsonschema:"The estimator."`
	UnknownRate float64 `json:"unknown_rate" jsonschema:"The share of verdicts that were UNKNOWN, and left out."`
}

func shareOf(e stats.Estimate) Share {
	to4 := func(round func(float64) float64, x float64) float64 { return round(x*1e4) / 1e4 }
	return Share{to4(math.Round, e.Point), to4(math.Floor, e.Low), to4(math.Ceil, e.High), e.N, string(e.Method), to4(math.Round, e.UnknownRate)}
}

// Estimate returns the share in the form in which rates are shown.
func (s Share) Estimate() stats.Estimate {
	return stats.Estimate{Point: s.Point, Low: s.Low, High: s.High, N: s.N, Method: stats.Method(s.Method), UnknownRate: s.UnknownRate}
}

// Seal closes a finding. The store keeps the digest too, so making a new one
// to fit an edit does not hide the edit.
type Seal struct {
	By     string      `json:"by" jsonschema:"Who froze it."`
	On     string      `json:"date" jsonschema:"The date."`
	Digest evidence.ID `json:"digest" jsonschema:"Covers everything else in the file but comments."`
}

func (k FindingKeys) digest() evidence.ID {
	if k.Frozen != nil {
		k.Frozen = &Seal{By: k.Frozen.By, On: k.Frozen.On}
	}
	return evidence.Hash("finding", k)
}

const changedSinceFrozen = "the finding has changed since it was frozen: restore the file, and write a new finding"

// HasFindings reports whether a project has a file of one.
func HasFindings(dir string) bool {
	files, _ := listFiles(dir, FindingFolder) // what cannot be listed cannot be shown
	return len(files) > 0
}

func loadFindings(dir string) (findings []*Finding, err error) {
	files, faults := listFiles(dir, FindingFolder)
	for _, each := range files {
		f := &Finding{file: each}
		if err := f.load(dir); err != nil {
			faults = errors.Join(faults, err)
			continue
		}
		findings = append(findings, f)
	}
	return findings, faults
}

func (f *Finding) load(dir string) (err error) {
	f.FindingKeys = FindingKeys{}
	if f.doc, err = yamlfile.Load(f.in(dir), &f.FindingKeys); err != nil {
		return err
	}
	return f.doc.Locate(errors.Join(required("claim", f.Claim, "say what was learnt"), required("mode", f.Mode, "name the failure mode")))
}

// Findings reads the project's findings, and checks each frozen one against its
// own digest and against the store's.
func (s *Study) Findings() ([]*Finding, error) {
	findings, err := loadFindings(s.project.Dir)
	for _, f := range findings {
		seal, sealed := s.book.seals[f.Name]
		switch {
		case f.Frozen == nil && !sealed:
			f.State = Draft
		case f.Frozen == nil || f.Frozen.Digest != f.digest() || sealed && seal.Digest != f.digest():
			f.State, f.Fault = Altered, changedSinceFrozen
		default:
			f.State = Frozen
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.book.seals)) {
		if !slices.ContainsFunc(findings, func(f *Finding) bool { return f.Name == name }) {
			findings = append(findings, &Finding{file: newFile(FindingFolder, name), State: Removed})
		}
	}
	return findings, err
}

// Finding returns the finding with a name.
func (s *Study) Finding(name string) (*Finding, error) {
	findings, err := s.Findings()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, f := range findings {
		if slug(f.Name) == slug(name) && f.State == Removed {
			return nil, refuse("the finding %s was frozen, and %s is gone: restore it", f.Name, f.Path)
		} else if slug(f.Name) == slug(name) {
			return f, nil
		}
		names = append(names, f.Name)
	}
	return nil, refuse("there is no finding %q%s: assay findings lists them", name, yamlfile.Nearest(name, names))
}

// Claim makes or changes a draft finding. What it leaves empty stays as it was.
type Claim struct {
	Name, Claim, Uncertainty, Mode string
	// Arms names arms or runs. The default is every arm in which the mode has a prevalence.
	Arms []string
}

// Write measures a mode afresh and writes a draft finding about it.
func (s *Study) Write(ctx context.Context, c Claim) (*Finding, error) {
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
func (s *Study) ground(ctx context.Context, k *FindingKeys, names []string) error {
	m, err := s.measurable(k.Mode)
	if err != nil {
		return err
	}
	runs, err := s.runsFor(ctx, m, names)
	if err != nil {
		return err
	}
	k.Mode, k.ModeVersion, k.Measurements, k.Incidents = m.Name, m.Criterion.FromVersion, nil, nil
	lenders, lacking := measure.NewLenders(s.store), refuse("no run has been asked %s: run assay eval", m.Criterion.Name)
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

func (s *Study) measurement(ctx context.Context, p Prevalence, t *measure.Table) (Measurement, error) {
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
		if answer == 0 && p.Basis != measure.LabelsAlone {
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
func (s *Study) Freeze(ctx context.Context, name string) (*Finding, error) {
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
