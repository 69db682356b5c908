package app

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/project/scaffold"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// ProjectOfContract returns the folder to work in for a contract, and the name that
// finds it from there. That is dir, unless dir is in no project and the contract is.
func ProjectOfContract(dir, name string) (projectDir, nameThere string) {
	if _, err := project.Find(dir); !errors.Is(err, project.ErrNotFound) {
		return dir, name
	}
	path, err := contract.Locate(name, dir)
	if err != nil {
		return dir, name
	}
	if _, err := project.Find(filepath.Dir(path)); err != nil {
		return dir, name
	}
	return filepath.Dir(path), path
}

// contractNamed reads a contract by its path or its name. It needs no project, and the
// place is empty without one.
func (a *App) contractNamed(ctx context.Context, name string) (_ *contract.File, at contract.Place, err error) {
	folders := []string{a.options.Dir}
	at.Project, at.Store, err = a.open(ctx)
	if err == nil {
		folders = append(folders, at.Project.Dir)
	} else if !errors.Is(err, project.ErrNotFound) {
		return nil, at, err
	}
	path, err := contract.Locate(name, folders...)
	if err != nil {
		return nil, at, err
	}
	file, err := contract.Load(path, at.Project)
	return file, at, err
}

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
	return scaffold.Contract(p, draft)
}

// FreezeContractRequest asks for a contract to be fixed as it now stands.
type FreezeContractRequest struct {
	// Contract is a path, or a name in the project's folder of contracts.
	Contract string
	// Reason is needed if the contract was frozen before, and now asks less.
	Reason string
}

// FreezeContract writes a contract's digests beside it.
func (a *App) FreezeContract(ctx context.Context, request FreezeContractRequest) (*contract.Frozen, error) {
	file, at, err := a.contractNamed(ctx, request.Contract)
	if err != nil {
		return nil, err
	}
	return file.Freeze(ctx, at, request.Reason)
}

// DiffContractRequest asks how a contract has changed.
type DiffContractRequest struct {
	Contract string
	// Old is an earlier contract. The default is the same one as it was frozen.
	Old string
}

// DiffContract lists a contract's changes, and marks each loosening.
func (a *App) DiffContract(ctx context.Context, request DiffContractRequest) (contract.Comparison, error) {
	file, at, err := a.contractNamed(ctx, request.Contract)
	if err != nil {
		return contract.Comparison{}, err
	}
	if request.Old != "" {
		old, _, err := a.contractNamed(ctx, request.Old)
		if err != nil {
			return contract.Comparison{}, err
		}
		return file.Since(ctx, at, old)
	}
	changes, frozen, err := file.Drift(ctx, at)
	if err == nil && !frozen {
		err = notice.Errorf(notice.NotFound, "contract %s was never frozen", file.ID()).
			Advise("name two contracts, or run %s", notice.ContractFreeze.On(request.Contract))
	}
	return changes, err
}
