package estimate

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// Run is what a comparison reads of one run.
type Run interface {
	Rows
	// Verdicts and Measurements are asked only for a measure that the run has.
	Verdicts(criterion string) Verdicts
	Measurements(metric string) Measurements
	// StoppedEarly reports whether a sequential comparison ended the run.
	StoppedEarly() bool
}

// Span is a run's rows for one case: those from First up to End.
type Span struct{ First, End int32 }

// Present is false for a case that the run does not have.
func (s Span) Present() bool { return s.End > 0 }

// Layout lines up the cases of several runs, whatever is measured on them.
type Layout struct {
	// Spans[k][i] has the rows of run k for case i.
	Spans [][]Span
	// ClusterOf numbers each case's cluster from 0. Cases that any run joins are joined.
	ClusterOf []int32
	Clusters  int

	runs []Run
}

// NewLayout lines up one or more runs.
func NewLayout[R Run](runs ...R) *Layout {
	l := &Layout{Spans: make([][]Span, len(runs))}
	for k, run := range runs {
		l.runs = append(l.runs, run)
		l.Spans[k] = make([]Span, 0, run.Len())
	}
	next := make([]int, len(runs))
	for {
		key, found := int64(0), false
		for k, run := range l.runs {
			if next[k] < run.Len() && (!found || run.CaseOf(next[k]) < key) {
				key, found = run.CaseOf(next[k]), true
			}
		}
		if !found {
			break
		}
		for k, run := range l.runs {
			first := next[k]
			for next[k] < run.Len() && run.CaseOf(next[k]) == key {
				next[k]++
			}
			var span Span
			if next[k] > first {
				span = Span{int32(first), int32(next[k])}
			}
			l.Spans[k] = append(l.Spans[k], span)
		}
	}
	l.joinClusters()
	return l
}

func (l *Layout) joinClusters() {
	cases := newSets(len(l.Spans[0]))
	for k, run := range l.runs {
		var most int32
		for row := range run.Len() {
			most = max(most, run.ClusterOf(row))
		}
		firstCase := slices.Repeat([]int32{-1}, int(most)+1)
		for i, span := range l.Spans[k] {
			if !span.Present() {
				continue
			}
			first := &firstCase[run.ClusterOf(int(span.First))]
			if *first < 0 {
				*first = int32(i)
			}
			cases.join(*first, int32(i))
		}
	}
	l.ClusterOf = make([]int32, len(cases))
	for i := range int32(len(cases)) {
		if first := cases.first(i); first < i {
			l.ClusterOf[i] = l.ClusterOf[first]
		} else {
			l.ClusterOf[i] = int32(l.Clusters)
			l.Clusters++
		}
	}
}

// InAll reports whether every run has the case, with or without a value.
func (l *Layout) InAll(i int) bool {
	for k := range l.Spans {
		if !l.Spans[k][i].Present() {
			return false
		}
	}
	return true
}

// BasisOf says which of a criterion's answers give a value for each case.
func BasisOf[R Run](runs []R, criterion string) Basis {
	switch v := runs[0].Verdicts(criterion); {
	case !v.HasJudge:
		return LabelsAlone
	case AllLabelled(runs, criterion):
		return OwnLabels
	case v.Exact:
		return Exact
	}
	return AsJudged
}

// AllLabelled reports whether labels can stand in for the verdicts of all the runs:
// [Verdicts.AllLabelled] holds in each, and they were [LabelledAlike].
func AllLabelled[R Run](runs []R, criterion string) bool {
	return !slices.ContainsFunc(runs, func(run R) bool { return !run.Verdicts(criterion).AllLabelled() }) && allLabelledAlike(runs, criterion)
}

// AsJudged returns the subject with a judge's verdicts in place of labels.
func (l *Layout) AsJudged(s Subject) Subject {
	if s.Basis != OwnLabels {
		return s
	}
	s.Basis = AsJudged
	if l.runs[0].Verdicts(s.Criterion).Exact {
		s.Basis = Exact
	}
	return s
}

// OwnRates returns the rates that the runs' own labels give on the cases that all of
// them have, or nil unless each has enough.
func (l *Layout) OwnRates(criterion string) ([]stats.Estimate, error) {
	return l.ownRates(func(k int) Verdicts { return l.runs[k].Verdicts(criterion) })
}

func (l *Layout) ownRates(verdictsOf func(run int) Verdicts) (rates []stats.Estimate, _ error) {
	for k := range l.runs {
		rate, err := l.onCommonCases(k, verdictsOf(k)).ownRate()
		if err != nil || rate == nil {
			return nil, err
		}
		rates = append(rates, *rate)
	}
	return rates, nil
}

// onCommonCases returns run k's verdicts without the cases that another run lacks.
func (l *Layout) onCommonCases(k int, v Verdicts) Verdicts {
	v.Outcomes = slices.Clone(v.Outcomes)
	for i, span := range l.Spans[k] {
		for row := span.First; row < span.End && !l.InAll(i); row++ {
			v.Outcomes[row] = evidence.NotApplicable
		}
	}
	return v
}

// ownRate is the corrected estimate of [Verdicts.Rate] without borrowing, or nil. It does
// not measure the judge unless it must, since a ranking asks again for every pair of arms.
func (v Verdicts) ownRate() (*stats.Estimate, error) {
	named := v.Estimator == estimatorPPI || v.Estimator == estimatorRoganGladen
	if own := v.Calibration(); own.Enough() && !named && !v.Exact && !v.Sample.Tuned() {
		rate, err := v.correctedRate()
		return &rate, err
	}
	rate, err := v.Rate(nil)
	return rate.Corrected, err
}
