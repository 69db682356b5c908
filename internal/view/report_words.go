package view

import (
	"slices"

	"github.com/assay-eval/assay/summary"
)

// InWords returns the reports with Resume and Notes spelled from their Action and Notices.
func InWords(runs []summary.RunReport) []summary.RunReport {
	runs = slices.Clone(runs)
	for i := range runs {
		run := &runs[i]
		if run.Action != nil {
			run.Resume = Arguments(*run.Action)
		}
		run.Notes = nil
		for _, n := range run.Notices {
			run.Notes = append(run.Notes, n.Spell(Commands{}))
		}
	}
	return runs
}
