package runner

import (
	"context"
	"maps"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/store"
)

// graderFiles returns the files that the job's judges and metrics load besides those
// that their IDs cover. For a function that no complete run has called, it is a guess.
func (j *Job) graderFiles(ctx context.Context) (subprocess.Files, error) {
	files := subprocess.Files{}
	for _, g := range j.graders {
		_, codes := g.code()
		for _, code := range codes {
			if code.Function.IsZero() {
				continue
			}
			loaded, called, err := j.runner.loadedInARun(ctx, code.Function)
			if err != nil {
				return nil, err
			}
			if !called {
				loaded = code.GuessLoaded()
			}
			maps.Copy(files, loaded)
		}
	}
	maps.DeleteFunc(files, func(_ string, digest evidence.ID) bool { return digest.IsZero() })
	return files, nil
}

// loadedInARun returns what a function loaded in a complete run, if those files are all unchanged.
func (r *Runner) loadedInARun(ctx context.Context, function evidence.ID) (_ subprocess.Files, found bool, _ error) {
	runs, err := r.store.Runs(ctx)
	for _, run := range runs {
		for _, code := range run.Manifest.InstrumentCode() {
			if run.State == store.RunComplete && code.Function == function && subprocess.ChangedFile(r.project.Dir, code.Files) == "" {
				return code.Files, true, nil
			}
		}
	}
	return nil, false, err
}
