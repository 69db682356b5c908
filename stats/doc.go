// Package stats turns counts of verdicts and labels into estimates with 95%
// intervals, and compares versions of an application.
//
// Every rate, mean and quantile comes back as an [Estimate]. Start with:
//
//   - [Rate] for a pass rate as judged, from a [Tally];
//   - [CorrectedRate] for the rate that the labellers would give, from a [Sample];
//   - [MeasureAgreement] for how far the judge can be trusted;
//   - [Mean], [MeanScore], [Quantile] and [PassK] for metrics;
//   - [Compare], [CompareCorrected], [Sequential] and [Rank] for which arm is better.
//
// A cluster is a set of results that are not independent, such as the repeats
// of one case or the cases of one conversation. Counting them as independent
// makes an interval far too narrow, so the estimators take clusters.
//
// The package does no I/O and never changes a slice it is given. Results do not
// depend on the order of the input, and resampling uses a fixed generator and
// seed, so equal data gives equal results. Empty or impossible input (a
// negative count, a NaN) gives an error where a function returns one, and
// otherwise an estimate that is not [Estimate.Defined].
package stats
