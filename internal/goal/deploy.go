package goal

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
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
	baseline.Deployed
	Dataset       string      `json:"dataset"`
	DatasetDigest evidence.ID `json:"dataset_digest"`
	AssayVersion  string      `json:"assay_version"`
	GitSHA        string      `json:"git_sha,omitempty"`
	Notes         []string    `json:"notes"`
	// Checks say what each capture says production ran.
	Checks []*Check `json:"captures"`

	// run has no Row if it is only in a baseline's file.
	run store.Run
}

// Sheet describes the run that an arm was last promoted with, or else its latest.
// The name may also be a run's, or a baseline's.
func (d *Evaluator) Sheet(ctx context.Context, name, evaluation string) (*Sheet, error) {
	run, promoted, err := d.deployed(ctx, name, evaluation)
	if err != nil {
		return nil, err
	}
	m := run.Manifest
	s := &Sheet{
		Arm: m.Arm, Run: run.Name, Promoted: promotedOf(promoted), TargetSheet: m.Target, run: run,
		Dataset: m.Dataset, DatasetDigest: m.DatasetDigest, AssayVersion: m.AssayVersion, GitSHA: m.GitSHA,
	}
	s.Latest = !slices.ContainsFunc(store.Latest(d.runs), func(latest store.Run) bool {
		return latest.Manifest.Arm == m.Arm && latest.Manifest.Evaluation == m.Evaluation && latest.Name != run.Name && !latest.Created.Before(run.Created)
	})
	if s.Prompt != "" {
		s.PromptHash = evidence.HashBytes([]byte(s.Prompt))
	}
	if !m.Versioned {
		s.Notes = append(s.Notes, "The arm declares no version or sources, so nothing here says which code was measured.")
	}
	if promoted != nil && promoted.Deployed != nil {
		s.Deployed = *promoted.Deployed
	} else if s.Deployed, err = d.describeDeployed(ctx, run, promoted, GoalOf(d.project, run)); err != nil {
		return nil, err
	}
	if s.RecordUnknown {
		s.Notes = append(s.Notes, "The model record "+s.ModelRecord+" may no longer describe the model of this run, so its aliases and deployment are left out.")
	}
	return s, nil
}

// describeDeployed gathers what a run's manifest does not say. Saved is the run's
// baseline, if it has one from a release that did not keep this.
func (d *Evaluator) describeDeployed(ctx context.Context, run store.Run, saved *baseline.Baseline, goal string) (baseline.Deployed, error) {
	deployed := d.modelRecordOf(ctx, run)
	var err error
	if deployed.Builds, err = d.store.Builds(ctx, run.Row); err != nil {
		return deployed, err
	}
	if deployed.Reference, err = d.referenceOf(ctx, run.Manifest, saved, goal); err != nil || run.Row == 0 {
		return deployed, err
	}
	deployed.Reported, err = d.keptReport(ctx, run, usualKeys)
	return deployed, err
}

func (d *Evaluator) keptReport(ctx context.Context, run store.Run, keys []string) (facts, error) {
	return results.Keep(ctx, d.store, "reported "+strings.Join(keys, "\n"), []store.Run{run}, func(ctx context.Context) (facts, error) {
		return d.reportedBy(ctx, run, keys)
	})
}

// referenceOf names what a run was scored against, on the measure of a goal if it has one.
func (d *Evaluator) referenceOf(ctx context.Context, m evidence.Manifest, saved *baseline.Baseline, goal string) (string, error) {
	if len(m.Criteria)+len(m.Metrics) == 0 {
		return "", nil
	}
	measured := evidence.All
	if len(m.Criteria) == 1 {
		measured = m.Criteria[0].Criterion.Name
	}
	if goal, ok := d.project.Goals.Get(goal); ok {
		measured = goal.Success.Measure
	}
	if saved == nil {
		scoring, err := d.scoringOf(ctx, m, measured)
		return scoring.Name, err
	}
	snapshot, err := saved.Load()
	if err != nil {
		return "", err
	}
	answered := slices.ContainsFunc(snapshot.Rows, func(row results.Row) bool { return row.Answers != 0 })
	return d.scoring(m, measured, answered).Name, nil
}

func (d *Evaluator) deployed(ctx context.Context, name, evaluation string) (store.Run, *baseline.Baseline, error) {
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
		run, err = store.Run{Name: b.Run, Manifest: b.Manifest, Created: b.Created}, nil
	}
	return run, b, err
}

// modelRecordOf returns what the model record says. The record is part of the arm,
// so it is known to be the run's only while the arm is unchanged.
func (d *Evaluator) modelRecordOf(ctx context.Context, run store.Run) baseline.Deployed {
	target := run.Manifest.Target
	if target.ModelRecord == "" {
		return baseline.Deployed{}
	}
	record, known := d.project.Models[target.ModelRecord]
	if !known || runner.CheckArm(ctx, d.project, d.store.Store, run) != nil {
		return baseline.Deployed{RecordUnknown: true}
	}
	unsent := maps.Clone(record.Params)
	maps.DeleteFunc(unsent, func(name string, value evidence.Value) bool { return value.IsZero() || target.Settings[name] == value })
	return baseline.Deployed{Aliases: slices.Clone(record.Aliases), Deployment: record.Deployment, Unsent: unsent}
}
