package compare

import (
	"cmp"
	"context"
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
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// Sequential is a comparison on one criterion, as judged, that ran its arms only
// until the answer was known. Its Cases are those that the test used.
type Sequential struct {
	summary.Comparison
	// Budget counts the cases that it could have used.
	Budget       int  `json:"budget"`
	StoppedEarly bool `json:"stopped_early"`
	// ByLabels is true if the runs have labels that bear on the answer. The comparison is
	// then the ordinary one, of all the cases that both runs have.
	ByLabels bool `json:"by_labels,omitzero"`
	// SavedShare is the share of the work still to do at the start that was never
	// begun. Calls and SpentUSD are what this command used, and CallsSaved what the
	// rest would have at the same rate.
	SavedShare float64 `json:"saved_share"`
	Calls      int64   `json:"calls"`
	CallsSaved int64   `json:"calls_saved"`
	SpentUSD   float64 `json:"spent_usd"`
	// SavedUSD estimates what the cases that were left out would have cost.
	SavedUSD float64 `json:"saved_usd"`
}

// sequence is a sequential comparison under way.
type sequence struct {
	*layout
	store *results.Store
	// gradings locate, for each arm, the verdicts that must all pass.
	gradings [2][]store.Row
	// steps lists each cluster's cases, in a random order fixed in advance.
	steps [][]int
	stop  *stopping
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
	seq, criterion, err := newSequence(ctx, st, jobs, criterion)
	if err != nil {
		return nil, err
	}
	runs, err := r.RunSteps(ctx, jobs, seq.caseKeys(), func(step int) (bool, error) { return seq.take(ctx, step) })
	if err != nil {
		return nil, err
	}
	s, err := seq.result(ctx, runs, criterion, options)
	if err != nil {
		return nil, err
	}
	progress := r.Progress()
	s.SpentUSD = progress.Spent.USD()
	if s.StoppedEarly && progress.Done > 0 {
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
			return "", notice.Errorf(notice.NotFound, "the project has no arm %q%s; a sequential comparison runs two of: %s", name, yamlfile.Nearest(name, p.Arms.Names()), strings.Join(p.Arms.Names(), ", "))
		}
		shared = slices.DeleteFunc(shared, func(e project.Entry[project.Evaluation]) bool {
			return !e.Spec.Takes(arm) || evaluation != "" && e.Name != evaluation
		})
	}
	if len(shared) != 1 {
		return "", notice.Errorf(notice.Ambiguous, "a sequential comparison needs one evaluation that takes both arms").
			Advise("choose it with %s, from %s", notice.Evaluation, strings.Join(p.Evaluations.Names(), ", "))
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
		return "", nil, notice.Errorf(notice.Refused, "a sequential comparison needs a criterion with a judge: add one to assay.yaml")
	case name != "" && name != evidence.All && !slices.Contains(judged, name):
		return "", nil, notice.Errorf(notice.Refused, "a sequential comparison needs a criterion with a judge, which %seq is not%s; there are: %s",
			name, yamlfile.Nearest(name, judged), strings.Join(judged, ", "))
	case slices.Contains(judged, name):
		return name, []string{name}, nil
	case len(judged) == 1:
		return judged[0], judged, nil
	}
	return evidence.All, judged, nil
}

func newSequence(ctx context.Context, st *results.Store, jobs []*runner.Job, name string) (*sequence, string, error) {
	if len(jobs) != 2 || jobs[0].Run.Manifest.Evaluation != jobs[1].Run.Manifest.Evaluation {
		return nil, "", notice.Errorf(notice.Ambiguous, "a sequential comparison needs two arms on one evaluation").Advise("choose it with %s", notice.Evaluation)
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
	seq, tables := &sequence{store: st}, make([]*results.Table, len(jobs))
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
				seq.gradings[k] = append(seq.gradings[k], grading)
			}
		}
	}
	seq.layout = newLayout(tables)
	seq.shuffle(jobs[0].Run.Manifest.Seed)
	seq.stop = newStopping(len(seq.steps))
	return seq, criterion, nil
}

// key is that of case i.
func (l *layout) key(i int) int64 {
	k := slices.IndexFunc(l.Spans, func(spans []estimate.Span) bool { return spans[i].Present() })
	return l.tables[k].Rows[l.Spans[k][i].First].Case
}

func (seq *sequence) shuffle(seed int64) {
	seq.steps = make([][]int, seq.Clusters)
	ranks := make([]uint64, seq.Clusters)
	for i, g := range seq.ClusterOf {
		seq.steps[g] = append(seq.steps[g], i)
		if len(seq.steps[g]) == 1 {
			ranks[g] = dataset.Rank(seq.key(i), seed)
		}
	}
	slices.SortFunc(seq.steps, func(a, b []int) int { return cmp.Compare(ranks[seq.ClusterOf[a[0]]], ranks[seq.ClusterOf[b[0]]]) })
}

