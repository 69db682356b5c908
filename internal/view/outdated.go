package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/notice"
)

// OutdatedNotice says that a run may not describe its arm, and what to do.
func OutdatedNotice(o runner.Outdated) string {
	switch o.Code {
	case runner.ArmRemoved:
		return fmt.Sprintf("Run %s of %s is out of date: %s.", o.Run, o.Arm, o.Why())
	case runner.ArmUnchecked:
		return fmt.Sprintf("Whether %s is still as run %s measured it is not known: %s.", o.Arm, o.Run, o.Why())
	default:
		return fmt.Sprintf("Run %s of %s is out of date: %s since. Bring it up to date with %s", o.Run, o.Arm, o.Why(), Commands{}.Action(notice.Eval.With(notice.Arm, o.Arm)))
	}
}

// Outdated adds to a finished page, right below its answer, a warning for each run
// that may not describe its arm.
func Outdated(p *Page, outdated []runner.Outdated) {
	if len(outdated) == 0 {
		return
	}
	answer, rest, more := strings.Cut(p.String(), "\n\n")
	p.text.Reset()
	p.text.WriteString(strings.TrimSuffix(answer, "\n") + "\n")
	p.Gap()
	for _, o := range outdated {
		p.Note(Caution, "%s", OutdatedNotice(o))
	}
	if more {
		p.Gap()
		p.text.WriteString(rest)
	}
}

// Outdated writes a skipped test for each run that may not describe its arm.
func (j *JUnit) Outdated(outdated []runner.Outdated) {
	var tests []Test
	for _, o := range outdated {
		tests = append(tests, Test{Class: Line(o.Arm), Name: Line("up to date on " + o.Evaluation), Skipped: &Finding{Message: Line(OutdatedNotice(o))}})
	}
	if len(tests) > 0 {
		j.Suite(Suite{Name: "out of date", Tests: len(tests), Skipped: len(tests)}, slices.Values(tests))
	}
}
