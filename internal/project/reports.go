package project

import (
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// The words of an arm's reports key, which are those of an answer.
const (
	reportsToolCalls = "tool_calls"
	reportsRetrieved = "retrieved"
)

// Reported returns the activity of which the arm declares that silence means none.
func (a Arm) Reported() evidence.Activity {
	return evidence.Activity{ToolCalls: slices.Contains(a.Reports, reportsToolCalls), Retrieval: slices.Contains(a.Reports, reportsRetrieved)}
}

func (a Arm) checkReports() error {
	if len(a.Reports) > 0 && a.Model != "" {
		return errors.New("assay sees all that a model does: remove this key")
	}
	known := []string{reportsToolCalls, reportsRetrieved}
	for _, word := range a.Reports {
		if !slices.Contains(known, word) {
			return fmt.Errorf("an application cannot report %q%s: write tool_calls, retrieved or both", word, yamlfile.Nearest(word, known))
		}
	}
	return nil
}
