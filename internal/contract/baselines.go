package contract

import (
	"maps"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/notice"
)

// reviewBaselines notes what was redone in the contract's baselines, and refuses one
// whose judges or metrics loaded other code than the candidate's, which no ID shows.
func (c *candidate) reviewBaselines() error {
	seen := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(c.bound.sources)) {
		source := c.bound.sources[id]
		if seen[source.Name] {
			continue
		}
		seen[source.Name] = true
		if file := evidence.DifferingFile(source.Manifest.InstrumentCode(), c.Run.Manifest.InstrumentCode()); file != "" {
			return notice.Errorf(notice.OutOfDate, "requirement %q: a judge or a metric loads %s, which has changed since the baseline %s was promoted: evaluate its arm again, and promote that run",
				id, file, source.Name)
		}
		c.notices = append(c.notices, report.RedoneNotices("The baseline "+source.Name, source.Manifest.Redone)...)
	}
	return nil
}
