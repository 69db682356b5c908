// Package runner runs arms on datasets and judges the traces.
//
// Planning is a query for the rows of a run that lack an execution or a result,
// so caching, resuming and rerunning are one mechanism. [Job.Do] does and
// commits one unit of that plan, and doing a unit twice stores it once.
package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/singleflight"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/redact"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/runner/batch"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Stage says which half of an evaluation to do.
type Stage int

// The stages.
const (
	RunAndJudge Stage = iota
	RunOnly
	// JudgeOnly applies the present criteria to stored executions and calls no target.
	JudgeOnly
)

// Options choose what to evaluate. A zero field leaves the project's setting.
type Options struct {
	// Arms and Evaluations are names; none means all. JudgeOnly takes any key of Stored.
	Arms, Evaluations []string
	// Stored holds, for JudgeOnly, the runs that each name of Arms stands for, or each arm's if there is none.
	Stored map[string][]store.Run
	Stage  Stage
	Split  evidence.Split
	// Sample is the number of cases to draw.
	Sample      int
	Repeats     int
	Concurrency int
	MaxCostUSD  float64
	// Resume continues unversioned work that was cut short, on the caller's word
	// that the code has not changed.
	Resume bool
	// Fresh calls the targets and the judges again, whatever is stored.
	Fresh bool
	// RedoFailed runs again the executions in which the application failed, and
	// RedoUnknown asks again for verdicts that could not be read. Runs say so.
	RedoFailed, RedoUnknown bool
	// Batch makes the model calls of [Runner.Run] through the providers' batch APIs.
	Batch bool
	// Reference names a label set whose answers replace the dataset's references.
	Reference string
	// Note names the experiment in each of its runs.
	Note string
	// Notify is told of the arms that their rounds leave out, and of judges that have become new ones. It may be nil.
	Notify func(notice.Notice)
	// Baselines returns the manifests of the promoted runs, oldest first. It may be nil.
	Baselines func() []evidence.Manifest

	team Team
}

// Runner does the work of one command. One spending cap covers all of it.
type Runner struct {
	project *project.Project
	store   *store.Store
	options Options
	// scope salts the unversioned work that this command begins.
	scope string
	// checkout is zero until the runs are started.
	checkout checkout

	loader  *dataset.Loader
	ledger  call.Ledger
	calls   *call.Client
	models  *model.Models
	judging singleflight.Group
	// batches is nil unless the work has to do with providers' batches.
	batches atomic.Pointer[batch.Batches]
	// wasted holds a *waste for each arm and each judge.
	wasted sync.Map
	// instruments are shared by the arms of an evaluation.
	instruments map[instrumentKey]*instrument
	closers     []func() error
	// orderedGenerations holds, in a worker, the generation of each function and criterion.
	orderedGenerations map[evidence.ID]int
	// examplesOptional is set where the store cannot have the labels that judges show.
	examplesOptional bool
	// entryPoints is nil unless the project is being checked: a rerun needs no Python.
	entryPoints *subprocess.EntryPoints
	// checking is set where nothing will be called, so that no round leaves an arm out.
	checking bool
	// delegated is set where workers make the calls, with keys of their own.
	delegated bool

	total, done, failed atomic.Int64
}

// New returns a runner. It calls nothing yet, and must be closed.
func New(p *project.Project, s *store.Store, options Options) (*Runner, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	options.Repeats = cmp.Or(options.Repeats, p.Run.Repeats)
	options.Concurrency = cmp.Or(options.Concurrency, p.Run.Concurrency)
	r := &Runner{
		project: p, store: s, options: options, scope: newName(),
		loader:      dataset.NewLoader(s, p.Dir),
		ledger:      call.NewLedger(evidence.Dollars(cmp.Or(options.MaxCostUSD, p.Run.MaxCostUSD))),
		instruments: map[instrumentKey]*instrument{},
	}
	r.loader.Digests = p.Digests
	if r.inTeam() {
		r.ledger = options.team.Ledger
	}
	callOptions := call.Options{Concurrency: options.Concurrency, Retries: p.Run.Retries, Ledger: r.ledger, Pacer: options.team.Pacer}
	callOptions.Price = func(model string, tokens call.Tokens) (evidence.Microunits, bool) {
		return r.models.Price(model, tokens)
	}
	callOptions.Limit = func(model string) (string, call.Limit) { return r.models.Limit(model) }
	redactor, err := redact.New(p.Redact, p.Dir)
	if err != nil {
		return nil, err
	}
	if redactor != nil {
		callOptions.Redactor = redactor
		r.closers = append(r.closers, redactor.Close)
	}
	r.calls = call.New(callOptions)
	r.models = model.NewModels(p.Models, p.Dir, r.calls)
	return r, nil
}

// newName returns a short random name that no spreadsheet takes for a number.
func newName() string { return "r" + strings.ToLower(rand.Text()[:7]) }

// Close ends the child processes and releases the locks.
func (r *Runner) Close() (err error) {
	r.calls.Close()
	for _, release := range r.closers {
		err = errors.Join(err, release())
	}
	return err
}

// Run evaluates, and returns the runs that it made or continued.
//
// Cancelling ctx lets the calls in flight finish and commit. If that or a
// fault ends the work early, the runs are returned with a [*Stopped].
func (r *Runner) Run(ctx context.Context) ([]store.Run, error) {
	jobs, err := r.Start(ctx)
	if err != nil {
		return nil, err
	}
	return r.Finish(ctx, jobs, r.workInRounds(ctx, jobs))
}

// Progress is how far the work has come, in rows of the runs.
type Progress struct {
	Total, Done, Errors int64
	Spent               evidence.Microunits
	// Batched counts the calls in the providers' batches that are awaited, and Answered those that are done.
	Batched, Answered int64
}

// Progress may be called from any goroutine.
func (r *Runner) Progress() Progress {
	p := Progress{Total: r.total.Load(), Done: r.done.Load(), Errors: r.failed.Load(), Spent: r.ledger.Spent()}
	if batches := r.batches.Load(); batches != nil {
		awaited := batches.Progress()
		p.Batched, p.Answered, p.Spent = awaited.Calls, awaited.Answered, max(p.Spent-awaited.Held, 0)
	}
	return p
}

// Stopped says why work ended before every unit was tried. All that was done
// is stored.
type Stopped struct {
	Cause error
	// NeedsResume is true if unversioned work is involved, which continues only
	// under [Options.Resume].
	NeedsResume bool
}

func (s *Stopped) Error() string {
	if errors.Is(s.Cause, context.Canceled) {
		return "interrupted"
	}
	return "stopped early: " + s.Cause.Error()
}

// Unwrap returns the cause.
func (s *Stopped) Unwrap() error { return s.Cause }
