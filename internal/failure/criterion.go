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
	"github.com/assay-eval/assay/notice"
)

// CriterionOptions adjust [Analysis.MakeCriterion]. Every one has a default.
type CriterionOptions struct {
	Name, Question string
	// Model is asked by the drafted judge. Judge names one of the project's to use instead.
	Model, Judge string
	// Replace drafts again over a criterion, and files, that the mode already has.
	Replace bool
}

// Drafted is what [Analysis.MakeCriterion] wrote.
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
func (a *Analysis) MakeCriterion(ctx context.Context, mode string, o CriterionOptions) (d Drafted, err error) {
	m, err := a.Mode(mode)
	if err != nil {
		return d, err
	}
	list := a.IncidentsOf(m)
	if d, err = a.planCriterion(m, list, o); err != nil {
		return d, err
	}
	criterion := project.Criterion{Question: d.Question, Guidance: guidance(m), Judge: judge.Spec{Name: d.Judge}}
	files, cases, err := a.regressionFiles(ctx, d.Regression, list)
	if err != nil {
		return d, err
	}
	d.Cases = cases
	if d.Model != "" {
		d.Prompt = ModeFolder + "/" + m.Name + ".prompt.txt"
		criterion.Judge.ModelSpec = judge.ModelSpec{Model: d.Model, TemplateFile: d.Prompt}
		if files[d.Prompt], d.Examples, err = a.draftPrompt(ctx, list); err != nil {
			return d, err
		}
	}
	for _, path := range []string{d.Regression, d.Prompt} {
		if _, err := os.Stat(a.project.Path(path)); err == nil && path != "" && !o.Replace {
			return d, notice.Errorf(notice.Exists, "%s is there already", path).Advise("move it, or write over it with %s", notice.Replace)
		}
	}
	return d, a.allOrNone(append(slices.Collect(maps.Keys(files)), project.FileName, m.Path), func() error {
		for path, content := range files {
			if err := disk.WriteFile(a.project.Path(path), content); err != nil {
				return err
			}
		}
		if err := a.declare(d.Name, criterion, d.Evaluation); err != nil {
			return err
		}
		return m.edit(a.project.Dir, yamlfile.Set(d.ModeCriterion, "criterion"))
	})
}

func (a *Analysis) planCriterion(m *Mode, list []*Incident, o CriterionOptions) (d Drafted, err error) {
	p, own := a.project, ""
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
		return d, notice.Errorf(notice.Refused, "%s is a draft", m.Name).Advise("read it, and then run %s", notice.FailuresConfirm.On(m.Name))
	case own != "" && !o.Replace:
		return d, notice.Errorf(notice.Exists, "%s has the criterion %s already", m.Name, own).
			Advise("edit it in %s, or draft it again with %s", project.FileName, notice.Replace)
	case taken && d.Name != own:
		return d, notice.Errorf(notice.Exists, "%s has a criterion %s already", project.FileName, d.Name).Advise("choose another name with %s", notice.Name)
	case o.Model != "" && o.Judge != "":
		return d, notice.Errorf(notice.InvalidRequest, "give a model for a drafted judge, or a judge of your own, and not both")
	case len(list) == 0:
		return d, notice.Errorf(notice.Refused, "this store has none of the incidents of %s", m.Name).
			Advise("run %s, or do this where they were reviewed", notice.Eval)
	}
	if d.Model+d.Judge == "" {
		d.Model = p.DefaultModel
		if d.Model == "" && len(p.Models) == 1 {
			d.Model = slices.Collect(maps.Keys(p.Models))[0]
		}
		if d.Model == "" && len(p.Models) > 1 {
			return d, notice.Errorf(notice.Ambiguous, "the project has several models").
				Advise("say which model is to judge, with %s%s", notice.Model, yamlfile.Choices("", slices.Sorted(maps.Keys(p.Models))))
		}
	}
	run, _ := a.run(list[0].Run)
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
func (a *Analysis) declare(name string, criterion project.Criterion, evaluation string) error {
	path := filepath.Join(a.project.Dir, project.FileName)
	changes := []yamlfile.Change{
		yamlfile.Set(criterion.Question, "criteria", name, "question"),
		yamlfile.Set(criterion.Guidance, "criteria", name, "guidance"),
	}
	if !criterion.Judge.IsZero() {
		changes = append(changes, yamlfile.Set(criterion.Judge, "criteria", name, "judge"))
	}
	if err := yamlfile.Edit(path, changes...); err != nil {
		return notice.Errorf(notice.InvalidFile, "%w", err)
	}
	p, err := project.Load(a.project.Dir)
	if err != nil {
		return notice.Errorf(notice.Refused, "the criterion does not fit the project, so nothing was written: %w", err)
	}
	if e, ok := p.Evaluations.Get(evaluation); ok && !slices.Contains(e.Criteria.Names(), name) {
		// An evaluation's criteria are a list, or else a map in which null keeps the judge.
		if yamlfile.Edit(path, yamlfile.Append(name, "evaluations", evaluation, "criteria")) != nil {
			if err := yamlfile.Edit(path, yamlfile.Set(nil, "evaluations", evaluation, "criteria", name)); err != nil {
				return notice.Errorf(notice.InvalidFile, "%w", err)
			}
		}
		if p, err = project.Load(a.project.Dir); err != nil {
			return err
		}
	}
	a.project = p
	return nil
}

// allOrNone puts some of the project's files back as they were if write fails.
func (a *Analysis) allOrNone(paths []string, write func() error) error {
	before := map[string][]byte{}
	for _, path := range paths {
		content, err := os.ReadFile(a.project.Path(path))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		before[a.project.Path(path)] = content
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
