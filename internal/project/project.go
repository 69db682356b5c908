// Package project reads what a user declares in assay.yaml and the files beside
// it, and checks that the parts fit together. It opens no data file and reads
// no secret.
package project

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/metric"
	"github.com/assay-eval/assay/internal/adapter/redact"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/runner/session"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// FileName is the file that makes a folder a project.
const FileName = "assay.yaml"

// ErrNotFound is wrapped by the error for a folder that is in no project.
var ErrNotFound = errors.New("there is no " + FileName)

// Project is a checked project, with its defaults filled in.
type Project struct {
	// Dir is absolute. Every path in the project is relative to it.
	Dir      string
	Datasets Named[ingest.DatasetSpec]
	Models   map[string]model.Spec
	Judges   map[string]judge.Spec
	// Arms has an arm for each combination of a matrix.
	Arms         Named[Arm]
	Environments Named[session.Spec]
	Criteria     Named[Criterion]
	Metrics      Named[metric.Spec]
	Evaluations  Named[Evaluation]
	Bases        Named[Basis]
	Run          Settings
	Redact       redact.Spec
	// Database is empty for the project's own SQLite file. It may hold ${VARIABLES}.
	Database string
	// Name keeps the project apart from others in a shared database.
	Name string
	// DefaultModel judges rubrics. It is empty if nothing names one.
	DefaultModel string
	Goals        Named[*Goal]
	GoalPolicy   GoalPolicy
	// Rounds are those of every goal, in the order of their numbers.
	Rounds []*Round
	// HasGiven is true if a program has given some keys, and ArmsGiven if the arms are among them.
	HasGiven, ArmsGiven bool
	// Digests remembers the digests of the data files. It may be nil.
	Digests *ingest.Digests

	main    *yamlfile.Document
	origins map[entryKey]origin
}

// Find returns the nearest folder, from dir upwards, that holds a project file.
func Find(dir string) (string, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(start); err != nil || !info.IsDir() {
		return "", notice.Errorf(notice.NoProject, "%w in %s, which is not a folder", ErrNotFound, dir)
	}
	for at := start; ; at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, FileName)); err == nil {
			return at, nil
		}
		if _, err := os.Stat(filepath.Join(at, "assay.yml")); err == nil {
			return "", notice.Errorf(notice.NoProject, "%w in %s: rename assay.yml", ErrNotFound, at)
		}
		if at == filepath.Dir(at) {
			return "", notice.Errorf(notice.NoProject, "%w in %s or above it", ErrNotFound, start).Advise("start a project with %s", notice.Init)
		}
	}
}

// Load reads the project that dir is in. The error joins a [yamlfile.Error] for
// each fault found, unless it wraps [ErrNotFound]. From then on the secrets of the
// environment and of the project's .env files are scrubbed, and its .env fills unset variables.
func Load(dir string) (*Project, error) { return LoadWith(dir, nil) }

// LoadWith is [Load] with keys that a program gives, which may be nil. If they
// have arms and dir is in no project, it becomes one.
func LoadWith(dir string, given Given) (*Project, error) {
	if err := startFor(dir, given); err != nil {
		return nil, err
	}
	root, err := Find(dir)
	if err != nil {
		return nil, err
	}
	secret.Discover(root)
	secret.UseProject(root)
	p := &Project{Dir: root, origins: map[entryKey]origin{}}
	declared, err := p.read()
	if err == nil && given != nil {
		err = p.apply(given, declared)
	}
	if err != nil {
		return nil, err
	}
	p.Datasets, p.Criteria, p.Metrics, p.Redact = declared.Datasets, declared.Criteria, declared.Metrics, declared.Redact
	p.Models, p.Judges = declared.Models.byName(), declared.Judges.byName()
	p.Environments, p.Bases, p.Run = declared.Environments, declared.Bases, declared.Run.settings()
	p.Database = cmp.Or(secret.Getenv("ASSAY_DATABASE_URL"), declared.Database)
	p.Name = cmp.Or(secret.Getenv("ASSAY_PROJECT"), declared.Name)
	p.DefaultModel = cmp.Or(declared.Run.RubricModel, firstJudgeModel(declared))

	armFaults := p.expandArms(declared.Arms)
	p.linkRecordedArms()
	p.resolveEvaluations(declared.Evaluations)
	p.adoptImports()
	if err := p.Locate(errors.Join(armFaults, p.check(declared))); err != nil {
		return nil, err
	}
	return p, nil
}

// check runs every check, so that one attempt shows all the faults.
func (p *Project) check(declared *file) error {
	return errors.Join(
		checkSection("datasets", declared.Datasets, p.checkDataset),
		checkEach("models", declared.Models, model.Spec.Validate),
		checkSection("arms", p.Arms, p.checkArm),
		checkSection("environments", declared.Environments, p.checkEnvironment),
		checkSection("judges", declared.Judges, p.checkJudge),
		p.checkJudgeCycles(declared.Judges),
		checkSection("criteria", declared.Criteria, p.checkCriterion),
		checkSection("metrics", declared.Metrics, metric.Spec.Validate),
		checkSection("evaluations", declared.Evaluations, p.checkEvaluation),
		checkSection("bases", declared.Bases, Basis.validate),
		p.checkReservedNames(),
		yamlfile.At(p.checkRun(declared.Run), "run"),
		yamlfile.At(declared.Redact.Validate(), "redact"),
	)
}
