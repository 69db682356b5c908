package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/stats"
)

// Sequential is a comparison on one criterion, as judged, that ran its arms only
// until the answer was known. Its Cases are those that the test used.
type Sequential struct {
	Comparison
	// Budget counts the cases that it could have used.
	Budget       int  `json:"budget"`
	StoppedEarly bool `json:"stopped_early"`
	// SavedShare is the share of the work still to do at the start that was never
	// begun. Calls and SpentUSD are what this command used, and CallsSaved what the
	// rest would have at the same rate.
	SavedShare float64 `json:"saved_share"`
	Calls      int64   `json:"calls"`
	CallsSaved int64   `json:"calls_saved"`
	SpentUSD   float64 `json:"spent_usd"`
}

// race is a sequential comparison under way.
type race struct {
	*layout
	store *results.Store
	// gradings locate, for each arm, the verdicts that must all pass.
	gradings [2][]store.Row
	// steps lists each cluster's cases, in a random order fixed in advance.
	steps [][]int
	test  *stats.Sequential
	gains []stats.Cluster
	taken int
}

// RunSequential evaluates the runner's two arms, A first, cluster by cluster in
// the order of the project's seed, and stops once the criterion has a verdict.
// If the work is cut short, the error is a [*runner.Stopped].
func RunSequential(ctx context.Context, r *runner.Runner, st *results.Store, criterion string, options Options) (*Sequential, error) {
	jobs, err := r.Start(ctx)
	if err != nil {
		return nil, err
	}
	contest, criterion, err := newRace(ctx, st, jobs, criterion)
	if err != nil {
		return nil, err
	}
	runs, err := r.RunSteps(ctx, jobs, contest.caseKeys(), func(step int) (bool, error) { return contest.take(ctx, step) })
	if err != nil {
		return nil, err
	}
	s, err := contest.result(ctx, runs, criterion, options)
	if err != nil {
		return nil, err
	}
	progress := r.Progress()
	if s.SpentUSD = progress.Spent.USD(); s.StoppedEarly && progress.Done > 0 {
		s.SavedShare = 1 - float64(progress.Done)/float64(progress.Total)
		s.CallsSaved = int64(math.Round(float64(s.Calls) * s.SavedShare / (1 - s.SavedShare)))
	}
	return s, nil
}

// SharedEvaluation returns the evaluation to run two arms on: the one named, or
// the only one that takes both. It refuses a criterion that no test could stop on,
// so that no run is begun for it.
func SharedEvaluation(p *project.Project, arms []string, evaluation, criterion string) (string, error) {
	shared := slices.Clone(p.Evaluations)
	for _, name := range arms {
		arm, ok := p.Arms.Get(name)
		if !ok {
			return "", fmt.Errorf("the project has no arm %q%s; a sequential comparison runs two of: %s", name, yamlfile.Nearest(name, p.Arms.Names()), strings.Join(p.Arms.Names(), ", "))
		}
		shared = slices.DeleteFunc(shared, func(e project.Entry[project.Evaluation]) bool {
			return !e.Spec.Takes(arm) || evaluation != "" && e.Name != evaluation
		})
	}
	if len(shared) != 1 {
		return "", fmt.Errorf("a sequential comparison needs one evaluation that takes both arms: choose it with --evaluation, from %s", strings.Join(p.Evaluations.Names(), ", "))
	}
	judged := []string{evidence.Expectations}
	for _, c := range shared[0].Spec.Criteria {
		if !c.Spec.Judge.IsZero() {
			judged = append(judged, c.Name)
		}
	}
	_, _, err := stoppable(criterion, judged)
	return shared[0].Name, err
}

// stoppable returns the criterion that a sequential test goes by, and those that
// make it up. Judged names the criteria that have a judge; an empty name means all of them.
func stoppable(name string, judged []string) (criterion string, parts []string, err error) {
	switch {
	case len(judged) == 0:
		return "", nil, errors.New("a sequential comparison needs a criterion with a judge: add one to assay.yaml")
	case name != "" && name != evidence.All && !slices.Contains(judged, name):
		return "", nil, fmt.Errorf("a sequential comparison needs a criterion with a judge, which %q is not%s; there are: %s",
			name, yamlfile.Nearest(name, judged), strings.Join(judged, ", "))
	case slices.Contains(judged, name):
		return name, []string{name}, nil
	case len(judged) == 1:
		return judged[0], judged, nil
	}
	return evidence.All, judged, nil
}

func newRace(ctx context.Context, st *results.Store, jobs []*runner.Job, name string) (*race, string, error) {
	if len(jobs) != 2 || jobs[0].Run.Manifest.Evaluation != jobs[1].Run.Manifest.Evaluation {
		return nil, "", errors.New("a sequential comparison needs two arms on one evaluation: choose it with --evaluation")
	}
	var judged []string
	for _, c := range jobs[0].Run.Manifest.Criteria {
		if c.Judge != "" {
			judged = append(judged, c.Criterion.Name)
		}
	}
	criterion, parts, err := stoppable(name, judged)
	if err != nil {
		return nil, "", err
	}
	r, tables := &race{store: st}, make([]*results.Table, len(jobs))
	for k, job := range jobs {
		// The stored run has what was spent before it was resumed.
		run, err := st.Run(ctx, job.Run.Name)
		if err == nil {
			tables[k], err = st.Load(ctx, run, results.Filter{}, "compare")
		}
		if err != nil {
			return nil, "", err
		}
		for _, c := range job.Run.Manifest.Criteria {
			if slices.Contains(parts, c.Criterion.Name) {
				grading, err := st.Grading(ctx, c.Grading)
				if err != nil {
					return nil, "", err
				}
				r.gradings[k] = append(r.gradings[k], grading)
			}
		}
	}
	r.layout = newLayout(tables)
	r.shuffle(jobs[0].Run.Manifest.Seed)
	r.test = stats.NewSequential(len(r.steps))
	return r, criterion, nil
}

