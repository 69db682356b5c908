package runner

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Account is what one worker has to say of an order, besides its results.
type Account struct {
	Worker string   `json:"worker"`
	Notes  []string `json:"notes"`
	// Sightings has an entry for each run of the order.
	Sightings []Sighting `json:"sightings"`
}

// Sighting is how an application has fared on one worker: it works, or every
// execution so far has crashed with one message.
type Sighting struct {
	Works   bool   `json:"works"`
	Crashes int    `json:"crashes"`
	Message string `json:"message"`
}

// Account returns a worker's account of the jobs that [Join] gave it.
func (r *Runner) Account(worker string, jobs []*Job) Account {
	account := Account{Worker: worker, Notes: r.calls.Notes()}
	for _, job := range jobs {
		account.Sightings = append(account.Sightings, job.breakdown.sighting())
	}
	return account
}

func (b *breakdown) sighting() Sighting {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.alive {
		return Sighting{Works: true}
	}
	return Sighting{Crashes: b.crashes, Message: b.message}
}

// discardBroken keeps a broken set-up from being scored, be it every worker's or
// only some. It returns an error that says so. The job is the order's i-th.
func (j *Job) discardBroken(ctx context.Context, i int, proven bool, accounts []Account) error {
	worksSomewhere := slices.ContainsFunc(accounts, func(a Account) bool { return a.Sightings[i].Works })
	suspect := slices.IndexFunc(accounts, func(a Account) bool { return a.Sightings[i].Crashes >= leastCrashes })
	if worksSomewhere && suspect >= 0 {
		return j.discardWorker(ctx, i, accounts[suspect], accounts)
	}
	if proven || worksSomewhere {
		return nil
	}
	err := j.eachExecution(ctx, func(_ store.Row, trace evidence.Trace) bool {
		j.breakdown.observe(trace)
		return !j.breakdown.alive
	})
	if err != nil {
		return err
	}
	return j.discardBreakdown()
}

// discardWorker takes a crash out of the run if only those workers met it that
// met nothing else. Had a working one met it too, it would be behaviour.
func (j *Job) discardWorker(ctx context.Context, i int, suspect Account, accounts []Account) error {
	message, explained := suspect.Sightings[i].Message, 0
	for _, account := range accounts {
		if account.Sightings[i].Message == message {
			explained += account.Sightings[i].Crashes
		}
	}
	var crashes []store.Row
	err := j.eachExecution(ctx, func(row store.Row, trace evidence.Trace) bool {
		var one breakdown
		if one.observe(trace); one.crashes > 0 && one.message == message {
			crashes = append(crashes, row)
		}
		return len(crashes) <= explained
	})
	if err != nil || len(crashes) > explained {
		return err
	}
	err = j.runner.store.Write(func(tx *store.Tx) error {
		// Under a behaviour that no arm has, they are served to no later run.
		aside, err := tx.PutBehaviour(evidence.Hash("discarded", j.Run.Manifest.Behaviour), newName())
		if err != nil {
			return err
		}
		return tx.MoveExecutions(crashes, j.Run.Behaviour, aside.Row)
	})
	if err != nil {
		return err
	}
	return notice.Errorf(notice.BrokenSetup, "arm %s works on other workers, but failed in the same way on every case that worker %s ran. "+
		"Those %d failures were not scored. Mend or stop that worker:\n%s", j.Run.Manifest.Arm, suspect.Worker, len(crashes), message)
}

// eachExecution visits the run's executions for as long as visit returns true.
func (j *Job) eachExecution(ctx context.Context, visit func(store.Row, evidence.Trace) bool) error {
	s := j.runner.store
	rows, err := s.RunExecutions(ctx, j.Run.Row)
	if err != nil {
		return err
	}
	for _, row := range rows {
		execution, err := s.Execution(ctx, row)
		if err != nil || !visit(row, execution.Trace) {
			return err
		}
	}
	return nil
}
