package app

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// ReviewSelection chooses runs, and the basis to review them against.
type ReviewSelection struct {
	Selection
	// Basis may be empty. A new review is then against the project's first, and
	// a list or a summary takes in all.
	Basis string
}

// reviewScope is what a [ReviewSelection] stands for.
type reviewScope struct {
	store  *results.Store
	runs   []Run
	filter results.Filter
	basis  review.Basis
}

func (a *App) reviewScope(ctx context.Context, s ReviewSelection) (scope reviewScope, _ error) {
	p, st, err := a.open(ctx)
	if err != nil {
		return scope, err
	}
	scope.store = st
	if scope.filter, err = s.filter(); err != nil {
		return scope, err
	}
	if scope.runs, err = a.selectRuns(ctx, s.Selection); err != nil {
		return scope, err
	}
	scope.basis, err = review.FindBasis(p, s.Basis)
	return scope, err
}

// ReviewRequest asks what reviews have found.
type ReviewRequest struct {
	ReviewSelection
	// Model, if set, first reviews every trace.
	Model string
	Calls
}

// RunReviews sums up the reviews of one run.
type RunReviews struct {
	Run     string                  `json:"run"`
	Arm     string                  `json:"arm"`
	Reviews []summary.ReviewSummary `json:"reviews"`
}

// Reviews sums up the reviews of some runs.
type Reviews struct {
	Runs []RunReviews `json:"runs"`
	// Rejected are the model's replies that were not stored as reviews.
	Rejected []review.Rejection `json:"rejected"`
	SpentUSD float64            `json:"spent_usd"`
	Freshness
}

// Check returns an error if the model left any trace unreviewed.
func (r Reviews) Check() error {
	if len(r.Rejected) == 0 {
		return nil
	}
	return notice.Errorf(notice.Incomplete, "%s left unreviewed, as the model's replies did not hold up", prose.Plural(len(r.Rejected), "trace"))
}

// Review sums up the reviews, after a model's if one is named.
func (a *App) Review(ctx context.Context, request ReviewRequest) (result Reviews, _ error) {
	scope, err := a.reviewScope(ctx, request.ReviewSelection)
	if err != nil {
		return result, err
	}
	if request.Model != "" {
		if result, err = a.reviewByModel(ctx, request, scope); err != nil {
			return result, err
		}
	}
	for _, run := range scope.runs {
		t, err := scope.store.Load(ctx, run, scope.filter, "review")
		if err != nil {
			return result, err
		}
		summaries, err := report.Reviews(ctx, t, scope.store.Store)
		if err != nil {
			return result, err
		}
		summaries = slices.DeleteFunc(summaries, func(s summary.ReviewSummary) bool { return request.Basis != "" && s.Basis != request.Basis })
		result.Runs = append(result.Runs, RunReviews{run.Name, run.Manifest.Arm, summaries})
	}
	result.Freshness = a.freshness(ctx, scope.runs...)
	return result, nil
}

func (a *App) reviewByModel(ctx context.Context, request ReviewRequest, scope reviewScope) (result Reviews, _ error) {
	err := a.withCalls(ctx, request.Calls, runner.Options{}, func(ctx context.Context, r *runner.Runner) error {
		model, err := review.NewModel(r, scope.store, request.Model, scope.basis)
		if err != nil {
			return err
		}
		for _, run := range scope.runs {
			rejected, err := model.Review(ctx, run, scope.filter)
			if err != nil {
				return err
			}
			result.Rejected = append(result.Rejected, rejected...)
		}
		result.SpentUSD = r.Progress().Spent.USD()
		return nil
	})
	return result, err
}

// ReviewForecast says what a model's reviews would call and cost.
type ReviewForecast struct {
	Forecast
	Freshness
}

// ForecastReview counts the calls that [App.Review] would make, and makes none.
func (a *App) ForecastReview(ctx context.Context, request ReviewRequest) (ReviewForecast, error) {
	if request.Model == "" {
		return ReviewForecast{}, notice.Errorf(notice.InvalidRequest, "there is nothing to forecast").
			Advise("%s needs %s, without which nothing is called", notice.DryRun, notice.Model)
	}
	scope, err := a.reviewScope(ctx, request.ReviewSelection)
	if err != nil {
		return ReviewForecast{}, err
	}
	forecast, err := a.forecastEach(ctx, request.Calls, scope.runs, func(r *runner.Runner, run Run) (runner.RunForecast, error) {
		model, err := review.NewModel(r, scope.store, request.Model, scope.basis)
		if err != nil {
			return runner.RunForecast{}, err
		}
		return model.Forecast(ctx, run, scope.filter)
	})
	if err != nil {
		return ReviewForecast{}, err
	}
	return ReviewForecast{forecast, a.freshness(ctx, scope.runs...)}, nil
}

