package web

import (
	"cmp"
	"html/template"
	"slices"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

func init() {
	register(feature{
		nav:   navEntry{Title: "Leaderboard", Path: "/leaderboard", Order: 40},
		pages: []page{{path: "/leaderboard", template: "leaderboard", load: loadLeaderboard, catalog: always, keys: []string{"evaluation", "measure"}}},
		funcs: template.FuncMap{"rankRange": view.RankRange},
	})
}

// leaderboardPage ranks the arms of one evaluation.
type leaderboardPage struct {
	app.Ranking
	Choices [][]anchor
	// Refusal is nil unless the arms cannot be ranked.
	Refusal *refusal
	Lead    string
	// WhyUnranked is set if a run is incomplete. Finished then leads to the ranking
	// of the other arms, if there are several.
	WhyUnranked, Finished string
	Notes                 []view.Remark
	Axis                  axis
	// Cost and Speed set quality against each, and are nil if no arm has one.
	Cost, Speed *chart
}

func loadLeaderboard(r *request) (content, error) {
	v := content{Title: "Leaderboard"}
	asked := r.comparing()
	offered, err := r.app.LatestRuns(r.ctx)
	if err != nil {
		return v, err
	}
	p, whose := new(leaderboardPage), "The arms that were chosen"
	if len(asked.Names) == 0 && asked.Goal == "" && asked.Round == "" {
		if len(offered) == 0 {
			return v, nil
		}
		asked.Evaluation, whose = cmp.Or(asked.Evaluation, offered[0].Manifest.Evaluation), "Each arm's latest run"
		p.Choices = append(p.Choices, evaluationChoices(offered, asked.Selection))
	}
	p.Ranking, err = r.app.Rank(r.ctx, asked)
	if p.Refusal, err = r.refusalOf(p.Compared, err); err != nil {
		return v, err
	}
	measure := cmp.Or(asked.Measures...)
	switch {
	case p.Refusal != nil:
	case p.Check() != nil:
		measure = p.Name()
		p.describePartial()
	default:
		measure, v.Detail = p.Name(), whose+", on the "+view.Plural(p.Cases, "case")+" that all of them have"
		p.describe()
	}
	p.Choices = append(p.Choices, r.among("measure", measure, p.Measurable))
	if !r.Static {
		p.Choices = append(p.Choices, r.splitChoices())
	}
	same := notice.Action{Code: notice.Leaderboard, Subject: asked.Names, Arguments: p.Scope}.With(notice.Measure, measure)
	r.noteOutdated(p.Freshness)
	v.Data, v.Command = p, commandOf(same)
	return v, nil
}

// evaluationChoices leads to the leaderboard of each evaluation, if there are several. The
// measure is not kept, since another evaluation may lack it.
func evaluationChoices(offered []app.Run, chosen app.Selection) (anchors []anchor) {
	for _, group := range byEvaluation(offered) {
		name := group[0].Manifest.Evaluation
		anchors = append(anchors, anchor{name, scope{Split: chosen.Split, Tags: chosen.Tags}.Within(query("/leaderboard", "evaluation", name)), name == chosen.Evaluation})
	}
	if len(anchors) < 2 {
		return nil
	}
	return anchors
}

func (p *leaderboardPage) indexOf(s compare.Standing) int {
	return slices.IndexFunc(p.Runs, func(run app.Run) bool { return run.Name == s.Run })
}

// Arm leads to an arm's run, unless that is only in a baseline's file.
func (p *leaderboardPage) Arm(s compare.Standing) anchor {
	return anchor{Title: s.Name, Path: pathOfRun(p.Runs[p.indexOf(s)], p.Scope)}
}

// Versus leads to the comparison of an arm with the leader, on the same cases.
func (p *leaderboardPage) Versus(s compare.Standing) string {
	return scopeOf(p.Scope).Within(query("/compare", "a", p.Handles[p.indexOf(p.Arms[0])], "b", p.Handles[p.indexOf(s)]))
}

func (p *leaderboardPage) describePartial() {
	p.Lead, p.WhyUnranked = view.RankingHeadline(&p.Ranking.Ranking), view.WhyUnranked
	complete, _ := view.SidesByCompleteness(&p.Ranking.Ranking)
	if len(complete) < 2 {
		return
	}
	parameters := []string{"measure", p.Name()}
	for _, side := range complete {
		parameters = append(parameters, "arm", side.Name)
	}
	for _, argument := range p.Scope { // the names stand for the same runs only within it
		parameters = append(parameters, string(argument.Option), argument.Value)
	}
	p.Finished = query("/leaderboard", parameters...)
}

func (p *leaderboardPage) describe() {
	p.Lead, p.Notes = view.RankingHeadline(&p.Ranking.Ranking), view.LeaderboardRemarks(&p.Ranking.Ranking)
	p.Notes = append(view.Remarks(view.Caution, p.Notices...), p.Notes...)
	var means []stats.Estimate
	var values []float64
	for _, s := range p.Arms {
		means, values = append(means, s.Mean), append(values, s.Mean.Low, s.Mean.Point, s.Mean.High)
	}
	p.Axis = newAxis(view.InUnit(p.Unit), values...)
	if p.IsRate() {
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
			c.plot(e.Point, s.Mean, point{Label: s.Name, Path: p.Arm(s).Path, Hollow: !s.Pareto})
		}
	}
	return c
}
