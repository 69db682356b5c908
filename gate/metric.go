package gate

import (
	"fmt"
	"strconv"
	"strings"
)

// Aggregate is how the cells of a column become one value.
type Aggregate string

// The aggregates. The first three read verdicts and the rest read measurements.
const (
	PassRate  Aggregate = "pass_rate"
	FailCount Aggregate = "fail_count"
	AllPass   Aggregate = "all_pass"
	Sum       Aggregate = "sum"
	Min       Aggregate = "min"
	Max       Aggregate = "max"
	Mean      Aggregate = "mean"
	// Quantile is written p1 to p99. Of n values, pQ is the one ranked ceil(Qn/100).
	Quantile Aggregate = "quantile"
)

// verdictKind returns the kind that an aggregate of verdicts yields, else "".
func (a Aggregate) verdictKind() Kind {
	switch a {
	case PassRate:
		return KindBasisPoints
	case FailCount:
		return KindCount
	case AllPass:
		return KindBoolean
	default:
		return ""
	}
}

func (a Aggregate) readsVerdicts() bool { return a.verdictKind() != "" }

// Metric is a metric name taken apart: latency.p95 is the 95th percentile of the
// column latency. Only [Build] needs names of this form; with [Evaluate] any name will do.
type Metric struct {
	Column    string
	Aggregate Aggregate
	Percent   int // of a Quantile
}

// ParseMetric splits a name such as completed.pass_rate at its last dot.
func ParseMetric(name string) (Metric, error) {
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		column, suffix := name[:dot], name[dot+1:]
		switch a := Aggregate(suffix); a {
		case PassRate, FailCount, AllPass, Sum, Min, Max, Mean:
			return Metric{Column: column, Aggregate: a}, nil
		default:
			percent, _ := strconv.Atoi(strings.TrimPrefix(suffix, "p"))
			if suffix == "p"+strconv.Itoa(percent) && 1 <= percent && percent <= 99 {
				return Metric{Column: column, Aggregate: Quantile, Percent: percent}, nil
			}
		}
	}
	return Metric{}, fmt.Errorf("%q names no aggregate; end it with .pass_rate, .fail_count or .all_pass "+
		"for a criterion, or .mean, .sum, .min, .max or .p1 to .p99 for a measurement", name)
}

// aggregateOf returns the aggregate that a metric names, or "" for a free-form name.
func aggregateOf(metric string) Aggregate {
	m, _ := ParseMetric(metric)
	return m.Aggregate
}
