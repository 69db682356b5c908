package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/notice"
)

// The operations on queues are blind. Their results are of types that have no place
// for an arm, a run or a judge's verdict, and their errors name none. They call a
// run by a [QueueID].

// QueueID stands for a run in the operations on queues, and in no other.
type QueueID string

const queuePrefix = "queue-"

func queueIDOf(run Run) QueueID {
	return QueueID(queuePrefix + evidence.Hash("queue", run.Name).Short())
}

// BlindRun is a run that can be labelled or reviewed.
type BlindRun struct {
	Queue QueueID
	// Dataset is empty unless it is one that the project declares for all arms.
	Dataset string
	// Created is when its command began. A time of its own would give away the order of the arms.
	Created time.Time
	// Note and Round are those of all the runs of its command, since its own could tell it
	// from them. Note is without the words that could name an arm.
	Note, Round string
	// Number tells it from the other runs of its command, of which there are Among in all.
	Number, Among int
}

// blindRuns describes runs that are in the order of [App.queueRuns].
func blindRuns(p *project.Project, runs []Run) []BlindRun {
	began, names := commandsBegan(runs), armNamesOf(p, runs)
	commands := map[string][]int{}
	for i, run := range runs {
		commands[run.Scope] = append(commands[run.Scope], i)
	}
	blind := make([]BlindRun, len(runs))
	for scope, members := range commands {
		var notes, rounds []string
		for _, i := range members {
			notes, rounds = append(notes, names.hideIn(runs[i].Manifest.Note)), append(rounds, runs[i].Manifest.Round)
		}
		note, round := joinDistinct(notes), joinDistinct(rounds)
		for place, i := range members {
			blind[i] = BlindRun{
				Queue: queueIDOf(runs[i]), Dataset: sharedDataset(p, runs[i]), Created: began[scope],
				Note: note, Round: round, Number: place + 1, Among: len(members),
			}
		}
	}
	return blind
}

// joinDistinct joins the texts that are not empty, each once and in sorted order.
func joinDistinct(texts []string) string {
	distinct := slices.Compact(slices.Sorted(slices.Values(texts)))
	return strings.Join(slices.DeleteFunc(distinct, func(text string) bool { return text == "" }), "; ")
}

// commandsBegan has the time of the first of the runs of each scope.
func commandsBegan(runs []Run) map[string]time.Time {
	began := map[string]time.Time{}
	for _, run := range runs {
		if first, known := began[run.Scope]; !known || run.Created.Before(first) {
			began[run.Scope] = run.Created
		}
	}
	return began
}

func sharedDataset(p *project.Project, run Run) string {
	_, shared := p.Datasets.Get(run.Manifest.Dataset)
	for _, arm := range p.Arms {
		shared = shared && arm.Spec.Dataset != run.Manifest.Dataset
	}
	if shared {
		return run.Manifest.Dataset
	}
	return ""
}

// queueRuns returns each arm's latest run, the newest command's first. The order
// within a command does not say which arm is which.
func (a *App) queueRuns(ctx context.Context) ([]Run, error) {
	runs, err := a.latestRunsIfAny(ctx)
	began := commandsBegan(runs)
	slices.SortFunc(runs, func(x, y Run) int {
		return cmp.Or(began[y.Scope].Compare(began[x.Scope]), cmp.Compare(queueIDOf(x), queueIDOf(y)))
	})
	return runs, err
}

func (a *App) latestRunsIfAny(ctx context.Context) ([]Run, error) {
	runs, err := a.latestRuns(ctx, "")
	if notice.CodeOf(err) == notice.NotFound {
		return nil, nil
	}
	return runs, err
}

// queueRun finds a run by its [QueueID], or by any of its names.
func (a *App) queueRun(ctx context.Context, name, evaluation string) (Run, error) {
	name, err := a.nameOfQueue(ctx, name)
	if err != nil {
		return Run{}, err
	}
	run, err := a.runNamed(ctx, name, evaluation)
	// The usual errors suggest the names of arms.
	switch code := notice.CodeOf(err); code {
	case notice.NotFound:
		return Run{}, notice.Errorf(code, "there is no such run: choose one from the list of queues")
	case notice.Ambiguous:
		return Run{}, notice.Errorf(code, "that stands for several runs: choose one from the list of queues")
	default:
		return run, err
	}
}

// nameOfQueue returns the ID of the run that a [QueueID] stands for, and any other name as it is.
func (a *App) nameOfQueue(ctx context.Context, name string) (string, error) {
	if !strings.HasPrefix(name, queuePrefix) {
		return name, nil
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return "", err
	}
	return a.shared.queues.runIDs.get(name, func() (string, error) {
		runs, err := st.Runs(ctx)
		for _, run := range runs {
			if queueIDOf(run) == QueueID(name) {
				return run.Name, nil
			}
		}
		return name, err
	})
}

// queues keeps those last used, since opening one goes through a whole run.
type queues struct {
	runIDs   recent[string]
	labels   recent[*label.Queue]
	readings recent[*label.Reading]
	reviews  recent[*review.Queue]
}

// recent keeps the few values that were used last, by comparable keys.
type recent[T any] struct {
	mu      sync.Mutex
	entries []recentEntry[T] // the last used comes last
}

type recentEntry[T any] struct {
	key   any
	value T
}

// get returns the value kept under a key, or else makes and keeps it.
func (r *recent[T]) get(key any, open func() (T, error)) (T, error) {
	const most = 8
	r.mu.Lock()
	defer r.mu.Unlock()
	if at := slices.IndexFunc(r.entries, func(e recentEntry[T]) bool { return e.key == key }); at >= 0 {
		found := r.entries[at]
		r.entries = append(slices.Delete(r.entries, at, at+1), found)
		return found.value, nil
	}
	value, err := open()
	if err != nil {
		return value, err
	}
	if len(r.entries) == most {
		r.entries = slices.Delete(r.entries, 0, 1)
	}
	r.entries = append(r.entries, recentEntry[T]{key, value})
	return value, nil
}
