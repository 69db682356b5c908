package failure

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// The project's folders.
const (
	ModeFolder       = "data/failure-modes"
	FindingFolder    = "data/findings"
	RegressionFolder = "data/regressions"
)

// file is where a mode or a finding is kept.
type file struct {
	Name string `json:"name"`
	// Path is relative to the project's folder.
	Path string `json:"path"`
}

func newFile(folder, name string) file { return file{name, folder + "/" + name + ".yaml"} }

func (f file) in(dir string) string { return filepath.Join(dir, filepath.FromSlash(f.Path)) }

// listFiles returns a folder's YAML files in order of name.
func listFiles(dir, folder string) (files []file, err error) {
	paths, err := yamlfile.List(disk.Resolve(dir, folder))
	for _, path := range paths {
		files = append(files, file{disk.Stem(path), folder + "/" + filepath.Base(path)})
	}
	return files, err
}

// loadFolder returns the files of a folder that load, and the faults of the rest.
func loadFolder[T interface{ load(dir string) error }](dir, folder string, empty func(file) T) (loaded []T, faults error) {
	files, faults := listFiles(dir, folder)
	for _, f := range files {
		each := empty(f)
		if err := each.load(dir); err != nil {
			faults = errors.Join(faults, err)
			continue
		}
		loaded = append(loaded, each)
	}
	return loaded, faults
}

// Check finds the faults of a project's failure modes and findings that show
// without its store.
func Check(_ context.Context, p *project.Project) error {
	modes, faults := loadModes(p.Dir)
	for _, m := range modes {
		if m.Criterion == nil {
			continue
		}
		if _, ok := p.Criteria.Get(m.Criterion.Name); !ok {
			err := fmt.Errorf("%s has no criterion %q%s: correct the name, or remove this key", project.FileName, m.Criterion.Name, yamlfile.Nearest(m.Criterion.Name, p.Criteria.Names()))
			faults = errors.Join(faults, m.doc.Locate(yamlfile.At(err, "criterion", "name")))
		}
	}
	findings, err := loadFindings(p.Dir)
	for _, f := range findings {
		if f.Frozen != nil && f.Frozen.Digest != f.digest() {
			faults = errors.Join(faults, f.doc.Locate(yamlfile.At(errors.New(changedSinceFrozen), "frozen")))
		}
	}
	return errors.Join(faults, err)
}

// ModeSchema returns the JSON Schema of a failure mode's file.
func ModeSchema() *jsonschema.Schema {
	schema := yamlfile.Schema(ModeKeys{})
	schema.Title = "A failure mode: " + ModeFolder + "/NAME.yaml"
	return schema
}

// FindingSchema returns the JSON Schema of a finding's file.
func FindingSchema() *jsonschema.Schema {
	schema := yamlfile.Schema(FindingKeys{})
	schema.Title = "A finding: " + FindingFolder + "/NAME.yaml"
	return schema
}
