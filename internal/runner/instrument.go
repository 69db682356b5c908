package runner

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/metric"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/internal/version"
)

// instrument is all that measures the traces of an evaluation.
type instrument struct {
	graders []grader
	// declared is what the arm says that it always reports.
	declared evidence.Activity
	// unversioned is true if assay cannot tell when one of the graders changes.
	unversioned bool
}

// grader fills one column of results: a criterion with its judge, or a metric.
type grader struct {
	name    string
	grading evidence.ID
	// generation counts the times that the criterion has been judged again, and
	// firstGrading is the grading before any of them.
	generation   int
	firstGrading evidence.ID

	criterion evidence.Criterion
	// judge is nil for a metric, and for a criterion that only labels answer.
	judge    *judge.Adapter
	examples []evidence.ID
	when     *judge.When

	metric *metric.Adapter
}

func criterionOf(c project.Entry[project.Criterion]) evidence.Criterion {
	return evidence.Criterion{Name: c.Name, Question: c.Spec.Question, Guidance: c.Spec.Guidance}
}

func (r *Runner) judgeEnv(scope string) judge.Env {
	return judge.Env{
		Dir: r.project.Dir, Models: r.models, Calls: r.calls, Concurrency: r.options.Concurrency,
		Named: r.project.Judges, DefaultModel: r.project.DefaultModel, Scope: scope, Examples: r.examples, EntryPoints: r.entryPoints,
		PromptOrder: r.project.Run.PromptOrder,
	}
}

// newInstrument builds an evaluation's graders. Expectations is the judge of
// the items' own expectations, or nil if they have none.
func (r *Runner) newInstrument(ctx context.Context, evaluation project.Evaluation, expectations *judge.Adapter, key instrumentKey) (*instrument, error) {
	in, scope := &instrument{declared: key.declared}, key.scope
	for _, c := range evaluation.Criteria {
		g, err := r.newGrader(ctx, c, evaluation, scope)
		if err != nil {
			return nil, r.project.Locate(yamlfile.At(err, "criteria", c.Name, "judge"))
		}
		in.add(g, scope)
	}
	if expectations != nil {
		criterion := evidence.Criterion{Name: evidence.Expectations, Question: "Does the answer meet the item's own expectations?"}
		in.add(grader{name: criterion.Name, criterion: criterion, judge: expectations}, scope)
	}
	for _, m := range r.project.Metrics {
		adapter, err := metric.New(m.Spec, metric.Env{Dir: r.project.Dir, Calls: r.calls, Concurrency: r.options.Concurrency, EntryPoints: r.entryPoints})
		if err != nil {
			return nil, r.project.Locate(yamlfile.At(err, "metrics", m.Name))
		}
		r.closers = append(r.closers, adapter.Close)
		in.add(grader{name: m.Name, metric: adapter}, scope)
	}
	for i := range in.graders {
		if err := r.placeResults(ctx, &in.graders[i]); err != nil {
			return nil, err
		}
	}
	return in, nil
}

func (r *Runner) newGrader(ctx context.Context, c project.Entry[project.Criterion], evaluation project.Evaluation, scope string) (g grader, err error) {
	g = grader{name: c.Name, criterion: criterionOf(c)}
	if g.when, err = judge.NewWhen(c.Spec.When); err != nil {
		return g, err
	}
	if !c.Spec.Judge.IsZero() {
		env := r.judgeEnv(scope)
		env.Peers = peersOf(evaluation)
		env.Examples = func(ctx context.Context, criterion evidence.Criterion, n int) ([]judge.Example, error) {
			examples, err := r.examples(ctx, criterion, n)
			for _, example := range examples {
				g.examples = append(g.examples, example.ID)
			}
			return examples, err
		}
		if g.judge, err = judge.New(ctx, c.Spec.Judge, g.criterion, env); err != nil {
			return g, err
		}
		r.closers = append(r.closers, g.judge.Close)
	}
	return g, nil
}

// add gives a grader the key of its results. The key holds the release, so that
// a check is computed afresh by new code; paid verdicts still come from the cache.
func (in *instrument) add(g grader, scope string) {
	var by evidence.ID
	versioned := true
	switch {
	case g.judge != nil:
		by, versioned = g.judge.ID, g.judge.Versioned
	case g.metric != nil:
		by, versioned = g.metric.ID, g.metric.Versioned
	}
	if versioned {
		scope = ""
	}
	g.grading = evidence.Hash("grading", []any{g.criterion.ID(), by, g.when.String(), scope, version.Rules(), evidence.Rules, in.declared})
	in.graders = append(in.graders, g)
	in.unversioned = in.unversioned || !versioned
}

