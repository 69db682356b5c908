package web

import (
	"context"
	"net/http"
	"slices"

	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/stats"
)

func init() {
	register(feature{
		nav:   navEntry{Title: "Leaderboard", Path: "/leaderboard", Order: 40},
		pages: []page{{path: "/leaderboard", template: "leaderboard", load: loadLeaderboard, catalog: always, keys: []string{"evaluation", "measure"}}},
		funcs: map[string]any{"rankRange": view.RankRange},
	})
}

// leaderboardPage ranks the arms of one evaluation.
type leaderboardPage struct {
	compare.Ranking
	Choices [][]anchor
	// Problem says why there is no ranking.
	Problem, Lead string
	Notes         []view.Remark
	Axis          axis
	// Cost and Speed set quality against each, and are nil if no arm has one.
	Cost, Speed *chart
}

func loadLeaderboard(r *request) (content, error) {
	v := content{Title: "Leaderboard"}
	filter, err := r.filter()
	if err != nil {
		return v, err
	}
	latest, err := r.latestRuns()
	if err != nil || len(latest) == 0 {
		return v, err
	}
	groups := byEvaluation(latest)
	var evaluations []string
	for _, group := range groups {
		evaluations = append(evaluations, group[0].Manifest.Evaluation)
	}
	at := max(slices.Index(evaluations, r.FormValue("evaluation")), 0)
	runs := groups[at]
	measures, chosen, err := r.measures(runs[0])
	if err != nil {
		return v, err
	}
	g := goal.SharedGoal(r.project, runs...)
	if g != nil && r.FormValue("measure") == "" && slices.Contains(measures, g.Success.Measure) {
		chosen = g.Success.Measure
	}
	p := &leaderboardPage{Choices: [][]anchor{r.among("evaluation", evaluations[at], evaluations), r.among("measure", chosen, measures)}}
	if !r.Static {
		p.Choices = append(p.Choices, r.splitChoices())
	}
	v.Data, v.Command = p, view.Command(filterFlags(filter, "leaderboard", "--evaluation", evaluations[at], "--measure", chosen)...)
	ranked := func(ctx context.Context, tables []*results.Table) (compare.Ranking, error) {
		ranking, err := compare.Rank(goal.Directed(g, tables), compare.Measure{Name: chosen}, compare.Options{DrawnFor: compare.DrawnIn(ctx, r.store.Store)})
		return ranking, invalid(err)
	}
	p.Ranking, err = results.Derive(r.ctx, r.store, "rank "+chosen+goalKey(g), runs, filter, readingResults, ranked)
	if err == nil {
		v.Detail = "Each arm's latest run, on the " + view.Plural(p.Cases, "case") + " that all of them have"
		p.describe()
	} else if statusOf(err) == http.StatusUnprocessableEntity {
		p.Problem, err = explain(err), nil
	}
	return v, err
}

// measures lists what a run can be ranked on, and the one that is asked for or else suits.
func (r *request) measures(run store.Run) (names []string, chosen string, err error) {
	t, err := r.store.Whole(r.ctx, run)
	if err != nil {
		return nil, "", err
	}
	for _, c := range t.Criteria {
		names = append(names, c.Name())
	}
	for _, m := range run.Manifest.Metrics {
		names = append(names, m.Name)
	}
	if chosen = r.FormValue("measure"); !slices.Contains(names, chosen) {
		chosen = compare.DefaultMeasure(t)
	}
	return names, chosen, nil
}

func (p *leaderboardPage) describe() {
	p.Lead, p.Notes = view.RankingHeadline(&p.Ranking), view.LeaderboardRemarks(&p.Ranking)
	var means []stats.Estimate
	var values []float64
	for _, s := range p.Arms {
		means, values = append(means, s.Mean), append(values, s.Mean.Low, s.Mean.Point, s.Mean.High)
	}
	if p.Axis = newAxis(view.InUnit(p.Unit), values...); p.IsRate() {
		p.Axis = rateAxis(means...)
	}
	p.Cost = p.chart("Mean cost of a trace", view.Money, func(s compare.Standing) *stats.Estimate { return s.CostUSD })
	p.Speed = p.chart("Latency, p95", view.Duration, func(s compare.Standing) *stats.Estimate { return s.LatencyP95MS })
}

func (p *leaderboardPage) chart(title string, write func(float64) string, of func(compare.Standing) *stats.Estimate) *chart {
	var values []float64
	for _, s := range p.Arms {
		if e := of(s); e != nil && e.Defined() {
			values = append(values, e.Point)
		}
	}
	if values == nil {
		return nil
	}
	x := newAxis(write, append(values, 0)...)
	if least, most := slices.Min(values), slices.Max(values); least > 0 && most > 20*least {
		x, title = logAxis(write, least, most), title+" (logarithmic)"
	}
	c := newChart(p.Name()+" against "+title+". The table gives the figures.", title, x, p.Name(), p.Axis)
	for _, s := range p.Arms {
		if e := of(s); e != nil && e.Defined() {
			c.plot(e.Point, s.Mean, point{Label: s.Name, Path: link("runs", s.Run), Hollow: !s.Pareto})
		}
	}
	return c
}
