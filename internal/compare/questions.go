package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Questions finds what to ask of pairs: the evaluation's criteria that have a
// pairwise judge, and the project's other pairwise judges, or those of them that
// are named. A project with none asks its default model. Ask, if it is not
// empty, is the question for a judge that has none.
func Questions(p *project.Project, evaluation string, names []string, ask string) ([]Question, error) {
	var all []Question
	used := map[string]bool{}
	spec, _ := p.Evaluations.Get(evaluation)
	for _, c := range spec.Criteria {
		if ask == "" && isPairwise(p, c.Spec.Judge) {
			all = append(all, Question{evidence.Criterion{Name: c.Name, Question: c.Spec.Question, Guidance: c.Spec.Guidance}, c.Spec.Judge})
			used[cmp.Or(c.Spec.Judge.Name, c.Spec.Judge.Use)] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Judges)) {
		if !used[name] && isPairwise(p, p.Judges[name]) {
			all = append(all, Question{evidence.Criterion{Name: name, Question: ask}, judge.Spec{Name: name}})
		}
	}
	if all == nil {
		all = []Question{{evidence.Criterion{Name: "preference", Question: ask}, judge.Spec{Inline: judge.Inline{Pairwise: &judge.Grader{}}}}}
	}
	known := make([]string, len(all))
	for i, q := range all {
		known[i] = q.Criterion.Name
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, notice.Errorf(notice.NotFound, "%q is no criterion or judge that compares two answers%s; there are: %s", name, yamlfile.Nearest(name, known), strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(all, func(q Question) bool { return len(names) > 0 && !slices.Contains(names, q.Criterion.Name) }), nil
}

// isPairwise follows names, among which a loaded project has no loop.
func isPairwise(p *project.Project, spec judge.Spec) bool {
	if name := cmp.Or(spec.Name, spec.Use); name != "" {
		return isPairwise(p, p.Judges[name])
	}
	return spec.Pairwise != nil || spec.Recorded != nil && spec.Recorded.Swapped != ""
}
