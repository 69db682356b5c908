package web

import (
	"github.com/assay-eval/assay/internal/deploy"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

func init() {
	register(feature{
		pages: []page{{path: "/arms/{arm}", template: "arm", load: loadArm, catalog: always}},
		funcs: map[string]any{
			"sheetSource": view.SheetSource, "sheetFacts": view.SheetFacts, "sheetRemarks": view.SheetRemarks,
			"checkAnswer": view.CheckAnswer, "checkRemarks": view.CheckRemarks, "accountGist": view.AccountGist,
		},
	})
}

// armPage is an arm: where it stands in its goal, its deploy sheet, and its runs.
type armPage struct {
	Name string
	// Sheet is nil until the arm has run, and Goal if it has none.
	Sheet     *deploy.Sheet
	Goal      *project.Goal
	Standings []armStanding
	Runs      []store.Run
}

// armStanding is the arm's row of one group.
type armStanding struct {
	Table groupTable
	Row   groupRow
}

// listedArmRuns bounds an arm's list of runs.
const listedArmRuns = 20

func loadArm(r *request) (content, error) {
	p := armPage{Name: r.PathValue("arm")}
	arm, declared := r.project.Arms.Get(p.Name)
	sheet, err := r.sheet(p.Name)
	if err != nil && (!declared || notice.CodeOf(err) != notice.NotFound) {
		return content{}, err
	}
	p.Sheet = sheet.Sheet
	if p.Runs, err = r.store.RunsOf(r.ctx, p.Name); err != nil {
		return content{}, err
	}
	if p.Runs = p.Runs[:min(len(p.Runs), listedArmRuns)]; len(p.Runs) > 0 {
		arm.Goal = goal.GoalOf(r.project, p.Runs[0])
	}
	store.Consult(r.ctx, p.Runs...)
	v := content{Title: p.Name, Crumbs: []anchor{{Title: "Runs", Path: "/runs"}}, Command: commandOf(notice.DeploySheet.With(notice.Config, p.Name)), Data: &p}
	if p.Goal, _ = r.project.Goals.Get(arm.Goal); p.Goal == nil {
		return v, nil
	}
	v.Crumbs = []anchor{{Title: "Goals", Path: "/goals"}, {Title: p.Goal.Title, Path: link("goals", p.Goal.ID)}}
	goals, err := r.goals(p.Goal.ID)
	if err == nil {
		p.stand(goals.Goals[0])
	}
	return v, err
}

func (p *armPage) stand(report *goal.GoalReport) {
	for _, answer := range report.Answers {
		for _, g := range answer.Groups {
			table := newGroupTable(p.Goal, g, false)
			for _, row := range table.Rows {
				if row.Arm == p.Name {
					p.Standings = append(p.Standings, armStanding{table, row})
				}
			}
		}
	}
}
