// Package contract applies contracts to stored runs. It reads a contract's file,
// binds it to digests, turns a run into the table that package gate decides on,
// and keeps each decision.
package contract

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Folder holds a project's contracts.
const Folder = "data/contracts"

// contractKeys is a contract as it is written.
type contractKeys struct {
	ID           string            `json:"contract_id" jsonschema:"The contract's name."`
	Product      string            `json:"product" jsonschema:"The file that says what users are promised, or its digest as sha256:<hex>."`
	Behavior     string            `json:"behavior" jsonschema:"The file that specifies the behaviour, or its digest as sha256:<hex>."`
	Evaluation   string            `json:"evaluation,omitempty" jsonschema:"The evaluation whose dataset, criteria, judges and estimator give the policy digest."`
	Policy       evidence.ID       `json:"policy,omitzero" jsonschema:"The policy's digest as sha256:<hex>, in place of an evaluation."`
	Requirements []requirementKeys `json:"requirements" jsonschema:"What a release must meet, in any order. Any failure rejects."`
}

type requirementKeys struct {
	ID          string           `json:"id" jsonschema:"A name of letters, digits, '.', '_' and '-'."`
	Statement   string           `json:"statement" jsonschema:"The promise, in words that evidence could prove false."`
	Level       gate.Level       `json:"level" typed:"word" jsonschema:"outcome, trajectory, policy or resource."`
	Category    gate.Category    `json:"category" typed:"word" jsonschema:"correctness, evidence, safety, privacy, reliability, latency or cost."`
	Criticality gate.Criticality `json:"criticality,omitempty" typed:"word" jsonschema:"standard (the default), or severe to list a failure apart."`
	Metric      string           `json:"metric" jsonschema:"A criterion with .pass_rate, .fail_count or .all_pass, or a metric with .mean, .sum, .min, .max or .p1 to .p99."`
	Equal       literal          `json:"equal,omitzero" jsonschema:"The exact value, such as 0, 100% or true."`
	AtMost      literal          `json:"at_most,omitzero" jsonschema:"The highest value that passes, such as 2, 2000ms, $0.08 or 64KiB."`
	AtLeast     literal          `json:"at_least,omitzero" jsonschema:"The lowest value that passes, such as 95%."`
	Between     *betweenKeys     `json:"between,omitzero" jsonschema:"A range, with both ends included."`
	NoWorseThan *noWorseKeys     `json:"no_worse_than,omitzero" jsonschema:"A paired comparison with a baseline."`
	MinCases    int64            `json:"min_cases" jsonschema:"The fewest distinct judged cases that may decide it. Repeats and UNKNOWNs do not count."`
	Population  string           `json:"population,omitempty" jsonschema:"Count only the cases with this tag."`
	Slice       string           `json:"slice,omitempty" jsonschema:"Narrow the population to the cases with this tag, such as language=fr."`
	WorstSlice  string           `json:"worst_slice,omitempty" jsonschema:"A tag's key, such as language. The threshold and the floor must hold for each of its values."`
	Use         gate.Use         `json:"use,omitempty" typed:"word" jsonschema:"Compare the value or its unfavourable bound. The default is bound for a corrected rate or a baseline, else value."`
	Correction  gate.Correction  `json:"correction,omitempty" typed:"word" jsonschema:"How a model judge's rate is corrected: labels (the run's own, the default), borrowed or none."`
	MaxUnknown  literal          `json:"max_unknown,omitzero" jsonschema:"Leave UNKNOWNs out, up to this share. Without it each counts against the candidate."`
	Consent     string           `json:"consent,omitempty" jsonschema:"The manifest of who has agreed to what: a file to hash, or sha256:<hex>. An observation from another tool must give the same digest."`
}

type betweenKeys struct {
	Min literal `json:"min" jsonschema:"The lowest value that passes."`
	Max literal `json:"max" jsonschema:"The highest value that passes."`
}

