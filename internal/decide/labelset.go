package decide

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/ingest"
	"github.com/assay-eval/assay/internal/measure"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/yamlfile"
)

// Drafting says where a new label set's answers come from: exactly one of File,
// Run and Rule.
type Drafting struct {
	Name string
	// Dataset may be empty if the run, or the project, leaves no doubt.
	Dataset string
	// File has a row for each case, with its id or input, and its reference. Fields
	// names those columns where they differ, and By says who wrote it.
	File   string
	Fields map[string]ingest.Column
	By     evidence.Source
	// Run is an arm or a run, whose outputs become the answers.
	Run string
	// Rule is an expression over the dataset's columns.
	Rule string
}

// LabelSets lists the project's label sets.
func (d *Desk) LabelSets() []*dataset.AnswerSet { return d.sets }

// AddLabelSet saves a new label set.
func (d *Desk) AddLabelSet(ctx context.Context, from Drafting) (*dataset.AnswerSet, error) {
	set := &dataset.AnswerSet{LabelSet: evidence.LabelSet{Name: from.Name}, Dataset: from.Dataset, Created: today()}
	if names := d.project.Datasets.Names(); len(names) == 1 {
		set.Dataset = cmp.Or(set.Dataset, names[0])
	}
	spec, known := d.project.Datasets.Get(set.Dataset)
	var (
		answers dataset.Answers
		err     error
	)
	switch {
	case !known && (from.Run == "" || set.Dataset != ""):
		err = fmt.Errorf("--dataset: %w", yamlfile.Known("dataset", set.Dataset, d.project.Datasets.Names()))
	case from.Run != "":
		answers, err = d.answersOfRun(ctx, set, from.Run)
	case from.Rule != "":
		set.Source, set.Origin = evidence.ByRule, from.Rule
		answers, err = d.answersOfRule(spec, from.Rule)
	default:
		set.Source, set.Origin = cmp.Or(from.By, evidence.ByPerson), from.File
		answers, err = d.answersOfFile(spec, from)
	}
	if err == nil && len(answers) == 0 {
		err = fmt.Errorf("%s gives no answer for any case of %s", set.Origin, set.Dataset)
	}
	if err != nil {
		return nil, err
	}
	return set, set.Save(d.project.Dir, answers)
}

// answersOfRun takes each case's first output. A case on which the application
// failed gets no answer.
func (d *Desk) answersOfRun(ctx context.Context, set *dataset.AnswerSet, name string) (dataset.Answers, error) {
	runs, err := d.store.Resolve(ctx, name, "")
	if err != nil {
		return nil, err
	}
	run := runs[0]
	for _, other := range runs[1:] {
		if set.Dataset == "" && other.Manifest.Dataset != run.Manifest.Dataset {
			return nil, fmt.Errorf("%s has runs on several datasets: choose one with --dataset", name)
		}
		if other.Manifest.Dataset == set.Dataset {
			run = other
		}
	}
	m := run.Manifest
	if set.Dataset = cmp.Or(set.Dataset, m.Dataset); set.Dataset != m.Dataset {
		return nil, fmt.Errorf("%s has no run on the dataset %s", name, set.Dataset)
	}
	set.Source, set.Origin, set.Author, set.AuthorBehaviour = evidence.ByModel, "run "+run.Name, m.Arm, m.Behaviour
	_, cases, err := measure.ReadRun(ctx, d.store, run, measure.Filter{}, d.purpose)
	if err != nil {
		return nil, err
	}
	answers := dataset.Answers{}
	for c, err := range cases {
		if err != nil {
			return nil, err
		}
		if c.Trace != nil && !c.Trace.Execution.Failed() && strings.TrimSpace(c.Trace.Output()) != "" && answers[c.CaseID].IsZero() {
			answers[c.CaseID] = evidence.Text(c.Trace.Output())
		}
	}
	return answers, nil
}

func (d *Desk) answersOfRule(spec ingest.DatasetSpec, rule string) (dataset.Answers, error) {
	spec.Fields.Reference = ingest.Column{Expr: rule}
	answers := dataset.Answers{}
	for row, err := range ingest.Items(d.project.Dir, spec) {
		if err == nil {
			err = put(answers, row.Item.Case.ID(), row.Item.Reference, row.Place)
		}
		if err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// answersOfFile joins rows to cases by id, or else by input. A row that finds no
// case is refused, since a set can never be mended.
func (d *Desk) answersOfFile(spec ingest.DatasetSpec, from Drafting) (dataset.Answers, error) {
	byName, byInput := map[string][]evidence.ID{}, map[evidence.ID][]evidence.ID{}
	inputKey := func(input evidence.Value) evidence.ID { return evidence.Case{Input: input}.ID() }
	for row, err := range ingest.Items(d.project.Dir, spec) {
		if err != nil {
			return nil, err
		}
		id, input := row.Item.Case.ID(), inputKey(row.Item.Case.Input)
		if byInput[input] = append(byInput[input], id); row.Item.Name != "" {
			byName[row.Item.Name] = append(byName[row.Item.Name], id)
		}
	}
	answers, n := dataset.Answers{}, 0
	for row, err := range ingest.Records(".", ingest.Source{Path: from.File}, from.Fields) {
		if err != nil {
			return nil, err
		}
		n++
		place, cases := fmt.Sprintf("%s, record %d", from.File, n), byName[strings.TrimSpace(row["id"].String())]
		if cases == nil {
			cases = byInput[inputKey(row["input"])]
		}
		if cases == nil {
			return nil, fmt.Errorf("%s: no case has this id or input: correct the row, or name the column as in --field id=COLUMN", place)
		}
		for _, id := range cases {
			if err := put(answers, id, cmp.Or(row["reference"], row["answer"]), place); err != nil {
				return nil, err
			}
		}
	}
	if len(answers) == 0 {
		return nil, fmt.Errorf("%s has no column reference or answer: name it as in --field reference=COLUMN", from.File)
	}
	return answers, nil
}

func put(answers dataset.Answers, id evidence.ID, answer evidence.Value, place string) error {
	if answer.IsZero() {
		return nil
	}
	if earlier := answers[id]; !earlier.IsZero() && earlier != answer {
		return fmt.Errorf("%s: this case already has another answer: keep one, or give a list of acceptable answers", place)
	}
	answers[id] = answer
	return nil
}

// PromoteLabelSet makes a label set a reference of its dataset.
func (d *Desk) PromoteLabelSet(name string, tier dataset.Tier, reason string) (*dataset.AnswerSet, error) {
	set, err := dataset.FindAnswerSet(d.project.Dir, name)
	if err != nil {
		return nil, err
	}
	if err := project.CheckSentence(reason); err != nil {
		return nil, fmt.Errorf("--reason: %w", err)
	}
	if tier == dataset.Gold && set.Source == evidence.ByModel {
		return nil, errors.New("a model's answers cannot be gold: make them silver, or have a person check them and add that file as a new set")
	}
	if _, err := set.Read(d.project.Dir); err != nil {
		return nil, err
	}
	set.Reference = &dataset.Reference{Tier: tier, Reason: tidy(reason), Date: today()}
	return set, yamlfile.Edit(d.project.Path(set.File()), yamlfile.Set(set.Reference, "reference"))
}
