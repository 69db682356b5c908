package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// request is what a page or an action works with.
type request struct {
	*http.Request
	// ctx names the actor, and merges their reads of the test split in its log.
	ctx     context.Context
	app     *app.App
	project *project.Project
	// store keeps the tables and reports of finished runs.
	store  *results.Store
	queues *queues
	// consulted has the runs that the page has drawn on.
	consulted *store.Consulted
	// outdated has the runs on the page that may not describe their arms.
	outdated []app.Outdated
	visitor
	// problem says why the project's files could not be read again.
	problem error
}

// visitor is who a page is drawn for.
type visitor struct {
	// Actor is the name that labels, reviews and reads carry.
	Actor string
	// Source is that of their labels and reviews: a person, unless a model drives the browser.
	Source evidence.Source
	// Shared is true if they signed in with a token.
	Shared   bool
	CanWrite bool
	// Static is true for the static site, and Text false if that leaves out the
	// text of cases.
	Static, Text bool
}

// The purposes under which reads of the test split are logged.
const (
	readingResults = "web: results"
	readingCases   = "web: cases"
)

// noteOutdated has the page warn, once each, of the runs in a result that are out of date.
func (r *request) noteOutdated(result interface{ Outdated() []app.Outdated }) {
	for _, found := range result.Outdated() {
		if !slices.ContainsFunc(r.outdated, func(known app.Outdated) bool { return known.Run == found.Run }) {
			r.outdated = append(r.outdated, found)
			if run, err := r.store.Run(r.ctx, found.Run); err == nil {
				store.Consult(r.ctx, run)
			}
		}
	}
}

// runRequest reads the run that the path names, and the parameters that narrow its cases.
func (r *request) runRequest() app.RunRequest {
	request := app.RunRequest{Name: r.PathValue("run"), Evaluation: r.FormValue("evaluation"), Split: r.FormValue("split")}
	if tag := r.FormValue("tag"); tag != "" {
		request.Tags = []string{tag}
	}
	return request
}

// run returns the run that a path names, by its ID or its arm.
func (r *request) run() (store.Run, error) {
	return r.store.ResolveOne(r.ctx, r.PathValue("run"), r.FormValue("evaluation"))
}

// latestRuns is [request.offeredRuns] for a page that shows their results.
func (r *request) latestRuns() ([]store.Run, error) {
	runs, err := r.offeredRuns()
	store.Consult(r.ctx, runs...)
	return runs, err
}

// offeredRuns returns each arm's latest run of each evaluation, in the project's
// order of arms. Runs against a label set are left to their goal's page.
func (r *request) offeredRuns() ([]store.Run, error) {
	runs, err := r.store.Runs(r.ctx)
	arms := r.project.Arms.Names()
	place := func(run store.Run) int { return slices.Index(arms, run.Manifest.Arm) }
	runs = store.OfArms(store.OfEvaluation(store.Latest(runs), ""), arms)
	slices.SortStableFunc(runs, func(a, b store.Run) int { return cmp.Compare(place(a), place(b)) })
	return runs, err
}

// filter reads the parameters split and tag.
func (r *request) filter() (filter results.Filter, err error) {
	if split := r.FormValue("split"); split != "" {
		if err := filter.Split.UnmarshalText([]byte(split)); err != nil {
			return filter, invalid(err)
		}
	}
	if tag := r.FormValue("tag"); tag != "" {
		filter.Tags = []string{tag}
	}
	return filter, nil
}

// number reads a parameter that counts, and is 0 if absent.
func (r *request) number(name string) (int, error) {
	text := r.FormValue(name)
	if text == "" {
		return 0, nil
	}
	n, err := strconv.ParseUint(text, 10, 24)
	if err != nil {
		return 0, invalid(fmt.Errorf("%s is %q, and must be a whole number", name, text))
	}
	return int(n), nil
}

// changed links to this page with a parameter set, or removed if the value is
// empty. It starts again from the first page.
func (r *request) changed(name, value string) string {
	values := r.URL.Query()
	values.Del("page")
	values.Set(name, value)
	for key := range values {
		if values.Get(key) == "" {
			values.Del(key)
		}
	}
	if len(values) == 0 {
		return r.URL.EscapedPath()
	}
	return r.URL.EscapedPath() + "?" + values.Encode()
}

// choices links to this page with each value of a parameter. The first title
// stands for no value.
func (r *request) choices(name, none string, values ...string) []anchor {
	current := r.FormValue(name)
	anchors := []anchor{{none, r.changed(name, ""), current == ""}}
	for _, value := range values {
		anchors = append(anchors, anchor{value, r.changed(name, value), current == value})
	}
	return anchors
}

// among is [request.choices] for a parameter that always has a value. There are
// none to make among fewer than two.
func (r *request) among(name, current string, values []string) (anchors []anchor) {
	for _, value := range values {
		anchors = append(anchors, anchor{value, r.changed(name, value), current == value})
	}
	if len(anchors) < 2 {
		return nil
	}
	return anchors
}

func (r *request) splitChoices() []anchor {
	return r.choices("split", "all splits", string(evidence.Train), string(evidence.Dev), string(evidence.Test))
}

// filterFlags adds to a command's arguments the flags that give a filter.
func filterFlags(filter results.Filter, args ...string) []string {
	if filter.Split != "" {
		args = append(args, "--split", string(filter.Split))
	}
	for _, tag := range filter.Tags {
		args = append(args, "--tag", tag)
	}
	return args
}
