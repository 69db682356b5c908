// Package estimate turns the results of runs into rates, means and differences. It
// chooses the evidence and the estimator, and leaves the formulas to package stats.
// Reports, comparisons and gates all ask it, so they cannot disagree. It does no I/O.
//
// A caller shows it a run as [Rows], with [Verdicts] for a criterion and
// [Measurements] for a metric. [Verdicts.Rate] and [Measurements.Distribution]
// describe one run. A [Layout] lines up the cases of several, a [Grid] scores them on
// one measure, and a [Pairing] tests one run against another.
package estimate