func (seq *sequence) caseKeys() [][]int64 {
	keys := make([][]int64, len(seq.steps))
	for n, step := range seq.steps {
		for _, i := range step {
			keys[n] = append(keys[n], seq.key(i))
		}
	}
	return keys
}

// take adds a finished cluster to the test.
func (seq *sequence) take(ctx context.Context, step int) (enough bool, err error) {
	var gains clusterGains
	for _, i := range seq.steps[step] {
		var scores [2]estimate.Score
		for k := range scores {
			if scores[k], err = seq.stored(ctx, k, i); err != nil {
				return false, err
			}
		}
		gains.add(scores[0], scores[1], seq.Weight(i))
	}
	seq.taken++
	return seq.stop.add(gains)
}

// stored reads an arm's score on a case.
func (seq *sequence) stored(ctx context.Context, k, i int) (s estimate.Score, _ error) {
	rows, t := seq.Spans[k][i], seq.tables[k]
	for _, row := range t.Rows[rows.First:rows.End] {
		var verdicts []evidence.Outcome
		for _, grading := range seq.gradings[k] {
			outcome, err := seq.store.RowOutcome(ctx, grading, t.Run.Row, store.RowKey{Item: row.ItemRow, Slot: row.Slot})
			if err != nil {
				return s, err
			}
			verdicts = append(verdicts, outcome)
		}
		switch value, state := estimate.ValueOf(results.AllOf(verdicts)); state {
		case estimate.Known:
			s.Total, s.Known = s.Total+value, s.Known+1
		case estimate.Unknown:
			s.Unknown++
		case estimate.Excluded:
		}
	}
	return s, nil
}

func (seq *sequence) result(ctx context.Context, runs []store.Run, criterion string, options Options) (*Sequential, error) {
	s := &Sequential{Budget: len(seq.ClusterOf), StoppedEarly: seq.stop.early != nil}
	used := map[int64]bool{}
	for _, i := range slices.Concat(seq.steps[:seq.taken]...) {
		used[seq.key(i)] = true
	}
	tables, wholes := make([]*results.Table, len(runs)), make([]*results.Table, len(runs))
	for k, run := range runs {
		t, err := seq.store.Load(ctx, run, results.Filter{}, "compare")
		if err != nil {
			return nil, err
		}
		wholes[k], tables[k] = t, t.Where(func(row results.Row) bool { return used[row.Case] })
		s.Calls += run.Spent.Calls - seq.tables[k].Run.Spent.Calls
		s.SavedUSD += run.Manifest.SavedByStopping(run.Spent.Cost).USD()
	}
	// "all" is not a column if only one of its parts applied to the cases used.
	if criterion == evidence.All && tables[0].Criterion(criterion) == nil {
		criterion = ""
	}
	labelled, err := seq.byLabels(ctx, wholes, criterion, options)
	if err != nil {
		return nil, err
	}
	if labelled != nil {
		s.Comparison, s.ByLabels = *labelled, true
		return s, nil
	}
	options.AsJudged = true
	p, err := newLayout(tables).pair(Measure{Name: criterion}, options)
	if err != nil {
		return nil, err
	}
	test, err := seq.stop.result()
	if err == nil {
		test, err = p.Widen(test)
	}
	if err != nil {
		return nil, err
	}
	result, err := p.Result(test, options.Detect)
	sides := sidesOf(tables, options.Names)
	s.Comparison = summary.Comparison{A: sides[0], B: sides[1], Verdict: test.Verdict, Cases: len(used), Criteria: []estimate.Result{result}}
	return s, err
}

// byLabels returns the ordinary comparison on a criterion, or on the parts of "all", if
// labels bear on it. Otherwise it returns nil.
func (seq *sequence) byLabels(ctx context.Context, tables []*results.Table, criterion string, options Options) (_ *summary.Comparison, err error) {
	options.Measures = []Measure{{Name: criterion}}
	if c := tables[0].Criterion(criterion); c != nil && len(c.Parts) > 0 {
		options.Measures = nil
		for _, part := range c.Parts {
			options.Measures = append(options.Measures, Measure{Name: part})
		}
	}
	if options.Drawn, err = DrawnPairs(ctx, seq.store.Store, tables[0], tables[1]); err != nil {
		return nil, err
	}
	l := newLayout(tables)
	for _, m := range options.Measures {
		p, err := l.pair(m, options)
		if err != nil {
			return nil, err
		}
		if p.DecidedBy == estimate.OwnLabels || p.LabellersDiffer {
			c, err := Runs(tables[0], tables[1], options)
			return &c, err
		}
	}
	return nil, nil
}
