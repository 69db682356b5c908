// Package deploy says what production must match to run what was measured, and
// checks exports of production records against that.
package deploy

import (
	"context"
	"maps"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
)

// Sheet is what production must match to run what was measured.
type Sheet struct {
	Arm string `json:"arm"`
	Run string `json:"run"`
	// Promoted is nil if the arm never was, and the sheet is of its latest run.
	Promoted *baseline.Summary `json:"promoted"`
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

// NewSheet describes a run. Promoted is its baseline, or nil.
func NewSheet(ctx context.Context, st *results.Store, run store.Run, promoted *baseline.Baseline, deployed baseline.Deployed) (*Sheet, error) {
	runs, err := st.Runs(ctx)
	if err != nil {
		return nil, err
	}
	m := run.Manifest
	s := &Sheet{
		Arm: m.Arm, Run: run.Name, Promoted: promoted.Summary(), TargetSheet: m.Target, Deployed: deployed, run: run,
		Dataset: m.Dataset, DatasetDigest: m.DatasetDigest, AssayVersion: m.AssayVersion, GitSHA: m.GitSHA,
	}
	s.Latest = !slices.ContainsFunc(store.Latest(runs), func(latest store.Run) bool {
		return latest.Manifest.Arm == m.Arm && latest.Manifest.Evaluation == m.Evaluation && latest.Name != run.Name && !latest.Created.Before(run.Created)
	})
	if s.Prompt != "" {
		s.PromptHash = evidence.HashBytes([]byte(s.Prompt))
	}
	if !m.Versioned {
		s.Notes = append(s.Notes, "The arm declares no version or sources, so nothing here says which code was measured.")
	}
	s.Notes = append(s.Notes, report.RedoneNotes("The run", m.Redone)...)
	if s.RecordUnknown {
		s.Notes = append(s.Notes, "The model record "+s.ModelRecord+" may no longer describe the model of this run, so its aliases and deployment are left out.")
	}
	return s, nil
}

// Describe gathers what a run's manifest does not say, except what it was scored against.
func Describe(ctx context.Context, p *project.Project, st *results.Store, run store.Run) (deployed baseline.Deployed, err error) {
	deployed = modelRecordOf(ctx, p, st, run)
	deployed.Builds, err = st.Builds(ctx, run.Row)
	if err != nil || run.Row == 0 {
		return deployed, err
	}
	deployed.Reported, err = reportedBy(ctx, st, run, usualKeys)
	return deployed, err
}

// modelRecordOf returns what the model record says. The record is part of the arm,
// so it is known to be the run's only while the arm is unchanged.
func modelRecordOf(ctx context.Context, p *project.Project, st *results.Store, run store.Run) baseline.Deployed {
	target := run.Manifest.Target
	if target.ModelRecord == "" {
		return baseline.Deployed{}
	}
	record, known := p.Models[target.ModelRecord]
	if !known || runner.CheckArm(ctx, p, st.Store, run) != nil {
		return baseline.Deployed{RecordUnknown: true}
	}
	if record.Deployment != nil {
		record.Deployment = new(*record.Deployment)
		record.Deployment.Settings = secret.ScrubColumns(record.Deployment.Settings, evidence.Case{})
	}
	unsent := maps.Clone(secret.ScrubColumns(record.Params, evidence.Case{})) // as the run's are
	maps.DeleteFunc(unsent, func(name string, value evidence.Value) bool { return value.IsZero() || target.Settings[name] == value })
	return baseline.Deployed{Aliases: slices.Clone(record.Aliases), Deployment: record.Deployment, Unsent: unsent}
}
