package gate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/notice"
)

// ErrNeedsLabels means that a requirement on a model judge's pass rate has
// neither labels nor a calibration that it may borrow.
var ErrNeedsLabels error = notice.Errorf(notice.NeedsLabels, "a model judge's pass rate needs labels; label a sample of this run, "+
	"or declare correction: borrowed (with a calibrated judge) or correction: none")

// observer computes the observation for one requirement.
type observer struct {
	Requirement
	metric    Metric
	column    *Column
	baseline  *Column
	applied   Correction
	rules     estimate.Rules
	estimator Estimator
}

// observe returns r's observation, without its receipt: that of its worst slice, if it has several.
func (b *Bundle) observe(rules estimate.Rules, r Requirement, estimator Estimator) (Observation, error) {
	observations, err := b.observeSlices(rules, r, estimator)
	if err != nil {
		return Observation{}, err
	}
	worst := observations[0]
	if slices.ContainsFunc(observations, func(o Observation) bool { return o.Correction == Borrowed }) {
		worst.Correction = Borrowed // the requirement rests on all its slices
	}
	return worst, nil
}

// observeSlices returns an observation for each of r's slices, worst first and then by name.
func (b *Bundle) observeSlices(rules estimate.Rules, r Requirement, estimator Estimator) ([]Observation, error) {
	ob, candidate, baseline, err := b.observer(r)
	if err != nil {
		return nil, err
	}
	ob.rules, ob.estimator = rules, estimator
	if ob.applied, err = ob.correction(candidate); err != nil {
		return nil, err
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(candidate.slices)), maps.Keys(baseline.slices))
	slices.Sort(names)

	var observations []Observation
	for _, name := range slices.Compact(names) {
		o, err := ob.observeSlice(name, candidate, baseline)
		if err != nil && name != "" {
			err = fmt.Errorf("slice %q: %w", name, err)
		}
		if err != nil {
			return nil, err
		}
		observations = append(observations, o)
	}
	slices.SortStableFunc(observations, ob.worseFirst)
	return observations, nil
}

// observeSlice borrows only if the slice has too few labels, or labelled pairs, of its own.
func (ob observer) observeSlice(name string, candidate, baseline view) (Observation, error) {
	mayHavePairs := ob.NoWorseThan != nil && !ob.column.Settings.IsZero()
	if ob.applied == Borrowed && ob.rules > estimate.FirstRules && (mayHavePairs || candidate.labelled()) {
		own := ob
		own.applied = OwnLabels
		if o, err := own.observeSlice(name, candidate, baseline); !errors.Is(err, ErrNeedsLabels) {
			return o, err
		}
	}
	o := Observation{ID: ob.ID, Metric: ob.Metric, Correction: ob.applied, Slice: name}
	units := candidate.units(name)
	if ob.applied == AsJudged && ob.Correction != AsJudged {
		countLabelledFailures(units)
	}
	var err error
	if ob.NoWorseThan != nil {
		err = ob.compare(&o, units, baseline.units(name))
	} else {
		err = ob.measure(&o, units)
	}
	return o, err
}

// observer finds what r reads of the candidate, and of its baseline if it has one.
func (b *Bundle) observer(r Requirement) (ob observer, candidate, baseline view, err error) {
	ob.Requirement = r
	if ob.metric, err = ParseMetric(r.Metric); err == nil {
		candidate, err = ob.read(b.Table)
	}
	ob.column = candidate.column
	if err == nil && r.NoWorseThan != nil {
		baseline, err = ob.readBaseline(b)
		ob.baseline = baseline.column
	}
	return ob, candidate, baseline, err
}

// read finds the metric's column in a table and splits it into slices.
func (ob observer) read(t *Table) (view, error) {
	i, err := t.column(ob.metric.Column)
	if err != nil {
		return view{}, err
	}
	column := &t.columns[i]
	switch verdicts := ob.metric.Aggregate.readsVerdicts(); {
	case verdicts && column.Kind != "":
		return view{}, fmt.Errorf("%q is a measurement; use .mean, .sum, .min, .max or a quantile such as .p95", column.Name)
	case !verdicts && column.Kind == "":
		return view{}, fmt.Errorf("%q is a criterion; use .pass_rate, .fail_count or .all_pass", column.Name)
	case !verdicts && column.Kind != ob.Kind():
		return view{}, mismatch(WrongType, ob.ID, "%q is in %s and cannot be compared with %q; write %s",
			column.Name, column.Kind, ob.Threshold(), column.Kind.example())
	}
	return t.view(ob.Requirement, i)
}

