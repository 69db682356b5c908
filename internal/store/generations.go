package store

import (
	"context"
	"maps"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// Generations counts the generations of a function's or a criterion's results,
// which are numbered from 0.
func (s *Store) Generations(ctx context.Context, subject evidence.ID) (count int, err error) {
	err = s.Get(ctx, `SELECT COALESCE(MAX(number) + 1, 0) FROM generations WHERE subject = $1`, subject[:]).Scan(&count)
	return count, err
}

// PutGeneration stores a generation, unless it is there.
func (tx *Tx) PutGeneration(subject evidence.ID, number int) error {
	return tx.besideRuns().Exec(`INSERT INTO generations (subject, number) VALUES ($1, $2) ON CONFLICT DO NOTHING`, subject[:], number)
}

// PutLoadedFiles adds files to a generation of a function. A path that has a digest keeps it.
func (tx *Tx) PutLoadedFiles(function evidence.ID, number int, files map[string]evidence.ID) error {
	// Writers that add the same rows in the same order cannot deadlock.
	for _, path := range slices.Sorted(maps.Keys(files)) {
		digest := files[path]
		err := tx.besideRuns().Exec(`INSERT INTO loaded_files (subject, number, path, digest) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			function[:], number, path, digest[:])
		if err != nil {
			return err
		}
	}
	return nil
}

// LoadedFiles returns the digests of the files that a generation of a function has loaded, by path.
func (s *Store) LoadedFiles(ctx context.Context, function evidence.ID, number int) (map[string]evidence.ID, error) {
	files := map[string]evidence.ID{}
	for row, err := range s.Query(ctx, `SELECT path, digest FROM loaded_files WHERE subject = $1 AND number = $2`, function[:], number) {
		var path string
		var digest evidence.ID
		if err == nil {
			err = row.Scan(&path, ScanID(&digest))
		}
		if err != nil {
			return nil, err
		}
		files[path] = digest
	}
	return files, nil
}
