package report

import (
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// RedoneNotices say what a run holds in place of results that were redone on request.
// The sentences start with whose, such as "This run".
func RedoneNotices(whose string, redone evidence.Redone) (notices []notice.Notice) {
	if redone.Executions > 0 {
		n := notice.New(notice.Redone, "", "%s has %s that failed and ran again, which leaves %s of the application uncounted.",
			whose, prose.Plural(redone.Executions, "execution"), prose.Plural(redone.Failures, "earlier failure"))
		notices = append(notices, n.Advise("That comes of %s failed, or a raised timeout.", notice.Redo))
	}
	if redone.Verdicts > 0 {
		n := notice.New(notice.Redone, "", "%s has %s asked for again after an unreadable reply.", whose, prose.Plural(redone.Verdicts, "verdict"))
		notices = append(notices, n.Advise("That comes of %s unknown.", notice.Redo))
	}
	return notices
}

// RedoneNotes returns the messages of [RedoneNotices].
func RedoneNotes(whose string, redone evidence.Redone) (notes []string) {
	for _, n := range RedoneNotices(whose, redone) {
		notes = append(notes, n.Message)
	}
	return notes
}