// correction picks what to do about the column's judge.
func (ob observer) correction(candidate view) (Correction, error) {
	switch {
	case !ob.column.Fallible:
		return "", nil
	case ob.Correction == AsJudged || ob.metric.Aggregate != PassRate:
		return AsJudged, nil
	case ob.Correction == Borrowed && !ob.column.Calibration.IsZero():
		return Borrowed, nil
	case ob.NoWorseThan != nil:
		return OwnLabels, nil // labelled pairs are the estimator's to find
	case candidate.labelled():
		return OwnLabels, nil
	}
	return "", ErrNeedsLabels
}

// countLabelledFailures overrules the judge wherever a label says Fail. A count
// cannot be corrected, but "no failures" must not pass over one that is known.
func countLabelledFailures(units []Unit) {
	for i := range units {
		if units[i].Label == Fail {
			units[i].State = Fail
		}
	}
}

// withoutUnjudged leaves out the units that failed only as the application did,
// and counts them.
func withoutUnjudged(units []Unit) (rest []Unit, n int64) {
	isUnjudged := func(u Unit) bool { return u.Unjudged && u.Label != Fail }
	if !slices.ContainsFunc(units, isUnjudged) {
		return units, 0
	}
	rest = slices.DeleteFunc(slices.Clone(units), isUnjudged)
	return rest, int64(len(units) - len(rest))
}

// measure fills in o from one run's units.
func (ob observer) measure(o *Observation, units []Unit) error {
	judged := onlyJudged(units, ob.applied)
	o.Cases, o.Total, o.Unknown = distinctCases(judged), int64(len(units)), int64(len(units)-len(judged))
	counted := units
	if ob.capsUnknown() {
		counted = judged
	}
	if ob.metric.Aggregate == FailCount {
		counted, o.ApplicationFailures = withoutUnjudged(counted)
	}
	amount, err := aggregate(ob.metric, ob.column, counted)
	if err != nil {
		return err
	}
	if ob.metric.Aggregate == PassRate && ob.rules > estimate.FirstRules {
		amount = rateOfItems(counted)
	}
	kind, point := ob.Kind(), amount.outward()
	o.Value = Value{kind, ob.accepted().worstEnd(point)}

	needed := ob.applied.corrects() || ob.use(ob.applied) == UseBound
	switch a := ob.metric.Aggregate; {
	case a != PassRate && a != Mean && a != Quantile:
		if needed {
			return fmt.Errorf("a %s has no interval; remove use: bound", a)
		}
		return nil
	case ob.estimator == nil && !needed:
		return nil
	case len(judged) == 0:
		o.Interval = &Interval{}
		return nil
	}

	sample, widen := Sample{Rules: ob.rules, Requirement: ob.ID, Slice: o.Slice, Metric: ob.metric, Column: *ob.column, Correction: ob.applied, Units: judged}, unchanged
	if ob.applied == OwnLabels {
		sample.Units = units
	} else if ob.metric.Aggregate == PassRate {
		widen = allowForUnknown(int64(len(judged)), int64(len(counted)))
	}
	estimated, err := ob.estimator.ask(sample)
	if err != nil {
		return err
	}
	corrected, interval := estimated.whole(span{0, kind.ceiling()}, widen)
	if ob.applied.corrects() {
		o.Value.amount = ob.accepted().worstEnd(corrected)
	}
	o.Interval = &Interval{Low: Value{kind, min(interval.low, o.Value.amount)}}
	if interval.high != maxAmount {
		o.Interval.High = Value{kind, max(interval.high, o.Value.amount)}
	}
	return nil
}

// worseFirst orders the observations of slices: a missed threshold, then too
// little evidence, then a pass; and within each by the room left to the threshold.
func (ob observer) worseFirst(a, b Observation) int {
	rank := func(o Observation) int {
		return slices.Index([]Outcome{FailedThreshold, InsufficientCases, Passed}, decide(ob.Requirement, o).Outcome)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(ob.room(a), ob.room(b)))
}

// room is how far inside the threshold o is, and negative outside it.
func (ob observer) room(o Observation) int64 {
	const far = maxAmount / 2 // keeps the subtractions from overflowing
	clip := func(n int64) int64 { return min(max(n, -far), far) }
	point, compared := o.measured()
	if ob.use(o.Correction) == UseValue {
		compared = span{point, point}
	}
	if o.ApplicationFailures > 0 {
		compared.high = max(compared.high, point+o.ApplicationFailures)
	}
	accepted, room := ob.accepted(), int64(maxAmount)
	if accepted.low != -maxAmount {
		room = clip(compared.low) - clip(accepted.low)
	}
	if accepted.high != maxAmount {
		room = min(room, clip(accepted.high)-clip(compared.high))
	}
	return room
}
