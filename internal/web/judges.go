package web

import (
	"fmt"
	"html/template"
	"slices"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

func init() {
	register(feature{
		nav: navEntry{Title: "Judges", Path: "/judges", Order: 80},
		pages: []page{
			{path: "/judges", template: "judges", load: loadJudges, catalog: always},
			{path: "/judges/{criterion}", template: "judge", load: loadJudge, catalog: always, keys: []string{"run"}},
		},
		home: []section{{order: 20, template: "home-judges", load: loadHomeJudges}},
		funcs: template.FuncMap{
			"judgesAnswer": view.JudgesAnswer, "judgeAnswer": view.JudgeAnswer, "trust": trustBadge,
			"score": func(e stats.Estimate) view.Figure {
				return view.IntervalFigure(e, func(x float64) string { return fmt.Sprintf("%.2f", x) })
			},
		},
	})
}

func trustBadge(trust label.Trust) badge {
	word := view.TrustCell(trust)
	return badge{toneNames[word.Tone], word.Text}
}

func loadJudges(r *request) (content, error) {
	statuses, err := r.app.JudgeStatuses(r.ctx)
	r.noteOutdated(statuses)
	return content{
		Title: "Judges", Detail: "How far each judge agrees with blind labels", Command: commandOf(notice.JudgesStatus.On()),
		Data: statuses.Judges,
	}, err
}

func loadHomeJudges(r *request) (any, error) {
	statuses, err := r.app.JudgeStatuses(r.ctx)
	doubtful := slices.DeleteFunc(slices.Clone(statuses.Judges), func(s label.JudgeStatus) bool {
		return s.Status != label.Stale && s.Trust != label.Uninformative
	})
	if statuses.HasRuns && len(doubtful) > 0 {
		return doubtful, nil
	}
	return nil, err
}

// judgePage sets a judge against one run's labels.
type judgePage struct {
	app.JudgeAudit
	RunTitle    string
	Runs        menu
	Reliability *chart
	Pager       pager
}

func loadJudge(r *request) (content, error) {
	criterion := r.PathValue("criterion")
	paging, err := r.paging(casesOnPage)
	if err != nil {
		return content{}, err
	}
	audit, err := r.app.AuditJudge(r.ctx, app.AuditJudgeRequest{Criterion: criterion, Run: r.FormValue("run"), Paging: paging, WithText: r.Text})
	if err != nil {
		return content{}, err
	}
	r.noteOutdated(audit)
	p := &judgePage{JudgeAudit: audit, RunTitle: r.runTitle(audit.Run), Runs: r.runMenu("run", "Whose labels", audit.Labelled, audit.Run)}
	v := content{
		Title: criterion, Crumbs: []anchor{{Title: "Judges", Path: "/judges"}}, Command: commandOf(notice.JudgesStatus.On()),
		Data: p,
	}
	if audit.CriterionReport == nil {
		return v, nil
	}
	v.Title, v.Detail, v.Command = audit.Judge+" on "+criterion, audit.Question, commandOf(notice.Report.On(audit.Run.Name))
	if audit.Named {
		v.Command = commandOf(notice.JudgesCompare.On(audit.Judge).With(notice.Arm, audit.Run.Name).With(notice.Criterion, criterion))
	}
	if audit.Calibration != nil {
		p.Reliability = reliabilityChart(audit.Calibration)
	}
	p.Pager, err = r.pager(audit.Disputed, paging.Size)
	return v, err
}

func reliabilityChart(calibration *stats.Calibration) *chart {
	c := newChart("The share that labels pass, against the judge's probability.", "The judge's probability of PASS", rateAxis(), "Share labelled PASS", rateAxis())
	c.join(0, 0, 1, 1, true)
	for _, bin := range calibration.Bins {
		c.plot(bin.MeanProbability, bin.PassRate, point{})
	}
	return c
}