// key is that of case i.
func (l *layout) key(i int) int64 {
	k := slices.IndexFunc(l.Spans, func(spans []estimate.Span) bool { return spans[i].Present() })
	return l.tables[k].Rows[l.Spans[k][i].First].Case
}

func (r *race) shuffle(seed int64) {
	r.steps = make([][]int, r.Clusters)
	ranks := make([]uint64, r.Clusters)
	for i, g := range r.ClusterOf {
		if r.steps[g] = append(r.steps[g], i); len(r.steps[g]) == 1 {
			ranks[g] = dataset.Rank(r.key(i), seed)
		}
	}
	slices.SortFunc(r.steps, func(a, b []int) int { return cmp.Compare(ranks[r.ClusterOf[a[0]]], ranks[r.ClusterOf[b[0]]]) })
}

func (r *race) caseKeys() [][]int64 {
	keys := make([][]int64, len(r.steps))
	for n, step := range r.steps {
		for _, i := range step {
			keys[n] = append(keys[n], r.key(i))
		}
	}
	return keys
}

// take adds a finished cluster to the test.
func (r *race) take(ctx context.Context, step int) (enough bool, err error) {
	var gain stats.Cluster
	for _, i := range r.steps[step] {
		var scores [2]estimate.Score
		for k := range scores {
			if scores[k], err = r.stored(ctx, k, i); err != nil {
				return false, err
			}
		}
		if scores[0].Known > 0 && scores[1].Known > 0 {
			gain.Total += scores[1].Mean() - scores[0].Mean()
			gain.Size++
		}
	}
	if r.taken++; gain.Size > 0 {
		r.gains = append(r.gains, gain)
	}
	return r.test.Add(gain)
}

// stored reads an arm's score on a case.
func (r *race) stored(ctx context.Context, k, i int) (s estimate.Score, _ error) {
	rows, t := r.Spans[k][i], r.tables[k]
	for _, row := range t.Rows[rows.First:rows.End] {
		var verdicts []evidence.Outcome
		for _, grading := range r.gradings[k] {
			var part int64
			err := r.store.Get(ctx, `
				SELECT s.outcome FROM run_rows r JOIN results s ON s.grading = $1 AND s.execution = r.execution AND s.item = r.item
				WHERE r.run = $2 AND r.case_id = (SELECT case_id FROM items WHERE id = $3) AND r.slot = $4 AND r.item = $3`,
				grading, t.Run.Row, row.ItemRow, row.Slot).Scan(&part)
			if err != nil && !errors.Is(err, store.ErrNotFound) {
				return s, err
			}
			verdicts = append(verdicts, evidence.Outcome(part))
		}
		if value, state := estimate.ValueOf(results.AllOf(verdicts)); state == estimate.Known {
			s.Total, s.Known = s.Total+value, s.Known+1
		}
	}
	return s, nil
}

// outcome is the test's result. Clusters without a verdict take nothing from the
// budget, so a race that ran out of cases is replayed with the budget that it had.
func (r *race) outcome() (stats.Comparison, error) {
	test := r.test
	if !test.Done() && r.taken == len(r.steps) {
		test = stats.NewSequential(len(r.gains))
		for _, gain := range r.gains {
			if _, err := test.Add(gain); err != nil {
				return stats.Comparison{}, err
			}
		}
	}
	return estimate.Trial(func(float64) (stats.Comparison, error) { return test.Result() }).At(stats.DefaultAlpha)
}

func (r *race) result(ctx context.Context, runs []store.Run, criterion string, options Options) (*Sequential, error) {
	s := &Sequential{Budget: len(r.ClusterOf), StoppedEarly: r.test.Done() && r.taken < len(r.steps)}
	used := map[int64]bool{}
	for _, i := range slices.Concat(r.steps[:r.taken]...) {
		used[r.key(i)] = true
	}
	tables := make([]*results.Table, len(runs))
	for k, run := range runs {
		t, err := r.store.Load(ctx, run, results.Filter{}, "compare")
		if err != nil {
			return nil, err
		}
		tables[k] = t.Where(func(row results.Row) bool { return used[row.Case] })
		s.Calls += run.Spent.Calls - r.tables[k].Run.Spent.Calls
	}
	// "all" is not a column if only one of its parts applied to the cases used.
	if criterion == evidence.All && tables[0].Criterion(criterion) == nil {
		criterion = ""
	}
	options.AsJudged = true
	p, err := newLayout(tables).pair(Measure{Name: criterion}, options)
	if err != nil {
		return nil, err
	}
	test, err := r.outcome()
	if err != nil {
		return nil, err
	}
	result, err := p.Result(test, options.Detect)
	sides := sidesOf(tables, options.Names)
	s.Comparison = Comparison{A: sides[0], B: sides[1], Verdict: test.Verdict, Cases: len(used), Criteria: []Result{result}}
	return s, err
}