type noWorseKeys struct {
	Baseline string         `json:"baseline,omitempty" jsonschema:"baseline (the default) for the present one, baseline:NAME for another, or a digest as sha256:<hex>."`
	Margin   literal        `json:"margin" jsonschema:"How far the candidate may trail: 2% allows a fall from 90% to 88%."`
	Better   gate.Direction `json:"better,omitempty" typed:"word" jsonschema:"higher or lower. It may be left out for a rate, a count of failures, a time or a cost."`
}

// literal is a typed value that keeps its spelling through YAML.
type literal struct{ value gate.Value }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (l *literal) UnmarshalText(text []byte) error { return l.value.UnmarshalText(text) }

// Schema returns the JSON Schema of a contract's file.
func Schema() *jsonschema.Schema {
	schema := yamlfile.Schema(contractKeys{})
	schema.Title = "A release contract: " + Folder + "/NAME.yaml"
	return schema
}

// File is a contract that has been read and checked, and is not yet bound to a
// policy or to baselines.
type File struct {
	Path string
	// Evaluation is empty if the file gives the policy's digest itself.
	Evaluation string
	// contract is canonical. Digests that are still to be bound hold a stand-in.
	contract gate.Contract
	// baselines has the name that each requirement gives its baseline.
	baselines map[string]string
	keys      contractKeys
	doc       *yamlfile.Document
}

// ID is the contract's name.
func (f *File) ID() string { return f.contract.ID }

// Requirements are in order of ID.
func (f *File) Requirements() []gate.Requirement { return slices.Clone(f.contract.Requirements) }

