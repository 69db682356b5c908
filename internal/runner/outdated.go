package runner

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// CheckLatest is [CheckArm] for those of the runs that are their arm's latest, and it
// also checks their evaluations. An earlier run is not taken for the arm, so it cannot mislead.
func CheckLatest(ctx context.Context, p *project.Project, s *store.Store, runs ...store.Run) (outdated []summary.Outdated, err error) {
	if len(runs) == 0 {
		return nil, nil
	}
	all, err := s.Runs(ctx)
	if err != nil {
		return nil, err
	}
	r, err := New(p, s, Options{})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	evaluations := newEvaluationCheck(r)
	for _, run := range store.Latest(all) {
		if !slices.ContainsFunc(runs, func(asked store.Run) bool { return asked.Row == run.Row }) {
			continue
		}
		found, now := compareArm(ctx, p, s, run)
		if found != nil {
			outdated = append(outdated, *found)
			continue
		}
		if changed := evaluations.changedParts(ctx, run, now.DatasetDigest); len(changed) > 0 {
			m := run.Manifest
			outdated = append(outdated, summary.Outdated{Code: summary.EvaluationChanged, Arm: m.Arm, Run: run.Name, Evaluation: m.Evaluation, Changed: changed})
		}
	}
	return outdated, nil
}

// CheckArm returns nil if a run is of its arm as the arm now stands, as far as assay
// can see, and else says what changed. It calls nothing, needs no key, and reads a
// dataset only for a recorded arm.
func CheckArm(ctx context.Context, p *project.Project, s *store.Store, run store.Run) *summary.Outdated {
	found, _ := compareArm(ctx, p, s, run)
	return found
}

// compareArm also returns the manifest of the arm as it is now, as far as it was needed.
func compareArm(ctx context.Context, p *project.Project, s *store.Store, run store.Run) (_ *summary.Outdated, now evidence.Manifest) {
	then := run.Manifest
	found := &summary.Outdated{Arm: then.Arm, Run: run.Name, Evaluation: then.Evaluation}
	arm, declared := p.Arms.Get(then.Arm)
	switch {
	case !declared && (then.Recorded || then.ArmGiven): // it has no configuration to drift from
		return nil, now
	case !declared:
		found.Code = summary.ArmRemoved
		return found, now
	}
	now, outsideID, err := presentArm(ctx, p, s, run)
	if err != nil {
		found.Code, found.Cause = summary.ArmUnchecked, secret.ScrubMessage(notice.Describe(err))
		return found, now
	}
	// Only the program that registered a Go adapter can build it.
	if then.Target.Adapter == "adapter" && now.Target.Adapter != "adapter" && arm.Adapter == then.Target.Address {
		return nil, now
	}
	found.Changed = changedParts(then, now)
	if then.Reports != arm.Reported() {
		found.Changed = append(found.Changed, "reports")
	}
	found.Changed = append(found.Changed, outsideID...)
	if len(found.Changed) == 0 {
		return nil, now
	}
	found.Code = summary.ArmChanged
	return found, now
}

// presentArm returns a manifest that describes the run's arm as it is now, and nothing
// else, and names the parts that have changed although no ID covers them.
func presentArm(ctx context.Context, p *project.Project, s *store.Store, run store.Run) (_ evidence.Manifest, outsideID []string, err error) {
	then := run.Manifest
	r, err := New(p, s, Options{})
	if err != nil {
		return then, nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	arm := project.Entry[project.Arm]{Name: then.Arm}
	arm.Spec, _ = p.Arms.Get(then.Arm)
	var adapter *target.Adapter
	if arm.Spec.Recorded == nil {
		if adapter, err = target.New(arm.Spec.Spec, r.targetEnv()); err != nil {
			return then, nil, err
		}
		r.closers = append(r.closers, adapter.Close)
	}
	evaluation, evaluated := p.Evaluations.Get(then.Evaluation)
	job := r.armJob(arm, project.Entry[project.Evaluation]{Name: then.Evaluation, Spec: evaluation}, adapter)
	switch {
	case adapter != nil:
		// The dataset's participants are part of what an execution is made by.
		job.dataset.Summary, err = dataset.SummaryOf(ctx, s, then.DatasetDigest)
		if err == nil || errors.Is(err, store.ErrNotFound) { // a baseline's dataset need not be in this store
			err = job.setExecutor()
		}
		if err == nil {
			job.Run.Manifest.Behaviour, job.Run.Manifest.Code = job.executor.Behaviour, job.executor.Code().Loaded()
			outsideID, err = job.changedOutsideID(ctx, run)
		}
	case then.Recorded && (!evaluated || arm.Spec.Recorded.Path == then.Target.Address && largeAndUntouched(p, then.Target.Address, run)):
		return then, nil, nil
	case evaluated:
		err = job.load(ctx, map[string]dataset.Dataset{})
	}
	return job.Run.Manifest, outsideID, err
}

// changedOutsideID names the loaded file, the interpreter and the timeout, if the job
// would not reuse a run's executions because of them.
func (j *Job) changedOutsideID(ctx context.Context, run store.Run) (parts []string, _ error) {
	r, then, now := j.runner, run.Manifest, j.Run.Manifest
	file, err := r.changedFile(ctx, run, then.Code, now.Behaviour, j.executor.Code())
	if err != nil {
		return nil, err
	}
	if file != "" {
		parts = append(parts, "file "+file)
	}
	// A reader need not be in the environment that made the run, so only an edit of the key counts.
	if then.Interpreter != now.Interpreter && len(then.Code) > 0 && len(j.target.Code) > 0 {
		was, err := r.store.Environment(ctx, then.Code[0].Function, then.Code[0].Generation)
		if err != nil {
			return nil, err
		}
		if isOtherEnvironment(was, j.target.Code[0].Environment(ctx)) {
			parts = append(parts, "interpreter")
		}
	}
	if run.Row == 0 || now.TimeoutMS == 0 || now.TimeoutMS >= then.TimeoutMS {
		return parts, nil
	}
	slow, err := r.store.HoldsSlow(ctx, run.Row, j.target.Timeout())
	if slow {
		parts = append(parts, "timeout")
	}
	return parts, err
}

// largeAndUntouched spares every reader the hashing of a large file, if
// neither it nor the project's file was written or moved after the run.
func largeAndUntouched(p *project.Project, path string, run store.Run) bool {
	const large = 32 << 20
	file, err := os.Stat(p.Path(path))
	if err != nil || file.Size() < large {
		return false
	}
	settings, err := os.Stat(p.Path(project.FileName))
	return err == nil && disk.LastChanged(file).Before(run.Created) && disk.LastChanged(settings).Before(run.Created)
}

// changedParts names how the arms of two manifests differ. It is empty if they do not.
func changedParts(then, now evidence.Manifest) (parts []string) {
	note := func(differs bool, part string) {
		if differs {
			parts = append(parts, part)
		}
	}
	if a, b := then.Target, now.Target; then.Behaviour != now.Behaviour {
		note(a.Adapter != b.Adapter || a.Address != b.Address, "target")
		note(a.Model != b.Model, "model")
		note(!maps.Equal(a.Settings, b.Settings), "settings")
		note(a.Prompt != b.Prompt, "prompt")
		note(a.Version != b.Version, "version or sources")
		note(len(parts) == 0 && now.Recorded, "recorded outputs")
		note(len(parts) == 0, "code or configuration")
	}
	return parts
}
