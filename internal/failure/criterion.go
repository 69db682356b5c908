package failure

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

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
	if d, err = a.planCriterion(ctx, m, list, o); err != nil {
		return d, err
	}
	files, cases, err := a.regressionFiles(ctx, d.Regression, list)
	if err != nil {
		return d, err
	}
	d.Cases = cases
	if d.Prompt != "" {
		if files[d.Prompt], d.Examples, err = a.draftPrompt(ctx, list); err != nil {
			return d, err
		}
	}
	if o.DryRun {
		return d, nil
	}
	return d, a.allOrNone(append(slices.Collect(maps.Keys(files)), project.FileName, m.Path), func() error {
		for path, content := range files {
			if err := disk.WriteFile(a.project.Path(path), content); err != nil {
				return err
			}
		}
		if err := a.declare(d); err != nil {
			return err
		}
		return a.edit(ctx, m, yamlfile.Set(d.ModeCriterion, "criterion"))
	})
}

// declare writes a criterion into the project file, and into the evaluation if
// that lists its criteria. The project must still load.
func (a *Analysis) declare(d Drafted) error {
	path, name, evaluation := filepath.Join(a.project.Dir, project.FileName), d.Name, d.Evaluation
	changes := []yamlfile.Change{
		yamlfile.Set(d.Question, "criteria", name, "question"),
		yamlfile.Set(d.guidance, "criteria", name, "guidance"),
	}
	if d.Judged() {
		changes = append(changes, yamlfile.Set(d.judge, "criteria", name, "judge"))
	} else {
		changes = append(changes, yamlfile.Remove("criteria", name, "judge"))
	}
	if d.NewModel != nil {
		changes = append(changes, yamlfile.Set(d.NewModel, "models", d.Model))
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
