package decide

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/llm"
	"github.com/assay-eval/assay/internal/store"
)

// Sheet is what production must match to run what was measured.
type Sheet struct {
	Arm string `json:"arm"`
	Run string `json:"run"`
	// Promoted is nil if the arm never was, and the sheet is of its latest run.
	Promoted *Promoted `json:"promoted"`
	// Latest is true if the arm has no newer run on the evaluation.
	Latest bool `json:"latest"`
	evidence.TargetSheet
	// PromptHash is the SHA-256 of Prompt.
	PromptHash evidence.ID `json:"prompt_hash,omitzero"`
	// Aliases and Deployment are those of the model record as it is now.
	Aliases    []string        `json:"aliases"`
	Deployment *llm.Deployment `json:"deployment"`
	// Builds are what the run's replies called the model.
	Builds []string `json:"builds"`
	// Unsent are the model record's settings that the arm did not send.
	Unsent        map[string]evidence.Value `json:"unsent_settings"`
	Dataset       string                    `json:"dataset"`
	DatasetDigest evidence.ID               `json:"dataset_digest"`
	// Reference names what the run was scored against.
	Reference    string   `json:"reference"`
	AssayVersion string   `json:"assay_version"`
	GitSHA       string   `json:"git_sha,omitempty"`
	Notes        []string `json:"notes"`
	// Checks say what each capture says production ran.
	Checks []*Check `json:"captures"`

	// run has no Row if it is only in a baseline's file.
	run store.Run
}

// Sheet describes the run that an arm was last promoted with, or else its latest.
// The name may also be a run's, or a baseline's.
func (d *Desk) Sheet(ctx context.Context, name, evaluation string) (*Sheet, error) {
	run, promoted, err := d.deployed(ctx, name, evaluation)
	if err != nil {
		return nil, err
	}
	m := run.Manifest
	s := &Sheet{
		Arm: m.Arm, Run: run.Name, Promoted: promotedOf(promoted), TargetSheet: m.Target, run: run,
		Dataset: m.Dataset, DatasetDigest: m.DatasetDigest, AssayVersion: m.AssayVersion, GitSHA: m.GitSHA,
	}
	s.Latest = slices.ContainsFunc(store.Latest(d.runs), func(latest store.Run) bool { return latest.Name == run.Name })
	if s.Prompt != "" {
		s.PromptHash = evidence.HashBytes([]byte(s.Prompt))
	}
	if !m.Versioned {
		s.Notes = append(s.Notes, "The arm declares no version or sources, so nothing here says which code was measured.")
	}
	d.addModelRecord(s)
	if s.Builds, err = d.store.Builds(ctx, run.Row); err != nil {
		return nil, err
	}
	measured := evidence.All
	if len(m.Criteria) == 1 {
		measured = m.Criteria[0].Criterion.Name
	}
	if goal, ok := d.project.Goals.Get(GoalOf(d.project, run)); ok {
		measured = goal.Success.Measure
	}
	if len(m.Criteria)+len(m.Metrics) == 0 {
		return s, nil
	}
	scoring, err := d.scoringOf(ctx, m, measured)
	s.Reference = scoring.Name
	return s, err
}

func (d *Desk) deployed(ctx context.Context, name, evaluation string) (store.Run, *baseline.Baseline, error) {
	b := d.newestBaseline(func(b *baseline.Baseline) bool {
		return (b.Manifest.Arm == name || b.Run == name) && (evaluation == "" || b.Manifest.Evaluation == evaluation)
	})
	var err error
	if baseline.IsName(name) {
		if b, err = baseline.Find(d.project.Dir, name, evaluation, ""); err != nil {
			return store.Run{}, nil, err
		}
	}
	if b == nil {
		runs, err := d.store.Resolve(ctx, name, evaluation)
		if err != nil {
			return store.Run{}, nil, err
		}
		return runs[len(runs)-1], nil, nil
	}
	run, err := d.store.Run(ctx, b.Run)
	if errors.Is(err, store.ErrNotFound) {
		run, err = store.Run{Name: b.Run, Manifest: b.Manifest}, nil
	}
	return run, b, err
}

// addModelRecord adds what the record says, unless it has since become another model's.
func (d *Desk) addModelRecord(s *Sheet) {
	record, known := d.project.Models[s.ModelRecord]
	switch {
	case s.ModelRecord == "":
	case !known || record.Model != s.Model:
		s.Notes = append(s.Notes, "The model record "+s.ModelRecord+" no longer describes the model of this run, so its aliases and deployment are left out.")
	default:
		s.Aliases, s.Deployment, s.Unsent = slices.Clone(record.Aliases), record.Deployment, maps.Clone(record.Params)
		maps.DeleteFunc(s.Unsent, func(name string, value evidence.Value) bool { return value.IsZero() || s.Settings[name] == value })
	}
}
