package estimate

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// Subject describes what was compared. One of Criterion and Metric is set.
type Subject struct {
	Criterion     string `json:"criterion,omitempty"`
	Metric        string `json:"metric,omitempty"`
	Unit          Unit   `json:"unit,omitempty"`
	LowerIsBetter bool   `json:"lower_is_better"`
	// Basis is never Borrowed: a borrowed correction moves both arms alike.
	Basis Basis `json:"basis"`
}

// Name is the criterion's or the metric's name.
func (s Subject) Name() string { return s.Criterion + s.Metric }

// IsRate reports whether the values are pass rates.
func (s Subject) IsRate() bool { return s.Criterion != "" }

// ByLabels reports whether labels decide, and not a judge.
func (s Subject) ByLabels() bool {
	return s.Basis == OwnLabels || s.Basis == LabelsAlone
}

// Grid holds one measure's score for each run and case.
type Grid struct {
	*Layout
	Subject
	// Scores is indexed like Spans.
	Scores [][]Score
	// Shared marks the cases on which every run has a value.
	Shared []bool
	Scale  stats.Scale
	// least and most bound the values: 0 and 1, or the extremes seen.
	least, most float64
	// anyOpen is true if some value was asked for and not given.
	anyOpen bool
	// weights holds [Grid.Weight] of each case, which every pair of runs asks for.
	weights []int32
}

// Read scores the cases on the subject's basis.
func (l *Layout) Read(s Subject) *Grid {
	g := &Grid{Layout: l, Subject: s, Shared: slices.Repeat([]bool{true}, len(l.ClusterOf)), least: math.Inf(1), most: math.Inf(-1)}
	for k, run := range l.runs {
		scores, valueAt := make([]Score, len(l.Spans[k])), s.Values(run)
		cases := scorer{rows: run, valueAt: func(row int) (float64, Presence) {
			value, presence := valueAt(row)
			if presence == Known {
				g.least, g.most = min(g.least, value), max(g.most, value)
			}
			return value, presence
		}}
		unlabelled := s.unlabelledIn(run)
		for i, rows := range l.Spans[k] {
			score := cases.score(rows)
			score.unlabelled = unlabelled(rows)
			scores[i], g.Shared[i], g.anyOpen = score, g.Shared[i] && score.Known > 0, g.anyOpen || score.open() > 0
		}
		g.Scores = append(g.Scores, scores)
	}
	g.weights = make([]int32, len(g.Shared))
	for i := range g.weights {
		g.setWeight(i)
	}
	g.Scale = stats.OpenScale
	if isScore(s.Unit, g.least, g.most) {
		g.Scale, g.least, g.most = stats.UnitScale, 0, 1
	}
	return g
}

// Values returns the subject's value on each row of a run.
func (s Subject) Values(run Run) func(row int) (float64, Presence) {
	if !s.IsRate() {
		return run.Measurements(s.Metric).At
	}
	v := run.Verdicts(s.Criterion)
	if s.ByLabels() {
		return func(row int) (float64, Presence) { return ValueOf(v.drawnLabel(row)) }
	}
	return func(row int) (float64, Presence) { return ValueOf(v.Outcomes[row]) }
}

// unlabelledIn counts the rows of a case that lack a label, where labels are the values.
func (s Subject) unlabelledIn(run Run) func(Span) int32 {
	if !s.IsRate() || !s.ByLabels() || RulesOf(run) == FirstRules {
		return func(Span) int32 { return 0 }
	}
	v := run.Verdicts(s.Criterion)
	return func(rows Span) (n int32) {
		for row := rows.First; row < rows.End; row++ {
			if v.drawnLabel(int(row)) == 0 {
				n++
			}
		}
		return n
	}
}

// ValueOf is 1 for a pass and 0 for a failure.
func ValueOf(outcome evidence.Outcome) (float64, Presence) {
	switch outcome {
	case evidence.Pass:
		return 1, Known
	case evidence.Fail:
		return 0, Known
	case evidence.NotApplicable:
		return 0, Excluded
	default:
		return 0, Unknown
	}
}

// Sign turns a difference into a gain.
func (g *Grid) Sign() float64 {
	if g.LowerIsBetter {
		return -1
	}
	return 1
}

