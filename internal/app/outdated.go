package app

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// Outdated says that a run is not known to be of its arm as the arm now stands.
type Outdated = summary.Outdated

// Freshness is part of every result that draws on an arm's latest run.
type Freshness struct {
	OutOfDate []Outdated `json:"out_of_date,omitempty"`
	// unfinished are the runs behind the result that are not complete.
	unfinished []Run
}

// Outdated returns the runs that are out of date.
func (f Freshness) Outdated() []Outdated { return f.OutOfDate }

// Unfinished returns the runs that are not complete, for [App.Progress].
func (f Freshness) Unfinished() []Run { return f.unfinished }

// merged returns the runs that are out of date or unfinished in either.
func (f Freshness) merged(more Freshness) Freshness {
	all := slices.Clone(f.OutOfDate)
	for _, found := range more.OutOfDate {
		if !slices.ContainsFunc(all, func(known Outdated) bool { return known.Run == found.Run }) {
			all = append(all, found)
		}
	}
	return Freshness{OutOfDate: all, unfinished: slices.Concat(f.unfinished, more.unfinished)}
}

// freshness checks those of the runs that are their arm's latest. A result stands
// without the check, so a fault in it is only mentioned.
func (a *App) freshness(ctx context.Context, runs ...Run) (f Freshness) {
	for _, run := range runs {
		if isUnfinished(run) {
			f.unfinished = append(f.unfinished, run)
		}
	}
	p, st, err := a.open(ctx)
	if err == nil {
		f.OutOfDate, err = runner.CheckLatest(ctx, p, st.Store, runs...)
	}
	if err != nil {
		a.notify(notice.New(notice.StoreTrouble, "", "Could not check whether the runs are up to date: %v", err))
	}
	return f
}

// startFreshness is [App.freshness] beside other work, since it may read the data files.
// The caller must call what it returns.
func (a *App) startFreshness(ctx context.Context, runs ...Run) (wait func() Freshness) {
	found := make(chan Freshness, 1)
	go func() { found <- a.freshness(ctx, runs...) }()
	return func() Freshness { return <-found }
}
