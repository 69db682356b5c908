package app

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/notice"
)

// LabelSets lists the other right answers that the project has for its datasets.
type LabelSets struct {
	Sets []*dataset.AnswerSet `json:"label_sets"`
}

// LabelSets lists the project's label sets.
func (a *App) LabelSets() (LabelSets, error) {
	p, err := a.Project()
	if err != nil {
		return LabelSets{}, err
	}
	sets, err := dataset.AnswerSets(p.Dir)
	return LabelSets{Sets: sets}, err
}

// AddLabelSetRequest says where a new label set's answers come from: exactly one of
// File, Run and Rule.
type AddLabelSetRequest struct {
	Name string
	// Dataset may be empty if the run, or the project, leaves no doubt.
	Dataset string
	// File has a row for each case. Fields names its columns for id, input and reference
	// where they differ, and Source says who wrote it: a person by default, a model or a rule.
	File   string
	Fields map[string]string
	Source string
	// Sheet is the sheet to read, if File is a workbook.
	Sheet string
	// Run is an arm or a run, whose outputs become the answers.
	Run string
	// Rule is an expression over the dataset's columns.
	Rule string
}

// AddedLabelSet is a label set that was just saved.
type AddedLabelSet struct {
	*dataset.AnswerSet
	Freshness
}

// AddLabelSet saves right answers from a file, a run or a rule.
func (a *App) AddLabelSet(ctx context.Context, request AddLabelSetRequest) (AddedLabelSet, error) {
	origins := slices.DeleteFunc([]string{request.File, request.Run, request.Rule}, func(origin string) bool { return origin == "" })
	if len(origins) != 1 {
		return AddedLabelSet{}, notice.Errorf(notice.InvalidRequest, "a label set has one source").
			Advise("say where the answers come from, with %s, %s or %s", notice.FromFile, notice.FromRun, notice.Rule)
	}
	from := goal.LabelSetOrigin{
		Name: request.Name, Dataset: request.Dataset, Rule: request.Rule,
		File: request.File, Sheet: request.Sheet, Fields: namedColumns(request.Fields), By: evidence.Source(strings.ToLower(request.Source)),
	}
	if !slices.Contains([]evidence.Source{"", evidence.ByPerson, evidence.ByModel, evidence.ByRule}, from.By) {
		return AddedLabelSet{}, notice.Errorf(notice.InvalidRequest, "use person, model or rule").In(notice.Source)
	}
	_, evaluator, err := a.evaluator(ctx, "add")
	if err != nil {
		return AddedLabelSet{}, err
	}
	if request.Run != "" {
		if from.Runs, err = a.runsNamed(ctx, request.Run, ""); err != nil {
			return AddedLabelSet{}, err
		}
	}
	set, err := evaluator.AddLabelSet(ctx, from)
	if err != nil {
		return AddedLabelSet{}, err
	}
	return AddedLabelSet{AnswerSet: set, Freshness: a.freshness(ctx, from.Runs...)}, nil
}

func namedColumns(names map[string]string) map[string]ingest.Column {
	columns := map[string]ingest.Column{}
	for key, name := range names {
		columns[key] = ingest.Column{Name: name}
	}
	return columns
}

// PromoteLabelSetRequest asks for a label set to become a reference of its dataset.
type PromoteLabelSetRequest struct {
	Name string
	// Tier is gold or silver, in any letter case.
	Tier string
	// Reason is a sentence.
	Reason string
}

// PromoteLabelSet makes a label set a reference. A model's answers are at most silver.
func (a *App) PromoteLabelSet(request PromoteLabelSetRequest) (*dataset.AnswerSet, error) {
	p, err := a.Project()
	if err != nil {
		return nil, err
	}
	tier := dataset.Tier(strings.ToLower(request.Tier))
	if tier != dataset.Gold && tier != dataset.Silver {
		return nil, notice.Errorf(notice.InvalidRequest, "a reference is gold or silver").
			Advise("say how far it is trusted, with %[1]s gold or %[1]s silver", notice.Tier)
	}
	return goal.PromoteLabelSet(p, request.Name, tier, request.Reason)
}
