package app

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/project/scaffold"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// InitContractRequest asks for a first contract.
type InitContractRequest struct {
	Name string
	// Evaluation measures it. It may be empty if the project has only one.
	Evaluation string
}

// contractName suits both a contract's ID and a file.
var contractName = regexp.MustCompile(`^[a-zA-Z0-9][\w-]{0,63}$`)

// InitContract writes a contract with a requirement for each of an evaluation's
// criteria. It never overwrites a file.
func (a *App) InitContract(ctx context.Context, request InitContractRequest) (scaffold.Result, error) {
	if !contractName.MatchString(request.Name) {
		return scaffold.Result{}, notice.Errorf(notice.InvalidRequest, "%q cannot name a contract: use letters, digits, _ and -", request.Name)
	}
	p, st, err := a.open(ctx)
	if err != nil {
		return scaffold.Result{}, err
	}
	draft := scaffold.Draft{ID: request.Name, Path: path.Join(contract.Folder, request.Name+".yaml"), Evaluation: request.Evaluation}
	if draft.Evaluation == "" && len(p.Evaluations) == 1 {
		draft.Evaluation = p.Evaluations[0].Name
	}
	evaluation, ok := p.Evaluations.Get(draft.Evaluation)
	if !ok {
		return scaffold.Result{}, notice.Errorf(notice.NotFound, "the contract needs an evaluation").
			Advise("name one of the project's evaluations or datasets with %s%s", notice.Evaluation, yamlfile.Choices(draft.Evaluation, p.Evaluations.Names()))
	}
	spec, _ := p.Datasets.Get(evaluation.Dataset)
	loaded, err := dataset.NewLoader(st.Store, p.Dir).Load(ctx, spec)
	if err != nil {
		return scaffold.Result{}, fmt.Errorf("dataset %s: %w", evaluation.Dataset, err)
	}
	sizes, err := report.CountSplits(ctx, st.Store, evaluation.Dataset, loaded.Row)
	if err != nil {
		return scaffold.Result{}, err
	}
	draft.Cases = map[evidence.Split]int{
		"": sizes.Train + sizes.Dev + sizes.Test, evidence.Train: sizes.Train, evidence.Dev: sizes.Dev, evidence.Test: sizes.Test,
	}[evaluation.Split]
	draft.Expects = loaded.Present&evidence.FieldExpect != 0
	if draft.Evidence, err = evidenceFor(ctx, p, st, draft.Evaluation); err != nil {
		return scaffold.Result{}, err
	}
	if draft.Asked, err = casesAsked(ctx, st.Store, evaluation, loaded); err != nil {
		return scaffold.Result{}, err
	}
	if err := addNeverAsked(ctx, st, draft.Evaluation, evaluation, draft.Asked); err != nil {
		return scaffold.Result{}, err
	}
	return scaffold.Contract(p, draft)
}

// evidenceFor says what a gate would have to go by for each criterion. It looks at whether there
// are labels, and never at what they or the verdicts say.
func evidenceFor(ctx context.Context, p *project.Project, st *results.Store, evaluation string) (map[string]scaffold.Evidence, error) {
	present, err := runner.Describe(ctx, p, st.Store, "", evaluation)
	if err != nil {
		return nil, err
	}
	found, calibrations := map[string]scaffold.Evidence{}, sampling.NewCalibrations(st)
	for _, c := range present.Manifest.Criteria {
		name := c.Criterion.Name
		if c.Exact {
			found[name] = scaffold.Check
			continue
		}
		samples, err := calibrations.All(ctx, c.Criterion.ID(), c.JudgeID)
		if err != nil {
			return nil, err
		}
		labelled := recordsLabels(p, name) || slices.ContainsFunc(samples, func(sample *sampling.RunCalibration) bool { return sample.Labels >= stats.MinLabels })
		switch {
		case c.Judge != "" && labelled:
			found[name] = scaffold.LabelledJudge
		case c.Judge != "":
			found[name] = scaffold.JudgeAlone
		case labelled:
			found[name] = scaffold.LabelsAlone
		default:
			found[name] = scaffold.NoEvidence
		}
	}
	return found, nil
}

// recordsLabels reports whether the file of a recorded arm has a column of labels for a criterion.
func recordsLabels(p *project.Project, criterion string) bool {
	return slices.ContainsFunc(p.Arms.Names(), func(name string) bool {
		arm, _ := p.Arms.Get(name)
		if arm.Recorded == nil {
			return false
		}
		_, found := arm.Recorded.Labels[criterion]
		return found
	})
}
