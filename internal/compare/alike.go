package compare

import (
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/stats"
)

// Alike reports whether two tables took a measure in the same way, against the
// same right answers, so that they can be compared on it.
func Alike(a, b *results.Table, name string) bool {
	return checkAlike([]*results.Table{a, b}, name) == nil
}

// Measures reports whether a table has a criterion or a metric.
func Measures(t *results.Table, name string) bool { return has(t, name) }

// labelSetOf is empty for a run on its dataset's own references.
func labelSetOf(t *results.Table) string {
	if set := t.Run.Manifest.LabelSet; set != nil {
		return set.Digest.String()
	}
	return ""
}

// Between returns the test of the arm named b against that named a, whichever
// is placed higher. It is nil unless both are ranked.
func (r *Ranking) Between(a, b string) *ArmPair {
	for _, pair := range r.Pairs {
		switch {
		case pair.A == a && pair.B == b:
			return &pair
		case pair.A == b && pair.B == a:
			d := &pair.Difference
			pair.A, pair.B, pair.Wins, pair.Losses = a, b, pair.Losses, pair.Wins
			d.Point, d.Low, d.High = -d.Point, -d.High, -d.Low
			if pair.Verdict == stats.Worse {
				pair.Verdict = stats.Better
			}
			return &pair
		}
	}
	return nil
}
