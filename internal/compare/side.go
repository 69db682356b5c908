package compare

import (
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/summary"
)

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
func sidesOf(tables []*results.Table, names []string) []summary.Side {
	if len(names) != len(tables) {
		names = Names(tables)
	}
	sides := make([]summary.Side, len(tables))
	for k, t := range tables {
		m := t.Run.Manifest
		sides[k] = summary.Side{
			Name: names[k], Arm: m.Arm, Run: t.Run.Name, Evaluation: m.Evaluation, Cases: t.CaseCount(),
			Note: m.Note, Complete: complete(t), StoppedEarly: m.StoppedEarly, Redone: m.Redone, ReusedCalls: m.ReusedCalls,
		}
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
