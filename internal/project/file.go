package project

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/metric"
	"github.com/assay-eval/assay/internal/adapter/redact"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/runner/session"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// file is assay.yaml as it is written.
type file struct {
	Name         string                    `json:"name,omitempty" jsonschema:"Keeps this project apart from others in a shared database. ASSAY_PROJECT overrides it."`
	Datasets     Named[ingest.DatasetSpec] `json:"datasets,omitempty" jsonschema:"Files of cases, by name. Without any, each recorded arm's file is a dataset."`
	Models       Named[model.Spec]         `json:"models,omitempty" jsonschema:"The models that arms and judges call, by name. One may also be a file in data/models."`
	Arms         Named[armKeys]            `json:"arms,omitempty" jsonschema:"The versions of the application to evaluate, by name. One may also be a file in data/configs."`
	Environments Named[session.Spec]       `json:"environments,omitempty" jsonschema:"What surrounds an application in each execution, by name: participant, setup, clock and observations."`
	Judges       Named[judge.Spec]         `json:"judges,omitempty" jsonschema:"Judges that criteria and other judges refer to by name."`
	Criteria     Named[Criterion]          `json:"criteria,omitempty" jsonschema:"Yes/no questions about each trace, by name. PASS always means good."`
	Metrics      Named[metric.Spec]        `json:"metrics,omitempty" jsonschema:"Numbers computed for each trace, by name, beside latency and cost."`
	Evaluations  Named[evaluationKeys]     `json:"evaluations,omitempty" jsonschema:"Which criteria to ask of which dataset. The default is every criterion of each dataset."`
	Bases        Named[Basis]              `json:"bases,omitempty" jsonschema:"What whole cases are reviewed against, by name. The first is the default."`
	Run          runKeys                   `json:"run,omitzero" jsonschema:"Settings for running and judging."`
	Redact       redact.Spec               `json:"redact,omitzero" jsonschema:"What to remove from text before it is given to a model, a service, a function or a command."`
	Database     string                    `json:"database,omitempty" jsonschema:"A PostgreSQL URL, which may hold ${VARIABLES}. ASSAY_DATABASE_URL overrides it. The default is SQLite, in .assay."`
}

// read returns the project file, with the arms and models that have their own
// files added.
func (p *Project) read() (*file, error) {
	declared := new(file)
	var err error
	p.main, err = yamlfile.Load(filepath.Join(p.Dir, FileName), declared)
	return declared, errors.Join(err,
		readFolder(p, "models", "data/models", &declared.Models),
		readFolder(p, "arms", "data/configs", &declared.Arms),
		p.readGoals(),
	)
}

// readFolder adds an entry to a section for each YAML file in a folder.
func readFolder[T any](p *Project, section, folder string, entries *Named[T]) error {
	paths, err := yamlfile.List(p.Path(folder))
	faults := []error{err}
	for _, path := range paths {
		entry := Entry[T]{Name: disk.Stem(path)}
		doc, err := yamlfile.Load(path, &entry.Spec)
		key := entryKey{section, entry.Name}
		if _, taken := entries.Get(entry.Name); err == nil && taken {
			err = doc.Locate(fmt.Errorf("%q is also declared in %s: keep one, or rename this file", entry.Name, p.originOf(key).doc.Name()))
		}
		if err != nil {
			faults = append(faults, err)
			continue
		}
		*entries = append(*entries, entry)
		p.origins[key] = origin{doc: doc}
	}
	return errors.Join(faults...)
}
