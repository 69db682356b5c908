package contract

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
)

// whyOutdated says what shows that today's code would not give a run's results, or returns "".
func whyOutdated(ctx context.Context, at Place, run store.Run, present evidence.Manifest) (string, error) {
	if outdated := runner.CheckArm(ctx, at.Project, at.Store.Store, run); outdated != nil {
		return "it is of older code, as " + outdated.Why(), nil
	}
	module, err := runner.ChangedModule(ctx, at.Project, at.Store.Store, run, run.Manifest.InstrumentCode(), present.InstrumentCode())
	if err != nil {
		return "", err
	}
	if module != "" {
		return "it is out of date, as " + module + " has changed, which a judge or metric loads", nil
	}
	regraded, err := runner.ChangedVerdicts(ctx, at.Project, at.Store.Store, run)
	if err != nil || regraded == "" {
		return "", err
	}
	return "an earlier assay gave it verdicts on " + regraded + " that this one would not", nil
}

// signOfOlderCode says why an unversioned run may not be of today's code, if anything does.
func signOfOlderCode(ctx context.Context, at Place, run store.Run) (string, error) {
	ofArm, err := at.Store.RunsOf(ctx, run.Manifest.Arm)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(store.Latest(ofArm), func(latest store.Run) bool { return latest.Row == run.Row }) {
		return "the arm declares no version and has a later run", nil
	}
	if file := codeChangedSince(at.Project.Dir, run.Created); file != "" {
		return file + " changed after it began and no version: or sources: says what matters", nil
	}
	return "", nil
}

var (
	codeExtensions = strings.Fields(".py .js .mjs .cjs .jsx .ts .mts .cts .tsx .go .rs .rb .java .kt .cs .php .sh .c .cc .cpp .h .swift .ex .lua .pl .r")
	notCode        = strings.Fields("node_modules venv site-packages __pycache__")
)

// codeChangedSince names a source file of the project that was written after a
// time, or none. It is the only sign of change in code that declares no version.
func codeChangedSince(dir string, since time.Time) (changed string) {
	since = since.Add(time.Millisecond) // the store rounds a run's time down
	// A folder that cannot be read is passed over: this can only add a refusal.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil || path == dir:
		case entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains(notCode, entry.Name())):
			return filepath.SkipDir
		case !entry.IsDir() && slices.Contains(codeExtensions, strings.ToLower(filepath.Ext(path))):
			if info, err := entry.Info(); err == nil && info.ModTime().After(since) {
				changed, _ = filepath.Rel(dir, path)
				return filepath.SkipAll
			}
		}
		return nil
	})
	return changed
}
