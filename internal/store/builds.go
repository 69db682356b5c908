package store

import "context"

// Builds lists the model builds that a run's replies named.
func (s *Store) Builds(ctx context.Context, run Row) ([]string, error) {
	return Collect(s.Query(ctx, `
		SELECT DISTINCT e.build FROM run_rows r JOIN executions e ON e.id = r.execution
		WHERE r.run = $1 AND e.build <> '' ORDER BY e.build`, run), ScanOne[string])
}
