package view

import (
	"fmt"
	"strings"

	"github.com/assay-eval/assay/internal/app"
)

// CancelledBatches says what became of each of the providers' batches, a line to each.
func CancelledBatches(result app.CancelledBatches) string {
	if len(result.Batches) == 0 {
		return "No batch is under way."
	}
	var lines []string
	for _, b := range result.Batches {
		what := fmt.Sprintf("%s of model %s for arm %s", Plural(b.Calls, "call"), b.Model, b.Arm)
		switch {
		case len(b.Candidates) > 0:
			lines = append(lines, fmt.Sprintf("Not cancelled: %s. assay was stopped before it heard the batch's ID. It may be %s, which may also be "+
				"someone else's: check, and cancel it at the provider.", what, strings.Join(b.Candidates, " or ")))
		case b.ID == "":
			lines = append(lines, fmt.Sprintf("Never arrived: %s.", what))
		case b.Cancelled:
			lines = append(lines, fmt.Sprintf("Cancelled batch %s: %s. Its replies so far cost %s.", b.ID, what, Money(b.CostUSD)))
		default:
			lines = append(lines, fmt.Sprintf("Batch %s had already ended: %s. Its replies cost %s.", b.ID, what, Money(b.CostUSD)))
		}
	}
	return strings.Join(append(lines, "The replies are kept, and the next evaluation uses them."), "\n")
}
