package store

import (
	"context"
	"maps"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// StageKind says what kind of work a run paid for.
type StageKind string

// The kinds of work, in the order in which they are done.
const (
	StageApplication StageKind = "application"
	StageParticipant StageKind = "participant"
	StageCriterion   StageKind = "criterion"
	StageMetric      StageKind = "metric"
)

// Stage is one part of a run's work.
type Stage struct {
	Kind StageKind
	// Name and Grading are those of a criterion or a metric. Judging a run again, or
	// by an edited criterion, is another stage of the same name.
	Name    string
	Grading evidence.ID
}

// Spending is what some work used, with what a forecast needs to know of it.
type Spending struct {
	evidence.Usage
	// Results counts the executions or results that were made, and not taken from the store.
	Results int64
	// EstimatedInput is assay's estimate, beforehand, of the tokens in CountedInput.
	// Both leave out the calls that users' code made.
	EstimatedInput, CountedInput int64
}

// Plus returns the sum of two spendings.
func (s Spending) Plus(t Spending) Spending {
	return Spending{s.Usage.Plus(t.Usage), s.Results + t.Results, s.EstimatedInput + t.EstimatedInput, s.CountedInput + t.CountedInput}
}

// StageSpending is what a run paid for one stage.
type StageSpending struct {
	Stage
	Spending
}

type runStage struct {
	run   Row
	stage Stage
}

// Spend adds to what a run has paid for a stage. Run 0 stands for work outside any
// run, which is not kept. The sums are written once a commit.
func (tx *Tx) Spend(run Row, stage Stage, spending Spending) {
	if run != 0 && spending != (Spending{}) {
		at := runStage{run, stage}
		tx.spent[at] = tx.spent[at].Plus(spending)
	}
}

func (tx *Tx) writeSpending() error {
	tx = tx.besideRuns()
	defer clear(tx.spent)
	totals := map[Row]evidence.Usage{}
	for at, s := range tx.spent {
		totals[at.run] = totals[at.run].Plus(s.Usage)
	}
	// Each run's row is locked first, so that workers cannot deadlock over its stages.
	for _, run := range slices.Sorted(maps.Keys(totals)) {
		u := totals[run]
		err := tx.Exec(`
			UPDATE runs SET calls = calls + $2, unmetered = unmetered + $3, input_tokens = input_tokens + $4,
				cached_tokens = cached_tokens + $5, output_tokens = output_tokens + $6,
				reasoning_tokens = reasoning_tokens + $7, cost = cost + $8
			WHERE id = $1`,
			run, u.Calls, u.Unmetered, u.InputTokens, u.CachedTokens, u.OutputTokens, u.ReasoningTokens, int64(u.Cost))
		if err != nil {
			return err
		}
	}
	for at, s := range tx.spent {
		err := tx.Exec(`
			INSERT INTO run_spending AS s (run, kind, name, grading, calls, unmetered, input_tokens, cached_tokens, output_tokens,
				reasoning_tokens, cost, saved_by_cache, saved_by_batch, saved_by_tier, made, estimated_input, counted_input)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)
			ON CONFLICT (run, kind, name, grading) DO UPDATE SET
				calls = s.calls + $5, unmetered = s.unmetered + $6, input_tokens = s.input_tokens + $7,
				cached_tokens = s.cached_tokens + $8, output_tokens = s.output_tokens + $9,
				reasoning_tokens = s.reasoning_tokens + $10, cost = s.cost + $11, saved_by_cache = s.saved_by_cache + $12,
				saved_by_batch = s.saved_by_batch + $13, saved_by_tier = s.saved_by_tier + $14, made = s.made + $15,
				estimated_input = s.estimated_input + $16, counted_input = s.counted_input + $17`,
			at.run, string(at.stage.Kind), at.stage.Name, at.stage.Grading[:], s.Calls, s.Unmetered, s.InputTokens, s.CachedTokens, s.OutputTokens,
			s.ReasoningTokens, int64(s.Cost), int64(s.Saved.Cache), int64(s.Saved.Batch), int64(s.Saved.Tier), s.Results, s.EstimatedInput, s.CountedInput)
		if err != nil {
			return err
		}
	}
	return nil
}

// RunSpending lists what a run paid for each stage. What it paid in format 8 or
// earlier is in [Run.Spent] alone.
func (s *Store) RunSpending(ctx context.Context, run Row) ([]StageSpending, error) {
	return Collect(s.Query(ctx, `
		SELECT kind, name, grading, calls, unmetered, input_tokens, cached_tokens, output_tokens, reasoning_tokens, cost,
			saved_by_cache, saved_by_batch, saved_by_tier, made, estimated_input, counted_input
		FROM run_spending WHERE run = $1 ORDER BY kind, name, grading`, run), func(row Scanner) (s StageSpending, err error) {
		var grading []byte
		err = row.Scan(&s.Kind, &s.Name, &grading, &s.Calls, &s.Unmetered, &s.InputTokens, &s.CachedTokens, &s.OutputTokens, &s.ReasoningTokens,
			&s.Cost, &s.Saved.Cache, &s.Saved.Batch, &s.Saved.Tier, &s.Results, &s.EstimatedInput, &s.CountedInput)
		copy(s.Grading[:], grading)
		return s, err
	})
}

// ExecutionsUsage adds up what a run's executions used, whichever run paid. Its Results counts them.
func (s *Store) ExecutionsUsage(ctx context.Context, run Row) (total Spending, err error) {
	err = s.Get(ctx, `
		SELECT COUNT(*), COALESCE(SUM(calls), 0), COALESCE(SUM(unmetered), 0), COALESCE(SUM(input_tokens), 0),
			COALESCE(SUM(cached_tokens), 0), COALESCE(SUM(output_tokens), 0), COALESCE(SUM(reasoning_tokens), 0), COALESCE(SUM(cost), 0)
		FROM executions WHERE id IN (SELECT execution FROM run_rows WHERE run = $1)`, run).
		Scan(&total.Results, &total.Calls, &total.Unmetered, &total.InputTokens, &total.CachedTokens, &total.OutputTokens, &total.ReasoningTokens, &total.Cost)
	return total, err
}
