package gate

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// Pair is one case's executions by the candidate and by the baseline. Neither side is empty.
type Pair struct {
	Candidate, Baseline []Unit
}

// readBaseline returns the slices of the requirement's baseline, if it has one.
func (ob *observer) readBaseline(baselines map[evidence.ID]Table) (map[string][]Unit, error) {
	if ob.NoWorseThan == nil {
		return map[string][]Unit{}, nil
	}
	baseline, found := baselines[ob.NoWorseThan.Baseline]
	if !found {
		return nil, mismatch(WrongBaseline, ob.ID, "no baseline given has the digest %s", ob.NoWorseThan.Baseline)
	}
	column, groups, err := ob.read(baseline)
	if err != nil {
		return nil, fmt.Errorf("baseline: %w", err)
	}
	if column.scale() != ob.column.scale() {
		return nil, fmt.Errorf("baseline: %q has scale %d, but the candidate's has %d", column.Name, column.scale(), ob.column.scale())
	}
	ob.baseline = column
	return groups, nil
}

// compare fills in o from the candidate's and the baseline's units.
func (ob observer) compare(o *Observation, candidate, baseline []Unit) error {
	pairs := ob.pair(o, candidate, baseline)
	candidate, baseline = make([]Unit, 0, len(candidate)), make([]Unit, 0, len(baseline))
	for _, p := range pairs {
		candidate, baseline = append(candidate, p.Candidate...), append(baseline, p.Baseline...)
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
	if len(pairs) == 0 {
		return nil
	}
	estimate, err := ob.estimator.ask(Sample{Metric: ob.metric, Column: *ob.column, Correction: ob.applied, Pairs: pairs,
		Better: ob.NoWorseThan.Better, Baseline: *ob.baseline})
	if err != nil {
		return err
	}
	point, interval := estimate.whole(span{-kind.ceiling(), kind.ceiling()}, unchanged)
	d.Value.amount = accepted.worstEnd(point)
	if interval.low != -maxAmount {
		d.Low = Delta{kind, min(interval.low, d.Value.amount)}
	}
	if interval.high != maxAmount {
		d.High = Delta{kind, max(interval.high, d.Value.amount)}
	}
	return nil
}

// pair joins two runs, each sorted by case, and counts the pairs in o. A pair is
// incomplete if a side is absent or has an UNKNOWN. Verdicts are then filled in
// against the candidate, unless UNKNOWNs are capped; otherwise the pair is left out.
func (ob observer) pair(o *Observation, candidate, baseline []Unit) []Pair {
	fill := ob.metric.Aggregate.readsVerdicts() && !ob.capsUnknown()
	worst, best := Fail, Pass
	if (ob.NoWorseThan.Better == Higher) == (ob.metric.Aggregate == FailCount) {
		worst, best = Pass, Fail
	}
	pairs := make([]Pair, 0, len(candidate))
	for len(candidate)+len(baseline) > 0 {
		var row *Row
		if len(baseline) == 0 || len(candidate) > 0 && compareIDs(candidate[0].Row.Case, baseline[0].Row.Case) <= 0 {
			row = candidate[0].Row
		} else {
			row = baseline[0].Row
		}
		var p Pair
		p.Candidate, candidate = cutCase(candidate, row.Case)
		p.Baseline, baseline = cutCase(baseline, row.Case)
		o.Total++
		if complete(p.Candidate) && complete(p.Baseline) {
			o.Cases++
			pairs = append(pairs, p)
			continue
		}
		o.Unknown++
		if fill {
			pairs = append(pairs, Pair{filled(p.Candidate, row, worst), filled(p.Baseline, row, best)})
		}
	}
	return pairs
}

// cutCase splits off the leading units that belong to a case.
func cutCase(units []Unit, id evidence.ID) (own, rest []Unit) {
	n := 0
	for n < len(units) && units[n].Row.Case == id {
		n++
	}
	return units[:n:n], units[n:]
}

func complete(units []Unit) bool {
	return len(units) > 0 && !slices.ContainsFunc(units, func(u Unit) bool { return u.State == Unknown })
}

// filled returns units with verdict in place of each UNKNOWN, or of an absent execution.
func filled(units []Unit, row *Row, verdict State) []Unit {
	if len(units) == 0 {
		return []Unit{{row, Cell{State: verdict}}}
	}
	units = slices.Clone(units)
	for i := range units {
		if units[i].State == Unknown {
			units[i].State = verdict
		}
	}
	return units
}
