package web

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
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
		funcs: map[string]any{"score": func(e stats.Estimate) view.Figure {
			return view.IntervalFigure(e, func(x float64) string { return fmt.Sprintf("%.2f", x) })
		}},
	})
}

// judgeStatuses builds the project's judges to learn their IDs, and calls none.
func (r *request) judgeStatuses() ([]label.JudgeStatus, error) {
	judges, err := runner.New(r.project, r.store.Store, runner.Options{})
	if err != nil {
		return nil, err
	}
	statuses, err := label.Judges{Project: r.project, Store: r.store, Runner: judges}.Status(r.ctx)
	return statuses, errors.Join(err, judges.Close())
}

func loadJudges(r *request) (content, error) {
	statuses, err := r.judgeStatuses()
	return content{Title: "Judges", Detail: "How far each judge agrees with blind labels", Command: view.Command("judges", "status"), Data: statuses}, err
}

func loadHomeJudges(r *request) (any, error) {
	runs, err := r.latestRuns()
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	statuses, err := r.judgeStatuses()
	if statuses = slices.DeleteFunc(statuses, func(s label.JudgeStatus) bool { return s.Status != label.Stale }); len(statuses) == 0 {
		return nil, err
	}
	return statuses, err
}

// judgePage sets a judge against one run's labels.
type judgePage struct {
	Statuses []label.JudgeStatus
	Run      store.Run
	Runs     menu
	// CriterionReport is nil if no run has labels for the criterion.
	*report.CriterionReport
	Uniform     bool
	Calibration *stats.Calibration
	Reliability *chart
	Disputes    []dispute
	Pager       pager
}

type dispute struct {
	cases.Case
	Verdict cases.CaseVerdict
	Path    string
}

func loadJudge(r *request) (content, error) {
	criterion := r.PathValue("criterion")
	v := content{Title: criterion, Crumbs: []anchor{{Title: "Judges", Path: "/judges"}}, Command: view.Command("judges", "status")}
	statuses, err := r.judgeStatuses()
	if err != nil {
		return v, err
	}
	p := &judgePage{Statuses: slices.DeleteFunc(statuses, func(s label.JudgeStatus) bool { return s.Criterion != criterion })}
	if v.Data, err = p, p.chooseRun(r, criterion); err == nil && p.CriterionReport != nil {
		v.Title, v.Detail, v.Command = p.Judge+" on "+criterion, p.Question, view.Command("report", p.Run.Name)
		if _, named := r.project.Judges[p.Judge]; named {
			v.Command = view.Command("judges", "compare", p.Judge, "--arm", p.Run.Name, "--criterion", criterion)
		}
		return v, p.audit(r)
	}
	if err == nil && len(p.Statuses) == 0 {
		err = notFound("no judge answers a criterion called %q", criterion)
	}
	return v, err
}

// chooseRun takes the run that was asked for, or else the one with the most labels.
func (p *judgePage) chooseRun(r *request, criterion string) error {
	runs, err := r.latestRuns()
	if err != nil {
		return err
	}
	var asked store.Run
	if name := r.FormValue("run"); name != "" {
		if asked, err = r.store.ResolveOne(r.ctx, name, ""); err != nil {
			return err
		}
		runs = append(slices.DeleteFunc(runs, sameRun(asked)), asked)
	}
	var labelled []store.Run
	for _, run := range runs {
		if !slices.ContainsFunc(run.Manifest.Criteria, func(c evidence.GradedCriterion) bool { return c.Criterion.Name == criterion }) {
			continue
		}
		report, err := report.OfRun(r.ctx, r.store, run, results.Filter{}, readingResults)
		if err != nil {
			return err
		}
		c := report.Criterion(criterion)
		if c == nil || c.Agreement == nil {
			continue
		}
		labelled = append(labelled, run)
		if p.CriterionReport == nil || run.Name == asked.Name || c.Agreement.Labels.Count > p.Agreement.Labels.Count {
			p.Run, p.CriterionReport = run, c
		}
	}
	p.Runs = runMenu("run", "Whose labels", labelled, p.Run)
	return nil
}

func (p *judgePage) audit(r *request) error {
	audit, err := results.Derive(r.ctx, r.store, "audit "+p.Criterion, []store.Run{p.Run}, results.Filter{}, readingResults,
		func(_ context.Context, t []*results.Table) (label.Audit, error) {
			return label.AuditJudge(t[0], t[0].Criterion(p.Criterion))
		})
	if err != nil {
		return err
	}
	if p.Calibration = audit.Calibration; p.Calibration != nil {
		p.Reliability = newChart("The share that labels pass, against the judge's probability.", "The judge's probability of PASS", rateAxis(), "Share labelled PASS", rateAxis())
		p.Reliability.join(0, 0, 1, 1, true)
		for _, bin := range p.Calibration.Bins {
			p.Reliability.plot(bin.MeanProbability, bin.PassRate, point{})
		}
	}
	t, err := r.store.Whole(r.ctx, p.Run)
	if err != nil {
		return err
	}
	if sample := t.Criterion(p.Criterion).Sample; sample != nil {
		p.Uniform = sample.Uniform
	}
	if p.Pager, err = r.pager(len(audit.Disputed), casesOnPage); err != nil || !r.Text {
		return err
	}
	rows := audit.Disputed[p.Pager.Offset:p.Pager.Last]
	for c, err := range cases.Read(r.ctx, t, r.store.Store, rows, readingCases) {
		if err != nil {
			return err
		}
		row := t.Rows[rows[0]]
		rows = rows[1:]
		if at := slices.IndexFunc(c.Verdicts, func(v cases.CaseVerdict) bool { return v.Criterion == p.Criterion }); at >= 0 && c.Trace != nil {
			p.Disputes = append(p.Disputes, dispute{c, c.Verdicts[at], query(traceLink(c.Run, c.TraceID.Short()), "row", rowKey(row))})
		}
	}
	return nil
}
