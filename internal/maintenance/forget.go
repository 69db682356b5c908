// Package maintenance looks after stored evidence: it checks that the store is
// whole, finds data that is past its retention, and deletes cases on request.
package maintenance

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/archive"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/runner/distributed"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
)

// Forgotten is the result of [Forget].
type Forgotten struct {
	Cases []evidence.ID `json:"cases"`
	// Deleted is false for a preview.
	Deleted bool `json:"deleted"`
	// Rewritten lists the files that lost text or rows.
	Rewritten []string `json:"rewritten"`
	// Sources lists the project's data files, which assay never edits.
	Sources []string `json:"sources"`
}

// Forget deletes the content of some cases from the store, saved labels and imports,
// and leaves tombstones, which keep them out of every later import. Outcomes,
// timings and digests stay. Given again, it finishes what a crash left undone.
func Forget(ctx context.Context, p *project.Project, st *store.Store, cases []Case, reason string) (*Forgotten, error) {
	release, err := lockOpenRuns(ctx, st)
	defer release()
	if err != nil {
		return nil, err
	}
	joined, err := forgetJoined(ctx, p, st, cases)
	if err != nil {
		return nil, err
	}
	now, actor := time.Now(), store.Actor(ctx)
	err = st.Write(func(tx *store.Tx) error {
		for _, c := range cases {
			if err := tx.PutTombstone(store.Case{Row: c.row, ID: c.ID}, now, actor, secret.Scrub(reason)); err != nil {
				return err
			}
		}
		return tx.EraseForgotten()
	})
	if err != nil {
		return nil, err
	}
	f := Preview(p, cases)
	f.Deleted = true
	f.Rewritten, err = forgetSaved(ctx, p.Dir, st)
	imports, importsErr := forgetImported(ctx, p.Dir, st)
	f.Rewritten = append(f.Rewritten, slices.Compact(slices.Sorted(slices.Values(append(imports, joined...))))...)
	if err = errors.Join(err, importsErr, distributed.ForgetMessages(ctx, st), st.Purge(ctx, store.ErasedTables())); err != nil {
		return nil, fmt.Errorf("the cases are out of use, but their text may remain on disk until this command succeeds: %w", err)
	}
	return f, nil
}

func forgetImported(ctx context.Context, dir string, st *store.Store) (changed []string, err error) {
	forgotten, err := st.Forgotten(ctx)
	if err != nil {
		return nil, err
	}
	return archive.Forget(dir, slices.Collect(maps.Keys(forgotten)))
}

// Preview describes what [Forget] would delete.
func Preview(p *project.Project, cases []Case) *Forgotten {
	f := new(Forgotten)
	for _, c := range cases {
		f.Cases = append(f.Cases, c.ID)
	}
	for _, dataset := range p.Datasets {
		f.Sources = append(f.Sources, dataset.Spec.Path)
	}
	for _, arm := range p.Arms {
		if arm.Spec.Recorded != nil {
			f.Sources = append(f.Sources, arm.Spec.Recorded.Path)
		}
	}
	// Regression datasets and drafted prompts copy cases, and are the user's to edit.
	for _, pattern := range []string{"data/regressions/*", "data/failure-modes/*.prompt.txt"} {
		copies, _ := fs.Glob(os.DirFS(p.Dir), pattern) // it fails only for a bad pattern
		f.Sources = append(f.Sources, copies...)
	}
	for _, arm := range p.Arms {
		f.Sources = slices.DeleteFunc(f.Sources, func(path string) bool { return path == archive.Path(arm.Name) })
	}
	f.Sources = slices.Compact(slices.Sorted(slices.Values(f.Sources)))
	return f
}

// lockOpenRuns keeps a run that is under way from storing a case's text again.
func lockOpenRuns(ctx context.Context, st *store.Store) (release func(), err error) {
	held := map[evidence.ID]func(){}
	release = func() {
		for _, unlock := range held {
			unlock()
		}
	}
	runs, err := st.Runs(ctx)
	for _, run := range runs {
		if behaviour := run.Manifest.Behaviour; run.State == store.RunOpen && held[behaviour] == nil {
			unlock, err := st.Lock(ctx, store.RunLock(behaviour))
			if errors.Is(err, store.ErrLocked) {
				err = fmt.Errorf("arm %s is being evaluated, and could store these cases again: wait for that to end", run.Manifest.Arm)
			}
			if err != nil {
				return release, err
			}
			held[behaviour] = unlock
		}
	}
	return release, err
}
