package stats

// Outcome is a judge's or a labeller's answer. The zero value is invalid.
type Outcome int

// The outcomes. Unjudged stands in for a verdict where there is no judge.
const (
	Pass Outcome = iota + 1
	Fail
	Unknown
	Unjudged
)

// Counts holds how often each outcome occurred.
type Counts struct {
	Pass    int `json:"pass"`
	Fail    int `json:"fail"`
	Unknown int `json:"unknown"`
}

// Decided is the number of passes and fails.
func (c Counts) Decided() int { return c.Pass + c.Fail }

// Total is the number of outcomes, UNKNOWN included.
func (c Counts) Total() int { return c.Pass + c.Fail + c.Unknown }

// Plus returns the sum of two sets of counts.
func (c Counts) Plus(other Counts) Counts {
	return Counts{c.Pass + other.Pass, c.Fail + other.Fail, c.Unknown + other.Unknown}
}

func (c Counts) valid() bool { return c.Pass >= 0 && c.Fail >= 0 && c.Unknown >= 0 }

// Tally summarises outcomes cluster by cluster in constant memory. The zero
// value is empty and ready for [Tally.Add].
type Tally struct {
	counts   Counts
	clusters int
	decided  int // clusters with a pass or a fail
	// products[i][j] sums, over clusters, the product of counts i and j, in the
	// order pass, fail, unknown.
	products [3][3]int64
	invalid  bool
}

// Independent tallies outcomes that each form a cluster of their own.
func Independent(c Counts) Tally {
	return Tally{
		counts: c, clusters: c.Total(), decided: c.Decided(), invalid: !c.valid(),
		products: [3][3]int64{{0: int64(c.Pass)}, {1: int64(c.Fail)}, {2: int64(c.Unknown)}},
	}
}

// Clustered tallies one Counts for each cluster.
func Clustered(clusters []Counts) Tally {
	var t Tally
	for _, c := range clusters {
		t.Add(c)
	}
	return t
}

// Add records all the outcomes of one cluster. An empty cluster is ignored.
func (t *Tally) Add(cluster Counts) {
	t.invalid = t.invalid || !cluster.valid()
	t.counts = t.counts.Plus(cluster)
	t.clusters += min(cluster.Total(), 1)
	t.decided += min(cluster.Decided(), 1)
	v := [3]int64{int64(cluster.Pass), int64(cluster.Fail), int64(cluster.Unknown)}
	for i := range v {
		for j := range v {
			t.products[i][j] += v[i] * v[j]
		}
	}
}

// Counts returns the totals over all clusters.
func (t Tally) Counts() Counts { return t.counts }

// Clusters returns the number of clusters. Below [FewClusters] an interval
// says little.
func (t Tally) Clusters() int { return t.clusters }

// selection marks with a 1 the outcomes (pass, fail, unknown) that a sum takes.
type selection [3]int64

var (
	passes     = selection{1, 0, 0}
	unknowns   = selection{0, 0, 1}
	notFails   = selection{1, 0, 1}
	decisions  = selection{1, 1, 0}
	everything = selection{1, 1, 1}
)

// share gives the moments of the part's share of the whole.
func (t *Tally) share(part, whole selection) moments {
	if t.invalid {
		return moments{}
	}
	count := func(s selection) float64 {
		return float64(s[0]*int64(t.counts.Pass) + s[1]*int64(t.counts.Fail) + s[2]*int64(t.counts.Unknown))
	}
	product := func(a, b selection) float64 {
		var total int64
		for i := range a {
			for j := range b {
				total += a[i] * b[j] * t.products[i][j]
			}
		}
		return float64(total)
	}
	m := moments{
		clusters: t.clusters, total: count(part), size: count(whole),
		totalSq: product(part, part), cross: product(part, whole), sizeSq: product(whole, whole),
	}
	if whole == decisions {
		m.clusters = t.decided
	}
	return m
}
