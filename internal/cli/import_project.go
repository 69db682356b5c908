package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/assay-eval/assay/internal/disk"
	"github.com/assay-eval/assay/internal/ingest"
	"github.com/assay-eval/assay/internal/ingest/archive"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/redact"
	"github.com/assay-eval/assay/internal/yamlfile"
)

// importArm is the arm that an import fills. It and its project may be new.
type importArm struct {
	name, dataset, dir, path string
	declared, hasCriteria    bool
	redact                   redact.Spec
}

var importArmName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]*$`)

func (a *app) findImportArm(name, dataset string) (importArm, error) {
	arm := importArm{name: name, dataset: dataset, dir: a.dir, path: filepath.Join(a.dir, archive.Path(name))}
	if !importArmName.MatchString(name) || name == "baseline" {
		return arm, fmt.Errorf("%q cannot be an arm's name: use letters, digits, _ and -, and not the word baseline", name)
	}
	p, err := a.project()
	if errors.Is(err, project.ErrNotFound) && dataset == "" {
		if _, misnamed := os.Stat(filepath.Join(a.dir, "assay.yml")); errors.Is(misnamed, fs.ErrNotExist) {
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
		return arm, fmt.Errorf("the arm %s was not made by an import: choose another name", name)
	case dataset != "" && dataset != existing.Dataset:
		return arm, fmt.Errorf("the arm %s belongs to the dataset %s: change that in its file, or choose another name", name, existing.Dataset)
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

func tracesCounted(n int) string {
	if n == 1 {
		return "1 trace"
	}
	return fmt.Sprint(n, " traces")
}

func (arm importArm) describe(w io.Writer, r archive.Result, redacted bool, next string) error {
	var b strings.Builder
	switch {
	case r.Added+r.Updated+r.Known == 0:
		_, err := io.WriteString(w, "No trace was imported.\n")
		return err
	case r.Added+r.Updated == 0:
		fmt.Fprintf(&b, "Nothing new: %s already has the %s that came.\n", arm.name, tracesCounted(r.Known))
	default:
		fmt.Fprintf(&b, "Added %s to %s, which now has %d.\n", tracesCounted(r.Added), arm.name, r.Total)
		if r.Known > 0 {
			fmt.Fprintf(&b, "  Already there: %s.\n", tracesCounted(r.Known))
		}
	}
	if r.Updated > 0 {
		fmt.Fprintf(&b, "  Came again with more spans or other content, and replaced: %s.\n", tracesCounted(r.Updated))
	}
	if r.Incomplete > 0 {
		fmt.Fprintf(&b, "  Incomplete, with spans missing or content hidden: %s.\n", tracesCounted(r.Incomplete))
	}
	if r.Unanswered > 0 {
		fmt.Fprintf(&b, "  No answer captured, so judged UNKNOWN: %s. Is content capture turned on at the source?\n", tracesCounted(r.Unanswered))
	}
	if redacted {
		b.WriteString("  Text was redacted on the way in.\n")
	}
	b.WriteString("\nNext: ")
	if !arm.hasCriteria {
		b.WriteString("write your criteria in assay.yaml, then ")
	}
	_, err := fmt.Fprintln(w, b.String()+next)
	return err
}
