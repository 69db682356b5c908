package web

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/stats"
)

func init() {
	register(feature{
		nav: navEntry{Title: "Goals", Path: "/goals", Order: 10, Shown: func(r *request) bool { return len(r.project.Goals) > 0 }},
		pages: []page{
			{path: "/goals", template: "goals", load: loadGoals, catalog: always},
			{path: "/goals/{goal}", template: "goal", load: loadGoal, catalog: always},
			{path: "/goals/{goal}/{round}", template: "round", load: loadRound, catalog: always},
		},
		home: []section{{order: 10, template: "home-goals", load: loadHomeGoals}},
		funcs: map[string]any{
			"goalAnswer": view.GoalAnswer, "promotion": view.Promotion, "ungated": view.Ungated, "trades": view.Trades,
			"purpose": view.Purpose, "roundGist": view.RoundGist, "labelSetGist": view.LabelSetGist, "answerRemarks": view.AnswerRemarks,
		},
	})
}

func (r *request) desk() (*goal.Evaluator, error) {
	return goal.Open(r.ctx, r.project, r.store, readingResults)
}

// goalKey keeps apart cached results that follow a goal, which may be nil or be edited.
func goalKey(goal *project.Goal) string { return evidence.Hash("goal", goal).Short() }

func loadHomeGoals(r *request) (any, error) {
	if len(r.project.Goals) == 0 {
		return nil, nil
	}
	d, err := r.desk()
	if err != nil {
		return nil, err
	}
	return d.Goals(r.ctx)
}

func loadGoals(r *request) (content, error) {
	reports, err := loadHomeGoals(r)
	return content{Title: "Goals", Command: view.Command("goals"), Data: reports}, err
}

// goalPage is a goal's report, with each dataset made ready to draw.
type goalPage struct {
	*goal.GoalReport
	Datasets []goalDataset
}

type goalDataset struct {
	*goal.Answer
	// Sheet is the baseline's, or nil.
	Sheet  *goal.Sheet
	Tables []groupTable
}

func loadGoal(r *request) (content, error) {
	goal, err := r.project.Goal(r.PathValue("goal"))
	if err != nil {
		return content{}, notFound("%w", err)
	}
	d, err := r.desk()
	if err != nil {
		return content{}, err
	}
	var p goalPage
	if p.GoalReport, err = d.Goal(r.ctx, goal); err != nil {
		return content{}, err
	}
	for i := range p.Answers {
		on := goalDataset{Answer: &p.Answers[i]}
		for _, g := range on.Groups {
			on.Tables = append(on.Tables, newGroupTable(goal, g, false))
		}
		if on.Baseline != nil {
			if on.Sheet, err = r.sheet(d, "baseline:"+on.Baseline.Name); err != nil {
				return content{}, err
			}
		}
		p.Datasets = append(p.Datasets, on)
	}
	return content{Title: goal.Title, Crumbs: []anchor{{Title: "Goals", Path: "/goals"}}, Command: view.Command("goals", "--goal", goal.ID), Data: p}, nil
}

// roundPage is one round with its evidence.
type roundPage struct {
	*goal.RoundReport
	Lead      string
	Facts     []view.Fact
	Remarks   []view.Remark
	Table     *groupTable
	Contrasts []contrastRow
}

type contrastRow struct {
	*goal.Contrast
	Difference view.Figure
	Verdict    badge
}

func loadRound(r *request) (content, error) {
	goal, err := r.project.Goal(r.PathValue("goal"))
	if err != nil {
		return content{}, notFound("%w", err)
	}
	round, err := r.project.Round(goal.ID, r.PathValue("round"))
	if err != nil {
		return content{}, notFound("%w", err)
	}
	d, err := r.desk()
	if err != nil {
		return content{}, err
	}
	report, err := d.Round(r.ctx, round)
	if err != nil {
		return content{}, err
	}
	p := roundPage{RoundReport: report, Lead: view.RoundAnswer(report), Facts: view.RoundFacts(report), Remarks: view.RoundRemarks(goal, report)}
	if g := report.Evidence.Group; g != nil {
		p.Table = new(newGroupTable(goal, g, true))
		for _, c := range report.Evidence.Contrasts() {
			difference, verdict := view.ContrastOutcome(g, c)
			p.Contrasts = append(p.Contrasts, contrastRow{c, difference, toned(verdict.Text)})
		}
	}
	v := content{
		Title: "Round " + round.ID, Crumbs: []anchor{{Title: "Goals", Path: "/goals"}, {Title: goal.Title, Path: link("goals", goal.ID)}},
		Command: view.Command("rounds", "--goal", goal.ID, "--round", round.ID), Data: p,
	}
	if rounds := r.project.RoundsOf(goal.ID); len(rounds) > 1 {
		for _, each := range rounds {
			v.Tabs = append(v.Tabs, anchor{each.ID, link("goals", goal.ID, each.ID), each == round})
		}
	}
	return v, nil
}

// groupTable is a group of arms, for the template "group".
type groupTable struct {
	*goal.Group
	Detail string
	// Tested adds each arm's test against the leader.
	Tested  bool
	Axis    axis
	Weights []string
	Rows    []groupRow
	Remarks []view.Remark
}

type groupRow struct {
	*goal.Candidate
	Range             string
	Level, Difference view.Figure
	Bar               bar
	Badges            []badge
	Weights           []view.Figure
}

func newGroupTable(goal *project.Goal, g *goal.Group, tested bool) groupTable {
	t := groupTable{Group: g, Detail: view.GroupDetail(g), Tested: tested && g.Leader != "", Remarks: view.GroupRemarks(goal, g)}
	var (
		means  []stats.Estimate
		values []float64
		cells  [][]view.Figure
	)
	for _, e := range g.Arms {
		if e.Mean.Defined() {
			means, values = append(means, e.Mean), append(values, e.Mean.Low, e.Mean.Point, e.Mean.High)
		}
	}
	if t.Axis = newAxis(view.InUnit(g.Measure.Unit), values...); g.Measure.IsRate() {
		t.Axis = rateAxis(means...)
	}
	t.Weights, cells = view.Weights(goal, g)
	for i := range g.Arms {
		e := &g.Arms[i]
		row := groupRow{Candidate: e, Range: view.EntrantRank(e), Level: view.LevelFigure(g.Measure, e.Mean), Bar: t.Axis.Bar(e.Mean), Badges: standingBadges(g, e)}
		if g.Measure.Basis == "as_judged" {
			row.Bar = t.Axis.Pair(e.Mean, nil)
		}
		if e.AgainstLeader != nil {
			row.Difference = view.DifferenceFigure(g.Measure, e.AgainstLeader.Difference)
			if tested && e.AgainstLeader.Verdict != stats.Inconclusive {
				row.Badges = append(row.Badges, toned(e.AgainstLeader.Verdict))
			}
		}
		row.Weights = cells[i]
		t.Rows = append(t.Rows, row)
	}
	return t
}

// Retirements lists the arms that were dropped.
func (t groupTable) Retirements() []groupRow {
	return slices.DeleteFunc(slices.Clone(t.Rows), func(row groupRow) bool { return row.Retired == nil })
}

func standingBadges(g *goal.Group, e *goal.Candidate) (badges []badge) {
	for _, word := range view.Standing(g, e) {
		tone := map[view.Tone]string{view.Good: "good", view.Bad: "bad", view.Caution: "caution", view.Accent: "accent"}[word.Tone]
		if tone == "" {
			tone = "quiet"
		}
		badges = append(badges, badge{tone, word.Text})
	}
	return badges
}
