package sampling

import (
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/stats"
)

// ClusterShapes is a [stats.Tally] in a form that can be saved.
type ClusterShapes []ClusterShape

// ClusterShape counts the clusters that have the same outcomes.
type ClusterShape struct {
	stats.Counts
	Times int `json:"times"`
}

func shapes(t *results.Table, outcome func(row int32) evidence.Outcome) (shapes ClusterShapes) {
	for cluster := range t.Clusters() {
		var counts stats.Counts
		for _, row := range cluster {
			estimate.AddOutcome(&counts, outcome(row))
		}
		if i := slices.IndexFunc(shapes, func(s ClusterShape) bool { return s.Counts == counts }); i >= 0 {
			shapes[i].Times++
		} else if counts.Total() > 0 {
			shapes = append(shapes, ClusterShape{counts, 1})
		}
	}
	return shapes
}

func (shapes ClusterShapes) tally() (tally stats.Tally) {
	for _, shape := range shapes {
		for range shape.Times {
			tally.Add(shape.Counts)
		}
	}
	return tally
}

// hold reports whether the clusters have exactly so many rows.
func (shapes ClusterShapes) hold(rows int) bool {
	for _, s := range shapes {
		if min(s.Pass, s.Fail, s.Unknown) < 0 || min(s.Times, s.Total()) < 1 || s.Times > rows/s.Total() {
			return false
		}
		rows -= s.Times * s.Total()
	}
	return rows == 0
}
