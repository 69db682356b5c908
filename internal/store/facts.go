package store

import (
	"context"
	"fmt"

	"github.com/assay-eval/assay/evidence"
)

// CutExecutions lists a behaviour's executions whose reply was cut at its output
// limit. One from before facts were kept was cut if its one reply reached the limit given.
func (s *Store) CutExecutions(ctx context.Context, behaviour Row, limit int64) ([]Row, error) {
	return Collect(s.Query(ctx, `
		SELECT id FROM executions WHERE behaviour = $1 AND ((facts & $2) <> 0 OR (facts & $3) <> 0 AND calls = 1 AND output_tokens >= $4)`,
		behaviour, int64(evidence.FactCut), int64(evidence.FactUnstated), limit), ScanOne[Row])
}

// selectLeaks has the condition of the index executions_leaked, word for word.
var selectLeaks = fmt.Sprintf(`SELECT id FROM executions WHERE (facts & %d) <> 0`, evidence.FactsOfLeak)

// LeakingExecutions lists the executions, of any run, that leaked a secret.
func (s *Store) LeakingExecutions(ctx context.Context) ([]Row, error) {
	return Collect(s.Query(ctx, selectLeaks), ScanOne[Row])
}
