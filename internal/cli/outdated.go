package cli

import (
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/view"
)

// outdated checks the runs that the command has drawn on since it last asked. A
// result stands without the check, so a fault in it is only mentioned.
func (a *program) outdated() []runner.Outdated {
	if stale := a.stale; stale != nil {
		a.stale = nil
		return stale
	}
	runs := a.consulted.Take()
	if len(runs) == 0 || a.opened == nil {
		return nil
	}
	outdated, err := runner.CheckLatest(a.root.Context(), a.loaded, a.opened.Store, runs...)
	if err != nil {
		a.tell("Could not check whether the runs are up to date: " + a.message(err))
	}
	return outdated
}

// tellOutdated warns on stderr, for a result that has no place for a notice, such as an export.
func (a *program) tellOutdated(outdated []runner.Outdated) {
	for _, remark := range view.OutdatedRemarks(outdated) {
		a.tell(remark.Spell(a.commands()))
	}
}
