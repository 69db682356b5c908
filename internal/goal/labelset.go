package goal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// LabelSetOrigin says where a new label set's answers come from: exactly one of File,
// Runs and Rule.
type LabelSetOrigin struct {
	Name string
	// Dataset may be empty if the run, or the project, leaves no doubt.
	Dataset string
	// File has a row for each case, with its id or input, and its reference. Fields
	// names those columns where they differ, and By says who wrote it.
	File   string
	Fields map[string]ingest.Column
	By     evidence.Source
	// Sheet is the sheet to read, if File is a workbook.
	Sheet string
	// Runs are those of one arm. The outputs of the one on the dataset become the answers.
	Runs []store.Run
	// Rule is an expression over the dataset's columns.
	Rule string
}

// AddLabelSet saves a new label set.
func (ev *Evaluator) AddLabelSet(ctx context.Context, from LabelSetOrigin) (*dataset.AnswerSet, error) {
	set := &dataset.AnswerSet{LabelSet: evidence.LabelSet{Name: from.Name}, Dataset: from.Dataset, Created: today()}
	if names := ev.project.Datasets.Names(); len(names) == 1 {
		set.Dataset = cmp.Or(set.Dataset, names[0])
	}
	spec, known := ev.project.Datasets.Get(set.Dataset)
	var (
		give func(dataset.PutAnswer) error
		err  error
	)
	switch {
	case !known && (len(from.Runs) == 0 || set.Dataset != ""):
		err = notice.Errorf(notice.NotFound, "%w", yamlfile.Known("dataset", set.Dataset, ev.project.Datasets.Names())).In(notice.Dataset)
	case len(from.Runs) > 0:
		var run store.Run
		run, err = authorOf(set, from.Runs)
		give = func(put dataset.PutAnswer) error { return ev.answersOfRun(ctx, run, put) }
	case from.Rule != "":
		set.Source, set.Origin = evidence.ByRule, from.Rule
		give = func(put dataset.PutAnswer) error { return ev.answersOfRule(spec, from.Rule, put) }
	default:
		set.Source, set.Origin = cmp.Or(from.By, evidence.ByPerson), from.File
		give = func(put dataset.PutAnswer) error { return ev.answersOfFile(spec, from, put) }
	}
	if err == nil {
		err = set.Save(ev.project.Dir, give)
	}
	switch {
	case !errors.Is(err, dataset.ErrNoAnswers):
		return set, err
	case from.File != "":
		return nil, notice.Errorf(notice.InvalidFile, "%s has no column reference or answer", from.File).Advise("name it as in %s reference=COLUMN", notice.Field)
	}
	return nil, notice.Errorf(notice.Refused, "%s gives no answer for any case of %s: check that it is of that dataset, and has the same inputs", set.Origin, set.Dataset)
}

// authorOf finds the run whose outputs make a set, and describes the set by it.
func authorOf(set *dataset.AnswerSet, runs []store.Run) (store.Run, error) {
	run, arm := runs[0], runs[0].Manifest.Arm
	for _, other := range runs[1:] {
		if set.Dataset == "" && other.Manifest.Dataset != run.Manifest.Dataset {
			return run, notice.Errorf(notice.Ambiguous, "%s has runs on several datasets", arm).Advise("choose one with %s", notice.Dataset)
		}
		if other.Manifest.Dataset == set.Dataset {
			run = other
		}
	}
	m := run.Manifest
	set.Dataset = cmp.Or(set.Dataset, m.Dataset)
	if set.Dataset != m.Dataset {
		return run, notice.Errorf(notice.NotFound, "%s has no run on the dataset %s: evaluate it on that first", arm, set.Dataset)
	}
	set.Source, set.Origin, set.Author, set.AuthorBehaviour = evidence.ByModel, "run "+run.Name, m.Arm, m.Behaviour
	return run, nil
}

// answersOfRun takes each case's first output. A case on which the application
// failed gets no answer.
func (ev *Evaluator) answersOfRun(ctx context.Context, run store.Run, put dataset.PutAnswer) error {
	_, cases, err := cases.ReadRun(ctx, ev.store, run, results.Filter{}, ev.purpose)
	if err != nil {
		return err
	}
	for c, err := range cases {
		if err == nil && c.Trace != nil && !c.Trace.Execution.Failed() && strings.TrimSpace(c.Trace.Output()) != "" {
			err = put(c.CaseID, evidence.Text(c.Trace.Output()))
		}
		if err != nil && !errors.Is(err, dataset.ErrOtherAnswer) {
			return err
		}
	}
	return nil
}

func (ev *Evaluator) answersOfRule(spec ingest.DatasetSpec, rule string, put dataset.PutAnswer) error {
	spec.Fields.Reference = ingest.Column{Expr: rule}
	for row, err := range ingest.Items(ev.project.Dir, spec) {
		if err != nil {
			return err
		}
		if err := put(row.Item.Case.ID(), row.Item.Reference); err != nil {
			return fmt.Errorf("%s: %w", row.Place, err)
		}
	}
	return nil
}

// answersOfFile joins rows to cases by id, or else by input. A row that finds no
// case is refused, since a set can never be mended.
func (ev *Evaluator) answersOfFile(spec ingest.DatasetSpec, from LabelSetOrigin, put dataset.PutAnswer) error {
	byName, byInput := map[int64][]evidence.ID{}, map[int64][]evidence.ID{}
	inputKey := func(input evidence.Value) int64 { return evidence.Case{Input: input}.ID().Key() }
	for row, err := range ingest.Items(ev.project.Dir, spec) {
		if err != nil {
			return err
		}
		input, name := inputKey(row.Item.Case.Input), store.NameKey(row.Item.Name)
		byInput[input] = append(byInput[input], row.Item.Case.ID())
		// One id names one case.
		if ids := byInput[input]; name != 0 {
			byName[name] = ids[len(ids)-1:]
		}
	}
	n := 0
	for row, err := range ingest.Records(".", ingest.Source{Path: from.File, Sheet: from.Sheet}, from.Fields) {
		if err != nil {
			return err
		}
		n++
		cases := byName[store.NameKey(strings.TrimSpace(row["id"].String()))]
		if cases == nil {
			cases = byInput[inputKey(row["input"])]
		}
		if cases == nil {
			return notice.Errorf(notice.InvalidFile, "%s, record %d: no case has this id or input", from.File, n).
				Advise("correct the row, or name the column as in %s id=COLUMN", notice.Field)
		}
		for _, id := range cases {
			if err := put(id, cmp.Or(row["reference"], row["answer"])); err != nil {
				return fmt.Errorf("%s, record %d: %w", from.File, n, err)
			}
		}
	}
	return nil
}

// PromoteLabelSet makes a label set a reference of its dataset.
func PromoteLabelSet(p *project.Project, name string, tier dataset.Tier, reason string) (*dataset.AnswerSet, error) {
	set, err := dataset.FindAnswerSet(p.Dir, name)
	if err != nil {
		return nil, err
	}
	if err := project.CheckSentence(reason); err != nil {
		return nil, notice.Errorf(notice.InvalidRequest, "%w", err).In(notice.Reason)
	}
	if tier == dataset.Gold && set.Source == evidence.ByModel {
		return nil, notice.Errorf(notice.Refused, "a model's answers cannot be gold: make them silver, or have a person check them and add that file as a new set")
	}
	if err := set.Check(p.Dir); err != nil {
		return nil, err
	}
	set.Reference = &dataset.Reference{Tier: tier, Reason: tidy(reason), Date: today()}
	return set, yamlfile.Edit(p.Path(set.File()), yamlfile.Set(set.Reference, "reference"))
}
