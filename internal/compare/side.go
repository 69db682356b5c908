package compare

import (
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Side is one of the runs in a comparison.
type Side struct {
	// Name is what to call it, in a sentence and in a command.
	Name       string `json:"name"`
	Arm        string `json:"arm"`
	Run        string `json:"run"`
	Evaluation string `json:"evaluation"`
	Cases      int    `json:"cases"`
	Complete   bool   `json:"complete"`
	// StoppedEarly is true if a sequential comparison ended the run.
	StoppedEarly bool `json:"stopped_early,omitzero"`
	// Redone counts what stands in for results that were made again on request.
	Redone evidence.Redone `json:"redone,omitzero"`
}

// Names calls each table by its arm, or by its run where the arm is not enough.
func Names(tables []*results.Table) []string {
	runs := map[string]int{}
	for _, t := range tables {
		runs[t.Run.Manifest.Arm]++
	}
	names := make([]string, len(tables))
	for k, t := range tables {
		names[k] = t.Run.Manifest.Arm
		if runs[names[k]] > 1 {
			names[k] = t.Run.Name
		}
	}
	return names
}

// sidesOf describes tables under the given names, or else under their [Names].
func sidesOf(tables []*results.Table, names []string) []Side {
	if len(names) != len(tables) {
		names = Names(tables)
	}
	sides := make([]Side, len(tables))
	for k, t := range tables {
		m := t.Run.Manifest
		sides[k] = Side{names[k], m.Arm, t.Run.Name, m.Evaluation, t.CaseCount(), complete(t), m.StoppedEarly, m.Redone}
	}
	return sides
}

func complete(t *results.Table) bool {
	for row := range t.Rows {
		if t.Rows[row].Status == "" {
			return false
		}
	}
	return t.Run.State == store.RunComplete
}

// Check returns an error if the run is incomplete, since the cases that it lacks
// may be its hard ones.
func (s Side) Check() error {
	if s.Complete {
		return nil
	}
	return notice.Errorf(notice.Incomplete, "run %s of %q is incomplete, so this is no verdict", s.Run, s.Arm).
		Advise("%s says why, and how to finish it", notice.Report.With(notice.Arm, s.Run))
}
