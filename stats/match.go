package stats

import (
	"errors"
	"math"
	"slices"
)

// Match is how often a judge's verdict is the label. An UNKNOWN verdict is a miss, so a
// judge gains nothing by declining the hard items. UNKNOWN labels are left out.
type Match struct {
	All Estimate `json:"all"`
	// Passes and Fails are the shares among the items with each label.
	Passes Estimate `json:"passes"`
	Fails  Estimate `json:"fails"`
}

// Balanced is the mean of the shares among passes and among fails. It is a half for a
// judge that always says the same, and NaN unless both labels occur.
func (m Match) Balanced() float64 { return (m.Passes.Point + m.Fails.Point) / 2 }

// MeasureMatch measures a judge on clusters of labelled items. Each interval is that of a
// uniform sample of Kish's effective number of clusters.
func MeasureMatch(clusters [][]Judged) Match {
	return Match{matchAmong(clusters, Pass, Fail), matchAmong(clusters, Pass), matchAmong(clusters, Fail)}
}

func matchAmong(clusters [][]Judged, labels ...Outcome) Estimate {
	var all weights
	var matching, unknown float64
	for _, cluster := range clusters {
		var size float64
		for _, it := range cluster {
			if !slices.Contains(labels, it.Label) {
				continue
			}
			all.n++
			size += it.Weight
			matching += it.Weight * matches(it.Verdict, it.Label)
			if it.Verdict == Unknown {
				unknown += it.Weight
			}
		}
		all.sum, all.squares = all.sum+size, all.squares+square(size)
	}
	if all.n == 0 {
		return undefined(MethodWeighted).Clip(0, 1)
	}
	share := min(matching/all.sum, 1)
	low, high := wilsonJeffreys(share, all.effective(), z95)
	e := newEstimate(MethodWeighted, all.n, share, low, high).Clip(0, 1)
	e.UnknownRate = unknown / all.sum
	return e
}

func matches(verdict, label Outcome) float64 {
	if verdict == label {
		return 1
	}
	return 0
}

// CompareMatches tests whether judge B matches the labels more often than judge A. The two
// hold the same items in the same places, and differ only in their verdicts. An UNKNOWN
// label counts against B in the low limit, and for B in the high one.
func CompareMatches(a, b [][]Judged, alpha float64) (Comparison, error) {
	if err := errors.Join(checkAlpha(alpha), checkSameItems(a, b)); err != nil {
		return noComparison(MethodPaired), err
	}
	known := compareGains(a, b, alpha, nil)
	if known.Difference.N == 0 {
		return known, errNoPairs
	}
	worst := compareGains(a, b, alpha, func(ifPass, ifFail float64) float64 { return min(ifPass, ifFail) })
	best := compareGains(a, b, alpha, func(ifPass, ifFail float64) float64 { return max(ifPass, ifFail) })
	if worst.Difference.N == known.Difference.N {
		return known, nil
	}
	return known.WithUnknown(worst, best), nil
}

func checkSameItems(a, b [][]Judged) error {
	sameItem := func(x, y Judged) bool {
		return x.Label == y.Label && x.Weight == y.Weight && finite(x.Weight) && x.Weight > 0
	}
	if !slices.EqualFunc(a, b, func(x, y []Judged) bool { return slices.EqualFunc(x, y, sameItem) }) {
		return invalidf("the judges need the same items in the same order, each with a positive weight")
	}
	return nil
}

// compareGains is [Compare] with weights. Settle chooses what B gains on an item whose label
// is UNKNOWN. If it is nil, such items are left out.
func compareGains(a, b [][]Judged, alpha float64, settle func(ifPass, ifFail float64) float64) Comparison {
	var m moments
	items := 0
	for i, cluster := range a {
		var total, size float64
		for j, it := range cluster {
			gain := func(label Outcome) float64 { return matches(b[i][j].Verdict, label) - matches(it.Verdict, label) }
			switch {
			case it.Label == Pass || it.Label == Fail:
				total += it.Weight * gain(it.Label)
			case settle != nil:
				total += it.Weight * settle(gain(Pass), gain(Fail))
			default:
				continue
			}
			size, items = size+it.Weight, items+1
		}
		if size > 0 {
			m.clusters++
			m.total, m.totalSq, m.cross = m.total+total, m.totalSq+square(total), m.cross+total*size
			m.size, m.sizeSq = m.size+size, m.sizeSq+square(size)
		}
	}
	if items == 0 {
		return noComparison(MethodPaired)
	}
	c := newComparison(MethodPaired, UnitScale, items, m.total/m.size, m.unitPivot(), alpha)
	c.Identical = m.totalSq == 0
	return c
}

// LabelsSaved predicts how many more labels judge A needs for the interval that
// [CorrectedRate] gives judge B with some number of them, on a run of so many independent
// items. It is 0 if A needs no more. Each judge is taken to err as it did on the clusters.
func LabelsSaved(a, b [][]Judged, items, labels int) (int, error) {
	better, err := CorrectedRate(expectedSample(b, items, labels))
	if err != nil {
		return 0, err
	}
	more, err := LabelsNeeded(expectedSample(a, items, labels), better.Width())
	if _, unreachable := errors.AsType[*UnreachableWidthError](err); unreachable {
		return items - labels, nil
	}
	return more, err
}

// expectedSample is what [DefaultQueue] would draw from a run that is like the labelled items.
func expectedSample(clusters [][]Judged, items, labels int) Sample {
	verdicts := []Outcome{Pass, Fail, Unknown}
	var total float64
	judged, passing := map[Outcome]float64{}, map[Outcome]float64{}
	for _, it := range slices.Concat(clusters...) {
		if it.Label == Pass || it.Label == Fail {
			total += it.Weight
			judged[it.Verdict] += it.Weight
			passing[it.Verdict] += it.Weight * matches(Pass, it.Label)
		}
	}
	if total == 0 {
		return Sample{}
	}
	queue := make([]QueueStratum, len(verdicts))
	var counted float64
	given := 0
	for i, verdict := range verdicts {
		counted += judged[verdict]
		queue[i].Size = int(math.Round(counted/total*float64(items))) - given
		given += queue[i].Size
	}
	for range min(labels, given) {
		queue[leastCovered(queue)].Drawn++
	}
	var s Sample
	for i, verdict := range verdicts {
		if h := queue[i]; h.Size > 0 {
			passes := int(math.Round(passing[verdict] / judged[verdict] * float64(h.Drawn)))
			s.Strata = append(s.Strata, Stratum{Verdict: verdict, Size: h.Size, Labels: Counts{Pass: passes, Fail: h.Drawn - passes}})
		}
	}
	return s
}
