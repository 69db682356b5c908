// Package dataset brings files of items and of recorded outputs into the store,
// and chooses the splits and samples that runs use.
//
// A file is read in batches, and the list that makes it a dataset is written
// last, in one transaction. A bad row therefore leaves no partial dataset.
package dataset

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/version"
)

// Dataset is a stored list of items.
type Dataset struct {
	Row store.Row
	// Digest covers the items, whatever their order and the file's format.
	Digest evidence.ID
	Summary
	// file is the digest of the source that it was read from.
	file evidence.ID
}

// Loader reads one project's files. It is not safe for concurrent use.
type Loader struct {
	// Digests, if set, spares the hashing of files that another loader has hashed.
	Digests *ingest.Digests

	store *store.Store
	dir   string
	// forgotten holds the cases that were deleted on request, which no dataset takes.
	forgotten map[evidence.ID]bool
	// answers, if set, replace the items' references, and answerSet is their digest.
	answers   *answerIndex
	answerSet evidence.ID
}

// NewLoader returns a loader for the project in dir.
func NewLoader(s *store.Store, dir string) *Loader {
	return &Loader{store: s, dir: dir}
}

// Release frees the label set that the loader was using, if any.
func (l *Loader) Release() {
	if l.answers != nil {
		_ = l.answers.file.Close() // it was only read
		l.answers.lines = nil
	}
}

// Load imports a dataset. A file that was read before is only hashed.
func (l *Loader) Load(ctx context.Context, spec ingest.DatasetSpec) (Dataset, error) {
	d, err := l.find(ctx, spec)
	if err != nil || d.Row != 0 {
		return d, err
	}
	var r reading
	if err := r.readAll(ctx, l, itemsAlone(ingest.Items(l.dir, spec))); err != nil {
		return Dataset{}, err
	}
	return l.keep(&r, spec, d.file)
}

// find returns the dataset with no Row if its file has to be read.
func (l *Loader) find(ctx context.Context, spec ingest.DatasetSpec) (d Dataset, err error) {
	if l.forgotten, err = l.store.Forgotten(ctx); err != nil {
		return d, err
	}
	if d.file, err = l.Digests.Of(l.dir, spec.Source); err != nil {
		return d, err
	}
	key := l.importKey(d.file, spec.Kind)
	d.Row, d.Digest, err = l.store.ImportedDataset(ctx, key, &d.Summary)
	// Attached files can change while the file that names them does not.
	if errors.Is(err, store.ErrNotFound) || d.Attachments {
		return Dataset{file: d.file}, nil
	}
	return d, err
}

// importKey identifies one reading of a file. Another release may read it better,
// and tombstones are only ever added.
func (l *Loader) importKey(file evidence.ID, how ...any) evidence.ID {
	return evidence.Hash("import", []any{version.Rules(), file, how, len(l.forgotten), l.answerSet})
}

// keep makes a dataset of the items that a reading of its file has stored.
func (l *Loader) keep(r *reading, spec ingest.DatasetSpec, file evidence.ID) (Dataset, error) {
	if len(r.items) == 0 {
		return Dataset{}, l.nothingIn(spec)
	}
	key, members := l.importKey(file, spec.Kind), r.members
	d := Dataset{Summary: r.survey.Summary(), Digest: Digest(r.items), file: file}
	err := l.store.Write(func(tx *store.Tx) (err error) {
		if d.Row, err = tx.PutDataset(d.Digest, d.Summary, members); err != nil {
			return err
		}
		return tx.PutDatasetImport(key, d.Row)
	})
	return d, err
}

func (l *Loader) nothingIn(spec ingest.DatasetSpec) error {
	switch {
	case l.answers != nil:
		return fmt.Errorf("the label set answers none of the cases that %s now has: add a new set", spec.Path)
	case len(l.forgotten) > 0:
		return fmt.Errorf("%s has no rows but those of forgotten cases: add at least one case", spec.Path)
	}
	return fmt.Errorf("%s has no rows: add at least one case", spec.Path)
}

// Digest is that of a dataset with these items. It sorts them in place.
func Digest(items []evidence.ID) evidence.ID {
	slices.SortFunc(items, func(a, b evidence.ID) int { return bytes.Compare(a[:], b[:]) })
	items = slices.Compact(items)
	ids := sha256.New()
	for i := range items {
		ids.Write(items[i][:])
	}
	return evidence.Hash("dataset", evidence.ID(ids.Sum(nil)))
}
