package project

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// part is a judge, or a judge inside it, with the path that leads there.
type part struct {
	judge.Spec
	path []string
}

// parts lists a judge and all those written inside it. It does not follow names.
func parts(spec judge.Spec, path ...string) []part {
	all := []part{{spec, path}}
	add := func(inner judge.Spec, keys ...string) {
		all = append(all, parts(inner, slices.Concat(path, keys)...)...)
	}
	if spec.Not != nil {
		add(*spec.Not, "not")
	}
	for i, inner := range spec.All {
		add(inner, "all", strconv.Itoa(i))
	}
	for i, inner := range spec.Any {
		add(inner, "any", strconv.Itoa(i))
	}
	if spec.Cascade != nil {
		add(spec.Cascade.Cheap, "cascade", "cheap")
		add(spec.Cascade.Strong, "cascade", "strong")
	}
	return all
}

// refersTo returns the name of the judge that this one stands for, or "".
func (j part) refersTo() string { return j.Name + j.Use }

// model returns the model that this judge names, and the key that names it.
func (j part) model() (name, key string) {
	for key, grader := range map[string]*judge.Grader{
		"faithfulness": j.Faithfulness, "answer_relevance": j.AnswerRelevance, "context_relevance": j.ContextRelevance, "pairwise": j.Pairwise,
	} {
		if grader != nil {
			return grader.Model, key
		}
	}
	return j.Model, "model"
}

func (p *Project) checkJudge(spec judge.Spec) error {
	faults := []error{spec.Validate()}
	for _, j := range parts(spec) {
		model, key := j.model()
		err := yamlfile.At(p.checkModelName(model), key)
		if name := j.refersTo(); name != "" {
			err = checkReference("judge", "judges", name, slices.Sorted(maps.Keys(p.Judges)))
			if _, isModel := p.Models[name]; err != nil && isModel {
				err = fmt.Errorf("%q is a model, not a judge: write {model: %[1]s}", name)
			}
		}
		faults = append(faults, yamlfile.At(err, j.path...))
	}
	return errors.Join(faults...)
}

// checkJudgeCycles reports the first judge that, through names, contains itself.
func (p *Project) checkJudgeCycles(judges Named[judge.Spec]) error {
	cleared := map[string]bool{}
	var follow func(trail []string, name string) error
	follow = func(trail []string, name string) error {
		if start := slices.Index(trail, name); start >= 0 {
			circle := strings.Join(append(trail[start:], name), " uses ")
			return yamlfile.At(fmt.Errorf("a judge cannot use itself: %s", circle), "judges", name)
		}
		if cleared[name] {
			return nil
		}
		for _, j := range parts(p.Judges[name]) {
			if next := j.refersTo(); next != "" {
				if err := follow(append(slices.Clip(trail), name), next); err != nil {
					return err
				}
			}
		}
		cleared[name] = true
		return nil
	}
	for _, name := range judges.Names() {
		if err := follow(nil, name); err != nil {
			return err
		}
	}
	return nil
}

// asksQuestion reports whether a judge puts its criterion's question to a model.
func (p *Project) asksQuestion(spec judge.Spec, seen map[string]bool) bool {
	return slices.ContainsFunc(parts(spec), func(j part) bool {
		name := j.refersTo()
		if name == "" || seen[name] {
			return j.Model != "" && j.Rubric == nil
		}
		seen[name] = true
		return p.asksQuestion(p.Judges[name], seen)
	})
}

// firstJudgeModel returns the first model that a judge names, looking at the
// named judges before those written in criteria.
func firstJudgeModel(declared *file) string {
	var judges []part
	for _, entry := range declared.Judges {
		judges = append(judges, parts(entry.Spec)...)
	}
	for _, entry := range declared.Criteria {
		judges = append(judges, parts(entry.Spec.Judge)...)
	}
	for _, j := range judges {
		if model, _ := j.model(); model != "" {
			return model
		}
	}
	return ""
}
