package app

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// LabelChoices is what there is to label.
type LabelChoices struct {
	Criteria []LabelChoice
	// Together lists the runs that have several criteria to label in one reading.
	Together []LabelTogether
	// SomeOutOfDate is true if any of the runs is not of its arm as it now stands.
	SomeOutOfDate bool
}

// LabelChoice is a criterion with the runs that it can be labelled on.
type LabelChoice struct {
	evidence.Criterion
	// Exact is true of a check, which needs no labels.
	Exact bool
	Runs  []BlindRun
}

// LabelTogether is a run with the names of its criteria that are no exact checks.
type LabelTogether struct {
	BlindRun
	Criteria []string
}

// LabelChoices lists the criteria that take labels in the arms' latest runs.
func (a *App) LabelChoices(ctx context.Context) (LabelChoices, error) {
	p, err := a.Project()
	if err != nil {
		return LabelChoices{}, err
	}
	runs, err := a.queueRuns(ctx)
	if err != nil {
		return LabelChoices{}, err
	}
	var choices []LabelChoice
	var together []LabelTogether
	for i, blind := range blindRuns(p, runs) {
		run := runs[i]
		var judged []string
		for _, c := range run.Manifest.Criteria {
			if run.State == store.RunOpen || !asksAQuestion(c) {
				continue
			}
			at := slices.IndexFunc(choices, func(other LabelChoice) bool { return other.Criterion == c.Criterion })
			if at < 0 {
				at, choices = len(choices), append(choices, LabelChoice{Criterion: c.Criterion, Exact: c.Exact})
			}
			choices[at].Runs = append(choices[at].Runs, blind)
			if !c.Exact {
				judged = append(judged, c.Criterion.Name)
			}
		}
		if len(judged) > 1 {
			together = append(together, LabelTogether{blind, judged})
		}
	}
	return LabelChoices{choices, together, len(a.freshness(ctx, runs...).OutOfDate) > 0}, nil
}

// asksAQuestion reports whether a labeller could answer a criterion.
func asksAQuestion(c evidence.GradedCriterion) bool {
	combined := c.Criterion.Name == evidence.All || c.Criterion.Name == evidence.Expectations
	return !combined && (!c.Exact || c.Criterion.Question != "")
}

// LabelQueueRequest chooses a queue of traces to label.
type LabelQueueRequest struct {
	// Run is a [QueueID], or any name of a run. Versus, if set, is another, and makes it a queue of pairs.
	Run, Versus string
	// Criteria are asked of each trace. There may be none if only one is not an exact check.
	Criteria []string
}

// LabelQueue is what a queue asks.
type LabelQueue struct {
	Criteria []evidence.Criterion
	// Others are the run's other criteria that could be asked with them.
	Others []evidence.Criterion
	// Pairwise is true if each trace holds two answers, and PASS means that b is the better.
	Pairwise bool
	// Versus is empty unless it is a queue of pairs.
	Queue, Versus QueueID
}

// LabelQueue opens a queue, and draws nothing.
func (a *App) LabelQueue(ctx context.Context, request LabelQueueRequest) (LabelQueue, error) {
	options, err := a.labelOptions(ctx, request)
	if err != nil {
		return LabelQueue{}, err
	}
	reading, err := a.keptReading(ctx, options, request.Criteria)
	if err != nil {
		return LabelQueue{}, err
	}
	result := LabelQueue{Criteria: reading.Criteria(), Pairwise: options.Run.Manifest.Kind == evidence.Pairwise, Queue: queueIDOf(options.Run)}
	for _, c := range options.Run.Manifest.Criteria {
		if asksAQuestion(c) && !c.Exact && !slices.Contains(result.Criteria, c.Criterion) {
			result.Others = append(result.Others, c.Criterion)
		}
	}
	if options.Versus != nil {
		result.Versus = queueIDOf(*options.Versus)
	}
	return result, nil
}

// NextToLabelRequest asks a queue for items.
type NextToLabelRequest struct {
	LabelQueueRequest
	label.Request
}

// ToLabel is the items that a labeller is to answer. It has none when nothing is left.
type ToLabel struct {
	Items []label.Asked
	// Tallies has one for each criterion.
	Tallies []label.Tally
	// Reworded is true if the project now words one of the criteria otherwise, so that
	// the answers would not count for later runs.
	Reworded bool
}

