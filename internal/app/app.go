// Package app holds every operation that a user can ask for. The command line,
// the pages and the library each parse a request, call one method of [App] and
// show its result, so they cannot disagree.
//
// Only this package knows what the name of an arm, run, baseline, goal or split
// stands for. It words no advice: errors and results carry [notice] values.
package app

import (
	"context"
	"errors"
	"sync"

	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Options say which project to work in, and for what kind of front end.
type Options struct {
	// Dir is the project's folder, or one below it.
	Dir string
	// Given holds keys of the project file that a program gives. It may be nil.
	Given project.Given
	// Notify is told of what happens while work is under way. It may be nil.
	Notify func(notice.Notice)
	// KeepResults keeps tables and estimates in memory between operations, which
	// suits a server. They are never stale.
	KeepResults bool
}

// App is a project as its files were when they were first needed. The store is
// opened when it is first needed too. An App is safe for concurrent use.
type App struct {
	options     Options
	readProject func() (*project.Project, error)
	shared      *shared
}

// shared is what an App has in common with those that [App.Reload] makes of it.
type shared struct {
	mu     sync.Mutex
	store  *results.Store
	closed bool

	digests ingest.Digests
	queues  queues
	// editing is held while a failure mode or a finding is changed.
	editing sync.Mutex
}

// New returns the App of a project, and reads nothing yet. The caller closes it.
func New(options Options) *App { return newApp(options, new(shared)) }

func newApp(options Options, s *shared) *App {
	read := sync.OnceValues(func() (*project.Project, error) {
		p, err := project.LoadWith(options.Dir, options.Given)
		if err == nil {
			p.Digests = &s.digests
		}
		return p, err
	})
	return &App{options: options, readProject: read, shared: s}
}

// Project returns the project's files, which must not be changed.
func (a *App) Project() (*project.Project, error) { return a.readProject() }

// Reload returns an App with the project's files as they are now, and with the
// same store and caches. Closing either closes both.
func (a *App) Reload() (*App, error) {
	before, err := a.Project()
	if err != nil {
		return nil, err
	}
	fresh := newApp(a.options, a.shared)
	now, err := fresh.Project()
	if err != nil {
		return nil, err
	}
	if now.Location().URL != before.Location().URL {
		return nil, notice.Errorf(notice.OutOfDate, "the project names another database").Advise("start %s again to use it", notice.UI)
	}
	return fresh, nil
}

// OpenStore is replaced by the tests that run every script on PostgreSQL.
var OpenStore = store.Open

// open returns the project and its store, which has read in all that the project has saved.
func (a *App) open(ctx context.Context) (*project.Project, *results.Store, error) {
	p, err := a.Project()
	if err != nil {
		return nil, nil, err
	}
	a.shared.mu.Lock()
	defer a.shared.mu.Unlock()
	if a.shared.closed {
		return nil, nil, notice.Errorf(notice.InvalidRequest, "the project is closed")
	}
	if a.shared.store != nil {
		return p, a.shared.store, nil
	}
	st, err := OpenStore(ctx, a.location(p))
	if err != nil {
		return nil, nil, err
	}
	if err := loadSaved(ctx, st, p.Dir); err != nil {
		return nil, nil, errors.Join(err, st.Close())
	}
	var cache *results.Cache
	if a.options.KeepResults {
		cache = results.NewCache()
	}
	a.shared.store = sampling.NewStore(st, cache)
	return p, a.shared.store, nil
}

// Open reads the project and opens its store now, to find any fault before the first operation.
func (a *App) Open(ctx context.Context) error {
	_, _, err := a.open(ctx)
	return err
}

func (a *App) location(p *project.Project) store.Location {
	at := p.Location()
	at.Warn = func(message string) { a.notify(notice.New(notice.StoreTrouble, "", "%s", message)) }
	return at
}

func (a *App) notify(n notice.Notice) {
	if a.options.Notify != nil {
		a.options.Notify(n)
	}
}

// Close releases the store. It may be called more than once.
func (a *App) Close() error {
	a.shared.mu.Lock()
	defer a.shared.mu.Unlock()
	st := a.shared.store
	a.shared.store, a.shared.closed = nil, true
	if st == nil {
		return nil
	}
	return st.Close()
}
