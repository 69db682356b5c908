package estimate

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// Every rate and difference weighs alike: each dataset row counts once, with its
// repeats averaged. A case's values are averaged, and the case then counts once for
// each of the dataset's rows that have it.

// Score is one run's result on one case. The zero Score is that of a case which
// the run does not have.
type Score struct {
	Total float64
	// Known counts the values in Total, and Unknown those that should be there.
	Known, Unknown int32

	// unlabelled counts those of Unknown that a random sample merely did not reach.
	unlabelled int32
	// items counts the dataset rows that should have a value, and knownItems those that have one.
	items, knownItems int32
}

// Mean is the mean of the known values.
func (s Score) Mean() float64 { return s.Total / float64(s.Known) }

// open counts the values that were asked for and not given, which could be anything.
func (s Score) open() int32 { return s.Unknown - s.unlabelled }

// unreached reports whether the case has no value only because no label was drawn for it.
func (s Score) unreached() bool { return s.unlabelled > 0 && s.Known+s.open() == 0 }

// filled is the mean with a value put in for whatever is open or absent.
func (s Score) filled(value float64) float64 {
	if s.Known == 0 {
		return value
	}
	return (s.Total + value*float64(s.open())) / float64(s.Known+s.open())
}

// scorer scores the cases of one run.
type scorer struct {
	rows    Rows
	valueAt func(row int) (float64, Presence)
	// items and knownItems are reused from case to case.
	items, knownItems []int64
}

func (s *scorer) score(span Span) (score Score) {
	s.items, s.knownItems = s.items[:0], s.knownItems[:0]
	for row := int(span.First); row < int(span.End); row++ {
		switch value, presence := s.valueAt(row); presence {
		case Known:
			score.Total, score.Known = score.Total+value, score.Known+1
			s.knownItems = append(s.knownItems, s.rows.ItemOf(row))
		case Unknown:
			score.Unknown++
		case Excluded:
			continue
		}
		s.items = append(s.items, s.rows.ItemOf(row))
	}
	score.items, score.knownItems = countDistinct(s.items), countDistinct(s.knownItems)
	return score
}

// countDistinct reorders its argument.
func countDistinct(keys []int64) int32 {
	if len(keys) < 2 {
		return int32(len(keys))
	}
	slices.Sort(keys)
	return int32(len(slices.Compact(keys)))
}

// weigh returns the fewest dataset rows that any run which has some counts for a case.
func (l *Layout) weigh(itemsIn func(run int) int32) int {
	var weight int32
	for k := range l.runs {
		if n := itemsIn(k); n > 0 && (weight == 0 || n < weight) {
			weight = n
		}
	}
	if weight > 1 && l.Rules() == FirstRules {
		return 1
	}
	return int(max(weight, 1))
}

// Weight is the number of dataset rows that have a case in every run which has it.
func (l *Layout) Weight(i int) int {
	return l.weigh(func(k int) int32 {
		var items []int64
		for row := l.Spans[k][i].First; row < l.Spans[k][i].End; row++ {
			items = append(items, l.runs[k].ItemOf(int(row)))
		}
		return countDistinct(items)
	})
}

// Weight is [Layout.Weight] among the dataset rows that have a value.
func (g *Grid) Weight(i int) int { return int(g.weights[i]) }

// setWeight must follow any change to a case's scores.
func (g *Grid) setWeight(i int) {
	g.weights[i] = int32(g.weigh(func(k int) int32 { return g.Scores[k][i].knownItems }))
}

// filledWeight is [Layout.Weight] among the dataset rows that should have a value.
func (g *Grid) filledWeight(i int) int {
	return g.weigh(func(k int) int32 { return g.Scores[k][i].items })
}

// Sum adds up a value for each case that has one, by its weight and cluster by cluster.
func (l *Layout) Sum(value func(i int) (float64, bool)) []stats.Cluster {
	return l.sum(nil, l.Weight, value)
}

// Sum is [Layout.Sum] by [Grid.Weight].
func (g *Grid) Sum(value func(i int) (float64, bool)) []stats.Cluster {
	return g.sum(nil, g.Weight, value)
}