// NextReview is a place in a run's queue of traces to review.
type NextReview struct {
	Run     string       `json:"-"`
	Basis   review.Basis `json:"basis"`
	Waiting int          `json:"waiting"`
	Done    int          `json:"done"`
	// Case is nil when none waits.
	Case *cases.Case `json:"case"`
	Freshness
}

// NextReview returns the case most worth reviewing, after skipping some. It has
// all that is known of the case; [App.NextBlindReview] has not.
func (a *App) NextReview(ctx context.Context, selection ReviewSelection, skip int) (NextReview, error) {
	scope, err := a.reviewScope(ctx, selection)
	if err != nil {
		return NextReview{}, err
	}
	run := scope.runs[0]
	if len(scope.runs) > 1 {
		return NextReview{}, chooseOne(scope.runs, notice.ReviewNext.With(notice.Basis, selection.Basis))
	}
	queue, err := review.NewQueue(ctx, scope.store, run, scope.basis, scope.filter)
	if err != nil {
		return NextReview{}, err
	}
	next, err := queue.Next(ctx, scope.store.Store, skip, 1)
	if err != nil {
		return NextReview{}, err
	}
	result := NextReview{Run: run.Name, Basis: scope.basis, Waiting: len(queue.Rows), Done: queue.Done, Freshness: a.freshness(ctx, run)}
	if len(next) > 0 {
		result.Case = &next[0]
	}
	return result, nil
}

// AddReviewRequest reviews one trace.
type AddReviewRequest struct {
	ReviewSelection
	// Case is an item's id, or the start of a trace's ID.
	Case string
	review.Answer
}

// AddedReview is a review that was recorded, with where its trace was found.
type AddedReview struct {
	evidence.Review
	Run      string `json:"-"`
	CaseName string `json:"-"`
	Freshness
}

// AddReview records a review, which supersedes the reviewer's earlier one.
func (a *App) AddReview(ctx context.Context, request AddReviewRequest) (AddedReview, error) {
	scope, err := a.reviewScope(ctx, request.ReviewSelection)
	if err != nil {
		return AddedReview{}, err
	}
	c, err := scope.onlyTrace(ctx, request.Case)
	if err != nil {
		return AddedReview{}, err
	}
	added, err := review.Add(ctx, scope.store.Store, scope.basis, *c.Trace, request.Answer)
	if err != nil {
		return AddedReview{}, err
	}
	return AddedReview{added, c.Run, c.Name, a.freshness(ctx, scope.runs...)}, nil
}

// onlyTrace finds the case of a name, which must stand for exactly one trace.
func (s reviewScope) onlyTrace(ctx context.Context, name string) (cases.Case, error) {
	list, err := cases.Find(ctx, s.store, s.runs, name, "review")
	if err != nil {
		return cases.Case{}, err
	}
	list = slices.DeleteFunc(list, func(c cases.Case) bool { return c.Trace == nil })
	if len(list) == 0 {
		where := "the arms' latest runs"
		if len(s.runs) == 1 {
			where = "run " + s.runs[0].Name
		}
		return cases.Case{}, notice.Errorf(notice.NotFound, "no trace is called %q in %s: give an item's id, or six or more digits of a trace's ID", name, where)
	}
	first := list[0]
	for _, other := range list {
		if other.TraceID != first.TraceID {
			return cases.Case{}, notice.Errorf(notice.Ambiguous, "%q has several traces: name one by its ID, such as %s of %s or %s of %s",
				name, first.TraceID.Short(), first.Arm, other.TraceID.Short(), other.Arm)
		}
	}
	return first, nil
}

// ListReviewsRequest chooses reviews. Those of the test split come only when it is asked for.
type ListReviewsRequest struct {
	ReviewSelection
	// Verdict and Source, if set, keep only those reviews.
	Verdict string
	Source  evidence.Source
}

// ReviewList is the reviews that stand, oldest first.
type ReviewList struct {
	Reviews []review.Entry `json:"reviews"`
	// Split is that of the request, and FirstRun the first of its runs.
	Split    evidence.Split `json:"-"`
	FirstRun string         `json:"-"`
	Freshness
}

// ListReviews lists the reviews that stand, with their notes and steps.
func (a *App) ListReviews(ctx context.Context, request ListReviewsRequest) (ReviewList, error) {
	scope, err := a.reviewScope(ctx, request.ReviewSelection)
	if err != nil {
		return ReviewList{}, err
	}
	query := review.Query{Filter: scope.filter, Source: request.Source, Basis: request.Basis}
	if request.Verdict != "" {
		if query.Verdict, err = evidence.ParseReviewVerdict(request.Verdict); err != nil {
			return ReviewList{}, notice.Errorf(notice.InvalidRequest, "%w", err)
		}
	}
	entries, err := review.List(ctx, scope.store, scope.runs, query)
	if err != nil {
		return ReviewList{}, err
	}
	return ReviewList{entries, scope.filter.Split, scope.runs[0].Name, a.freshness(ctx, scope.runs...)}, nil
}
