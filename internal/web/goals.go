package web

import (
	"html/template"
	"slices"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/deploy"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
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
		funcs: template.FuncMap{
			"goalAnswer": view.GoalAnswer, "promotion": view.Promotion, "ungated": view.Ungated, "trades": view.Trades,
			"purpose": view.Purpose, "roundGist": view.RoundGist, "labelSetGist": view.LabelSetGist, "answerRemarks": view.AnswerRemarks,
			"gateRemarks": view.GateRemarks,
		},
	})
}

// goals answers the goal that is named, or else all of them.
func (r *request) goals(name string) (app.Goals, error) {
	result, err := r.app.Goals(r.ctx, app.GoalsRequest{Goal: name, Purpose: app.BrowsingResults})
	r.noteOutdated(result.Freshness)
	return result, err
}

// sheet returns a deploy sheet, with what each capture says production ran.
func (r *request) sheet(name string) (app.DeploySheet, error) {
	return r.app.DeploySheet(r.ctx, app.DeploySheetRequest{Name: name, AllCaptures: true})
}

func loadHomeGoals(r *request) (any, error) {
	if len(r.project.Goals) == 0 {
		return nil, nil
	}
	result, err := r.goals("")
	return result.Goals, err
}

func loadGoals(r *request) (content, error) {
	result, err := r.goals("")
	return content{Title: "Goals", Command: commandOf(notice.Goals.On()), Data: result.Goals}, err
}

// goalPage is a goal's report, with each dataset made ready to draw.
type goalPage struct {
	*goal.GoalReport
	Datasets []goalDataset
}

type goalDataset struct {
	*goal.Answer
	// Sheet is the baseline's, or nil.
	Sheet  *deploy.Sheet
	Tables []groupTable
}

func loadGoal(r *request) (content, error) {
	result, err := r.goals(r.PathValue("goal"))
	if err != nil {
		return content{}, err
	}
	p := goalPage{GoalReport: result.Goals[0]}
	goal := p.Goal
	for i := range p.Answers {
		on := goalDataset{Answer: &p.Answers[i]}
		for _, g := range on.Groups {
			on.Tables = append(on.Tables, newGroupTable(goal, g, false))
		}
		if on.Baseline != nil {
			sheet, err := r.sheet("baseline:" + on.Baseline.Name)
			if err != nil {
				return content{}, err
			}
			on.Sheet = sheet.Sheet
		}
		p.Datasets = append(p.Datasets, on)
	}
	return content{
		Title: goal.Title, Crumbs: []anchor{{Title: "Goals", Path: "/goals"}},
		Command: commandOf(notice.Goals.With(notice.Goal, goal.ID)), Data: p,
	}, nil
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
	result, err := r.app.Rounds(r.ctx, app.RoundsRequest{Goal: r.PathValue("goal"), Round: r.PathValue("round"), Purpose: app.BrowsingResults})
	if err != nil {
		return content{}, err
	}
	r.noteOutdated(result.Freshness)
	goal, report := result.Goals[0], result.Rounds[0]
	round := report.Round
	p := roundPage{RoundReport: report, Lead: view.RoundAnswer(report), Facts: view.RoundFacts(report), Remarks: view.RoundRemarks(report)}
	if g := report.Evidence.Group; g != nil {
		p.Table = new(newGroupTable(report.Evidence.Rules, g, true))
		for _, c := range report.Evidence.Contrasts() {
			difference, verdict := view.ContrastOutcome(g, c)
			p.Contrasts = append(p.Contrasts, contrastRow{c, difference, toned(verdict.Text)})
		}
	}
	v := content{
		Title: "Round " + round.ID, Crumbs: []anchor{{Title: "Goals", Path: "/goals"}, {Title: goal.Title, Path: link("goals", goal.ID)}},
		Command: commandOf(notice.Rounds.With(notice.Goal, goal.ID).With(notice.Round, round.ID)), Data: p,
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
	t.Axis = newAxis(view.InUnit(g.Measure.Unit), values...)
	if g.Measure.IsRate() {
		t.Axis = rateAxis(means...)
	}
	t.Weights, cells = view.Weights(goal, g)
	for i := range g.Arms {
		e := &g.Arms[i]
		row := groupRow{Candidate: e, Range: view.CandidateRank(e), Level: view.LevelFigure(g.Measure, e.Mean), Bar: t.Axis.Bar(e.Mean), Badges: standingBadges(g, e)}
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
