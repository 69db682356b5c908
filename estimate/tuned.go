package estimate

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// The last two bits of a stratum's number hold the verdict that it is frozen under, if any.
const frozenShift = 14

// FrozenStratum returns the number, for [Sample.Strata], of a stratum whose judge has
// been edited since it was drawn from. Its rows stay together under the verdict that
// they then had. An edit that mends only labelled rows would otherwise move their
// labels to other strata, and leave the unlabelled errors with none to speak for them.
// The number must be less than 16,384.
func FrozenStratum(number uint16, first evidence.Outcome) uint16 {
	return number | uint16(first)<<frozenShift
}

// FirstVerdict returns the verdict by which a row is stratified: the one that it had
// when it was sampled if its stratum is frozen, and else its present one.
func (v Verdicts) FirstVerdict(row int) evidence.Outcome {
	if _, first := v.Sample.stratumOf(row); first != 0 && Answered(v.Outcomes[row]) {
		return first
	}
	return v.Outcomes[row]
}

// stratumOf returns a row's stratum, and the verdict that it is frozen under, or zero.
func (s *Sample) stratumOf(row int) (number int, first evidence.Outcome) {
	if s == nil || s.Strata == nil {
		return 0, 0
	}
	return int(s.Strata[row] % (1 << frozenShift)), evidence.Outcome(s.Strata[row] >> frozenShift)
}

// Tuned reports whether the judge may have been fitted to some of the sample's labels.
func (s *Sample) Tuned() bool {
	return s != nil && slices.ContainsFunc(s.Strata, func(number uint16) bool { return number>>frozenShift != 0 })
}

// MayBeTunedOn reports whether a row has a label that the judge may have been fitted to.
func (s *Sample) MayBeTunedOn(row int) bool {
	_, first := s.stratumOf(row)
	return first != 0 && s.Labels[row] != 0 && (s.Unseen == nil || !s.Unseen[row])
}

// JudgeCalibration is the calibration that measures the judge, and that another run may
// borrow. Unlike [Verdicts.Calibration] it leaves out the labels that the judge may have
// been tuned on. The other rows of each stratum stand in for theirs.
func (v Verdicts) JudgeCalibration() Calibration {
	if !v.Sample.Tuned() {
		return v.Calibration()
	}
	c := Calibration{Source: v.Sample.Source, Labeller: v.Sample.Labeller}
	var strata []splitStratum
	c.Sample.Verdicts = Tally(v.Rows, func(row int32) evidence.Outcome {
		if v.Rows.Failed(int(row)) {
			return 0
		}
		return v.Outcomes[row]
	})
	for row, verdict := range v.Outcomes {
		if !Answered(verdict) || v.Rows.Failed(row) {
			continue
		}
		number, _ := v.Sample.stratumOf(row)
		for len(strata) <= number {
			strata = append(strata, splitStratum{})
		}
		part := &strata[number][verdict-evidence.Pass]
		if v.Sample.MayBeTunedOn(row) {
			part.tunedOn++
			c.TunedOn++
		} else {
			part.others++
			AddOutcome(&part.labels, v.Sample.Labels[row])
		}
	}
	for _, h := range strata {
		c.Sample.Strata = append(c.Sample.Strata, h.withoutTuned()...)
	}
	c.Count()
	return c
}

// splitStratum counts a stratum's rows by their present verdict: PASS, FAIL and UNKNOWN.
type splitStratum [3]struct {
	tunedOn, others int
	labels          stats.Counts
}

// withoutTuned shares out the stratum's size by the verdicts of the rows that the judge
// was not tuned on, if it has any.
func (h splitStratum) withoutTuned() (strata []stats.Stratum) {
	var size, others int
	for _, part := range h {
		size, others = size+part.tunedOn+part.others, others+part.others
	}
	var counted, given int
	for i, verdict := range [...]stats.Outcome{stats.Pass, stats.Fail, stats.Unknown} {
		share := h[i].tunedOn
		if others > 0 {
			counted += h[i].others
			share = counted*size/others - given
		}
		given += share
		strata = append(strata, stats.Stratum{Verdict: verdict, Size: share, Labels: h[i].labels})
	}
	return strata
}
