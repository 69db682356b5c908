package app

import (
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/notice"
)

// notifyRedone says what was redone in some runs, for a result that has no place for that.
func (a *App) notifyRedone(runs ...Run) {
	for _, run := range runs {
		for _, note := range report.RedoneNotes("Run "+run.Name, run.Manifest.Redone) {
			a.notify(notice.New(notice.Redone, "", "%s", note))
		}
	}
}
