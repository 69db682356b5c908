package stats

import (
	"fmt"
	"math"

	"github.com/go-json-experiment/json"
)

// Method names the estimator behind an [Estimate].
type Method string

// The estimators.
const (
	MethodWilsonJeffreys    Method = "wilson_jeffreys"
	MethodClustered         Method = "clustered"
	MethodStratified        Method = "stratified_ppi"
	MethodStratifiedDataset Method = "stratified_ppi_dataset"
	MethodPPI               Method = "ppi"
	MethodRoganGladen       Method = "rogan_gladen"
	MethodPosterior         Method = "posterior_draws"
	MethodUnknownBounds     Method = "unknown_bounds"
	MethodScore             Method = "score_mean"
	MethodMean              Method = "padded_t"
	MethodPassK             Method = "pass_k"
	MethodQuantile          Method = "order_statistics"
	MethodPaired            Method = "paired"
	MethodPairedCorrected   Method = "paired_corrected"
	MethodUnpaired          Method = "unpaired"
	MethodAnytime           Method = "anytime"
	MethodBootstrap         Method = "bootstrap"
)

// Estimate is a number with its interval, which is at 95% unless the caller
// chose another level.
//
// A limit that the data cannot bound is infinite, and a point that the data
// does not define is NaN. JSON holds null for both.
type Estimate struct {
	Point float64
	Low   float64
	High  float64
	// N counts the observations that the estimate describes.
	N      int
	Method Method
	// UnknownRate is the share of all observations that were UNKNOWN.
	UnknownRate float64
}

// Defined reports whether there was data to give a point.
func (e Estimate) Defined() bool { return !math.IsNaN(e.Point) }

// Width is the length of the interval.
func (e Estimate) Width() float64 { return e.High - e.Low }

// Contains reports whether x lies in the interval, limits included.
func (e Estimate) Contains(x float64) bool { return e.Low <= x && x <= e.High }

// Overlaps reports whether two intervals share a value. It is no test of a
// difference: overlapping intervals often hide a real one.
func (e Estimate) Overlaps(other Estimate) bool { return e.Low <= other.High && other.Low <= e.High }

// Clip confines the estimate to the values that the quantity can take, such as
// 0 to +Inf for a latency.
func (e Estimate) Clip(least, most float64) Estimate {
	e.Point = clip(e.Point, least, most)
	e.Low = clip(e.Low, least, most)
	e.High = clip(e.High, least, most)
	return e
}

// String gives the point and the interval to three decimals.
func (e Estimate) String() string {
	if !e.Defined() {
		return fmt.Sprintf("undefined [%.3f, %.3f]", e.Low, e.High)
	}
	return fmt.Sprintf("%.3f [%.3f, %.3f]", e.Point, e.Low, e.High)
}

type estimateJSON struct {
	Point       *float64 `json:"point"`
	Low         *float64 `json:"low"`
	High        *float64 `json:"high"`
	N           int      `json:"n"`
	Method      Method   `json:"method"`
	UnknownRate float64  `json:"unknown_rate"`
}

// MarshalJSON writes point, low, high, n, method and unknown_rate.
func (e Estimate) MarshalJSON() ([]byte, error) {
	return json.Marshal(estimateJSON{
		finiteOrNil(e.Point), finiteOrNil(e.Low), finiteOrNil(e.High), e.N, e.Method, e.UnknownRate,
	})
}

// UnmarshalJSON reads a null point as undefined and a null limit as unbounded.
func (e *Estimate) UnmarshalJSON(data []byte) error {
	var in estimateJSON
	if err := json.Unmarshal(data, &in); err != nil {
		return fmt.Errorf("read estimate: %w", err)
	}
	*e = Estimate{
		Point: valueOr(in.Point, math.NaN()), Low: valueOr(in.Low, math.Inf(-1)), High: valueOr(in.High, math.Inf(1)),
		N: in.N, Method: in.Method, UnknownRate: in.UnknownRate,
	}
	return nil
}

func finiteOrNil(x float64) *float64 {
	if !finite(x) {
		return nil
	}
	return &x
}

func valueOr(x *float64, missing float64) float64 {
	if x == nil {
		return missing
	}
	return *x
}

// newEstimate stretches the interval to hold the point: most intervals here are
// centred on a padded value and could otherwise miss it.
func newEstimate(method Method, n int, point, low, high float64) Estimate {
	if !math.IsNaN(point) {
		low, high = min(low, point), max(high, point)
	}
	return Estimate{Point: point, Low: low, High: high, N: n, Method: method}
}

func undefined(method Method) Estimate {
	return newEstimate(method, 0, math.NaN(), math.Inf(-1), math.Inf(1))
}

func (e Estimate) withUnknown(c Counts) Estimate {
	if c.valid() && c.Total() > 0 {
		e.UnknownRate = ratio(c.Unknown, c.Total())
	}
	return e
}
