package goal

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/stats"
)

// Candidate is one arm in a [Group].
type Candidate struct {
	Arm    string `json:"arm"`
	Run    string `json:"run"`
	Format string `json:"format,omitempty"`
	Cases  int    `json:"cases"`
	// Mean is on the cases that the ranked arms share, or on its own if it is not ranked.
	Mean stats.Estimate `json:"mean"`
	// Rank is 0 for an arm that is flagged or retired, and under a guard.
	Rank      int `json:"rank"`
	BestRank  int `json:"best_rank"`
	WorstRank int `json:"worst_rank"`
	// AgainstLeader has this arm as B, in the family of all the ranked pairs.
	AgainstLeader *compare.ArmPair `json:"against_leader"`
	// Corrected is that test again, where a sample of labels corrects the judge on this pair.
	Corrected *estimate.Test `json:"corrected"`
	// NoWorse is against the leader or, under a guard, against the baseline.
	NoWorse *estimate.NonInferiority `json:"no_worse"`
	compare.Axes
	Tokens *stats.Estimate `json:"tokens"`
	// Readings are the goal's other measures and its own axes.
	Readings []Reading `json:"readings"`

	// Flags say why the arm's result cannot be ranked.
	Flags []Flag `json:"flags"`
	// OverLimit names the axes on which it is past the limit, and Unchecked those
	// with a limit on which it has no value.
	OverLimit []string            `json:"over_limit"`
	Unchecked []string            `json:"unchecked_limits"`
	Retired   *project.Retirement `json:"retired"`
	Contender bool                `json:"contender"`
	// Baseline is true if this very run is the goal's baseline.
	Baseline bool `json:"baseline"`
	// Redone counts what stands in for results that were made again on request.
	Redone evidence.Redone `json:"redone,omitzero"`

	table *results.Table
}

// Reading is an arm's mean on a measure. It is nil if the arm lacks values.
type Reading struct {
	estimate.Subject
	Mean *stats.Estimate `json:"mean"`
}

// Flag is a reason that an arm's result is not comparable with the others'.
type Flag struct {
	Kind FlagKind `json:"kind"`
	Why  string   `json:"why"`
}

// FlagKind names a flag in a word.
type FlagKind string

// The kinds of flag.
const (
	Author      FlagKind = "author"
	TooFewItems FlagKind = "too_few_items"
	WrongFormat FlagKind = "wrong_format"
	Partial     FlagKind = "partial"
	NoValue     FlagKind = "no_value"
)

// Rankable is false for an arm that is flagged or retired.
func (e *Candidate) Rankable() bool { return len(e.Flags) == 0 && e.Retired == nil }

// Eligible reports whether the arm may lead or be recommended.
func (e *Candidate) Eligible() bool { return e.Rankable() && len(e.OverLimit)+len(e.Unchecked) == 0 }

// candidateOf describes a run without estimating anything.
func (ev *Evaluator) candidateOf(goal *project.Goal, t *results.Table) Candidate {
	m := t.Run.Manifest
	e := Candidate{Arm: m.Arm, Run: t.Run.Name, Format: ev.formatOf(t.Run), Cases: t.CaseCount(), Redone: m.Redone, table: t}
	flag := func(raised bool, kind FlagKind, format string, args ...any) {
		if raised {
			e.Flags = append(e.Flags, Flag{kind, fmt.Sprintf(format, args...)})
		}
	}
	set := m.LabelSet
	flag(set != nil && (set.Author == m.Arm || set.AuthorBehaviour == m.Behaviour), Author, "wrote the answers that it is scored against")
	flag(e.Cases < goal.Success.MinItems, TooFewItems, "has %d of the %d items that the goal asks for", e.Cases, goal.Success.MinItems)
	flag(!goal.Accepts(e.Format), WrongFormat, "has the format %s, which the goal does not accept", e.Format)
	flag(report.CheckWhole(t) != nil, Partial, "has a run that is unfinished or only a sample")
	if b := ev.baselineOf(goal.ID, m.Dataset); b != nil {
		e.Baseline = b.Run == e.Run
	}
	return e
}

// read adds the arm's tokens and the goal's other measures.
func (e *Candidate) read(ctx context.Context, goal *project.Goal) error {
	tokens, err := readingOf(ctx, e.table, results.Tokens)
	if err != nil {
		return err
	}
	e.Tokens = tokens.Mean
	for _, name := range OtherMeasures(goal) {
		reading, err := readingOf(ctx, e.table, name)
		if err != nil {
			return err
		}
		if axis, _ := goal.Axes.Get(name); axis.Direction != "" {
			reading.LowerIsBetter = axis.Direction == project.Lower
		}
		e.Readings = append(e.Readings, reading)
	}
	return nil
}

// OtherMeasures lists a goal's own axes, and then the measures that it only shows.
func OtherMeasures(goal *project.Goal) (names []string) {
	builtIn := (&project.Goal{}).AxisNames()
	for _, name := range slices.Concat(goal.Axes.Names(), goal.Measures) {
		if !slices.Contains(builtIn, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// readingOf gives a metric no mean if a trace lacks it, since a part would flatter the arm.
func readingOf(ctx context.Context, t *results.Table, name string) (Reading, error) {
	reading := Reading{Subject: estimate.Subject{Metric: name, Basis: estimate.Exact}}
	var mean stats.Estimate
	if c := t.Criterion(name); c != nil {
		rate, err := sampling.RateOf(ctx, t, c, nil)
		if err != nil {
			return reading, err
		}
		reading.Subject, mean = estimate.Subject{Criterion: name, Basis: rate.Basis}, rate.Best()
	} else if m := t.Metric(name); m != nil {
		reading.Unit, reading.LowerIsBetter = m.Unit, m.LowerIsBetter
		summary, whole := compare.SummaryOf(t, m)
		if !whole {
			return reading, nil
		}
		mean = summary.Mean
	}
	if mean.N > 0 && mean.Defined() {
		reading.Mean = &mean
	}
	return reading, nil
}

// on returns the arm's value on an axis, or nil, and whether less of it is better.
func (e *Candidate) on(axis string, quality estimate.Subject) (value *stats.Estimate, lowerIsBetter bool) {
	switch axis {
	case project.QualityAxis:
		return &e.Mean, quality.LowerIsBetter
	case project.CostAxis:
		return e.CostUSD, true
	case project.SpeedAxis:
		return e.LatencyP95MS, true
	}
	reading := e.Readings[slices.IndexFunc(e.Readings, func(r Reading) bool { return r.Name() == axis })]
	return reading.Mean, reading.LowerIsBetter
}

// checkLimits goes by point estimates. A missing value is never taken for zero.
func (e *Candidate) checkLimits(goal *project.Goal, quality estimate.Subject) {
	for _, axis := range goal.Axes {
		bound, limited := axis.Spec.Bound()
		switch value, lower := e.on(axis.Name, quality); {
		case !limited:
		case value == nil:
			e.Unchecked = append(e.Unchecked, axis.Name)
		case past(value.Point, bound, lower):
			e.OverLimit = append(e.OverLimit, axis.Name)
		}
	}
}

// past reports whether a value is on the wrong side of a limit.
func past(value, bound float64, lowerIsBetter bool) bool {
	return !tied(value, bound) && (value > bound) == lowerIsBetter
}
