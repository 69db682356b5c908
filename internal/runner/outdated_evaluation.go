package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/metric"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
)

// evaluationCheck finds what has changed in how runs are measured. It builds each judge
// and reads each dataset once, calls nothing and stores nothing. What cannot be built or
// read here, such as a judge that another program registers, is taken to be as it was.
type evaluationCheck struct {
	runner *Runner
	// datasets holds digests by name, and graders the graders by evaluation.
	datasets map[string]evidence.ID
	graders  map[string][]presentGrader
}

// presentGrader is a criterion or a metric as the project now has it.
type presentGrader struct {
	grader
	isMetric, built bool
}

func newEvaluationCheck(r *Runner) *evaluationCheck {
	return &evaluationCheck{runner: r, datasets: map[string]evidence.ID{}, graders: map[string][]presentGrader{}}
}

// changedParts names what differs in a run's evaluation. RecordedDataset is the present
// digest of a recorded arm's dataset, if that is known.
func (c *evaluationCheck) changedParts(ctx context.Context, run store.Run, recordedDataset evidence.ID) (parts []string) {
	then := run.Manifest
	name := then.Evaluation
	if then.LabelSet != nil {
		name = strings.TrimSuffix(name, "@"+then.LabelSet.Name)
	}
	evaluation, declared := c.runner.project.Evaluations.Get(name)
	if !declared {
		return nil
	}
	// The digest of a run against a label set covers its answers too.
	if then.LabelSet == nil {
		digest := recordedDataset
		if !then.Recorded {
			digest = c.datasetDigest(ctx, evaluation.Dataset, run)
		}
		if !digest.IsZero() && digest != then.DatasetDigest {
			parts = append(parts, "dataset")
		}
	}
	if len(then.Criteria)+len(then.Metrics) == 0 {
		return parts // it has yet to be judged
	}
	graders := c.gradersOf(ctx, name, evaluation)
	for _, g := range graders {
		if part := c.changedGrader(ctx, run, g); part != "" {
			parts = append(parts, part)
		}
	}
	return append(parts, removedGraders(then, graders)...)
}

// datasetDigest is zero if it is not known to differ from the run's.
func (c *evaluationCheck) datasetDigest(ctx context.Context, name string, run store.Run) evidence.ID {
	p := c.runner.project
	spec, _ := p.Datasets.Get(name)
	if largeAndUntouched(p, spec.Path, run) {
		return evidence.ID{}
	}
	if _, known := c.datasets[name]; !known {
		c.datasets[name], _ = c.runner.loader.PresentDigest(ctx, spec) // the next evaluation reports a fault
	}
	return c.datasets[name]
}

func (c *evaluationCheck) gradersOf(ctx context.Context, name string, evaluation project.Evaluation) []presentGrader {
	if graders, known := c.graders[name]; known {
		return graders
	}
	r := c.runner
	var graders []presentGrader
	for _, criterion := range evaluation.Criteria {
		g, err := r.newGrader(ctx, criterion, evaluation, r.scope)
		graders = append(graders, presentGrader{grader: g, built: err == nil})
	}
	for _, m := range r.project.Metrics {
		adapter, err := metric.New(m.Spec, metric.Env{Dir: r.project.Dir, Calls: r.calls, Concurrency: 1, EntryPoints: r.entryPoints})
		if err == nil {
			r.closers = append(r.closers, adapter.Close)
		}
		graders = append(graders, presentGrader{grader: grader{name: m.Name, metric: adapter}, isMetric: true, built: err == nil})
	}
	c.graders[name] = graders
	return graders
}

// changedGrader names how a grader differs from the run's of that name, or returns "".
func (c *evaluationCheck) changedGrader(ctx context.Context, run store.Run, g presentGrader) string {
	var part string
	var was evidence.ID
	var loaded []evidence.LoadedCode
	if g.isMetric {
		part = "metric " + g.name
		at := slices.IndexFunc(run.Manifest.Metrics, func(m evidence.GradedMetric) bool { return m.Name == g.name })
		if at < 0 {
			return part
		}
		was, loaded = run.Manifest.Metrics[at].MetricID, run.Manifest.Metrics[at].Code
	} else {
		part = "criterion " + g.name
		at := slices.IndexFunc(run.Manifest.Criteria, func(c evidence.GradedCriterion) bool { return c.Criterion.Name == g.name })
		if at < 0 {
			return part
		}
		then := run.Manifest.Criteria[at]
		if then.Criterion.ID() != g.criterion.ID() || g.built && then.When != g.when.String() {
			return part
		}
		part, was, loaded = "judge of "+g.name, then.JudgeID, then.Code
	}
	if !g.built {
		return ""
	}
	id, codes := g.code()
	if id != was {
		return part
	}
	if file, err := c.runner.changedFile(ctx, run, loaded, id, codes); err == nil && file != "" {
		return part + " (" + file + ")"
	}
	return ""
}

// removedGraders names the run's criteria and metrics that the project no longer has.
func removedGraders(then evidence.Manifest, graders []presentGrader) (parts []string) {
	lacks := func(name string) bool {
		return !slices.ContainsFunc(graders, func(g presentGrader) bool { return g.name == name })
	}
	for _, c := range then.Criteria {
		if name := c.Criterion.Name; name != evidence.Expectations && lacks(name) {
			parts = append(parts, "criterion "+name)
		}
	}
	for _, m := range then.Metrics {
		if lacks(m.Name) {
			parts = append(parts, "metric "+m.Name)
		}
	}
	return parts
}

// changedFile is [ChangedModule] for the code of one behaviour, judge or metric. It also
// serves for a run from format 8 or earlier whose files have not been guessed yet.
func (r *Runner) changedFile(ctx context.Context, run store.Run, then []evidence.LoadedCode, owner evidence.ID, now subprocess.Codes) (string, error) {
	file, err := ChangedModule(ctx, r.project, r.store, run, then, now.Loaded())
	if err != nil || file != "" || len(then) > 0 || run.Row == 0 {
		return file, err
	}
	for _, code := range now {
		count, err := r.store.Generations(ctx, code.Function)
		if err != nil {
			return "", err
		}
		if count > 0 || code.Function.IsZero() {
			continue
		}
		files, err := r.guessOldFiles(ctx, owner, code)
		if file := subprocess.ChangedFile(r.project.Dir, files); err != nil || file != "" {
			return file, err
		}
	}
	return "", nil
}
