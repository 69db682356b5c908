package compare

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/stats"
)

// score is one arm's result on one case. The zero score is that of a case which
// the arm does not have.
type score struct {
	total float64
	// known counts the values in total, and unknown those that should be there.
	known, unknown int32
}

// span is a table's rows for one case: those from first up to end.
type span struct{ first, end int32 }

func (s span) present() bool { return s.end > 0 }

func (s score) mean() float64 { return s.total / float64(s.known) }

// filled is the mean with a value put in for whatever is unknown or absent.
func (s score) filled(value float64) float64 {
	if s.known == 0 {
		return value
	}
	return (s.total + value*float64(s.unknown)) / float64(s.known+s.unknown)
}

// layout lines up the cases of several tables, whatever is measured on them.
type layout struct {
	tables []*results.Table
	// spans[k][i] has the rows of table k for case i.
	spans [][]span
	// cluster numbers each case's cluster from 0. Cases that any table joins are joined.
	cluster  []int32
	clusters int
}

func newLayout(tables []*results.Table) *layout {
	l := &layout{tables: tables, spans: make([][]span, len(tables))}
	next := make([]int32, len(tables))
	for k, t := range tables {
		l.spans[k] = make([]span, 0, len(t.Rows))
	}
	for {
		key, found := int64(0), false
		for k, t := range tables {
			if int(next[k]) < len(t.Rows) && (!found || t.Rows[next[k]].Case < key) {
				key, found = t.Rows[next[k]].Case, true
			}
		}
		if !found {
			break
		}
		for k, t := range tables {
			span := span{first: next[k]}
			for int(next[k]) < len(t.Rows) && t.Rows[next[k]].Case == key {
				next[k]++
				span.end = next[k]
			}
			if !span.present() {
				span.first = 0
			}
			l.spans[k] = append(l.spans[k], span)
		}
	}
	l.joinClusters()
	return l
}

