package web

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

// menu chooses a parameter's value, for the template "menu".
type menu struct {
	Name, Label, Chosen string
	Options             []option
}

type option struct{ Value, Title string }

// menu offers values for a parameter, after a title that stands for none.
func (r *request) menu(name, none string, values ...string) menu {
	m := menu{Name: name, Label: name, Chosen: r.FormValue(name), Options: []option{{"", none}}}
	for _, value := range values {
		m.Options = append(m.Options, option{value, value})
	}
	return m
}

func (r *request) splitMenu() menu {
	return r.menu("split", "All splits", string(evidence.Train), string(evidence.Dev), string(evidence.Test))
}

// runMenu offers runs by their titles, with the chosen one even if it is not among them.
// Notes tell the runs of one arm apart.
func (r *request) runMenu(name, label string, runs []app.Run, chosen app.Run) menu {
	m := menu{Name: name, Label: label, Chosen: chosen.Name}
	if chosen.Name != "" && !slices.ContainsFunc(runs, sameRun(chosen)) {
		runs = append(slices.Clone(runs), chosen)
	}
	for i, title := range r.runTitles(runs) {
		manifest := runs[i].Manifest
		isSibling := func(other app.Run) bool { return other.Manifest.Arm == manifest.Arm && other.Name != runs[i].Name }
		if manifest.Note != "" && slices.ContainsFunc(runs, isSibling) {
			const longestNote = 24
			title += " (" + view.Truncate(manifest.Note, longestNote) + ")"
		}
		m.Options = append(m.Options, option{runs[i].Name, title})
	}
	return m
}

func sameRun(run app.Run) func(app.Run) bool {
	return func(other app.Run) bool { return other.Name == run.Name }
}

// runTitle calls a run as commands do: bot, or bot~1 for an earlier one.
func (r *request) runTitle(run app.Run) string {
	if r.earlier[run.Name] == run.Name { // it has been judged again, and the new run has its name
		return run.Manifest.Arm + " " + run.Name
	}
	return cmp.Or(r.earlier[run.Name], run.Manifest.Arm)
}

// runTitles is [request.runTitle] of each run, with what it takes to tell them apart.
func (r *request) runTitles(runs []app.Run) []string {
	titles := make([]string, len(runs))
	for i, run := range runs {
		title := r.runTitle(run)
		titles[i] = title
		for j, other := range runs {
			if i == j || r.runTitle(other) != title {
				continue
			}
			titles[i] = title + " on " + run.Manifest.Evaluation
			if other.Manifest.Evaluation == run.Manifest.Evaluation {
				titles[i] = title + " " + run.Name
				break
			}
		}
	}
	return titles
}

// byEvaluation groups runs, in the order in which each evaluation first comes.
func byEvaluation(runs []app.Run) (groups [][]app.Run) {
	for _, run := range runs {
		at := slices.IndexFunc(groups, func(g []app.Run) bool { return g[0].Manifest.Evaluation == run.Manifest.Evaluation })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], run)
	}
	return groups
}
