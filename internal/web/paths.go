package web

import (
	"slices"

	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/notice"
)

// pathOf returns the page that does an action, or "" if none does just what it asks.
func pathOf(a notice.Action) string {
	names := a.Subject
	if a.Code == notice.Report || a.Code == notice.LabelsDraw {
		names = slices.Concat(names, a.Values(notice.Arm))
	}
	if slices.ContainsFunc(names, isPlaceholder) {
		return ""
	}
	for _, d := range destinations {
		if d.operation == a.Code && d.names == len(names) && d.fits(a) {
			return d.path(names, a)
		}
	}
	return ""
}

// isPlaceholder reports whether advice leaves a name for the user to fill in.
func isPlaceholder(name string) bool {
	return slices.Contains([]string{"ARM", "RUN", "NAME", "CODE", "MODE"}, name)
}

// destination is a page that does an operation on a number of names.
type destination struct {
	operation notice.Operation
	names     int
	// options are those that the page can take, once each.
	options []notice.Option
	path    func(names []string, a notice.Action) string
}

func (d destination) fits(a notice.Action) bool {
	return !slices.ContainsFunc(a.Arguments, func(argument notice.Argument) bool {
		return !slices.Contains(d.options, argument.Option) || len(a.Values(argument.Option)) > 1 || isPlaceholder(argument.Value)
	})
}

var destinations = []destination{
	{notice.Runs, 0, nil, under("runs")},
	{notice.Report, 0, nil, func([]string, notice.Action) string { return "/" }},
	{notice.Report, 1, []notice.Option{notice.Arm, notice.Evaluation, notice.Split, notice.Tag}, under("runs")},
	{notice.Show, 1, []notice.Option{notice.Evaluation, notice.Split, notice.Tag, notice.Criterion, notice.All, notice.OnlyFailed}, casesPath},
	{notice.Show, 2, nil, func(names []string, _ notice.Action) string { return traceLink(names[0], names[1]) }},
	{notice.Compare, 2, []notice.Option{notice.Evaluation, notice.Split, notice.Tag}, comparisonPath},
	{notice.Leaderboard, 0, []notice.Option{notice.Evaluation, notice.Split, notice.Tag, notice.Measure}, under("leaderboard")},
	// The page takes the place of the sheet, so it needs no file and no size.
	{notice.LabelsDraw, 0, []notice.Option{notice.Out, notice.Count}, under("label")},
	{notice.LabelsDraw, 1, []notice.Option{notice.Arm, notice.Out, notice.Count, notice.Evaluation, notice.Criterion, notice.Versus}, under("label")},
	{notice.JudgesStatus, 0, nil, under("judges")},
	{notice.ReviewNext, 0, nil, under("review")},
	{notice.ReviewNext, 1, []notice.Option{notice.Evaluation, notice.Basis}, under("review")},
	{notice.Failures, 0, nil, under("failures")},
	{notice.FailuresIncidents, 0, nil, under("failures", "incidents")},
	{notice.FailuresGaps, 0, nil, under("failures", "gaps")},
	{notice.FailuresSuggest, 0, nil, under("failures", "suggestions")},
	{notice.FailuresShow, 1, nil, under("failures", "modes")},
	{notice.Findings, 0, nil, under("findings")},
	{notice.FindingsShow, 1, nil, under("findings")},
	{notice.Goals, 0, []notice.Option{notice.Goal}, goalPath},
}

// under returns the path that has the names after some segments.
func under(segments ...string) func([]string, notice.Action) string {
	return func(names []string, a notice.Action) string {
		return query(link(slices.Concat(segments, names)...), parameters(a)...)
	}
}

// casesPath takes every option of a list of cases, most of which are parameters of the same name.
func casesPath(names []string, a notice.Action) string {
	var pairs []string
	for _, argument := range a.Arguments {
		switch name := string(argument.Option); {
		case slices.Contains(cases.States(), name):
			pairs = append(pairs, "state", name)
		case argument.Option == notice.AsJudged:
			pairs = append(pairs, name, "on")
		default:
			pairs = append(pairs, name, argument.Value)
		}
	}
	return query(link("runs", names[0], "cases"), pairs...)
}

func comparisonPath(names []string, a notice.Action) string {
	return query("/compare", append(parameters(a), "a", names[0], "b", names[1])...)
}

func goalPath(_ []string, a notice.Action) string {
	return link(append([]string{"goals"}, a.Values(notice.Goal)...)...)
}

// parameters returns the names and values of the options that pages read from the query.
func parameters(a notice.Action) (pairs []string) {
	for _, option := range []notice.Option{notice.Evaluation, notice.Split, notice.Tag, notice.Measure, notice.Criterion, notice.Versus, notice.Basis} {
		pairs = append(pairs, string(option), a.Value(option))
	}
	return pairs
}
