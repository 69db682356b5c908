package store

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/secret"
)

// scrubOld treats an execution from format 8 or earlier, which may hold the secrets
// that no configuration names, as one is treated when it is captured today.
func (s *Store) scrubOld(ctx context.Context, row Row, e *evidence.Execution) error {
	if text := string(evidence.Canonical(e.Trace)); secret.Scrub(text) == text {
		return nil
	}
	var itemRow Row
	err := s.Get(ctx, `SELECT MIN(i.id) FROM items i JOIN executions e ON e.case_id = i.case_id WHERE e.id = $1`, row).Scan(&itemRow)
	if err != nil {
		return err
	}
	item, err := s.Item(ctx, itemRow)
	if err != nil {
		return err
	}
	var watch secret.Watch
	var leaks evidence.Facts
	e.Trace.Steps, leaks = watch.ScrubSteps(e.Trace.Steps, item.Case)
	e.Facts |= leaks
	for i := range e.Trace.Observations {
		watch.ScrubValue(&e.Trace.Observations[i].Value, item.Case)
	}
	return nil
}
