package dataset

import (
	"errors"
	"fmt"
	"iter"

	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/text/prose"
)

const (
	// mostListed is the number of one file's bad rows that are listed, and mostAlike
	// the number of those that may have the same fault.
	mostListed, mostAlike = 50, 10
	// mostBadRows ends the search in a file that is mostly wrong.
	mostBadRows = 1000
)

// BadRows lists the faults of a file's rows, and then says how many more there are.
func BadRows(path string, rows iter.Seq2[ingest.Row, error]) (faults []error) {
	var survey Survey
	alike, unlisted := map[string]int{}, 0
	for row, err := range rows {
		if err == nil && row.HasCase && row.Item.Name != "" {
			err = survey.Add(row, row.Item.Case.ID())
		}
		if err == nil {
			continue
		}
		cause := err.Error()
		if placed, ok := errors.AsType[*tabular.Error](err); ok {
			cause = placed.Err.Error()
		}
		alike[cause]++
		if len(faults) < mostListed && alike[cause] <= mostAlike {
			faults = append(faults, err)
			continue
		}
		unlisted++
		if len(faults)+unlisted == mostBadRows {
			return append(faults, fmt.Errorf("%s: at least %d more bad rows are not listed", path, unlisted))
		}
	}
	if unlisted > 0 {
		faults = append(faults, fmt.Errorf("%s: and %s, not listed", path, prose.Plural(unlisted, "more bad row")))
	}
	return faults
}
