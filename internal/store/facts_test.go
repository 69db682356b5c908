package store

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

// The index names the facts by number, which a new fact must not shift.
func TestLeaksAreFoundByTheirIndex(t *testing.T) {
	st := testenv.Must(OpenSQLite(t.Context(), t.TempDir()))
	defer st.Close()
	var plan string
	testenv.Check(t, st.Get(t.Context(), "EXPLAIN QUERY PLAN "+selectLeaks).Scan(new(int), new(int), new(int), &plan))
	if !strings.Contains(plan, "executions_leaked") {
		t.Errorf("every report would read all executions: %s", plan)
	}
}
