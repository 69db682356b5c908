package report

import (
	"fmt"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/prose"
)

// RedoneNotes says what a run holds in place of results that were redone on request.
// The sentences start with whose, such as "This run".
func RedoneNotes(whose string, redone evidence.Redone) (notes []string) {
	if redone.Executions > 0 {
		notes = append(notes, fmt.Sprintf("%s has %s that failed and ran again (--redo failed, or a raised timeout), which leaves %s of the application uncounted.",
			whose, prose.Plural(redone.Executions, "execution"), prose.Plural(redone.Failures, "earlier failure")))
	}
	if redone.Verdicts > 0 {
		notes = append(notes, fmt.Sprintf("%s has %s asked for again after an unreadable reply (--redo unknown).", whose, prose.Plural(redone.Verdicts, "verdict")))
	}
	return notes
}
