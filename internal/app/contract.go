package app

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/project"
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
