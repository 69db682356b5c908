package app

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// sincePrevious compares each complete run with the one before it. An evaluation stands
// without that, so a fault in it is only mentioned.
func (a *App) sincePrevious(ctx context.Context, runs []Run) (since []summary.SincePrevious) {
	_, st, err := a.open(ctx)
	var stored []Run
	if err == nil {
		stored, err = st.Runs(ctx)
	}
	if err != nil {
		a.notify(notice.New(notice.StoreTrouble, "", "Could not read the earlier runs: %v", err))
		return nil
	}
	all, latest := historiesOf(stored), store.Latest(stored)
	for _, run := range runs {
		h := all.of(run)
		if run.State != store.RunComplete || len(h) < 2 || h[0].Row != run.Row {
			continue
		}
		evaluation := ""
		if slices.ContainsFunc(latest, func(other Run) bool { return other.Manifest.Arm == run.Manifest.Arm && other.Row != run.Row }) {
			evaluation = run.Manifest.Evaluation
		}
		since = append(since, a.compareLatest(ctx, h, evaluation))
	}
	return since
}

// compareLatest compares the first two runs of a history. The evaluation is empty unless the arm has several.
func (a *App) compareLatest(ctx context.Context, h history, evaluation string) summary.SincePrevious {
	run, previous := h[0], h[1]
	since := summary.SincePrevious{Run: run.Name, Previous: h.nameAt(1), Changes: report.Changes(previous, run)}
	if previous.State != store.RunComplete || len(since.Changes) == 0 {
		if previous.State != store.RunComplete {
			since.NotCompared = "it is incomplete"
		}
		if place := h.lastDifferent(); place > 0 {
			since.Action = new(notice.Compare.On(h.nameAt(place), h.nameAt(0)).With(notice.Evaluation, evaluation))
		}
		return since
	}

	comparison, err := a.compareNamed(ctx, Selection{Names: []string{h.nameAt(1), h.nameAt(0)}, Evaluation: evaluation})
	switch {
	case err == nil:
		since.Comparison = &comparison
		since.Action = new(notice.Compare.On(h.nameAt(0)).With(notice.Evaluation, evaluation))
	case notice.CodeOf(err) == notice.Mismatch:
		since.NotCompared = "they were not judged alike"
		since.Action = new(notice.Judge.With(notice.Arm, h.nameAt(1)).With(notice.Evaluation, evaluation))
	default:
		since.NotCompared = err.Error()
	}
	return since
}

// lastDifferent returns the place of the newest complete run that differs from the latest, or -1.
func (h history) lastDifferent() int {
	return slices.IndexFunc(h, func(run Run) bool {
		return run.State == store.RunComplete && len(report.Changes(run, h[0])) > 0
	})
}

// compareNamed is [App.Compare] with its defaults, for runs that need no check of their freshness.
func (a *App) compareNamed(ctx context.Context, selection Selection) (summary.Comparison, error) {
	s, err := a.resolveSides(ctx, Comparing{Selection: selection}.loggedAs(notice.Compare), leaderAndStart)
	if err != nil {
		return summary.Comparison{}, err
	}
	tables, err := s.load(ctx)
	if err != nil {
		return summary.Comparison{}, err
	}
	return s.compare(ctx, tables, nil, 0)
}
