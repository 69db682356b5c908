package estimate

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// rowWeights returns what each row weighs, so that a dataset row's repeats together weigh 1.
// It is nil if all weigh the same, as they do unless some dataset rows have more repeats than others.
func (v Verdicts) rowWeights() (weights []float64) {
	if RulesOf(v.Rows) == FirstRules {
		return nil
	}
	s := scorer{rows: v.Rows, valueAt: func(row int) (float64, Presence) {
		if Answered(v.Outcomes[row]) {
			return 0, Known
		}
		return 0, Excluded
	}}
	each := func(visit func(span Span, weight float64)) {
		for first := int32(0); int(first) < v.Rows.Len(); {
			span := caseFrom(v.Rows, first)
			if score := s.score(span); score.Known > 0 {
				visit(span, float64(score.knownItems)/float64(score.Known))
			}
			first = span.End
		}
	}
	least, most := math.Inf(1), 0.0
	each(func(_ Span, weight float64) { least, most = min(least, weight), max(most, weight) })
	if least >= most {
		return nil
	}
	weights = make([]float64, v.Rows.Len())
	each(func(span Span, weight float64) {
		for row := span.First; row < span.End; row++ {
			weights[row] = weight
		}
	})
	return weights
}

// uneven reports whether some dataset rows have more repeats than others.
func (v Verdicts) uneven() bool { return v.rowWeights() != nil }

// correctedRate is the default estimate from the run's own sample.
func (v Verdicts) correctedRate() (stats.Estimate, error) {
	rate, err := stats.CorrectedRate(v.Stratify(true))
	weights := v.rowWeights()
	if err != nil || weights == nil {
		return rate, err
	}
	places, census := map[drawClass]int{}, true
	var strata []stats.WeightedStratum
	for row, outcome := range v.Outcomes {
		if !Answered(outcome) {
			continue
		}
		class := v.stratumClass(row)
		if _, seen := places[class]; !seen {
			places[class], strata = len(strata), append(strata, stats.WeightedStratum{Verdict: v.verdictOf(class)})
		}
		h, label := &strata[places[class]], v.drawnLabel(row)
		h.Items.Add(weights[row])
		census = census && Answered(label)
		if Answered(label) {
			h.Labelled.Add(weights[row])
		}
		if label == evidence.Pass {
			h.Pass += weights[row]
		}
		if label == evidence.Unknown {
			h.Unknown += weights[row]
		}
	}
	judged := itemClusters(v.Rows, func(row int) (float64, Presence) { return ValueOf(decidedAs(v.Outcomes[row], evidence.Fail)) })
	rate = stats.CorrectedWeightedRate(strata, judged)
	if census {
		labels := BoundsOf(v.Rows, func(row int32) evidence.Outcome { return v.drawnLabel(int(row)) })
		rate.Low, rate.High = min(labels.Low, rate.Point), max(labels.High, rate.Point)
	}
	return rate, nil
}

// stratumClass is a row's stratum in [Verdicts.Stratify].
func (v Verdicts) stratumClass(row int) drawClass {
	if v.Rows.Failed(row) {
		return drawClass{failed: true, verdict: evidence.Fail}
	}
	number, _ := v.Sample.stratumOf(row)
	return drawClass{verdict: v.FirstVerdict(row), stratum: uint16(number)}
}

func (v Verdicts) verdictOf(class drawClass) stats.Outcome {
	switch {
	case class.verdict == evidence.Pass:
		return stats.Pass
	case class.verdict == evidence.Fail:
		return stats.Fail
	case v.HasJudge:
		return stats.Unknown
	}
	return stats.Unjudged
}

// toCorrect returns the verdicts that a borrowed calibration corrects, given their tally.
// With uneven repeats that is one verdict for each cluster, at the dataset rows' pass rate.
func (v Verdicts) toCorrect(tally stats.Tally) stats.Tally {
	if !v.uneven() {
		return tally
	}
	var total, size, squares float64
	for _, c := range itemClusters(v.Rows, func(row int) (float64, Presence) {
		if v.Rows.Failed(row) {
			return 0, Excluded
		}
		return ValueOf(v.Outcomes[row])
	}) {
		total, size, squares = total+c.Total, size+float64(c.Size), squares+float64(c.Size*c.Size)
	}
	if size == 0 {
		return tally
	}
	n := math.Ceil(size * size / squares)
	passes := int(math.Round(n * total / size))
	return stats.Independent(stats.Counts{Pass: passes, Fail: int(n) - passes})
}

// anyUneven reports whether [Verdicts.uneven] holds for a criterion in any run.
func (l *Layout) anyUneven(criterion string) bool {
	return slices.ContainsFunc(l.runs, func(run Run) bool { return run.Verdicts(criterion).uneven() })
}
