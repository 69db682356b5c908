package project

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Evaluation says what to ask of a dataset, and how to estimate the rates.
type Evaluation struct {
	Dataset string
	// Criteria have the evaluation's own judges in place.
	Criteria Named[Criterion]
	// AsksAll is true if it lists no criteria, and so takes any that the project gains.
	AsksAll bool
	// Estimator is auto, ppi or rogan_gladen.
	Estimator string
	// Split is empty for all the cases.
	Split evidence.Split
	// Imported marks the traces that an import brought into a project with datasets
	// of its own. Only an arm that names their dataset is run on them.
	Imported bool

	scope ingest.Scope
}

var estimators = []string{"auto", "ppi", "rogan_gladen"}

type evaluationKeys struct {
	Dataset   string         `json:"dataset,omitempty" jsonschema:"The dataset. The default is the only one, or the one with the evaluation's name."`
	Criteria  criteriaKeys   `json:"criteria,omitzero" jsonschema:"A list of criteria, or a map from each to the judge to use here. The default is all of them."`
	Estimator string         `json:"estimator,omitempty" typed:"word" jsonschema:"How labels correct the judge: auto (the default), ppi or rogan_gladen."`
	Split     evidence.Split `json:"split,omitempty" jsonschema:"Use only the train, dev or test cases. The default is all of them."`
}

// criteriaKeys maps criteria to judges. A zero judge keeps the criterion's own.
type criteriaKeys Named[judge.Spec]

// Alternatives returns a value of each shape that the criteria are written in.
func (criteriaKeys) Alternatives() []any { return []any{[]string{}, map[string]judge.Spec{}} }

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (c *criteriaKeys) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return json.UnmarshalDecode(dec, (*Named[judge.Spec])(c))
	}
	var names []string
	if err := json.UnmarshalDecode(dec, &names); err != nil {
		return err
	}
	*c = criteriaKeys{}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("%q is listed twice", name)
		}
		*c = append(*c, Entry[judge.Spec]{Name: name})
	}
	return nil
}

// resolveEvaluations fills p.Evaluations, and the datasets that declared leaves out.
func (p *Project) resolveEvaluations(declared Named[evaluationKeys]) {
	// A built-in judge brings its own question, which labellers need too.
	for i := range p.Criteria {
		criterion := &p.Criteria[i].Spec
		criterion.Question = cmp.Or(criterion.Question, criterion.Judge.Resolve(p.Judges).Question())
	}
	if len(declared) == 0 {
		for _, dataset := range p.Datasets.Names() {
			declared = append(declared, Entry[evaluationKeys]{Name: dataset})
		}
	}
	for i, entry := range declared {
		keys := &declared[i].Spec
		if _, same := p.Datasets.Get(entry.Name); same {
			keys.Dataset = cmp.Or(keys.Dataset, entry.Name)
		} else if len(p.Datasets) == 1 {
			keys.Dataset = cmp.Or(keys.Dataset, p.Datasets[0].Name)
		}
		dataset, _ := p.Datasets.Get(keys.Dataset)
		p.Evaluations = append(p.Evaluations, Entry[Evaluation]{entry.Name, Evaluation{
			Dataset: keys.Dataset, Criteria: p.selectCriteria(keys.Criteria), Estimator: cmp.Or(keys.Estimator, "auto"), Split: keys.Split,
			AsksAll: keys.Criteria == nil, scope: dataset.Scope,
		}})
	}
}

func (p *Project) selectCriteria(chosen criteriaKeys) Named[Criterion] {
	if chosen == nil {
		return slices.Clone(p.Criteria)
	}
	var criteria Named[Criterion]
	for _, entry := range chosen {
		criterion, _ := p.Criteria.Get(entry.Name)
		if !entry.Spec.IsZero() {
			criterion.Judge = entry.Spec
		}
		criteria = append(criteria, Entry[Criterion]{entry.Name, criterion})
	}
	return criteria
}

func (p *Project) checkEvaluation(keys evaluationKeys) error {
	faults := []error{yamlfile.At(p.checkDatasetName(keys.Dataset), "dataset")}
	if keys.Dataset == "" {
		faults[0] = fmt.Errorf("say which dataset to use%s", yamlfile.Choices("", p.Datasets.Names()))
	}
	if keys.Estimator != "" && !slices.Contains(estimators, keys.Estimator) {
		faults = append(faults, yamlfile.At(fmt.Errorf("%q is not an estimator%s", keys.Estimator, yamlfile.Choices(keys.Estimator, estimators)), "estimator"))
	}
	for _, entry := range keys.Criteria {
		err := p.checkCriterionName(entry.Name)
		if criterion, ok := p.Criteria.Get(entry.Name); ok {
			criterion.Judge = entry.Spec
			err = p.checkJudgeOf(criterion)
		}
		faults = append(faults, yamlfile.At(err, "criteria", entry.Name))
	}
	return errors.Join(faults...)
}