// sum covers the listed cases, or all of them if the list is nil.
func (l *Layout) sum(cases []int32, weight func(i int) int, value func(i int) (float64, bool)) (clusters []stats.Cluster) {
	add := func(to *stats.Cluster, i int) {
		if v, ok := value(i); ok {
			w := weight(i)
			to.Total, to.Size = to.Total+v*float64(w), to.Size+w
		}
	}
	if cases == nil {
		clusters = make([]stats.Cluster, l.Clusters)
		for i, g := range l.ClusterOf {
			add(&clusters[g], i)
		}
	}
	places := make(map[int32]int, len(cases))
	for _, i := range cases {
		at, seen := places[l.ClusterOf[i]]
		if !seen {
			at = len(clusters)
			places[l.ClusterOf[i]], clusters = at, append(clusters, stats.Cluster{})
		}
		add(&clusters[at], int(i))
	}
	return slices.DeleteFunc(clusters, func(c stats.Cluster) bool { return c.Size == 0 })
}

// RateOf estimates the share of passes among the decided outcomes of a run's rows.
func RateOf(rows Rows, outcome func(row int32) evidence.Outcome) stats.Estimate {
	tally := Tally(rows, outcome)
	if tally.Clusters() == tally.Counts().Total() || RulesOf(rows) == FirstRules {
		return stats.Rate(tally)
	}
	return weighedRate(tally, itemClusters(rows, func(row int) (float64, Presence) { return ValueOf(outcome(int32(row))) }))
}

// BoundsOf is [RateOf] with every UNKNOWN failing in the low limit and passing in the high one.
func BoundsOf(rows Rows, outcome func(row int32) evidence.Outcome) stats.Estimate {
	filled := func(as evidence.Outcome) stats.Estimate {
		return RateOf(rows, func(row int32) evidence.Outcome { return decidedAs(outcome(row), as) })
	}
	bounds := stats.RateBounds(Tally(rows, outcome))
	bounds.Point, bounds.Low, bounds.High = RateOf(rows, outcome).Point, filled(evidence.Fail).Low, filled(evidence.Pass).High
	if bounds.Defined() {
		bounds.Low, bounds.High = min(bounds.Low, bounds.Point), max(bounds.High, bounds.Point)
	}
	return bounds
}

// decidedAs puts another outcome in place of an UNKNOWN.
func decidedAs(outcome, as evidence.Outcome) evidence.Outcome {
	if outcome == evidence.Unknown {
		return as
	}
	return outcome
}

// itemClusters sums, for each cluster that has a known value, the means of its dataset rows.
func itemClusters(rows Rows, valueAt func(row int) (float64, Presence)) (clusters []stats.Cluster) {
	s := scorer{rows: rows, valueAt: valueAt}
	for members := range rows.Clusters() {
		var cluster stats.Cluster
		for len(members) > 0 {
			span := caseFrom(rows, members[0])
			if score := s.score(span); score.Known > 0 {
				cluster.Total += score.Mean() * float64(score.knownItems)
				cluster.Size += int(score.knownItems)
			}
			members = members[min(int(span.End-span.First), len(members)):]
		}
		if cluster.Size > 0 {
			clusters = append(clusters, cluster)
		}
	}
	return clusters
}

// caseFrom returns the rows of a case, given its first.
func caseFrom(rows Rows, first int32) Span {
	end := first + 1
	for int(end) < rows.Len() && rows.CaseOf(int(end)) == rows.CaseOf(int(first)) {
		end++
	}
	return Span{first, end}
}

// weighedRate is the mean of the dataset rows' pass rates. With equal repeats that
// is the rate of all the executions, whose interval is the sharper.
func weighedRate(executions stats.Tally, items []stats.Cluster) stats.Estimate {
	rate, mean := stats.Rate(executions), stats.MeanScore(items)
	if !mean.Defined() || math.Abs(rate.Point-mean.Point) < 1e-9 {
		return rate
	}
	mean.UnknownRate = rate.UnknownRate
	return mean
}
