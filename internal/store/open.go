package store

import "context"

// Location says where a project keeps its evidence.
type Location struct {
	// Dir is the project's folder.
	Dir string
	// URL names a PostgreSQL database, and may hold ${VARIABLES}. If it is empty,
	// the store is the SQLite file in Dir.
	URL string
	// Project keeps apart the projects that share a database.
	Project string
	// Worker is set by a process that only commits units of runs. Their writes
	// give the same rows in any order, so workers write side by side. Every other
	// write has the store to itself, as it does under SQLite.
	Worker bool
	// Warn, if set, is told when the server goes away, or a read cannot be logged.
	Warn func(message string)
}

// Open opens a project's store, making it if need be.
func Open(ctx context.Context, at Location) (s *Store, err error) {
	if at.URL != "" {
		s, err = openPostgres(ctx, at)
	} else if s, err = OpenSQLite(ctx, at.Dir); err == nil {
		s.warn = at.Warn
	}
	return s, err
}
