package app

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/assay-eval/assay/internal/adapter/redact"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dataset/ingest/archive"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// importArm is the arm that an import fills. It and its project may be new.
type importArm struct {
	name, dataset, dir, path string
	declared, hasCriteria    bool
	redact                   redact.Spec
}

var importArmName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]*$`)

func (a *App) findImportArm(name, dataset string) (importArm, error) {
	arm := importArm{name: name, dataset: dataset, dir: a.options.Dir, path: filepath.Join(a.options.Dir, archive.Path(name))}
	if !importArmName.MatchString(name) || name == "baseline" {
		return arm, notice.Errorf(notice.InvalidRequest, "%q cannot be an arm's name: use letters, digits, _ and -, and not the word baseline", name)
	}
	p, err := a.Project()
	if errors.Is(err, project.ErrNotFound) && dataset == "" {
		if _, misnamed := os.Stat(filepath.Join(a.options.Dir, "assay.yml")); errors.Is(misnamed, fs.ErrNotExist) {
			return arm, nil
		}
	}
	if err != nil {
		return arm, err
	}
	if err := yamlfile.Known("dataset", dataset, p.Datasets.Names()); dataset != "" && err != nil {
		return arm, err
	}
	arm.dir, arm.path, arm.redact, arm.hasCriteria = p.Dir, p.Path(archive.Path(name)), p.Redact, len(p.Criteria) > 0
	existing, declared := p.Arms.Get(name)
	switch {
	case !declared:
	case existing.Recorded == nil || existing.Recorded.Format != ingest.Imported:
		return arm, notice.Errorf(notice.Exists, "the arm %s was not made by an import: choose another name", name)
	case dataset != "" && dataset != existing.Dataset:
		return arm, notice.Errorf(notice.Exists, "the arm %s belongs to the dataset %s: change that in its file, or choose another name", name, existing.Dataset)
	default:
		arm.declared, arm.path = true, p.Path(existing.Recorded.Path)
	}
	return arm, nil
}

const importedProject = `# Say what a good trace is. Each criterion is a yes/no question, where PASS means good.
criteria:
  answered:
    question: Does the application give an answer?
    judge: {regex: '\S'}
`

// declare writes the arm's file, and a project if there is none.
func (arm importArm) declare() error {
	if arm.declared {
		return nil
	}
	config, err := yamlfile.Marshal(project.Arm{
		Recorded: &ingest.RecordedSpec{Source: ingest.Source{Path: archive.Path(arm.name), Format: ingest.Imported}},
		Dataset:  arm.dataset,
	})
	if err != nil {
		return err
	}
	return errors.Join(
		writeIfAbsent(filepath.Join(arm.dir, project.FileName), []byte(importedProject)),
		writeIfAbsent(filepath.Join(arm.dir, "data", "configs", arm.name+".yaml"), config),
	)
}

func writeIfAbsent(path string, content []byte) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return disk.WriteFile(path, content)
}
