package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
)

// useCode settles which generation of each function's results is of its files and its
// interpreter as they are now. Owner is the ID of the behaviour, judge or metric that calls them.
func (r *Runner) useCode(ctx context.Context, owner evidence.ID, codes subprocess.Codes) error {
	for _, code := range codes {
		if code.Function.IsZero() || code.InUse() {
			continue
		}
		subprocess.Codes{code}.LeaveOut(r.ownFiles()...)
		number, files, err := r.generationOf(ctx, owner, code)
		if err != nil {
			return err
		}
		saving := context.WithoutCancel(ctx)
		code.Use(number, files, func(more subprocess.Files) (subprocess.Files, error) {
			if err := r.store.Write(func(tx *store.Tx) error { return putLoaded(tx, code.Function, number, more) }); err != nil {
				return nil, err
			}
			return r.store.LoadedFiles(saving, code.Function, number)
		})
	}
	return nil
}

// ownFiles lists the files that assay reads for itself. What matters in them is covered
// by IDs, so they do not count for a function that reads them too.
func (r *Runner) ownFiles() []string {
	files := []string{project.FileName}
	for _, dataset := range r.project.Datasets {
		files = append(files, dataset.Spec.Path)
	}
	return files
}

// putLoaded adds files to a generation. One that the code has written counts no longer.
func putLoaded(tx *store.Tx, function evidence.ID, number int, files subprocess.Files) error {
	if err := tx.PutLoadedFiles(function, number, files); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if files[path] != subprocess.Written {
			continue
		}
		if err := tx.ReplaceLoadedFile(function, number, path, subprocess.Written); err != nil {
			return err
		}
	}
	return nil
}

// generationOf returns the first generation of this environment whose files are all
// unchanged, or else begins one. A later one that also fits has merely not loaded as much.
func (r *Runner) generationOf(ctx context.Context, owner evidence.ID, code *subprocess.Code) (number int, files subprocess.Files, err error) {
	if number, ordered := r.orderedGenerations[code.Function]; ordered {
		files, err := r.store.LoadedFiles(ctx, code.Function, number)
		if changed := subprocess.ChangedFile(r.project.Dir, files); changed != "" {
			err = mismatch(changed)
		}
		return number, files, err
	}
	count, err := r.store.Generations(ctx, code.Function)
	if err == nil && count == 0 {
		count, err = 1, r.putFirstGeneration(ctx, owner, code)
	}
	if err != nil {
		return 0, nil, err
	}
	environment := code.Environment(ctx)
	for number := range count {
		was, err := r.store.Environment(ctx, code.Function, number)
		if err != nil {
			return 0, nil, err
		}
		if isOtherEnvironment(was, environment) {
			continue
		}
		files, err := r.store.LoadedFiles(ctx, code.Function, number)
		if err != nil {
			return 0, nil, err
		}
		if subprocess.ChangedFile(r.project.Dir, files) != "" {
			continue
		}
		if was.IsZero() && !environment.IsZero() {
			err = r.putGeneration(code.Function, number, environment)
		}
		return number, files, err
	}
	return count, nil, r.putGeneration(code.Function, count, environment)
}

// isOtherEnvironment reports whether two environments are both known, and differ.
func isOtherEnvironment(a, b evidence.ID) bool { return !a.IsZero() && !b.IsZero() && a != b }

func (r *Runner) putGeneration(function evidence.ID, number int, environment evidence.ID) error {
	return r.store.Write(func(tx *store.Tx) error {
		if err := tx.PutGeneration(function, number); err != nil || environment.IsZero() {
			return err
		}
		return tx.PutEnvironment(function, number, environment)
	})
}

func (r *Runner) putFirstGeneration(ctx context.Context, owner evidence.ID, code *subprocess.Code) error {
	files, err := r.guessOldFiles(ctx, owner, code)
	if err != nil {
		return err
	}
	return r.store.Write(func(tx *store.Tx) error {
		if err := tx.PutGeneration(code.Function, 0); err != nil {
			return err
		}
		return tx.PutLoadedFiles(code.Function, 0, files)
	})
}

// guessOldFiles guesses the files behind results from format 8 or earlier, which kept
// none. Such results may never need the function again, and would outlive any edit.
func (r *Runner) guessOldFiles(ctx context.Context, owner evidence.ID, code *subprocess.Code) (subprocess.Files, error) {
	begun, err := r.oldResultsBegan(ctx, owner)
	if err != nil || begun.IsZero() {
		return nil, err
	}
	return code.GuessLoadedAt(begun.Add(time.Millisecond)), nil // the store rounds a run's time down
}

