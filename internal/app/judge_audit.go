package app

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// AuditJudgeRequest asks how a criterion's judge agrees with a run's labels.
type AuditJudgeRequest struct {
	Criterion string
	// Run names an arm or a run. The default is a run on which the judge is not to be
	// trusted, or else the one with the most labels.
	Run string
	// Paging chooses among the disagreements, which are read only WithText.
	Paging
	WithText bool
}

// JudgeAudit sets a judge's stored verdicts against one run's labels.
type JudgeAudit struct {
	Statuses []label.JudgeStatus
	// Labelled are the runs that have labels for the criterion, and Run is the chosen one.
	Labelled []Run
	Run      Run
	// CriterionReport is nil if no run has labels for the criterion.
	*summary.CriterionReport
	// Named is true if the judge is one of those under judges: in the project's file.
	Named bool
	// Uniform is true if every trace had the same chance of being labelled.
	Uniform bool
	// Calibration is nil for a judge that gives no probabilities.
	Calibration *stats.Calibration
	// Disputed counts the dev split's disagreements, of which Disputes is one page.
	Disputed int
	// DevLabels counts the labels among which they were looked for.
	DevLabels int
	Disputes  []Dispute
	Freshness
}

// Dispute is a case on which a judge and a label differ.
type Dispute struct {
	cases.Case
	Verdict cases.CaseVerdict
	// Row tells the case from others of its run that have the same trace.
	Row string
}

// AuditJudge measures a criterion's judge against labels, and calls nothing.
func (a *App) AuditJudge(ctx context.Context, request AuditJudgeRequest) (audit JudgeAudit, _ error) {
	p, st, err := a.open(ctx)
	if err != nil {
		return audit, err
	}
	statuses, err := a.judgeStatuses(ctx)
	if err != nil {
		return audit, err
	}
	audit.Statuses = slices.DeleteFunc(statuses, func(s label.JudgeStatus) bool { return s.Criterion != request.Criterion })
	runs, err := a.latestRunsIfAny(ctx)
	if err != nil {
		return audit, err
	}
	earlier, err := earlierLabelledRuns(ctx, st, audit.Statuses)
	if err != nil {
		return audit, err
	}
	runs = append(runs, earlier...)
	preferred := leastTrustedRun(audit.Statuses)
	if request.Run != "" {
		asked, err := a.runNamed(ctx, request.Run, "")
		if err != nil {
			return audit, err
		}
		preferred = asked.Name
		runs = append(slices.DeleteFunc(runs, func(run Run) bool { return run.Name == asked.Name }), asked)
	}
	if err := audit.chooseRun(ctx, st, request.Criterion, runs, preferred); err != nil {
		return audit, err
	}
	audit.Freshness = a.freshness(ctx, runs...)
	if audit.CriterionReport != nil {
		_, audit.Named = p.Judges[audit.Judge]
		err := audit.measure(ctx, st, request)
		return audit, err
	}
	if len(audit.Statuses) == 0 {
		return audit, notice.Errorf(notice.NotFound, "no judge answers a criterion called %q: name one that has a judge in assay.yaml", request.Criterion)
	}
	return audit, nil
}

// earlierLabelledRuns returns the runs that measure a judge in place of their arm's latest.
func earlierLabelledRuns(ctx context.Context, st *results.Store, statuses []label.JudgeStatus) (runs []Run, _ error) {
	for _, s := range statuses {
		for _, record := range s.Arms {
			if !record.Earlier {
				continue
			}
			run, err := st.Run(ctx, record.Run)
			if err != nil {
				return nil, err
			}
			runs = append(runs, run)
		}
	}
	return runs, nil
}

// leastTrustedRun names a run on which labels show that a judge is not to be trusted, or is empty.
func leastTrustedRun(statuses []label.JudgeStatus) string {
	for _, s := range statuses {
		if s.Trust == label.Uninformative || s.Trust == label.NeedsCorrection {
			return s.Arms[0].Run
		}
	}
	return ""
}

// chooseRun takes the preferred run if labels measure the judge on it, or else the one with the most labels.
func (audit *JudgeAudit) chooseRun(ctx context.Context, st *results.Store, criterion string, runs []Run, preferred string) error {
	for _, run := range runs {
		if !slices.ContainsFunc(run.Manifest.Criteria, func(c evidence.GradedCriterion) bool { return c.Criterion.Name == criterion }) {
			continue
		}
		measured, err := report.OfRun(ctx, st, run, results.Filter{}, BrowsingResults)
		if err != nil {
			return err
		}
		c := measured.Criterion(criterion)
		if c == nil || c.Agreement == nil {
			continue
		}
		audit.Labelled = append(audit.Labelled, run)
		if audit.CriterionReport == nil || run.Name == preferred || audit.Run.Name != preferred && c.Agreement.Labels.Count > audit.Agreement.Labels.Count {
			audit.Run, audit.CriterionReport = run, c
		}
	}
	return nil
}

// measure adds the calibration and the disagreements of the chosen run.
func (audit *JudgeAudit) measure(ctx context.Context, st *results.Store, request AuditJudgeRequest) error {
	criterion := request.Criterion
	found, err := results.Derive(ctx, st, "audit "+criterion, []Run{audit.Run}, results.Filter{}, BrowsingResults,
		func(_ context.Context, t []*results.Table) (label.Audit, error) {
			return label.AuditJudge(t[0], t[0].Criterion(criterion))
		})
	if err != nil {
		return err
	}
	t, err := st.Whole(ctx, audit.Run)
	if err != nil {
		return err
	}
	sample := t.Criterion(criterion).Sample
	audit.Calibration, audit.Disputed, audit.Uniform = found.Calibration, len(found.Disputed), sample != nil && sample.Uniform
	audit.DevLabels = found.DevLabels
	rows, err := pageOf(found.Disputed, request.Paging)
	if err != nil || !request.WithText {
		return err
	}
	next := 0
	for c, err := range cases.Read(ctx, t, st.Store, rows, browsingCases) {
		if err != nil {
			return err
		}
		row := t.Rows[rows[next]]
		next++
		if at := slices.IndexFunc(c.Verdicts, func(v cases.CaseVerdict) bool { return v.Criterion == criterion }); at >= 0 && c.Trace != nil {
			audit.Disputes = append(audit.Disputes, Dispute{c, c.Verdicts[at], cases.KeyOf(row)})
		}
	}
	return nil
}