func (l *layout) joinClusters() {
	parent := make([]int32, len(l.spans[0]))
	for i := range parent {
		parent[i] = int32(i)
	}
	root := func(i int32) int32 {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	for k, t := range l.tables {
		var most int32
		for i := range t.Rows {
			most = max(most, t.Rows[i].Cluster)
		}
		firstCase := slices.Repeat([]int32{-1}, int(most)+1)
		for i, span := range l.spans[k] {
			if !span.present() {
				continue
			}
			first := &firstCase[t.Rows[span.first].Cluster]
			if *first < 0 {
				*first = int32(i)
			}
			a, b := root(*first), root(int32(i))
			parent[max(a, b)] = min(a, b)
		}
	}
	l.cluster = make([]int32, len(parent))
	for i := range int32(len(parent)) {
		if r := root(i); r < i {
			l.cluster[i] = l.cluster[r]
		} else {
			l.cluster[i] = int32(l.clusters)
			l.clusters++
		}
	}
}

// sum adds up a value for each case that has one, cluster by cluster.
func (l *layout) sum(value func(i int) (float64, bool)) []stats.Cluster {
	clusters := make([]stats.Cluster, l.clusters)
	for i, g := range l.cluster {
		if v, ok := value(i); ok {
			clusters[g].Total += v
			clusters[g].Size++
		}
	}
	return slices.DeleteFunc(clusters, func(c stats.Cluster) bool { return c.Size == 0 })
}

// grid holds one measure's score for each arm and case.
type grid struct {
	*layout
	Subject
	scores [][]score
	// shared marks the cases on which every arm has a value.
	shared []bool
	scale  stats.Scale
	// least and most bound the values: 0 and 1, or the extremes seen.
	least, most float64
}

// read scores the cases on the subject's basis.
func (l *layout) read(s Subject) *grid {
	g := &grid{layout: l, Subject: s, shared: slices.Repeat([]bool{true}, len(l.cluster)), least: math.Inf(1), most: math.Inf(-1)}
	for k, t := range l.tables {
		scores, value := make([]score, len(l.spans[k])), reader(t, s)
		for i, rows := range l.spans[k] {
			sc := &scores[i]
			for row := rows.first; row < rows.end; row++ {
				switch v, state := value(int(row)); state {
				case known:
					sc.total, sc.known = sc.total+v, sc.known+1
					g.least, g.most = min(g.least, v), max(g.most, v)
				case unknown:
					sc.unknown++
				case beside:
				}
			}
			g.shared[i] = g.shared[i] && sc.known > 0
		}
		g.scores = append(g.scores, scores)
	}
	g.scale = stats.OpenScale
	// As in a report, a user's metric that stays within 0 and 1 is taken for a score.
	if s.Unit == "" && g.least >= 0 && g.most <= 1 {
		g.scale, g.least, g.most = stats.UnitScale, 0, 1
	}
	return g
}

// state says what a row holds of a measure.
type state uint8

const (
	// beside is a row that the measure does not apply to, or counts on another row.
	beside state = iota
	known
	unknown
)

func reader(t *results.Table, s Subject) func(row int) (float64, state) {
	if s.IsRate() {
		c := t.Criterion(s.Criterion)
		if s.ByLabels() {
			return func(row int) (float64, state) { return valueOf(labelOf(t, c, row)) }
		}
		return func(row int) (float64, state) { return valueOf(c.Outcomes[row]) }
	}
	m := t.Metric(s.Metric)
	return func(row int) (float64, state) {
		if v, ok := t.Measured(m, row); ok {
			return v, known
		}
		if _, elsewhere := m.Values.At(row); elsewhere {
			return 0, beside
		}
		return 0, unknown
	}
}

func valueOf(outcome evidence.Outcome) (float64, state) {
	switch outcome {
	case evidence.Pass:
		return 1, known
	case evidence.Fail:
		return 0, known
	case evidence.NotApplicable:
		return 0, beside
	default:
		return 0, unknown
	}
}

// sign turns a difference into a gain.
func (g *grid) sign() float64 {
	if g.LowerIsBetter {
		return -1
	}
	return 1
}

// gain is how much better arm b did than arm a on a shared case.
func (g *grid) gain(a, b, i int) float64 {
	return g.sign() * (g.scores[b][i].mean() - g.scores[a][i].mean())
}

// gains sums the gains on the shared cases.
func (g *grid) gains(a, b int) []stats.Cluster {
	return g.sum(func(i int) (float64, bool) {
		if !g.shared[i] {
			return 0, false
		}
		return g.gain(a, b, i), true
	})
}

// mean estimates an arm's mean over the shared cases.
func (g *grid) mean(k int) stats.Estimate {
	clusters := g.sum(func(i int) (float64, bool) { return g.scores[k][i].mean(), g.shared[i] })
	if g.scale == stats.OpenScale {
		if g.least >= 0 {
			return stats.Mean(clusters).Clip(0, math.Inf(1))
		}
		return stats.Mean(clusters)
	}
	mean := stats.MeanScore(clusters)
	if !g.IsRate() {
		return mean
	}
	counts := make([]struct{ pass, known int32 }, g.clusters)
	for i, s := range g.scores[k] {
		if c := &counts[g.cluster[i]]; g.shared[i] {
			c.pass, c.known = c.pass+int32(s.total), c.known+s.known
		}
	}
	var tally stats.Tally
	for _, c := range counts {
		tally.Add(stats.Counts{Pass: int(c.pass), Fail: int(c.known - c.pass)})
	}
	// A report's rate weighs executions, which is the same unless repeats are unequal.
	if rate := stats.Rate(tally); math.Abs(rate.Point-mean.Point) < 1e-9 {
		return rate
	}
	return mean
}

// applies reports whether the measure is meant for a case. A metric that no arm
// has a value of is taken not to be.
func (g *grid) applies(i int) bool {
	wanted := false
	for k := range g.scores {
		s := g.scores[k][i]
		if g.spans[k][i].present() && s.known+s.unknown == 0 {
			return false
		}
		wanted = wanted || s.known > 0 || g.IsRate()
	}
	return wanted
}

// inAll reports whether every arm has the case, with or without a value.
func (l *layout) inAll(i int) bool {
	for k := range l.spans {
		if !l.spans[k][i].present() {
			return false
		}
	}
	return true
}
