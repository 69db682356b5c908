package compare

import "github.com/assay-eval/assay/internal/measure"

// Alike reports whether two tables took a measure in the same way, against the
// same right answers, so that they can be compared on it.
func Alike(a, b *measure.Table, name string) bool { return unlike(a, b, name, "", "") == "" }

// Measures reports whether a table has a criterion or a metric.
func Measures(t *measure.Table, name string) bool { return has(t, name) }

// labelSetOf is empty for a run on its dataset's own references.
func labelSetOf(t *measure.Table) string {
	if set := t.Run.Manifest.LabelSet; set != nil {
		return set.Digest.String()
	}
	return ""
}
