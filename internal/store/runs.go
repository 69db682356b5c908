package store

import (
	"context"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/secret"
)

// RunState says how a run last ended.
type RunState string

// The states of a run.
const (
	// RunOpen is a run that is going on, or that was cut short.
	RunOpen RunState = "open"
	// RunIncomplete tried every unit, and some ended in errors.
	RunIncomplete RunState = "incomplete"
	RunComplete   RunState = "complete"
)

// Run is a manifest and a list of executions, under a short random name.
type Run struct {
	Row       Row
	Name      string
	Manifest  evidence.Manifest
	Behaviour Row
	// Scope is shared by the runs of one command. It salts unversioned work.
	Scope string
	State RunState
	// Created is when the application was run. Judging again does not make a run newer.
	Created time.Time
	// Reused counts the executions that were stored before the run began.
	Reused int
	// Spent is what the run itself paid, over all its resumptions.
	Spent evidence.Usage
	Notes []string
}

// withoutSecrets returns a manifest as it is stored, and so copied to baselines and
// reports. It is applied on reading too, since a store may be older than this rule.
func withoutSecrets(m evidence.Manifest) evidence.Manifest {
	m.Target.Address, m.Target.Version = secret.Shown(m.Target.Address), secret.Shown(m.Target.Version)
	m.Target.Prompt, m.Target.Settings = secret.Scrub(m.Target.Prompt), secret.ScrubColumns(m.Target.Settings, evidence.Case{})
	m.Note, m.Options = secret.Scrub(m.Note), secret.ScrubColumns(m.Options, evidence.Case{})
	m.Criteria = slices.Clone(m.Criteria)
	for i := range m.Criteria { // a check is named for the text that it looks for
		m.Criteria[i].Judge = secret.Scrub(m.Criteria[i].Judge)
	}
	return m
}

// PutRun stores a new run and sets its Row.
func (tx *Tx) PutRun(run *Run) error {
	return tx.besideRuns().Get(`
		INSERT INTO runs (name, arm, behaviour, scope, manifest, state, created_ms)
		VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id`,
		run.Name, run.Manifest.Arm, run.Behaviour, run.Scope, evidence.Canonical(withoutSecrets(run.Manifest)), string(run.State), run.Created.UnixMilli()).
		Scan(&run.Row)
}

// UpdateRun stores all of a run but its spending.
func (tx *Tx) UpdateRun(run Run) error {
	return tx.besideRuns().Exec(`UPDATE runs SET manifest = $2, state = $3, reused = $4, notes = $5, behaviour = $6, scope = $7 WHERE id = $1`,
		run.Row, evidence.Canonical(withoutSecrets(run.Manifest)), string(run.State), run.Reused, string(evidence.Canonical(run.Notes)), run.Behaviour, run.Scope)
}

const selectRuns = `
	SELECT id, name, manifest, behaviour, scope, state, created_ms, reused, notes,
		calls, unmetered, input_tokens, cached_tokens, output_tokens, reasoning_tokens, cost
	FROM runs `

func scanRun(row Scanner) (run Run, err error) {
	var created int64
	u := &run.Spent
	err = row.Scan(&run.Row, &run.Name, ScanJSON(&run.Manifest), &run.Behaviour, &run.Scope, &run.State, &created, &run.Reused, ScanJSON(&run.Notes),
		&u.Calls, &u.Unmetered, &u.InputTokens, &u.CachedTokens, &u.OutputTokens, &u.ReasoningTokens, &u.Cost)
	run.Created, run.Manifest = time.UnixMilli(created).UTC(), withoutSecrets(run.Manifest)
	return run, err
}

// Runs returns every run, newest first.
func (s *Store) Runs(ctx context.Context) ([]Run, error) {
	return Collect(s.Query(ctx, selectRuns+`ORDER BY created_ms DESC, id DESC`), scanRun)
}

// RunsOf returns an arm's runs, newest first.
func (s *Store) RunsOf(ctx context.Context, arm string) ([]Run, error) {
	return Collect(s.Query(ctx, selectRuns+`WHERE arm = $1 ORDER BY created_ms DESC, id DESC`, arm), scanRun)
}

// Run returns the run with the given name, or [ErrNotFound].
func (s *Store) Run(ctx context.Context, name string) (Run, error) {
	return scanRun(s.Get(ctx, selectRuns+`WHERE name = $1`, name))
}

// RunLock names the lock that a process holds while it works on a behaviour.
func RunLock(behaviour evidence.ID) string { return "run-" + behaviour.Short() }