// Locate finds a contract by its path, or by its name in the project's folder
// of contracts. A relative path is tried in the working folder and then in each
// of the others.
func Locate(name string, folders ...string) (string, error) {
	tried := []string{name}
	for _, dir := range folders {
		tried = append(tried, filepath.Join(dir, name), filepath.Join(dir, filepath.FromSlash(Folder), name))
		listed, err := yamlfile.List(disk.Resolve(dir, Folder))
		if err != nil {
			return "", err
		}
		tried = append(tried, slices.DeleteFunc(listed, func(path string) bool { return disk.Stem(path) != name })...)
	}
	if i := slices.IndexFunc(tried, isFile); i >= 0 {
		return tried[i], nil
	}
	return "", notice.Errorf(notice.NotFound, "there is no contract %q", name).
		Advise("give the path of its file, or its name in %s; %s writes one", Folder, notice.ContractInit)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// Paths lists the contracts in a project's folder of them.
func Paths(p *project.Project) ([]string, error) { return yamlfile.List(p.Path(Folder)) }

// unbound stands in for a digest until the contract is bound.
var unbound = evidence.Hash("unbound", 0)

// Load reads a contract. The project may be nil, unless the contract names an
// evaluation. The files that it names are looked for in the project's folder,
// and then beside it.
func Load(path string, p *project.Project) (f *File, err error) {
	f = &File{Path: path, baselines: map[string]string{}}
	if f.doc, err = yamlfile.Load(path, &f.keys); err != nil {
		return nil, err
	}
	keys := f.keys
	folders := []string{filepath.Dir(path)}
	if p != nil {
		folders = slices.Insert(folders, 0, p.Dir)
	}
	product, productErr := digestOf(keys.Product, folders)
	behavior, behaviorErr := digestOf(keys.Behavior, folders)
	faults := []error{yamlfile.At(productErr, "product"), yamlfile.At(behaviorErr, "behavior"), keys.checkPolicy(p)}

	c := gate.Contract{ID: keys.ID, Product: product, Behavior: behavior, Policy: cmp.Or(keys.Policy, unbound)}
	for i, r := range keys.Requirements {
		requirement := r.requirement()
		if r.Consent != "" {
			requirement.Consent, err = digestOf(r.Consent, folders)
			faults = append(faults, yamlfile.At(err, "requirements", strconv.Itoa(i), "consent"))
		}
		c.Requirements = append(c.Requirements, requirement)
		if r.NoWorseThan != nil {
			f.baselines[r.ID] = cmp.Or(r.NoWorseThan.Baseline, baseline.Word)
		}
	}
	f.Evaluation = keys.Evaluation
	f.contract, err = c.Canonical()
	if err = errors.Join(append(faults, err)...); err != nil {
		return nil, f.locate(err)
	}
	return f, nil
}

func (keys contractKeys) checkPolicy(p *project.Project) error {
	switch {
	case (keys.Evaluation == "") == keys.Policy.IsZero():
		return errors.New("say how it is measured, with either evaluation: NAME or policy: sha256:<hex>")
	case keys.Evaluation == "":
		return nil
	case p == nil:
		return yamlfile.At(errors.New("there is no project here to hold it: run this in the project, or give policy: sha256:<hex> instead"), "evaluation")
	}
	if _, ok := p.Evaluations.Get(keys.Evaluation); !ok {
		return yamlfile.At(fmt.Errorf("the project has no evaluation %q%s", keys.Evaluation, yamlfile.Choices(keys.Evaluation, p.Evaluations.Names())), "evaluation")
	}
	return nil
}

func (r requirementKeys) requirement() gate.Requirement {
	out := gate.Requirement{
		ID: r.ID, Statement: r.Statement, Level: r.Level, Category: r.Category, Criticality: r.Criticality, Metric: r.Metric,
		Comparator: gate.Comparator{Equal: r.Equal.value, AtMost: r.AtMost.value, AtLeast: r.AtLeast.value},
		MinCases:   r.MinCases, Population: r.Population, Slice: r.Slice, WorstSlice: r.WorstSlice,
		Use: r.Use, Correction: r.Correction, MaxUnknown: r.MaxUnknown.value,
	}
	if b := r.Between; b != nil {
		out.Between = &gate.Between{Min: b.Min.value, Max: b.Max.value}
	}
	if n := r.NoWorseThan; n != nil {
		digest, _ := evidence.ParseID(n.Baseline) // a name is bound later
		out.NoWorseThan = &gate.NoWorseThan{Baseline: cmp.Or(digest, unbound), Margin: n.Margin.value, Better: n.Better}
	}
	return out
}

// digestOf reads a digest, or hashes a file with LF line ends and no byte-order
// mark, so that a checkout or an editor on another system gives the same contract.
func digestOf(written string, folders []string) (evidence.ID, error) {
	if written == "" {
		return unbound, errors.New("is required: give a file, or a digest as sha256:<hex>")
	}
	if strings.HasPrefix(written, "sha256:") {
		id, err := evidence.ParseID(written)
		return cmp.Or(id, unbound), err
	}
	for _, dir := range folders {
		if path := disk.Resolve(dir, written); isFile(path) {
			text, err := disk.ReadText(path)
			return evidence.HashBytes([]byte(text)), err
		}
	}
	return unbound, fmt.Errorf("there is no file %q in the project or beside the contract: write it, or give a digest as sha256:<hex>", written)
}

// locate gives each fault its file and line.
func (f *File) locate(err error) error {
	var faults []error
	for _, fault := range yamlfile.Faults(err) {
		if invalid, ok := errors.AsType[*gate.InvalidError](fault.Err); ok {
			fault.Path, fault.Err = f.pathOf(invalid), errors.New(invalid.Problem)
		}
		faults = append(faults, fault)
	}
	return f.doc.Locate(errors.Join(faults...))
}

func (f *File) pathOf(invalid *gate.InvalidError) (path []string) {
	whole := slices.Contains([]string{"contract_id", "product", "behavior", "policy", "requirements"}, invalid.Field)
	for i, r := range f.keys.Requirements {
		if !whole && r.ID == invalid.Requirement {
			path = []string{"requirements", strconv.Itoa(i)}
		}
	}
	if invalid.Field != "" {
		path = append(path, invalid.Field)
	}
	return path
}

func invalid(r gate.Requirement, field string, err error) error {
	return &gate.InvalidError{Requirement: r.ID, Field: field, Problem: err.Error()}
}
