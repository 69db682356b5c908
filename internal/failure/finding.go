package failure

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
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

func loadFindings(dir string) ([]*Finding, error) {
	return loadFolder(dir, FindingFolder, func(f file) *Finding { return &Finding{file: f} })
}

func (f *Finding) load(dir string) (err error) {
	f.FindingKeys = FindingKeys{}
	if f.doc, err = yamlfile.Load(f.in(dir), &f.FindingKeys); err != nil {
		return err
	}
	return f.doc.Locate(errors.Join(
		yamlfile.Required(f.Claim, "say what was learnt", "claim"),
		yamlfile.Required(f.Mode, "name the failure mode", "mode"),
	))
}

// Findings reads the project's findings, and checks each frozen one against its
// own digest and against the store's.
func (a *Analysis) Findings() ([]*Finding, error) {
	findings, err := loadFindings(a.project.Dir)
	for _, f := range findings {
		seal, sealed := a.codebook.seals[f.Name]
		switch {
		case f.Frozen == nil && !sealed:
			f.State = Draft
		case f.Frozen == nil || f.Frozen.Digest != f.digest() || sealed && seal.Digest != f.digest():
			f.State, f.Fault = Altered, changedSinceFrozen
		default:
			f.State = Frozen
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.codebook.seals)) {
		if !slices.ContainsFunc(findings, func(f *Finding) bool { return f.Name == name }) {
			findings = append(findings, &Finding{file: newFile(FindingFolder, name), State: Removed})
		}
	}
	return findings, err
}

// Finding returns the finding with a name.
func (a *Analysis) Finding(name string) (*Finding, error) {
	findings, err := a.Findings()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, f := range findings {
		if slug(f.Name) == slug(name) && f.State == Removed {
			return nil, notice.Errorf(notice.NotFound, "the finding %s was frozen, and %s is gone: restore it", f.Name, f.Path)
		} else if slug(f.Name) == slug(name) {
			return f, nil
		}
		names = append(names, f.Name)
	}
	return nil, notice.Errorf(notice.NotFound, "there is no finding %q%s", name, yamlfile.Nearest(name, names)).Advise("%s lists them", notice.Findings)
}
