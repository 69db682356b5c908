package web

import (
	"html/template"
	"net/url"
	"strings"
)

// feature is a group of pages. Every field is optional.
type feature struct {
	nav     navEntry
	pages   []page
	actions []action
	home    []section
	funcs   template.FuncMap
}

var features []feature

func register(f feature) { features = append(features, f) }

// navEntry is a link in the bar at the top, marked on its feature's pages.
type navEntry struct {
	Title, Path string
	Order       int
	// Writes hides the link from those who cannot label or review.
	Writes bool
	// Shown, if set, says whether the project has anything behind the link.
	Shown func(*request) bool
}

// page answers a GET.
type page struct {
	// path is a pattern of [http.ServeMux], without a method.
	path, template string
	load           func(*request) (content, error)
	// writes refuses those who cannot label or review.
	writes  bool
	catalog inclusion
	// keys are the query parameters that the static site follows. A link with
	// any other is plain text there.
	keys []string
}

// inclusion says when a page is part of the static site.
type inclusion int

const (
	never inclusion = iota
	withText
	always
)

// action answers a POST from someone who may write.
type action struct {
	path string
	// do returns a [redirect], or a value to send as JSON.
	do func(*request) (any, error)
}

// redirect is the page to show after an action.
type redirect string

// section is a part of the home page, left out if load returns nil.
type section struct {
	order    int
	template string
	load     func(*request) (any, error)
}

// content is a loaded page.
type content struct {
	Title string
	// Detail is a quiet line under the title.
	Detail string
	// Crumbs lead to the page, above its title.
	Crumbs []anchor
	// Tabs are the sibling pages, under its title.
	Tabs []anchor
	// Command prints the same numbers. Build it with [commandOf].
	Command string
	// Script is a module in static that the page needs.
	Script string
	// Live has the page's content fetched again every few seconds.
	Live bool
	// Bare leaves the heading to the template.
	Bare bool
	Data any
}

// anchor is a link.
type anchor struct {
	Title, Path string
	Current     bool
}

// link joins escaped segments into a path on this site.
func link(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		path.WriteString("/" + url.PathEscape(segment))
	}
	return path.String()
}

// query adds names and values to a path, leaving out those with an empty value.
func query(path string, pairs ...string) string {
	values := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values.Add(pairs[i], pairs[i+1])
		}
	}
	if len(values) == 0 {
		return path
	}
	return path + "?" + values.Encode()
}

// traceLink leads to a trace of a run, given six or more digits of its ID.
func traceLink(run, trace string) string { return link("runs", run, "traces", trace) }