// NextToLabel hands out items, and draws more as they are needed.
func (a *App) NextToLabel(ctx context.Context, request NextToLabelRequest) (ToLabel, error) {
	queue, err := a.openLabelQueue(ctx, request.LabelQueueRequest)
	if err != nil {
		return ToLabel{}, err
	}
	p, err := a.Project()
	if err != nil {
		return ToLabel{}, err
	}
	reworded := slices.ContainsFunc(queue.Criteria(), func(asked evidence.Criterion) bool {
		now, declared := p.Criteria.Get(asked.Name)
		return declared && (now.Question != asked.Question || now.Guidance != asked.Guidance)
	})
	items, err := queue.Next(ctx, request.Request)
	if err != nil {
		return ToLabel{}, err
	}
	tallies, err := queue.Tallies(ctx, request.By)
	return ToLabel{items, tallies, reworded}, err
}

// KeepLabelItems keeps items that are still on a labeller's page from others for
// longer. It returns the tokens of those that went to someone else in the meantime.
func (a *App) KeepLabelItems(ctx context.Context, by label.Labeller, tokens []string) ([]string, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	return label.Keep(st.Store, by, tokens)
}

// AddLabelRequest answers an item that a queue handed out.
type AddLabelRequest struct {
	LabelQueueRequest
	By    label.Labeller
	Token string
	// Outcome is pass, fail, unknown or skip. Empty withdraws the labeller's label.
	Outcome string
	Note    string
}

// skipOutcome passes over an item, in place of a label.
const skipOutcome = "skip"

// AddLabel records a label or a skip, and returns once it is durable. It may be retried.
func (a *App) AddLabel(ctx context.Context, request AddLabelRequest) ([]label.Tally, error) {
	outcome, err := evidence.ParseOutcome(request.Outcome)
	if err != nil && request.Outcome != skipOutcome {
		return nil, notice.Errorf(notice.InvalidRequest, "%w", err)
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	queue, err := a.openLabelQueue(ctx, request.LabelQueueRequest)
	if err != nil {
		return nil, err
	}
	switch {
	case request.Outcome == skipOutcome:
		err = label.Skip(ctx, st.Store, request.By, request.Token)
	case outcome == 0:
		err = label.Undo(ctx, st.Store, request.By, request.Token)
	default:
		err = label.Answer(ctx, st.Store, request.By, request.Token, outcome, strings.TrimSpace(request.Note))
	}
	if err != nil {
		return nil, err
	}
	return queue.Tallies(ctx, request.By)
}

func (a *App) openLabelQueue(ctx context.Context, request LabelQueueRequest) (*label.Reading, error) {
	options, err := a.labelOptions(ctx, request)
	if err != nil {
		return nil, err
	}
	return a.keptReading(ctx, options, request.Criteria)
}

func (a *App) labelOptions(ctx context.Context, request LabelQueueRequest) (label.Options, error) {
	run, err := a.runToLabel(ctx, request.Run, "")
	options := label.Options{Run: run}
	if err != nil || request.Versus == "" {
		return options, err
	}
	versus, err := a.runToLabel(ctx, request.Versus, run.Manifest.Evaluation)
	options.Versus = &versus
	return options, err
}

func (a *App) runToLabel(ctx context.Context, name, evaluation string) (Run, error) {
	run, err := a.queueRun(ctx, name, evaluation)
	if err == nil && run.State == store.RunOpen {
		return Run{}, notice.Errorf(notice.Incomplete, "this run is still going or was cut short, and a sample is drawn from a whole run").
			Advise("label it once %s has finished", notice.Eval)
	}
	return run, err
}

func (a *App) keptReading(ctx context.Context, options label.Options, criteria []string) (*label.Reading, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	// The stamp changes when a case is forgotten, and not with each label.
	stamp, err := st.Stamp(ctx)
	if err != nil {
		return nil, err
	}
	if len(criteria) == 0 {
		criteria = []string{""}
	}
	runs := evidence.Hash("queue", []any{stamp, options.Run, options.Versus})
	return a.shared.queues.readings.get([2]any{runs, evidence.Hash("criteria", criteria)}, func() (*label.Reading, error) {
		var queues []*label.Queue
		for _, options.Criterion = range criteria {
			// Readings share a criterion's queue, so that each knows what the others drew.
			queue, err := a.shared.queues.labels.get([2]any{runs, options.Criterion}, func() (*label.Queue, error) { return label.Open(ctx, st, options) })
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(queues, func(other *label.Queue) bool { return other.Criterion() == queue.Criterion() }) {
				queues = append(queues, queue)
			}
		}
		return label.NewReading(queues...), nil
	})
}
