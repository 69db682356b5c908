package estimate

import (
	"math"

	"github.com/assay-eval/assay/stats"
)

// smallestDrop works out [Result.SmallestDrop] from the interval.
func (r Result) smallestDrop() float64 {
	d := r.Difference
	reach := d.High - d.Point
	if r.LowerIsBetter {
		reach = d.Point - d.Low
	}
	if !d.Defined() || math.IsInf(reach, 0) || r.Clusters == 0 {
		return 0
	}
	if !r.IsRate() {
		return stats.Detectable(reach, r.Alpha, math.Inf(1))
	}
	drop := stats.Detectable(reach, r.Alpha, float64(d.N))
	if drop > 1 {
		return 0
	}
	return drop
}
