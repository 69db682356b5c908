package cli

import (
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

// takeStale returns the out-of-date runs that have not been shown, for the caller to show.
func (a *program) takeStale() []app.Outdated {
	stale := a.stale
	a.stale = nil
	return stale
}

// tellOutdated warns on stderr, for a result that has no place for a notice, such as an export.
func (a *program) tellOutdated(outdated []app.Outdated) {
	for _, remark := range view.OutdatedRemarks(outdated) {
		a.tell(remark.Spell(a.commands()))
	}
}
