package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/runner/session"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/internal/version"
	"github.com/assay-eval/assay/notice"
)

// Job is the work on one run: one arm on one evaluation.
type Job struct {
	// Run has no Row until the job has begun.
	Run store.Run

	runner     *Runner
	evaluation project.Evaluation
	dataset    dataset.Dataset
	selection  store.Row
	// Exactly one of these says where the executions come from.
	target    *target.Adapter
	recording *dataset.Recording
	earlier   *store.Run

	// replaced is the run whose place in its arm's history a new run of the job takes, or nil.
	replaced *store.Run

	// executor is the target in its environment.
	executor *session.Executor

	*instrument
	gradings []store.Row
	// pending counts the rows to do, and unrun those with no execution among them.
	pending, unrun int
	breakdown      breakdown
	interruptions  interruptions
	// aside lists the stored executions that the job does again.
	aside []storedFailure
	// onceSlow lists the executions that an earlier timeout had set aside, and that may now come back.
	onceSlow  []store.PlacedExecution
	rejudging rejudging
	rounds    *rounds
	repeated  repeatedCalls
	// apart is set if the job may not use the executions of its behaviour, since another
	// job makes those under a longer timeout.
	apart bool
	// shares is set in a worker if another job may make the same executions.
	shares bool
}

// prepare imports the data and builds the adapters, and makes no call.
func (r *Runner) prepare(ctx context.Context) (jobs []*Job, err error) {
	defer r.loader.Release()
	if r.options.Stage == JudgeOnly {
		jobs, err = r.storedJobs()
	} else {
		jobs, err = r.armJobs()
	}
	if err == nil && r.options.Stage != JudgeOnly && !r.checking {
		jobs, err = r.admit(jobs)
	}
	if err == nil && r.options.Reference != "" {
		jobs, err = r.useReference(jobs)
	}
	if err != nil {
		return nil, err
	}
	// Every file is in before any judge is built, as a judge's examples may come
	// from another arm's labels.
	datasets := map[string]dataset.Dataset{}
	for _, job := range jobs {
		if err := job.load(ctx, datasets); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

func (r *Runner) armJobs() (jobs []*Job, err error) {
	arms, err := choose("arm", r.project.Arms, r.options.Arms)
	if err != nil {
		return nil, err
	}
	evaluations, err := choose("evaluation", r.project.Evaluations, r.options.Evaluations)
	if err != nil {
		return nil, err
	}
	for _, arm := range arms {
		var adapter *target.Adapter
		if arm.Spec.Recorded == nil {
			if adapter, err = target.New(arm.Spec.Spec, r.targetEnv()); err != nil {
				return nil, r.project.Locate(yamlfile.At(err, "arms", arm.Name))
			}
			r.closers = append(r.closers, adapter.Close)
		}
		for _, evaluation := range evaluations {
			if evaluation.Spec.Takes(arm.Spec) {
				jobs = append(jobs, r.armJob(arm, evaluation, adapter))
			}
		}
	}
	if len(jobs) == 0 && len(arms) > 0 && len(evaluations) > 0 {
		if err := evaluations[0].Spec.CheckScope(arms[0].Spec); err != nil {
			return nil, r.project.Locate(yamlfile.At(err, "arms", arms[0].Name))
		}
	}
	for _, declared := range r.project.Datasets {
		if len(arms) == 0 && declared.Spec.Kind == evidence.Pairwise {
			return nil, notice.Errorf(notice.InvalidFile,
				"there is nothing to evaluate: the pairs of %q need an arm that reads them, so add to assay.yaml: arms: {arena: {recorded: {path: %q}}}",
				declared.Name, declared.Spec.Path)
		}
	}
	if len(jobs) == 0 {
		return nil, notice.Errorf(notice.InvalidFile, "there is nothing to evaluate: assay.yaml needs an arm and a dataset that it runs on")
	}
	return jobs, nil
}

func (r *Runner) armJob(arm project.Entry[project.Arm], evaluation project.Entry[project.Evaluation], adapter *target.Adapter) *Job {
	manifest := evidence.Manifest{
		Arm: arm.Name, Evaluation: evaluation.Name, ArmGiven: r.project.ArmsGiven,
		Split: cmp.Or(r.options.Split, evaluation.Spec.Split), Sample: r.options.Sample,
		Seed: r.project.Run.Seed, Repeats: r.options.Repeats,
		Goal: arm.Spec.Goal, Format: arm.Spec.Format, Round: arm.Spec.Round,
	}
	if adapter != nil {
		manifest.Target, manifest.TimeoutMS = adapter.Sheet, adapter.Timeout().Milliseconds()
		if kind := adapter.Sheet.Adapter; kind == "python" || kind == "javascript" {
			manifest.Interpreter = cmp.Or(arm.Spec.Interpreter, "default")
		}
	} else {
		manifest.Recorded, manifest.Versioned, manifest.Repeats = true, true, 1
		manifest.Target = evidence.TargetSheet{Adapter: "recorded", Address: arm.Spec.Recorded.Path}
	}
	return &Job{Run: store.Run{Manifest: manifest}, runner: r, evaluation: evaluation.Spec, target: adapter}
}

// storedJobs makes a job for each run that is to be judged again. A recorded
// arm of the project is read again, as its file may hold the verdicts.
func (r *Runner) storedJobs() (jobs []*Job, err error) {
	names := r.options.Arms
	if len(names) == 0 {
		names = r.project.Arms.Names()
	}
	evaluations, err := choose("evaluation", r.project.Evaluations, r.options.Evaluations)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		arm, _ := r.project.Arms.Get(name)
		runs := r.options.Stored[name]
		for _, evaluation := range evaluations {
			i := slices.IndexFunc(runs, func(run store.Run) bool { return run.Manifest.Evaluation == evaluation.Name })
			switch {
			case arm.Recorded != nil && evaluation.Spec.Takes(arm):
				job := r.armJob(project.Entry[project.Arm]{Name: name, Spec: arm}, evaluation, nil)
				if i >= 0 {
					job.Run.Manifest.Split, job.Run.Manifest.Sample = runs[i].Manifest.Split, runs[i].Manifest.Sample
				}
				jobs = append(jobs, job)
			case i >= 0:
				jobs = append(jobs, &Job{Run: store.Run{Manifest: runs[i].Manifest}, runner: r, evaluation: evaluation.Spec, earlier: &runs[i]})
			}
		}
	}
	if len(jobs) == 0 {
		return nil, notice.Errorf(notice.NotFound, "there is no run to judge").Advise("make one with %s, or do both with %s", notice.Run, notice.Eval)
	}
	return jobs, nil
}

// choose returns the named entries, or all of them if no name is given.
func choose[T any](kind string, all project.Named[T], names []string) (project.Named[T], error) {
	if len(names) == 0 {
		return all, nil
	}
	var chosen project.Named[T]
	for i, name := range names {
		spec, ok := all.Get(name)
		if !ok {
			return nil, notice.Errorf(notice.NotFound, "the project has no %s %q%s; it has: %s", kind, name, yamlfile.Nearest(name, all.Names()), strings.Join(all.Names(), ", "))
		}
		if !slices.Contains(names[:i], name) {
			chosen = append(chosen, project.Entry[T]{Name: name, Spec: spec})
		}
	}
	return chosen, nil
}

// load imports the job's files and completes the manifest's account of them.
func (j *Job) load(ctx context.Context, datasets map[string]dataset.Dataset) (err error) {
	r, manifest := j.runner, &j.Run.Manifest
	manifest.Estimator, manifest.AssayVersion = j.evaluation.Estimator, version.String()
	manifest.Rules = evidence.Rules
	if arm, declared := r.project.Arms.Get(manifest.Arm); declared {
		manifest.Reports = arm.Reported()
	}
	if j.earlier != nil && manifest.Recorded {
		return nil // the file may have changed, so the run keeps the rows that it had
	}
	name := j.evaluation.Dataset
	spec, _ := r.project.Datasets.Get(name)
	j.dataset = datasets[name]
	if manifest.Recorded {
		err = j.importArm(ctx, spec)
	} else if j.dataset.Row == 0 {
		j.dataset, err = r.loader.Load(ctx, spec)
	}
	if _, ofArm := errors.AsType[ingest.ArmError](err); ofArm {
		return fmt.Errorf("arm %s: %w", manifest.Arm, err)
	} else if err != nil {
		return fmt.Errorf("dataset %s: %w", name, err)
	}
	datasets[name] = j.dataset
	manifest.Dataset, manifest.Kind, manifest.DatasetDigest = name, cmp.Or(spec.Kind, evidence.SingleTurn), j.dataset.Digest
	selection := dataset.Selection{Split: manifest.Split, Sample: manifest.Sample, Seed: manifest.Seed}
	if j.selection, err = r.loader.Select(ctx, j.dataset, selection); err != nil {
		return fmt.Errorf("dataset %s: %w", name, err)
	}
	if j.target != nil {
		if err := j.setExecutor(); err != nil {
			return err
		}
		manifest.Behaviour, manifest.Versioned = j.executor.Behaviour, j.executor.Versioned
		if err := r.useCode(ctx, manifest.Behaviour, j.executor.Code()); err != nil {
			return err
		}
		manifest.Code = j.executor.Code().Loaded()
	}
	return nil
}

// importArm imports a recorded arm, and its dataset unless the job has that.
func (j *Job) importArm(ctx context.Context, spec ingest.DatasetSpec) error {
	r, manifest := j.runner, &j.Run.Manifest
	arm, _ := r.project.Arms.Get(manifest.Arm)
	var criteria []evidence.Criterion
	for _, c := range j.evaluation.Criteria {
		// A row's labels were given with the dataset's own reference in view.
		if manifest.LabelSet == nil {
			criteria = append(criteria, criterionOf(c))
		}
	}
	recording, err := r.loader.Record(ctx, *arm.Recorded, spec, &j.dataset, criteria)
	if err != nil {
		return err
	}
	j.recording, j.Run.Behaviour, manifest.Behaviour = &recording, recording.Behaviour, recording.Content
	if len(recording.Skipped) > 0 {
		j.note(fmt.Sprintf("Totals and units are not cases, and were left out of %s: %s.", arm.Recorded.Path, strings.Join(recording.Skipped, ", ")))
	}
	if recording.Strays > 0 && manifest.LabelSet == nil {
		j.note(fmt.Sprintf("%d rows of %s belong to no case of the dataset and were left out.", recording.Strays, arm.Recorded.Path))
	}
	return nil
}

// note adds a remark to the run. It is stored for good, so it must name no command or flag.
func (j *Job) note(text string) {
	if !slices.Contains(j.Run.Notes, text) {
		j.Run.Notes = append(j.Run.Notes, text)
	}
}

// gitSHA returns the commit that the project is at, if it is in a repository.
func gitSHA(ctx context.Context, dir string) string {
	sha, err := exec.CommandContext(ctx, "git", "-C", dir, "rev-parse", "HEAD").Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(sha))
}
