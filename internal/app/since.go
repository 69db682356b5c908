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

// compareLatest compares the latest run of a history with its previous one. The evaluation is empty unless the arm has several.
func (a *App) compareLatest(ctx context.Context, h history, evaluation string) summary.SincePrevious {
	before := h.previousOf(0)
	run, previous := h[0], h[before]
	since := summary.SincePrevious{Run: run.Name, Previous: h.nameAt(before), Changes: report.Changes(previous, run)}
	if previous.State != store.RunComplete || len(since.Changes) == 0 {
		if previous.State != store.RunComplete {
			since.NotCompared = "it is incomplete"
		}
		if place := h.lastDifferent(0); place > 0 {
			since.Action = new(notice.Compare.On(h.nameAt(place), h.nameAt(0)).With(notice.Evaluation, evaluation))
		}
		return since
	}

	comparison, err := a.compareNamed(ctx, Selection{Names: []string{h.nameAt(before), h.nameAt(0)}, Evaluation: evaluation})
	switch {
	case err == nil:
		since.Comparison = &comparison
		since.Action = new(notice.Compare.On(h.nameAt(0)).With(notice.Evaluation, evaluation))
		if since.OnlyCasesAreNew() {
			since.Action = new(notice.Runs.On(h.nameAt(0)))
		}
	case notice.CodeOf(err) == notice.Mismatch:
		since.NotCompared = "they were not judged alike"
		since.Action = new(notice.Judge.With(notice.Arm, h.nameAt(before)).With(notice.Evaluation, evaluation))
	default:
		since.NotCompared = err.Error()
	}
	return since
}

// previousOf returns the place of the run to compare with the one at a place, which is not the oldest.
// That is the next, unless it is the same version on other cases, or unfinished: neither a trial
// on a sample nor an outage must hide what the change before it did.
func (h history) previousOf(place int) int {
	if !h.finishesPrevious(place) && !isTrial(report.Changes(h[place+1], h[place])) {
		return place + 1
	}
	return max(place+1, h.lastDifferent(place))
}

// finishesPrevious reports whether the run before a place is of the same version, and unfinished.
func (h history) finishesPrevious(place int) bool {
	return h[place+1].State != store.RunComplete && len(apartFromGrading(report.Changes(h[place+1], h[place]))) == 0
}

// isTrial reports whether two runs with these changes are one version on different samples or
// splits. How they were judged does not count, since judging either again would change that.
func isTrial(changes []summary.Change) bool {
	return summary.OnlyCasesDiffer(apartFromGrading(changes))
}

func apartFromGrading(changes []summary.Change) []summary.Change {
	ofGrading := []summary.Changed{summary.ChangedCriterion, summary.ChangedJudge, summary.ChangedMetric, summary.ChangedVerdicts}
	return slices.DeleteFunc(slices.Clone(changes), func(c summary.Change) bool { return slices.Contains(ofGrading, c.What) })
}

// lastDifferent returns the place of the newest complete run before a place that differs
// in more than its split or sample, or -1.
func (h history) lastDifferent(place int) int {
	for earlier := place + 1; earlier < len(h); earlier++ {
		changes := report.Changes(h[earlier], h[place])
		if h[earlier].State == store.RunComplete && len(changes) > 0 && !isTrial(changes) {
			return earlier
		}
	}
	return -1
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