// Gain is how much better arm b did than arm a on a shared case.
func (g *Grid) Gain(a, b, i int) float64 {
	return g.Sign() * (g.Scores[b][i].Mean() - g.Scores[a][i].Mean())
}

// gains sums the gains on the shared cases.
func (g *Grid) gains(a, b int) []stats.Cluster { return g.gainsOn(a, b, nil) }

// gainsOn is gains among the listed cases, or all if the list is nil.
func (g *Grid) gainsOn(a, b int, cases []int32) []stats.Cluster {
	return g.sum(cases, g.Weight, func(i int) (float64, bool) {
		if !g.Shared[i] {
			return 0, false
		}
		return g.Gain(a, b, i), true
	})
}

// Mean estimates an arm's mean over the shared cases. The interval of a rate holds
// whatever the arm's UNKNOWN verdicts or unknown labels really are.
func (g *Grid) Mean(k int) stats.Estimate {
	clusters := g.Sum(func(i int) (float64, bool) { return g.Scores[k][i].Mean(), g.Shared[i] })
	switch {
	case g.Scale == stats.OpenScale && g.least >= 0:
		return Mean(clusters).Clip(0, math.Inf(1))
	case g.Scale == stats.OpenScale:
		return Mean(clusters)
	case !g.IsRate():
		return stats.MeanScore(clusters)
	}
	rate := weighedRate(g.tally(func(i int) (passes, all int32) {
		if s := g.Scores[k][i]; g.Shared[i] {
			return int32(s.Total), s.Known
		}
		return 0, 0
	}), clusters)
	if g.anyOpen && rate.Defined() {
		rate.Low, rate.High = min(rate.Low, g.filledRate(k, 0).Low), max(rate.High, g.filledRate(k, 1).High)
	}
	return rate
}

// filledRate is an arm's rate on the cases that all the runs have, with 0 or 1 for what is open.
func (g *Grid) filledRate(k int, value int32) stats.Estimate {
	counts := func(i int) bool { return g.InAll(i) && g.Applies(i) && !g.Scores[k][i].unreached() }
	tally := g.tally(func(i int) (passes, all int32) {
		if s := g.Scores[k][i]; counts(i) {
			return int32(s.Total) + value*s.open(), s.Known + s.open()
		}
		return 0, 0
	})
	return weighedRate(tally, g.sum(nil, g.filledWeight, func(i int) (float64, bool) { return g.Scores[k][i].filled(float64(value)), counts(i) }))
}

// tally counts each case's executions, cluster by cluster.
func (g *Grid) tally(count func(i int) (passes, all int32)) (tally stats.Tally) {
	clusters := make([]struct{ passes, all int32 }, g.Clusters)
	for i, cluster := range g.ClusterOf {
		passes, all := count(i)
		clusters[cluster].passes += passes
		clusters[cluster].all += all
	}
	for _, c := range clusters {
		tally.Add(stats.Counts{Pass: int(c.passes), Fail: int(c.all - c.passes)})
	}
	return tally
}

// Applies reports whether the measure is meant for a case. A metric that no arm
// has a value of is taken not to be.
func (g *Grid) Applies(i int) bool {
	wanted := false
	for k := range g.Scores {
		s := g.Scores[k][i]
		if g.Spans[k][i].Present() && s.Known+s.Unknown == 0 {
			return false
		}
		wanted = wanted || s.Known > 0 || g.IsRate()
	}
	return wanted
}

// LabelledBy is the least trusted source among the runs' samples.
func (g *Grid) LabelledBy() (source evidence.Source) {
	if !g.IsRate() {
		return ""
	}
	for _, run := range g.runs {
		if sample := run.Verdicts(g.Criterion).Sample; sample != nil {
			source = LeastTrusted(source, sample.Source)
		}
	}
	return source
}

// LeastTrusted returns the source that is trusted less. An empty one is none.
func LeastTrusted(a, b evidence.Source) evidence.Source {
	trust := []evidence.Source{evidence.ByModel, evidence.ByRule, evidence.ByPerson, ""}
	if slices.Index(trust, b) < slices.Index(trust, a) {
		return b
	}
	return a
}
