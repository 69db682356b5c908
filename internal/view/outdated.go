package view

import (
	"slices"

	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// OutdatedRemarks warns of each run that may not describe its arm.
func OutdatedRemarks(outdated []summary.Outdated) (remarks []Remark) {
	for _, o := range outdated {
		remarks = append(remarks, outdatedRemark(o))
	}
	return remarks
}

func outdatedRemark(o summary.Outdated) Remark {
	switch o.Code {
	case summary.ArmRemoved:
		return remarkf(Caution, "Run %s of %s is out of date: %s.", o.Run, o.Arm, o.Why())
	case summary.ArmUnchecked:
		return remarkf(Caution, "Whether %s is still as run %s measured it is not known: %s.", o.Arm, o.Run, o.Why())
	default:
		return remarkf(Caution, "Run %s of %s is out of date: %s since.", o.Run, o.Arm, o.Why()).
			advise("Bring it up to date with %s", notice.Eval.With(notice.Arm, o.Arm))
	}
}

// Outdated writes a skipped test for each run that may not describe its arm.
func (j *JUnit) Outdated(outdated []summary.Outdated) {
	var tests []Test
	for _, o := range outdated {
		tests = append(tests, Test{Class: Line(o.Arm), Name: Line("up to date on " + o.Evaluation), Skipped: &Finding{Message: Line(outdatedRemark(o).Spell(Commands{}))}})
	}
	if len(tests) > 0 {
		j.Suite(Suite{Name: "out of date", Tests: len(tests), Skipped: len(tests)}, slices.Values(tests))
	}
}
