package failure

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// CriterionOptions adjust [Study.MakeCriterion]. Every one has a default.
type CriterionOptions struct {
	Name, Question string
	// Model is asked by the drafted judge. Judge names one of the project's to use instead.
	Model, Judge string
	// Replace drafts again over a criterion, and files, that the mode already has.
	Replace bool
}

// Drafted is what [Study.MakeCriterion] wrote.
type Drafted struct {
	Mode string `json:"mode"`
	ModeCriterion
	Question string `json:"question"`
	// Model and Judge are both empty if labels alone will answer the criterion.
	Model string `json:"model"`
	Judge string `json:"judge"`
	// Examples counts the train traces in the prompt, and Cases the regression dataset's.
	Examples int `json:"examples"`
	Cases    int `json:"cases"`
}

// MakeCriterion adds a criterion for a confirmed mode to the project file, with
// a drafted judge and a regression dataset. It writes all of them or none.
//
// It stores no label: that a whole case failed does not answer this question,
// and the incidents are no random sample.
func (s *Analysis) MakeCriterion(ctx context.Context, mode string, o CriterionOptions) (d Drafted, err error) {
	m, err := s.Mode(mode)
	if err != nil {
		return d, err
	}
	list := s.IncidentsOf(m)
	if d, err = s.planCriterion(m, list, o); err != nil {
		return d, err
	}
	criterion := project.Criterion{Question: d.Question, Guidance: guidance(m), Judge: judge.Spec{Name: d.Judge}}
	files, cases, err := s.regressionFiles(ctx, d.Regression, list)
	if err != nil {
		return d, err
	}
	d.Cases = cases
	if d.Model != "" {
		d.Prompt = ModeFolder + "/" + m.Name + ".prompt.txt"
		criterion.Judge.ModelSpec = judge.ModelSpec{Model: d.Model, TemplateFile: d.Prompt}
		if files[d.Prompt], d.Examples, err = s.draftPrompt(ctx, list); err != nil {
			return d, err
		}
	}
	for _, path := range []string{d.Regression, d.Prompt} {
		if _, err := os.Stat(s.project.Path(path)); err == nil && path != "" && !o.Replace {
			return d, refuse("%s is there already: move it, or write over it with --replace", path)
		}
	}
	return d, s.allOrNone(append(slices.Collect(maps.Keys(files)), project.FileName, m.Path), func() error {
		for path, content := range files {
			if err := disk.WriteFile(s.project.Path(path), content); err != nil {
				return err
			}
		}
		if err := s.declare(d.Name, criterion, d.Evaluation); err != nil {
			return err
		}
		return m.edit(s.project.Dir, yamlfile.Set(d.ModeCriterion, "criterion"))
	})
}

func (s *Analysis) planCriterion(m *Mode, list []*Incident, o CriterionOptions) (d Drafted, err error) {
	p, own := s.project, ""
	if m.Criterion != nil {
		own = m.Criterion.Name
	}
	d = Drafted{Mode: m.Name, Model: o.Model, Judge: o.Judge}
	d.Name = cmp.Or(strings.TrimSpace(o.Name), own, "no_"+strings.ReplaceAll(slug(m.Name), "-", "_"))
	d.Question = cmp.Or(tidy(o.Question), m.Question())
	d.FromVersion, d.Regression = m.Version, RegressionFolder+"/"+m.Name+".jsonl"
	_, taken := p.Criteria.Get(d.Name)
	switch {
	case !m.Confirmed:
		return d, refuse("%s is a draft: read it, and then run assay failures confirm %s", m.Name, m.Name)
	case own != "" && !o.Replace:
		return d, refuse("%s has the criterion %s already: edit it in %s, or draft it again with --replace", m.Name, own, project.FileName)
	case taken && d.Name != own:
		return d, refuse("%s has a criterion %s already: choose another name with --name", project.FileName, d.Name)
	case o.Model != "" && o.Judge != "":
		return d, refuse("give a model for a drafted judge, or a judge of your own, and not both")
	case len(list) == 0:
		return d, refuse("this store has none of the incidents of %s: run assay eval, or do this where they were reviewed", m.Name)
	}
	if d.Model+d.Judge == "" {
		if d.Model = p.DefaultModel; d.Model == "" && len(p.Models) == 1 {
			d.Model = slices.Collect(maps.Keys(p.Models))[0]
		}
		if d.Model == "" && len(p.Models) > 1 {
			return d, refuse("say which model is to judge, with --model%s", yamlfile.Choices("", slices.Sorted(maps.Keys(p.Models))))
		}
	}
	run, _ := s.run(list[0].Run)
	d.Evaluation = run.Manifest.Evaluation
	return d, nil
}

// Question is the one that the mode's criterion asks by default.
func (m *Mode) Question() string { return `Is the trace free of the failure "` + m.Title + `"?` }

func guidance(m *Mode) string {
	return "The failure: " + m.Definition + "\nAnswer no only if the trace shows this failure. Other faults do not count."
}

// declare writes a criterion into the project file, and into the evaluation if
// that lists its criteria. The project must still load.
func (s *Analysis) declare(name string, criterion project.Criterion, evaluation string) error {
	path := filepath.Join(s.project.Dir, project.FileName)
	changes := []yamlfile.Change{
		yamlfile.Set(criterion.Question, "criteria", name, "question"),
		yamlfile.Set(criterion.Guidance, "criteria", name, "guidance"),
	}
	if !criterion.Judge.IsZero() {
		changes = append(changes, yamlfile.Set(criterion.Judge, "criteria", name, "judge"))
	}
	if err := yamlfile.Edit(path, changes...); err != nil {
		return refusal{err}
	}
	p, err := project.Load(s.project.Dir)
	if err != nil {
		return refuse("the criterion does not fit the project, so nothing was written: %w", err)
	}
	if e, ok := p.Evaluations.Get(evaluation); ok && !slices.Contains(e.Criteria.Names(), name) {
		// An evaluation's criteria are a list, or else a map in which null keeps the judge.
		if yamlfile.Edit(path, yamlfile.Append(name, "evaluations", evaluation, "criteria")) != nil {
			if err := yamlfile.Edit(path, yamlfile.Set(nil, "evaluations", evaluation, "criteria", name)); err != nil {
				return refusal{err}
			}
		}
		if p, err = project.Load(s.project.Dir); err != nil {
			return err
		}
	}
	s.project = p
	return nil
}

// allOrNone puts some of the project's files back as they were if write fails.
func (s *Analysis) allOrNone(paths []string, write func() error) error {
	before := map[string][]byte{}
	for _, path := range paths {
		content, err := os.ReadFile(s.project.Path(path))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		before[s.project.Path(path)] = content
	}
	err := write()
	if err == nil {
		return nil
	}
	for path, content := range before {
		if content != nil {
			err = errors.Join(err, disk.WriteFile(path, content))
		} else if undo := os.Remove(path); !errors.Is(undo, fs.ErrNotExist) {
			err = errors.Join(err, undo)
		}
	}
	return err
}
