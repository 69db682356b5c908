package runner

import (
	"context"
	"fmt"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/runner/session"
)

func (r *Runner) targetEnv() target.Env {
	return target.Env{Dir: r.project.Dir, Models: r.models, Calls: r.calls, Concurrency: r.options.Concurrency, EntryPoints: r.entryPoints}
}

// setExecutor puts the job's target in its environment, with the participants of its dataset.
func (j *Job) setExecutor() (err error) {
	r, arm := j.runner, j.Run.Manifest.Arm
	if j.executor, err = session.New(j.target, r.project.EnvironmentOf(arm), j.dataset.Players, r.targetEnv()); err != nil {
		return fmt.Errorf("arm %s: %w", arm, err)
	}
	r.closers = append(r.closers, j.executor.Close)
	return nil
}

// execute runs the application on a case once. An error means that the application's behaviour
// was not seen, and comes with the usage that it was paid all the same.
func (j *Job) execute(ctx context.Context, c evidence.Case, repeat int) (evidence.Execution, error) {
	if err := j.fillCase(ctx, c); err != nil {
		return evidence.Execution{}, err
	}
	code := j.executor.Code()
	if err := code.Fault(); err != nil {
		return evidence.Execution{}, err
	}
	result, err := j.executor.Execute(ctx, c, repeat)
	j.spendBehind(participantStage, result.Participant)
	j.spendBehind(applicationStage, result.Spoilt)
	if changed := code.Check(); changed != nil {
		return evidence.Execution{Usage: result.Paid()}, changed
	}
	return result.Execution, j.runner.watchWaste(j.Run.Manifest.Behaviour, result.Paid().Plus(result.Spoilt).Plus(result.Participant), err)
}

// fillCase reads the content of a case's attachments.
func (j *Job) fillCase(ctx context.Context, c evidence.Case) error {
	for i := range c.Attachments {
		if err := j.runner.store.FillAttachment(ctx, &c.Attachments[i]); err != nil {
			return err
		}
	}
	return j.fillSteps(ctx, c.History)
}
