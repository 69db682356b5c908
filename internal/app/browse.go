package app

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/summary"
)

// The purposes under which a browsing reader's reads of the test split are logged.
const (
	BrowsingResults = "web: results"
	browsingCases   = "web: cases"
)

// AsVisitor returns the context of someone who browses. Their labels, reviews and reads
// carry their name, and the reads of one visit share an entry in the log of test reads.
func AsVisitor(ctx context.Context, name string) context.Context {
	return store.WithMergedReads(store.WithActor(ctx, name), browsingCases)
}

// SystemUser is the name that work carries outside [AsVisitor].
func SystemUser() string { return store.Actor(context.Background()) }

// RunRequest names one run, and the part of its cases to read. The fields are as in [Selection].
type RunRequest struct {
	Name, Evaluation, Split string
	Tags                    []string
	Period
}

func (r RunRequest) selection() Selection {
	return Selection{Names: []string{r.Name}, Evaluation: r.Evaluation, Split: r.Split, Tags: r.Tags}
}

// RunDetail is the report on one run, whether or not it is complete.
type RunDetail struct {
	Run    Run
	Report summary.RunReport
	// Open is true if the run is still going, or was cut short.
	Open bool
	// Peers are the latest runs of the other arms on its evaluation, and its own arm's other runs.
	Peers []Run
	Freshness
}

// RunDetail is [App.Report] for someone who browses one run.
func (a *App) RunDetail(ctx context.Context, request RunRequest) (RunDetail, error) {
	return a.runDetail(ctx, request, "")
}

func (a *App) runDetail(ctx context.Context, request RunRequest, by string) (RunDetail, error) {
	filter, err := request.selection().filter()
	if err != nil {
		return RunDetail{}, err
	}
	period, err := request.parse()
	if err != nil {
		return RunDetail{}, err
	}
	run, err := a.runNamed(ctx, request.Name, request.Evaluation)
	if err != nil {
		return RunDetail{}, err
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return RunDetail{}, err
	}
	detail := RunDetail{Run: run, Open: run.State == store.RunOpen, Freshness: a.freshness(ctx, run)}
	if detail.Report, err = report.OfRunWith(ctx, st, run, report.Options{Filter: filter, Period: period, By: by, Purpose: BrowsingResults}); err != nil {
		return RunDetail{}, err
	}
	detail.Peers, err = a.peersOf(ctx, run)
	return detail, err
}

// Overview has the reports on the arms' latest runs, grouped by evaluation.
type Overview struct {
	Evaluations []summary.Report
	// Earlier names the runs that stand in for their arm's latest, which is open.
	Earlier []string
	Freshness
}

// Overview is [App.Report] of every arm, for someone who browses. A run that is open has
// no figures to rely on, so its arm's last complete run stands in, if there is one. It may be empty.
func (a *App) Overview(ctx context.Context) (Overview, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return Overview{}, err
	}
	runs, err := a.latestRunsIfAny(ctx)
	if err != nil {
		return Overview{}, err
	}
	overview := Overview{Freshness: a.freshness(ctx, runs...)}
	places := map[string]int{}
	for _, run := range runs {
		if run.State == store.RunOpen {
			if run, err = lastComplete(ctx, st.Store, run.Manifest); err != nil {
				return Overview{}, err
			}
			if run.Row == 0 {
				continue
			}
			overview.Earlier = append(overview.Earlier, run.Name)
		}
		measured, err := report.OfRun(ctx, st, run, results.Filter{}, BrowsingResults)
		if err != nil {
			return Overview{}, err
		}
		place, known := places[measured.Evaluation]
		if !known {
			place = len(overview.Evaluations)
			places[measured.Evaluation] = place
			overview.Evaluations = append(overview.Evaluations, summary.Report{})
		}
		overview.Evaluations[place].Runs = append(overview.Evaluations[place].Runs, measured)
	}
	return overview, nil
}

// lastComplete returns the newest complete run of a manifest's arm and evaluation, or the zero run.
func lastComplete(ctx context.Context, st *store.Store, like evidence.Manifest) (Run, error) {
	runs, err := st.RunsOf(ctx, like.Arm)
	for _, run := range runs {
		if m := run.Manifest; run.State == store.RunComplete && m.Evaluation == like.Evaluation && !m.IsRegression() {
			return run, err
		}
	}
	return Run{}, err
}

// LatestRuns lists each arm's latest run of each evaluation, in the project's order of
// arms, for a reader to choose among. It may be empty.
func (a *App) LatestRuns(ctx context.Context) ([]Run, error) { return a.latestRunsIfAny(ctx) }

// RunsToCompare is [App.LatestRuns], and then the newest few earlier runs of the arms that some runs are of.
func (a *App) RunsToCompare(ctx context.Context, chosen ...Run) ([]Run, error) {
	const mostOfAnArm = 10
	_, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := a.latestRunsIfAny(ctx)
	if err != nil {
		return nil, err
	}
	for _, run := range chosen {
		h, err := historyOf(ctx, st.Store, run)
		if err != nil {
			return nil, err
		}
		for _, earlier := range h[:min(len(h), mostOfAnArm)] {
			if !hasRun(runs, earlier) {
				runs = append(runs, earlier)
			}
		}
	}
	return runs, nil
}

// peersOf returns the other runs on a run's evaluation that a reader may set beside it.
func (a *App) peersOf(ctx context.Context, run Run) ([]Run, error) {
	offered, err := a.RunsToCompare(ctx, run)
	return slices.DeleteFunc(offered, func(other Run) bool {
		return other.Row == run.Row || other.Manifest.Evaluation != run.Manifest.Evaluation
	}), err
}

// Warm reads the latest runs into the cache of [Options.KeepResults], ahead of the first
// reader. It logs no read, and leaves any fault for a later operation to report.
func (a *App) Warm(ctx context.Context) {
	const most = 20
	_, st, err := a.open(ctx)
	if err != nil {
		return
	}
	runs, _ := st.Runs(ctx)
	runs = store.Latest(runs)
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for _, run := range runs[max(len(runs)-most, 0):] {
		if run.State == store.RunComplete && ctx.Err() == nil {
			reading.Go(func() error {
				_, _ = st.Whole(ctx, run)
				_, _ = st.Progress(ctx, run)
				return nil
			})
		}
	}
	_ = reading.Wait() // none fails
}