// code returns the ID of the grader's judge or metric, and the code behind that.
func (g grader) code() (evidence.ID, subprocess.Codes) {
	switch {
	case g.judge != nil:
		return g.judge.ID, g.judge.Code()
	case g.metric != nil:
		return g.metric.ID, g.metric.Code
	}
	return evidence.ID{}, nil
}

// asksAbout returns the activity whose being unseen may change the grader's results.
func (g grader) asksAbout() evidence.Activity {
	switch {
	case g.metric != nil:
		return g.metric.AsksAbout
	case g.judge != nil:
		return g.judge.AsksAbout(g.criterion).Or(g.when.AsksAbout())
	}
	return g.when.AsksAbout()
}

// instrumentKey is equal for the jobs that share an instrument.
type instrumentKey struct {
	evaluation, scope string
	declared          evidence.Activity
}

// buildInstrument gives the job its instrument, which the evaluation's other jobs share.
func (j *Job) buildInstrument(ctx context.Context) error {
	r := j.runner
	key := instrumentKey{j.Run.Manifest.Evaluation, j.Run.Scope, j.Run.Manifest.Reports}
	if r.options.Stage == RunOnly {
		r.instruments[key] = &instrument{}
	}
	if r.instruments[key] == nil {
		expectations, err := r.expectations(ctx, j.evaluation.Dataset, j.dataset.Summary, j.Run.Scope)
		if err != nil {
			return err
		}
		if r.instruments[key], err = r.newInstrument(ctx, j.evaluation, expectations, key); err != nil {
			return err
		}
	}
	j.instrument = r.instruments[key]
	return nil
}

// setInstrument builds the job's instrument, and enters it in the store and the manifest.
func (j *Job) setInstrument(ctx context.Context) error {
	if err := j.buildInstrument(ctx); err != nil {
		return err
	}
	manifest := &j.Run.Manifest
	return j.runner.store.Write(func(tx *store.Tx) error {
		j.gradings, manifest.Criteria, manifest.Metrics = nil, nil, nil
		for _, g := range j.graders {
			row, err := tx.PutGrading(g.grading)
			if err != nil {
				return err
			}
			j.gradings = append(j.gradings, row)
			if err := j.declare(tx, g); err != nil {
				return err
			}
		}
		return nil
	})
}

func (j *Job) declare(tx *store.Tx, g grader) (err error) {
	manifest := &j.Run.Manifest
	if g.metric != nil {
		manifest.Metrics = append(manifest.Metrics, evidence.GradedMetric{
			Name: g.name, MetricID: g.metric.ID, LowerIsBetter: g.metric.LowerIsBetter, AsksAbout: g.asksAbout(), Grading: g.grading,
			Code: g.metric.Code.Loaded(),
		})
		return nil
	}
	graded := evidence.GradedCriterion{Criterion: g.criterion, When: g.when.String(), Grading: g.grading, Labels: j.labelsFor(g.criterion)}
	graded.AsksAbout = g.asksAbout()
	if g.judge != nil {
		graded.Judge, graded.JudgeID, graded.Exact = g.judge.Name, g.judge.ID, g.judge.Exact
		if id := g.judge.QuestionFirstID(); id != g.judge.ID {
			graded.QuestionFirstID = id
		}
		graded.Authored, graded.Opaque = g.judge.Authored(), g.judge.Opaque()
		graded.Examples, graded.Code, graded.Generation = g.examples, g.judge.Code().Loaded(), g.generation
	}
	graded.Version, err = tx.PutCriterion(g.criterion)
	manifest.Criteria = append(manifest.Criteria, graded)
	return err
}

// labelsFor returns the recorded labels of this version of a criterion, if any.
func (j *Job) labelsFor(criterion evidence.Criterion) *evidence.LabelColumn {
	if j.recording != nil {
		return j.recording.Labels[criterion.Name]
	}
	if j.earlier != nil {
		earlier := j.earlier.Manifest.Criteria
		if i := slices.IndexFunc(earlier, func(c evidence.GradedCriterion) bool { return c.Criterion == criterion }); i >= 0 {
			return earlier[i].Labels
		}
	}
	return nil
}
