package review

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Model is a model that reviews traces against a basis, through a runner's cache
// and under its cap.
type Model struct {
	name    string
	basis   Basis
	runner  *runner.Runner
	store   *results.Store
	adapter *judge.Adapter
}

// NewModel prepares the project's model of that name to review. It calls nothing.
func NewModel(r *runner.Runner, st *results.Store, name string, basis Basis) (*Model, error) {
	if basis.Basis == Expertise.Basis {
		return nil, notice.Errorf(notice.Refused, "a model needs to be told what the product should do: write that under bases in %s", project.FileName)
	}
	adapter, err := r.Reviewer(name, basis.Needs)
	return &Model{name, basis, r, st, adapter}, err
}

// Rejection is a model's reply that was not stored as a review.
type Rejection struct {
	Run    string      `json:"run"`
	Trace  evidence.ID `json:"trace"`
	Reason string      `json:"reason"`
}

// batch is how many traces are held at once, and how often reviews are stored.
const batch = 256

// Review reviews every execution of a run that passes the filter. What was done
// before an error is stored, and is not paid for again.
func (m *Model) Review(ctx context.Context, run store.Run, filter results.Filter) (rejected []Rejection, err error) {
	subjects, err := m.subjects(ctx, run, filter)
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(subjects, batch) {
		traces, some, err := readTraces(ctx, m.store.Store, some)
		if err != nil {
			return rejected, err
		}
		opinions, err := m.runner.Opinions(ctx, run, m.adapter, m.question(), some)
		if err != nil {
			return rejected, err
		}
		var reviews []evidence.Review
		for i, opinion := range opinions {
			r, err := m.reviewOf(ctx, traces[i], opinion.Verdict)
			if err != nil {
				rejected = append(rejected, Rejection{run.Name, traces[i].ID(), err.Error()})
			} else if stands, err := m.stands(ctx, r); err != nil {
				return rejected, err
			} else if !stands && !slices.Contains(reviews, r) {
				reviews = append(reviews, r)
			}
		}
		if err := put(m.store.Store, m.basis, reviews); err != nil {
			return rejected, err
		}
	}
	return rejected, nil
}

// Forecast estimates what [Model.Review] would pay for.
func (m *Model) Forecast(ctx context.Context, run store.Run, filter results.Filter) (runner.RunForecast, error) {
	subjects, err := m.subjects(ctx, run, filter)
	if err != nil {
		return runner.RunForecast{}, err
	}
	return m.runner.ForecastOpinions(ctx, run, m.adapter, m.question(), subjects)
}

func (m *Model) question() evidence.Criterion {
	return evidence.Criterion{Name: m.basis.Name, Guidance: m.basis.Text}
}

func (m *Model) subjects(ctx context.Context, run store.Run, filter results.Filter) (subjects []runner.Subject, _ error) {
	t, err := m.store.Load(ctx, run, filter, "review")
	if err != nil {
		return nil, err
	}
	for i, row := range t.Rows {
		if row.ExecutionRow != 0 && (i == 0 || t.Rows[i-1].ExecutionRow != row.ExecutionRow) {
			subjects = append(subjects, runner.Subject{Execution: row.ExecutionRow, Item: row.ItemRow})
		}
	}
	return subjects, nil
}

// readTraces leaves out the subjects whose evidence was deleted.
func readTraces(ctx context.Context, st *store.Store, subjects []runner.Subject) (traces []evidence.Trace, kept []runner.Subject, err error) {
	for _, subject := range subjects {
		execution, err := st.Execution(ctx, subject.Execution)
		if errors.Is(err, store.ErrForgotten) {
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		traces, kept = append(traces, execution.Trace), append(kept, subject)
	}
	return traces, kept, nil
}

func (m *Model) reviewOf(ctx context.Context, trace evidence.Trace, verdict evidence.Verdict) (evidence.Review, error) {
	given, err := judge.ReviewOf(verdict)
	if err != nil {
		return evidence.Review{}, err
	}
	return newReview(ctx, m.basis, trace, Answer{given, verdict.Step, verdict.Reason, evidence.ByModel, m.name})
}

// stands reports whether the model has already said just this.
func (m *Model) stands(ctx context.Context, r evidence.Review) (bool, error) {
	standing, err := m.store.TraceReviews(ctx, r.Trace)
	return slices.ContainsFunc(standing, func(earlier evidence.Review) bool {
		earlier.At = r.At
		return earlier == r
	}), err
}
