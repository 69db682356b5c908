package runner

import (
	"context"
)

// projectCosts tells a target that pays for its own calls what the stored ones
// cost, so that not even the first call of a resumed run passes the cap.
func (j *Job) projectCosts(ctx context.Context) error {
	if j.target == nil || j.target.Spender() == nil || j.target.ReusesCalls() || j.unrun == 0 || !j.runner.calls.Capped() {
		return nil
	}
	dearest, err := j.runner.store.DearestTurn(ctx, j.Run.Behaviour)
	j.target.Spender().Expect(dearest)
	return err
}
