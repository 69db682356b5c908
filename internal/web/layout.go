package web

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"path/filepath"
	"slices"
	"sync"

	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

//go:embed templates/*.html
var templateFiles embed.FS

// templates are parsed at first use, so that other commands do not pay for them.
var templates = sync.OnceValue(func() *template.Template {
	t := template.New("").Option("missingkey=error").Funcs(funcs)
	for _, f := range features {
		t.Funcs(f.funcs)
	}
	return template.Must(t.ParseFS(templateFiles, "templates/*.html"))
})

// frame is what a page's template is given.
type frame struct {
	content
	visitor
	scope
}

// shell is what the layout is given.
type shell struct {
	frame
	Project, Problem, Policy string
	// Outdated has a notice for each run on the page that may not describe its arm.
	Outdated []view.Remark
	// Unfinished has one for each that is not complete.
	Unfinished []view.Remark
	Nav        []anchor
	Body       template.HTML
}

func (p page) draw(r *request, nav string) (_ []byte, err error) {
	if r.earlier, err = r.app.EarlierNames(r.ctx); err != nil {
		return nil, err
	}
	v, err := p.load(r)
	if err != nil {
		return nil, err
	}
	return r.layout(p.template, v, nav)
}

// fragment draws one template, with no layout around it.
func fragment(name string, data any) (template.HTML, error) {
	var html bytes.Buffer
	err := templates().ExecuteTemplate(&html, name, data)
	return template.HTML(html.String()), err
}

// layout draws a whole page, marking the navigation's link to the given path.
func (r *request) layout(name string, v content, nav string) ([]byte, error) {
	s := shell{frame: frame{v, r.visitor, r.scope()}, Policy: contentPolicy, Outdated: view.OutdatedRemarks(r.outdated)}
	if r.project != nil {
		s.Project, s.Nav = cmp.Or(r.project.Name, filepath.Base(r.project.Dir)), r.navigation(nav)
	}
	if r.problem != nil {
		s.Problem = explain(r.problem)
	}
	unfinished, err := r.app.Progress(r.ctx, r.unfinished)
	if err != nil {
		return nil, err
	}
	s.Unfinished = view.UnfinishedRemarks(unfinished)
	if s.Body, err = fragment(name, s.frame); err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = templates().ExecuteTemplate(&html, "layout", s)
	return html.Bytes(), err
}

func (r *request) navigation(current string) (anchors []anchor) {
	var entries []navEntry
	for _, f := range features {
		if e := f.nav; e.Title != "" && (r.CanWrite || !e.Writes) && (e.Shown == nil || e.Shown(r)) {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b navEntry) int { return a.Order - b.Order })
	for _, e := range entries {
		anchors = append(anchors, anchor{e.Title, e.Path, e.Path == current})
	}
	return anchors
}

// explain is an error's message as a page may show it.
func explain(err error) string { return secret.Scrub(notice.Explain(err, view.Commands{})) }
