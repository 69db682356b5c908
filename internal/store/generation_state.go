package store

import (
	"context"

	"github.com/assay-eval/assay/evidence"
)

// environmentPath is the one entry that is kept under an environmentSubject.
const environmentPath = "interpreter"

// environmentSubject keeps a function's environments apart from its loaded files, in the same table.
func environmentSubject(function evidence.ID) evidence.ID {
	return evidence.Hash("environments", function)
}

// PutEnvironment stores the environment in which a generation of a function runs, unless it has one.
func (tx *Tx) PutEnvironment(function evidence.ID, number int, environment evidence.ID) error {
	return tx.PutLoadedFiles(environmentSubject(function), number, map[string]evidence.ID{environmentPath: environment})
}

// Environment returns what [Tx.PutEnvironment] stored, or zero.
func (s *Store) Environment(ctx context.Context, function evidence.ID, number int) (evidence.ID, error) {
	entries, err := s.LoadedFiles(ctx, environmentSubject(function), number)
	return entries[environmentPath], err
}

// ReplaceLoadedFile gives another digest to a file that a generation of a function has.
func (tx *Tx) ReplaceLoadedFile(function evidence.ID, number int, path string, digest evidence.ID) error {
	return tx.Exec(`UPDATE loaded_files SET digest = $4 WHERE subject = $1 AND number = $2 AND path = $3`, function[:], number, path, digest[:])
}
