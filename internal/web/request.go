package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/project"
)

// request is what a page or an action works with.
type request struct {
	*http.Request
	// ctx names the actor, and merges their reads of the test split in its log.
	ctx     context.Context
	app     *app.App
	project *project.Project
	// outdated has the runs on the page that may not describe their arms.
	outdated []app.Outdated
	// unfinished has the runs on the page that are not complete.
	unfinished []app.Run
	// earlier has, by ID, the name of each run that is not its arm's latest.
	earlier map[string]string
	visitor
	// status is set by a page that is drawn although part of what it names was not found.
	status int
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

// resultOfRuns is a result that embeds [app.Freshness].
type resultOfRuns interface {
	Outdated() []app.Outdated
	Unfinished() []app.Run
}

// noteOutdated has the page warn, once each, of the runs in a result that are out of date or unfinished.
func (r *request) noteOutdated(result resultOfRuns) {
	for _, run := range result.Unfinished() {
		if !slices.ContainsFunc(r.unfinished, sameRun(run)) {
			r.unfinished = append(r.unfinished, run)
		}
	}
	for _, found := range result.Outdated() {
		if !slices.ContainsFunc(r.outdated, func(known app.Outdated) bool { return known.Run == found.Run }) {
			r.outdated = append(r.outdated, found)
		}
	}
}

// runRequest reads the run that the path names, and the parameters that narrow its cases.
func (r *request) runRequest() app.RunRequest {
	s := r.scope()
	return app.RunRequest{Name: r.PathValue("run"), Evaluation: r.FormValue("evaluation"), Split: s.Split, Tags: s.Tags, Period: s.Period}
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
	return withValues(r.URL.EscapedPath(), values)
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