// oldResultsBegan returns the time of the first run whose results a behaviour, judge or
// metric with no generation yet would reuse, or zero. A complete run goes before any other.
func (r *Runner) oldResultsBegan(ctx context.Context, owner evidence.ID) (begun time.Time, _ error) {
	lastOld, err := r.store.LastOldExecution(ctx)
	if err != nil || lastOld == 0 {
		return begun, err
	}
	latest, err := r.store.LatestBehaviour(ctx, owner)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return begun, err
	}
	runs, err := r.store.Runs(ctx)
	for _, run := range runs {
		used := run.Behaviour == latest.Row ||
			slices.ContainsFunc(run.Manifest.Criteria, func(c evidence.GradedCriterion) bool { return c.JudgeID == owner }) ||
			slices.ContainsFunc(run.Manifest.Metrics, func(m evidence.GradedMetric) bool { return m.MetricID == owner })
		if used && (begun.IsZero() || run.State == store.RunComplete) {
			begun = run.Created
		}
	}
	return begun, err
}

// executionsKey is the ID under which the job's executions are stored.
func (j *Job) executionsKey() evidence.ID {
	if j.executor == nil {
		return j.Run.Manifest.Behaviour
	}
	key := j.executor.Code().Cover(j.Run.Manifest.Behaviour)
	if j.apart {
		return evidence.Hash("under a timeout", []string{key.String(), j.target.Timeout().String()})
	}
	return key
}

// ranSameCode reports whether an earlier run is of the job's application, down to the files that it loads.
func (j *Job) ranSameCode(earlier evidence.Manifest) bool {
	if j.executor == nil {
		return earlier.Behaviour == j.Run.Manifest.Behaviour
	}
	if earlier.Behaviour != j.executor.Behaviour {
		return false
	}
	for _, now := range j.executor.Code().Loaded() {
		var was int
		if i := slices.IndexFunc(earlier.Code, func(c evidence.LoadedCode) bool { return c.Function == now.Function }); i >= 0 {
			was = earlier.Code[i].Generation
		}
		if was != now.Generation {
			return false
		}
	}
	return true
}

// codeLists returns the functions of a run's application, and of each judge and metric.
func codeLists(m evidence.Manifest) [][]evidence.LoadedCode {
	lists := [][]evidence.LoadedCode{m.Code}
	for _, criterion := range m.Criteria {
		lists = append(lists, criterion.Code)
	}
	for _, metric := range m.Metrics {
		lists = append(lists, metric.Code)
	}
	return lists
}

// readLoaded enters in the manifest the files that its functions have loaded so far, on any worker.
func (j *Job) readLoaded(ctx context.Context) (err error) {
	for _, list := range codeLists(j.Run.Manifest) {
		for i, code := range list {
			if list[i].Files, err = j.runner.store.LoadedFiles(ctx, code.Function, code.Generation); err != nil {
				return fmt.Errorf("reading the files that run %s loaded: %w", j.Run.Name, err)
			}
			maps.DeleteFunc(list[i].Files, func(_ string, digest evidence.ID) bool { return digest == subprocess.Written })
		}
	}
	return nil
}

// takeGenerations has a worker use the generations that a run was planned with.
func (r *Runner) takeGenerations(m evidence.Manifest) {
	if r.orderedGenerations == nil {
		r.orderedGenerations = map[evidence.ID]int{}
	}
	for _, code := range slices.Concat(m.Code, m.InstrumentCode()) {
		r.orderedGenerations[code.Function] = code.Generation
	}
	for _, criterion := range m.Criteria {
		r.orderedGenerations[criterion.Criterion.ID()] = criterion.Generation
	}
}

// ChangedModule names a file that some functions of a run loaded and that has changed
// since, or returns "". Now lists the same functions as they are built today, and
// serves for a run from format 8 or earlier, which lists none.
func ChangedModule(ctx context.Context, p *project.Project, s *store.Store, run store.Run, then, now []evidence.LoadedCode) (string, error) {
	for _, function := range then {
		if file := subprocess.ChangedFile(p.Dir, function.Files); file != "" {
			return file, nil
		}
	}
	if len(then) > 0 || run.Row == 0 {
		return "", nil
	}
	for _, function := range now {
		files, err := s.LoadedFiles(ctx, function.Function, 0)
		if file := subprocess.ChangedFile(p.Dir, files); file != "" || err != nil {
			return file, err
		}
	}
	return "", nil
}
