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
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/notice"
)

// Outdated says that a run is not known to be of its arm as the arm now stands.
type Outdated struct {
	Code       OutdatedCode `json:"code"`
	Arm        string       `json:"arm"`
	Run        string       `json:"run"`
	Evaluation string       `json:"evaluation"`
	// Changed names the parts that differ, for [ArmChanged].
	Changed []string `json:"changed,omitempty"`
	// Cause says why the arm could not be read, for [ArmUnchecked].
	Cause string `json:"cause,omitempty"`
}

// OutdatedCode is a kind of [Outdated].
type OutdatedCode string

// The codes.
const (
	ArmChanged OutdatedCode = "arm_changed"
	ArmRemoved OutdatedCode = "arm_removed"
	// ArmUnchecked means that the arm cannot be built, as when a variable is not set.
	ArmUnchecked OutdatedCode = "arm_unchecked"
)

// Why is a clause for a refusal or a notice, such as "the arm's prompt changed".
func (o *Outdated) Why() string {
	switch o.Code {
	case ArmRemoved:
		return "the project no longer has the arm"
	case ArmUnchecked:
		return "the arm cannot be read here (" + o.Cause + ")"
	default:
		return "the arm's " + prose.List(o.Changed) + " changed"
	}
}

// CheckLatest is [CheckArm] for those of the runs that are their arm's latest.
// An earlier run is not taken for the arm, so it cannot mislead.
func CheckLatest(ctx context.Context, p *project.Project, s *store.Store, runs ...store.Run) (outdated []Outdated, _ error) {
	if len(runs) == 0 {
		return nil, nil
	}
	all, err := s.Runs(ctx)
	if err != nil {
		return nil, err
	}
	for _, run := range store.Latest(all) {
		if !slices.ContainsFunc(runs, func(asked store.Run) bool { return asked.Row == run.Row }) {
			continue
		}
		if found := CheckArm(ctx, p, s, run); found != nil {
			outdated = append(outdated, *found)
		}
	}
	return outdated, nil
}

// CheckArm returns nil if a run is of its arm as the arm now stands, as far as assay
// can see, and else says what changed. It calls nothing, needs no key, and reads a
// dataset only for a recorded arm.
func CheckArm(ctx context.Context, p *project.Project, s *store.Store, run store.Run) *Outdated {
	then := run.Manifest
	found := &Outdated{Arm: then.Arm, Run: run.Name, Evaluation: then.Evaluation}
	arm, declared := p.Arms.Get(then.Arm)
	switch {
	case !declared && then.Recorded: // an import has no configuration to drift from
		return nil
	case !declared:
		found.Code = ArmRemoved
		return found
	}
	now, err := presentArm(ctx, p, s, run)
	if err != nil {
		found.Code, found.Cause = ArmUnchecked, secret.ScrubMessage(notice.Describe(err))
		return found
	}
	// Only the program that registered a Go adapter can build it.
	if then.Target.Adapter == "adapter" && now.Target.Adapter != "adapter" && arm.Adapter == then.Target.Address {
		return nil
	}
	found.Changed = changedParts(then, now)
	if then.Reports != arm.Reported() {
		found.Changed = append(found.Changed, "reports")
	}
	file, err := ChangedModule(ctx, p, s, run, then.Code, now.Code)
	if err != nil {
		found.Code, found.Changed, found.Cause = ArmUnchecked, nil, secret.ScrubMessage(notice.Describe(err))
		return found
	}
	if file != "" {
		found.Changed = append(found.Changed, "file "+file)
	}
	if len(found.Changed) == 0 {
		return nil
	}
	found.Code = ArmChanged
	return found
}

// presentArm returns a manifest that describes the run's arm as it is now, and nothing else.
func presentArm(ctx context.Context, p *project.Project, s *store.Store, run store.Run) (_ evidence.Manifest, err error) {
	then := run.Manifest
	r, err := New(p, s, Options{})
	if err != nil {
		return then, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	arm := project.Entry[project.Arm]{Name: then.Arm}
	arm.Spec, _ = p.Arms.Get(then.Arm)
	var adapter *target.Adapter
	if arm.Spec.Recorded == nil {
		if adapter, err = target.New(arm.Spec.Spec, r.targetEnv()); err != nil {
			return then, err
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
		}
	case then.Recorded && (!evaluated || largeAndUntouched(p, arm.Spec.Recorded.Path, run)):
		return then, nil
	case evaluated:
		err = job.load(ctx, map[string]dataset.Dataset{})
	}
	return job.Run.Manifest, err
}

// largeAndUntouched spares every reader the hashing of a large recorded file, if
// neither it nor the project's file was written after the run.
func largeAndUntouched(p *project.Project, path string, run store.Run) bool {
	const large = 32 << 20
	file, err := os.Stat(p.Path(path))
	if err != nil || file.Size() < large || path != run.Manifest.Target.Address {
		return false
	}
	settings, err := os.Stat(p.Path(project.FileName))
	return err == nil && file.ModTime().Before(run.Created) && settings.ModTime().Before(run.Created)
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
