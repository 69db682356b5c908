package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// noticesOf returns the notes that a run has stored, and those that follow from its manifest.
func noticesOf(run store.Run) (notices []notice.Notice) {
	m := run.Manifest
	notices = append(RedoneNotices("This run", m.Redone), ReusedNotices("This run", m.ReusedCalls)...)
	for _, note := range run.Notes {
		notices = append(notices, notice.New(notice.RunNote, m.Arm, "%s", note))
	}
	add := func(n notice.Notice) {
		// The first release stored these two notes, with their commands spelled out.
		if !slices.ContainsFunc(run.Notes, func(stored string) bool { return strings.HasPrefix(stored, n.Message) }) {
			notices = append(notices, n)
		}
	}
	if m.LabelSet != nil {
		add(notice.New(notice.RunNote, m.Arm, "Scored against the label set %s.", m.LabelSet.Name).
			Advise("Other commands read this run with %s %s.", notice.Evaluation, m.Evaluation))
	}
	if m.StoppedEarly {
		add(notice.New(notice.RunNote, m.Arm, "A sequential comparison had its answer after %d cases and stopped this run.", m.Sample).
			Advise("For the rest: %s", notice.Eval.With(notice.Arm, m.Arm)))
	}
	return notices
}

// finishing returns the action that finishes an incomplete run.
func finishing(t *results.Table) notice.Action {
	m := t.Run.Manifest
	action := notice.Eval.With(notice.Arm, m.Arm)
	if set := m.LabelSet; set != nil {
		m.Evaluation = strings.TrimSuffix(m.Evaluation, "@"+set.Name)
		// Where only verdicts are missing, the application is not called again.
		if !slices.ContainsFunc(t.Rows, func(row results.Row) bool { return row.ExecutionRow == 0 }) {
			return notice.Judge.With(notice.Arm, m.Arm).With(notice.Evaluation, m.Evaluation).With(notice.Reference, set.Name)
		}
		action = action.With(notice.Reference, set.Name)
	}
	if m.Evaluation != m.Dataset {
		action = action.With(notice.Evaluation, m.Evaluation)
	}
	action = action.With(notice.Split, string(m.Split))
	if m.Sample > 0 {
		action = action.With(notice.Sample, strconv.Itoa(m.Sample))
	}
	if m.Repeats > 1 {
		action = action.With(notice.Repeats, strconv.Itoa(m.Repeats))
	}
	return action.Set(notice.Resume)
}
