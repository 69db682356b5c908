package app

import (
	"github.com/assay-eval/assay/internal/report"
)

// notifyRedone says what was redone in some runs, for a result that has no place for that.
func (a *App) notifyRedone(runs ...Run) {
	for _, run := range runs {
		for _, n := range report.RedoneNotices("Run "+run.Name, run.Manifest.Redone) {
			a.notify(n)
		}
	}
}
