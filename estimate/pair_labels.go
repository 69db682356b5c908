package estimate

import (
	"cmp"
	"iter"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// PairLabels is the labelled pairs of two runs.
type PairLabels struct {
	// Sample goes to [stats.CompareCorrected] once Needed is 0. Pairs of equal
	// outputs are in it as known ties, so they need no labels.
	Sample stats.PairedSample
	// Labels counts the pairs that were labelled, and says by whom.
	Labels LabelsUsed
	// Needed is the number of pairs still to label for a corrected comparison.
	Needed int
	// LabellersDiffer is true unless the two sides' labellers were [Workload.Alike].
	LabellersDiffer bool
}

// drawClass holds all that decided a row's chance of a label in its own run.
type drawClass struct {
	failed  bool
	verdict evidence.Outcome
	stratum uint16
}

func (v *Verdicts) classOf(row int32) drawClass {
	class := drawClass{failed: v.Rows.Failed(int(row))}
	// Pairs that both pass and pairs that both fail go wrong in different ways, so they
	// stay apart even where their chances were equal.
	if !v.Sample.Uniform || RulesOf(v.Rows) > FirstRules {
		class.verdict = v.FirstVerdict(int(row))
	}
	if !v.Sample.Uniform && v.Sample.Strata != nil {
		class.stratum = v.Sample.Strata[row]
	}
	return class
}

// overlap finds the pairs that both runs' own samples happened to label. Among
// pairs whose rows had the same chances of a label, they are a random sample too.
// It is nil unless both runs have a sample.
func (l *Layout) overlap(criterion string) *stats.PairedSample {
	a, b := l.runs[0].Verdicts(criterion), l.runs[1].Verdicts(criterion)
	if a.Sample == nil || b.Sample == nil {
		return nil
	}
	type key struct {
		verdict stats.PairVerdict
		a, b    drawClass
	}
	places, firstRules := map[key]int{}, l.Rules() == FirstRules
	sample := &stats.PairedSample{Differences: make([]stats.Cluster, l.Clusters)}
	for pair := range l.rowPairs(a, b) {
		verdict, gain := PairVerdict(a.FirstVerdict(int(pair.a)), b.FirstVerdict(int(pair.b)))
		if verdict == 0 {
			continue
		}
		k := key{verdict, a.classOf(pair.a), b.classOf(pair.b)}
		if _, seen := places[k]; !seen {
			places[k], sample.Strata = len(sample.Strata), append(sample.Strata, stats.PairStratum{Verdict: verdict})
		}
		stratum := &sample.Strata[places[k]]
		stratum.Size++
		CountLabels(stratum, a.drawnLabel(int(pair.a)), b.drawnLabel(int(pair.b)))
		if firstRules {
			stratum.Open = stats.OpenPairs{} // they left out a pair with an unknown label
		}
		sample.Differences[pair.cluster].Total += gain
		sample.Differences[pair.cluster].Size++
	}
	return sample
}

// judgedDifferences returns the Differences of a [stats.PairedSample] of the first two runs.
func (l *Layout) judgedDifferences(criterion string) []stats.Cluster {
	a, b := l.runs[0].Verdicts(criterion), l.runs[1].Verdicts(criterion)
	clusters := make([]stats.Cluster, l.Clusters)
	for pair := range l.rowPairs(a, b) {
		_, gain := PairVerdict(a.Outcomes[pair.a], b.Outcomes[pair.b])
		clusters[pair.cluster].Total += gain
		clusters[pair.cluster].Size++
	}
	return clusters
}

// rowPair is a row of each of two runs, on one case.
type rowPair struct{ a, b, cluster int32 }

// rowPairs pairs the answered rows of each case in the first two runs. A case's repeats
// and duplicates go in the order of their traces, the only one that a gate's table keeps.
func (l *Layout) rowPairs(a, b Verdicts) iter.Seq[rowPair] {
	return func(yield func(rowPair) bool) {
		var x, y []int32
		for i, cluster := range l.ClusterOf {
			x, y = l.appendAnswered(x[:0], 0, i, a), l.appendAnswered(y[:0], 1, i, b)
			for n := range min(len(x), len(y)) {
				if !yield(rowPair{x[n], y[n], cluster}) {
					return
				}
			}
		}
	}
}

// appendAnswered adds to an empty list the answered rows of run k for case i, in the order of their traces.
func (l *Layout) appendAnswered(rows []int32, k, i int, v Verdicts) []int32 {
	for row := l.Spans[k][i].First; row < l.Spans[k][i].End; row++ {
		if Answered(v.Outcomes[row]) {
			rows = append(rows, row)
		}
	}
	if run, ok := l.runs[k].(Traced); ok {
		slices.SortStableFunc(rows, func(x, y int32) int { return cmp.Compare(run.TraceOf(int(x)), run.TraceOf(int(y))) })
	}
	return rows
}

// PairVerdict says how b did against a, and what it gained. It is zero if either
// outcome is missing or not applicable.
func PairVerdict(a, b evidence.Outcome) (verdict stats.PairVerdict, gain float64) {
	switch {
	case a == 0 || b == 0 || a == evidence.NotApplicable || b == evidence.NotApplicable:
		return 0, 0
	case !a.Decided() || !b.Decided():
		return stats.Undecided, 0
	case a == b:
		return stats.Tie, 0
	case b == evidence.Pass:
		return stats.Win, 1
	}
	return stats.Loss, -1
}

// CountLabels adds a pair to a stratum's sample, unless either side has no label.
func CountLabels(h *stats.PairStratum, a, b evidence.Outcome) {
	switch verdict, gain := PairVerdict(a, b); {
	case verdict == 0:
	case verdict != stats.Undecided:
		CountPair(&h.Labels, gain)
	case a == evidence.Fail || b == evidence.Pass:
		h.Open.TieOrWin++
	case a == evidence.Pass || b == evidence.Fail:
		h.Open.TieOrLoss++
	default:
		h.Open.Any++
	}
}

// Rounding is the gain below which two means of repeats count as equal.
const Rounding = 1e-12

// CountPair counts a gain as a win, a loss or a tie.
func CountPair(pairs *stats.Pairs, gain float64) {
	switch {
	case gain > Rounding:
		pairs.Wins++
	case gain < -Rounding:
		pairs.Losses++
	default:
		pairs.Ties++
	}
}

// labelledPairs counts a sample's pairs that have both labels.
func labelledPairs(s *stats.PairedSample) (n int) {
	if s != nil {
		for _, h := range s.Strata {
			n += h.Labelled()
		}
	}
	return n
}

// unlabelledPairs counts the pairs that a sample could still take in.
func unlabelledPairs(s *stats.PairedSample) (n int) {
	for _, h := range s.Strata {
		n += h.Size - h.Labelled()
	}
	return n
}

// mirrored returns the sample as it is when failing is the good outcome.
func mirrored(s stats.PairedSample) stats.PairedSample {
	s.Strata, s.Differences = slices.Clone(s.Strata), slices.Clone(s.Differences)
	for i := range s.Strata {
		h := &s.Strata[i]
		h.Labels.Wins, h.Labels.Losses = h.Labels.Losses, h.Labels.Wins
		h.Open.TieOrWin, h.Open.TieOrLoss = h.Open.TieOrLoss, h.Open.TieOrWin
		w := &h.Weights
		w.Wins, w.Losses, w.TieOrWin, w.TieOrLoss = w.Losses, w.Wins, w.TieOrLoss, w.TieOrWin
		if h.Verdict == stats.Win || h.Verdict == stats.Loss {
			h.Verdict = stats.Win + stats.Loss - h.Verdict
		}
	}
	for i := range s.Differences {
		s.Differences[i].Total *= -1
	}
	return s
}
