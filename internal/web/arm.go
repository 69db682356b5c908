package web

import (
	"html/template"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

func init() {
	register(feature{
		pages: []page{{path: "/arms/{arm}", template: "arm", load: loadArm, catalog: always}},
		funcs: template.FuncMap{
			"sheetSource": view.SheetSource, "sheetFacts": view.SheetFacts, "sheetRemarks": view.SheetRemarks,
			"checkAnswer": view.CheckAnswer, "checkRemarks": view.CheckRemarks, "accountGist": view.AccountGist, "measureTitle": view.MeasureTitle,
		},
	})
}

// armPage is an arm: where it stands in its goal, its history, and its deploy sheet.
type armPage struct {
	Name string
	app.ArmDetail
	Standings []armStanding
	Histories []armHistory
}

// armStanding is the arm's row of one group.
type armStanding struct {
	Table groupTable
	Row   groupRow
}

func loadArm(r *request) (content, error) {
	name := r.PathValue("arm")
	detail, err := r.app.ArmDetail(r.ctx, name)
	if err != nil {
		return content{}, err
	}
	r.noteOutdated(detail)
	p := &armPage{Name: name, ArmDetail: detail, Histories: historiesOf(detail.Runs)}
	v := content{Title: name, Crumbs: []anchor{{Title: "Runs", Path: "/runs"}}, Command: commandOf(notice.DeploySheet.With(notice.Config, name)), Data: p}
	if p.Goal != nil {
		v.Crumbs = []anchor{{Title: "Goals", Path: "/goals"}, {Title: p.Goal.Title, Path: link("goals", p.Goal.ID)}}
		p.findStandings()
	}
	return v, nil
}

func (p *armPage) findStandings() {
	for _, answer := range p.GoalReport.Answers {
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
