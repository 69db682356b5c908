package runner

import (
	"context"

	"github.com/assay-eval/assay/evidence"
)

// projectCosts tells a target that pays for its own calls what the stored ones
// cost, so that not even the first call of a resumed run passes the cap.
func (j *Job) projectCosts(ctx context.Context) error {
	if j.target == nil || j.target.Spender() == nil || j.unrun == 0 || !j.runner.calls.Capped() {
		return nil
	}
	var dearest int64
	err := j.runner.store.Get(ctx, `SELECT COALESCE(MAX(cost / turns), 0) FROM executions WHERE behaviour = $1 AND turns > 0`, j.Run.Behaviour).Scan(&dearest)
	j.target.Spender().Expect(evidence.Microunits(dearest))
	return err
}
