package gate

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/assay-eval/assay/estimate"
)

// readBaseline returns the slices of the requirement's baseline.
func (ob observer) readBaseline(b *Bundle) (view, error) {
	table := withDigest(b.Baselines, ob.NoWorseThan.Baseline)
	if table == nil {
		return view{}, mismatch(WrongBaseline, ob.ID, "no baseline given has the digest %s", ob.NoWorseThan.Baseline)
	}
	v, err := ob.read(table)
	if err != nil {
		return v, fmt.Errorf("baseline: %w", err)
	}
	if v.column.scale() != ob.column.scale() {
		return v, fmt.Errorf("baseline: %q has scale %d, but the candidate's has %d", v.column.Name, v.column.scale(), ob.column.scale())
	}
	v.clusters = table.numberedLike(b.Table)
	return v, nil
}

// numberedLike returns, for each of t's clusters, its number in another table, or a new one.
func (t *Table) numberedLike(other *Table) []int32 {
	known := make(map[string]int32, len(other.clusters))
	for _, name := range other.clusters {
		number(known, name)
	}
	numbers := make([]int32, len(t.clusters))
	for i, name := range t.clusters {
		numbers[i] = number(known, name)
	}
	return numbers
}

// compare fills in o from the candidate's and the baseline's units.
func (ob observer) compare(o *Observation, given, givenBaseline []Unit) error {
	candidate, baseline := ob.pair(o, given, givenBaseline)
	if ob.metric.Aggregate == FailCount {
		// The baseline's own crashes excuse as many of the candidate's, and no violation.
		var own, before int64
		candidate, own = withoutUnjudged(candidate)
		baseline, before = withoutUnjudged(baseline)
		o.ApplicationFailures = max(own-before, 0)
	}
	after, err := aggregate(ob.metric, ob.column, candidate)
	if err != nil {
		return err
	}
	before, err := aggregate(ob.metric, ob.column, baseline)
	if err != nil {
		return err
	}
	kind, accepted := ob.Kind(), ob.accepted()
	o.Value = Value{kind, accepted.worstEnd(after.outward())}
	d := &Difference{Baseline: ob.NoWorseThan.Baseline, Value: Delta{kind, accepted.worstEnd(after.minus(before).outward())}}
	o.Difference = d

	if a := ob.metric.Aggregate; a != PassRate && a != Mean {
		if ob.use(ob.applied) == UseBound {
			return fmt.Errorf("a difference in %s has no interval; add use: value, or compare a pass rate or a mean", a)
		}
		return nil
	}
	if len(candidate) == 0 {
		return nil
	}
	sample := Sample{
		Rules: ob.rules, Requirement: ob.ID, Slice: o.Slice, Metric: ob.metric, Column: *ob.column, Correction: ob.applied,
		Units: candidate, BaselineUnits: baseline, Better: ob.NoWorseThan.Better, Baseline: *ob.baseline,
	}
	if ob.metric.Aggregate == PassRate && ob.rules > estimate.FirstRules && o.Cases > 0 {
		sample.Unfilled, sample.UnfilledBaseline = ob.unfilled(given, givenBaseline)
	}
	estimated, err := ob.estimator.ask(sample)
	if err != nil {
		return err
	}
	d.OnTheseCases = estimated.OnTheseCases
	if estimated.Uncorrected && ob.applied.corrects() {
		o.Correction = AsJudged
	}
	point, interval := estimated.whole(span{-kind.ceiling(), kind.ceiling()}, unchanged)
	d.Value.amount = accepted.worstEnd(point)
	if interval.low != -maxAmount {
		d.Low = Delta{kind, min(interval.low, d.Value.amount)}
	}
	if interval.high != maxAmount {
		d.High = Delta{kind, max(interval.high, d.Value.amount)}
	}
	return nil
}

// pair gives two runs the same cases, and counts the pairs in o. A pair is
// incomplete if a side is absent or has an UNKNOWN. Verdicts are then filled in
// against the candidate, unless UNKNOWNs are capped; otherwise the pair is left out.
// Equal traces are filled in as a tie.
func (ob observer) pair(o *Observation, candidate, baseline []Unit) (after, before []Unit) {
	fill := ob.metric.Aggregate.readsVerdicts() && !ob.capsUnknown()
	worst, best := Fail, Pass
	if (ob.NoWorseThan.Better == Higher) == (ob.metric.Aggregate == FailCount) {
		worst, best = Pass, Fail
	}
	after, before = make([]Unit, 0, len(candidate)), make([]Unit, 0, len(baseline))
	for own, other := range byCase(candidate, baseline) {
		o.Total++
		if complete(own) && complete(other) {
			o.Cases++
			after, before = append(after, own...), append(before, other...)
			continue
		}
		o.Unknown++
		switch {
		case !fill:
		case ob.rules > estimate.FirstRules && sameTraces(own, other):
			tie := filled(own, other, worst)
			after, before = append(after, tie...), append(before, tie...)
		default:
			after, before = append(after, filled(own, other, worst)...), append(before, filled(other, own, best)...)
		}
	}
	return after, before
}

// sameTraces reports whether two runs did the very same on a case. A table sorts a case's rows by trace.
func sameTraces(a, b []Unit) bool {
	return slices.EqualFunc(a, b, func(x, y Unit) bool { return x.Trace != 0 && x.Trace == y.Trace })
}

// unfilled returns the two sides as they are, less the pairs that a cap on UNKNOWNs leaves
// out. It does not leave out an UNKNOWN that labels can speak for.
func (ob observer) unfilled(candidate, baseline []Unit) (after, before []Unit) {
	if !ob.capsUnknown() {
		return candidate, baseline
	}
	for own, other := range byCase(candidate, baseline) {
		if complete(own) && complete(other) || ob.applied == OwnLabels && len(own) > 0 && len(other) > 0 {
			after, before = append(after, own...), append(before, other...)
		}
	}
	return after, before
}

// byCase yields each case's units in two lists that are sorted by case. One side may be empty.
func byCase(a, b []Unit) iter.Seq2[[]Unit, []Unit] {
	return func(yield func(inA, inB []Unit) bool) {
		for a, b := a, b; len(a)+len(b) > 0; {
			key := min(firstCase(a), firstCase(b))
			var inA, inB []Unit
			inA, a = cutCase(a, key)
			inB, b = cutCase(b, key)
			if !yield(inA, inB) {
				return
			}
		}
	}
}

func firstCase(units []Unit) int64 {
	if len(units) == 0 {
		return math.MaxInt64
	}
	return units[0].Case
}

// cutCase splits off the leading units that belong to a case.
func cutCase(units []Unit, key int64) (own, rest []Unit) {
	n := 0
	for n < len(units) && units[n].Case == key {
		n++
	}
	return units[:n:n], units[n:]
}

func complete(units []Unit) bool {
	return len(units) > 0 && !slices.ContainsFunc(units, func(u Unit) bool { return u.State == Unknown })
}

// filled returns units with verdict in place of each UNKNOWN. For an absent
// execution it returns one like the other side's, with that verdict.
func filled(units, other []Unit, verdict State) []Unit {
	if len(units) == 0 {
		absent := other[0]
		absent.Cell = Cell{State: verdict}
		return []Unit{absent}
	}
	units = slices.Clone(units)
	for i := range units {
		if units[i].State == Unknown {
			units[i].State = verdict
		}
	}
	return units
}
