package web

import (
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

// runMenu offers runs by their arms, with the chosen one even if it is not among them.
func runMenu(name, label string, runs []app.Run, chosen app.Run) menu {
	m := menu{Name: name, Label: label, Chosen: chosen.Name}
	if chosen.Name != "" && !slices.ContainsFunc(runs, sameRun(chosen)) {
		runs = append(slices.Clone(runs), chosen)
	}
	for i, title := range runTitles(runs) {
		m.Options = append(m.Options, option{runs[i].Name, title})
	}
	return m
}

func sameRun(run app.Run) func(app.Run) bool {
	return func(other app.Run) bool { return other.Name == run.Name }
}

// runTitles calls each run by its arm, adding what it takes to tell them apart.
func runTitles(runs []app.Run) []string {
	titles := make([]string, len(runs))
	for i, run := range runs {
		titles[i] = run.Manifest.Arm
		for j, other := range runs {
			if i == j || other.Manifest.Arm != run.Manifest.Arm {
				continue
			}
			titles[i] = run.Manifest.Arm + " on " + run.Manifest.Evaluation
			if other.Manifest.Evaluation == run.Manifest.Evaluation {
				titles[i] = run.Manifest.Arm + " " + run.Name
				if note := run.Manifest.Note; note != "" {
					const longestNote = 24
					titles[i] += " (" + view.Truncate(note, longestNote) + ")"
				}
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
