package app

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/assay-eval/assay/internal/maintenance"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Check recomputes the store's hashes, follows its references and looks for cases
// past their retention. It changes nothing.
func (a *App) Check(ctx context.Context) (*maintenance.Checked, error) {
	p, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	return maintenance.Check(ctx, p, st.Store)
}

// Ping reports whether the store can be reached.
func (a *App) Ping(ctx context.Context) error {
	_, st, err := a.open(ctx)
	if err != nil {
		return err
	}
	return st.Ping(ctx)
}

// ForgetRequest asks for the content of some cases to be deleted for good.
type ForgetRequest struct {
	maintenance.Choice
	// Reason is kept with the tombstones.
	Reason string
	// Bundles are files of gates whose rows of these cases go too.
	Bundles []string
	// Confirmed allows more cases to be deleted than were named.
	Confirmed bool
	DryRun    bool
}

// Forget deletes the chosen cases. If it would not, because none matches or more
// match than were named, it returns both what it found and an error.
func (a *App) Forget(ctx context.Context, request ForgetRequest) (*maintenance.Forgotten, error) {
	p, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	bundles := make([]*maintenance.Bundle, len(request.Bundles))
	for i, path := range request.Bundles {
		if bundles[i], err = maintenance.ReadBundle(path); err != nil {
			return nil, err
		}
	}
	cases, err := maintenance.Choose(ctx, p, st.Store, request.Choice)
	switch {
	case err != nil:
		return nil, err
	case request.DryRun, len(cases) == 0 && request.Expired:
		return maintenance.Preview(p, cases), nil
	case len(cases) == 0:
		return maintenance.Preview(p, cases), notice.Errorf(notice.NotFound, "no case matches: check the spelling of what you chose the cases by")
	case len(cases) > len(request.Names) && !request.Confirmed:
		return maintenance.Preview(p, cases), notice.Errorf(notice.Refused, "more cases match than were named").Advise("to go on, add %s", notice.Yes)
	}
	forgotten, err := maintenance.Forget(ctx, p, st.Store, cases, request.Reason)
	if err != nil {
		return nil, err
	}
	for _, bundle := range bundles {
		if err := bundle.Forget(forgotten); err != nil {
			return nil, err
		}
	}
	return forgotten, nil
}

// CopyStoreRequest asks for all the evidence to be copied between the SQLite file
// and the project's database.
type CopyStoreRequest struct {
	// ToServer fills the database from the file. Otherwise the file is filled.
	ToServer bool
}

// CopiedStore says how much was copied, and where to.
type CopiedStore struct {
	store.Copied
	Target string `json:"-"`
}

// CopyStore copies into a store that must be empty, and leaves the source as it is.
func (a *App) CopyStore(ctx context.Context, request CopyStoreRequest) (result CopiedStore, err error) {
	p, err := a.Project()
	if err != nil {
		return result, err
	}
	if p.Database == "" {
		return result, notice.Errorf(notice.Refused, "the project names no PostgreSQL database: set database: in assay.yaml, or ASSAY_DATABASE_URL")
	}
	_, shared, err := a.open(ctx)
	if err != nil {
		return result, err
	}
	local, err := store.OpenSQLite(ctx, p.Dir)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, local.Close()) }()

	from, to := shared.Store, local
	target, remedy := filepath.Join(p.Dir, store.Folder), "move that folder away first"
	if request.ToServer {
		from, to = local, shared.Store
		target, remedy = shared.Server().String(), "give the project another name: in assay.yaml"
	}
	copied, err := store.Copy(ctx, from, to)
	if errors.Is(err, store.ErrNotEmpty) {
		return result, notice.Errorf(notice.Exists, "%s: %w; %s. Nothing was changed", target, err, remedy)
	}
	return CopiedStore{copied, target}, err
}
