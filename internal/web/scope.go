package web

import (
	"net/url"
	"slices"
	"strings"

	"github.com/assay-eval/assay/notice"
)

// scope is the split and the tags to which a page is narrowed. Its links keep them.
type scope struct {
	Split string
	// Tags must all be on a case.
	Tags []string
}

// all returns the values of a parameter that may be given several times.
func (r *request) all(name string) []string {
	return slices.DeleteFunc(r.URL.Query()[name], func(value string) bool { return value == "" })
}

func (r *request) scope() scope { return scope{Split: r.URL.Query().Get("split"), Tags: r.all("tag")} }

// scopeOf reads the arguments with which a command would choose the same cases.
func scopeOf(arguments []notice.Argument) scope {
	action := notice.Action{Arguments: arguments}
	return scope{Split: action.Value(notice.Split), Tags: action.Values(notice.Tag)}
}

// Within narrows a path of this site to the scope. Any tag of the path's own stays.
func (s scope) Within(address string) string {
	path, parameters, _ := strings.Cut(address, "?")
	values, _ := url.ParseQuery(parameters) // we wrote them
	if s.Split != "" {
		values.Set("split", s.Split)
	}
	for _, tag := range s.Tags {
		if !slices.Contains(values["tag"], tag) {
			values.Add("tag", tag)
		}
	}
	return withValues(path, values)
}

func withValues(path string, values url.Values) string {
	if len(values) == 0 {
		return path
	}
	return path + "?" + values.Encode()
}
