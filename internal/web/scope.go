package web

import (
	"net/url"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// scope is the split, the tags and the period to which a page is narrowed. Its links keep them.
type scope struct {
	Split string
	// Tags must all be on a case.
	Tags []string
	app.Period
}

// all returns the values of a parameter that may be given several times.
func (r *request) all(name string) []string {
	return slices.DeleteFunc(r.URL.Query()[name], func(value string) bool { return value == "" })
}

func (r *request) scope() scope {
	values := r.URL.Query()
	return scope{Split: values.Get("split"), Tags: r.all("tag"), Period: app.Period{Since: values.Get("since"), Until: values.Get("until")}}
}

// scopeOf reads the arguments with which a command would choose the same cases.
func scopeOf(arguments []notice.Argument) scope {
	action := notice.Action{Arguments: arguments}
	period := app.Period{Since: action.Value(notice.Since), Until: action.Value(notice.Until)}
	return scope{Split: action.Value(notice.Split), Tags: action.Values(notice.Tag), Period: period}
}

// narrow gives an action the arguments that choose the same cases.
func (s scope) narrow(a notice.Action) notice.Action {
	return a.With(notice.Split, strings.ToLower(s.Split)).With(notice.Tag, s.Tags...).With(notice.Since, s.Since).With(notice.Until, s.Until)
}

// Within narrows a path of this site to the scope. Any tag of the path's own stays.
func (s scope) Within(address string) string {
	path, parameters, _ := strings.Cut(address, "?")
	values, _ := url.ParseQuery(parameters) // we wrote them
	for name, value := range map[string]string{"split": s.Split, "since": s.Since, "until": s.Until} {
		if value != "" {
			values.Set(name, value)
		}
	}
	for _, tag := range s.Tags {
		if !slices.Contains(values["tag"], tag) {
			values.Add("tag", tag)
		}
	}
	return withValues(path, values)
}

// narrowed says to which tags and period, which may be nil, a page is narrowed. Each links to the page without it.
func (r *request) narrowed(period *summary.Period) []anchor {
	if tags := r.all("tag"); len(tags) > 0 {
		return append([]anchor{{Title: "tagged " + prose.List(tags), Path: r.changed("tag", "")}}, r.during(period)...)
	}
	return r.during(period)
}

// during is [request.narrowed] for the period alone.
func (r *request) during(period *summary.Period) []anchor {
	if period == nil {
		return nil
	}
	values := r.URL.Query()
	for _, name := range []string{"since", "until", "page"} {
		values.Del(name)
	}
	return []anchor{{Title: view.PeriodInWords(period), Path: withValues(r.URL.EscapedPath(), values)}}
}

func withValues(path string, values url.Values) string {
	if len(values) == 0 {
		return path
	}
	return path + "?" + values.Encode()
}
