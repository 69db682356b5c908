package web

import (
	"html/template"
	"slices"

	"github.com/assay-eval/assay/notice"
)

func init() {
	register(feature{
		nav:   navEntry{Title: "Overview", Path: "/"},
		pages: []page{{path: "/{$}", template: "home", load: loadHome, catalog: always, keys: []string{"criterion"}}},
	})
}

func loadHome(r *request) (content, error) {
	var sections []section
	for _, f := range features {
		sections = append(sections, f.home...)
	}
	slices.SortFunc(sections, func(a, b section) int { return a.order - b.order })
	var drawn []template.HTML
	for _, s := range sections {
		data, err := s.load(r)
		if err != nil {
			// One part's trouble, such as a bad goal file, leaves the others to be read.
			data, s.template = err, "home-problem"
		}
		if data == nil {
			continue
		}
		html, err := fragment(s.template, frame{content{Data: data}, r.visitor, r.scope()})
		if err != nil {
			return content{}, err
		}
		drawn = append(drawn, html)
	}
	return content{Title: "Overview", Command: commandOf(notice.Report.On()), Live: true, Data: drawn}, nil
}
