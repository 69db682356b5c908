package gate

import "fmt"

// Mismatch is a way in which observations can fail to fit a contract.
type Mismatch string

// The mismatches. The first four are faults of coverage.
const (
	MissingObservation    Mismatch = "missing"
	ExtraObservation      Mismatch = "extra"
	DuplicateObservation  Mismatch = "duplicate"
	MisorderedObservation Mismatch = "misordered"
	WrongMetric           Mismatch = "wrong_metric"
	WrongType             Mismatch = "wrong_type"
	WrongCorrection       Mismatch = "wrong_correction"
	WrongBaseline         Mismatch = "wrong_baseline"
	WrongSlice            Mismatch = "wrong_slice"
	WrongConsent          Mismatch = "wrong_consent"
	MissingInterval       Mismatch = "missing_interval"
	InvalidObservation    Mismatch = "invalid"
)

// MismatchError means that no decision could be made, because the observations
// do not answer the contract. It is not a rejection.
type MismatchError struct {
	Kind    Mismatch
	ID      string // of the observation, or of the requirement that lacks one
	Problem string
}

func (e *MismatchError) Error() string { return fmt.Sprintf("observation %q: %s", e.ID, e.Problem) }

func mismatch(kind Mismatch, id, format string, args ...any) error {
	return &MismatchError{kind, id, fmt.Sprintf(format, args...)}
}

// checkCoverage demands one fitting observation for each requirement, in order.
// Joining by ID instead would turn a lost safety metric into "9 of 9 passed".
func checkCoverage(requirements []Requirement, observations []Observation) error {
	required := make(map[string]bool, len(requirements))
	for _, r := range requirements {
		required[r.ID] = true
	}
	seen := make(map[string]bool, len(observations))
	for _, o := range observations {
		switch {
		case !required[o.ID]:
			return mismatch(ExtraObservation, o.ID, "the contract has no such requirement; correct its id or remove it")
		case seen[o.ID]:
			return mismatch(DuplicateObservation, o.ID, "given twice; keep one")
		}
		seen[o.ID] = true
	}
	for _, r := range requirements {
		if !seen[r.ID] {
			return mismatch(MissingObservation, r.ID, "missing; every requirement needs one, so add %s", r.Metric)
		}
	}
	for i, r := range requirements {
		if o := observations[i]; o.ID != r.ID {
			return mismatch(MisorderedObservation, o.ID, "out of order at position %d, where %q belongs; sort them by id", i+1, r.ID)
		}
		if err := checkFit(r, observations[i]); err != nil {
			return err
		}
	}
	return nil
}

func checkFit(r Requirement, o Observation) error {
	if o.Metric != r.Metric {
		return mismatch(WrongMetric, o.ID, "measures %q, but the requirement is on %q", o.Metric, r.Metric)
	}
	if err := o.validate(); err != nil {
		return mismatch(InvalidObservation, o.ID, "%v", err)
	}
	for _, v := range o.values() {
		if v.kind != r.Kind() {
			return mismatch(WrongType, o.ID, "%s cannot be compared with %q; write %s", v, r.Threshold(), r.Kind().example())
		}
	}
	point, interval := o.measured()
	switch {
	case r.NoWorseThan == nil && o.Difference != nil:
		return mismatch(WrongBaseline, o.ID, "has a difference, but the requirement names no baseline; remove it")
	case r.NoWorseThan != nil && (o.Difference == nil || o.Difference.Baseline != r.NoWorseThan.Baseline):
		return mismatch(WrongBaseline, o.ID, "needs a difference from the baseline %s", r.NoWorseThan.Baseline)
	case !interval.contains(span{point, point}):
		return mismatch(InvalidObservation, o.ID, "its value lies outside its interval")
	case !r.allows(o.Correction) && (o.Correction != AsJudged || !o.onTheseCases()):
		return mismatch(WrongCorrection, o.ID, "has correction %q, which the requirement does not declare", o.Correction)
	case r.WorstSlice != "" && !inSlice(o.Slice, r.WorstSlice):
		return mismatch(WrongSlice, o.ID, "must name the worst slice, as %s=<value>", r.WorstSlice)
	case r.WorstSlice == "" && o.Slice != "" && o.Slice != r.Slice:
		return mismatch(WrongSlice, o.ID, "covers the slice %q, which the requirement does not name", o.Slice)
	case r.Consent.IsZero() && !o.Consent.IsZero():
		return mismatch(WrongConsent, o.ID, "names a consent manifest, but the requirement has none; add consent to the contract")
	case o.Consent != r.Consent:
		return mismatch(WrongConsent, o.ID, "must be checked against the consent manifest %s, and give that as consent", r.Consent)
	case r.use(o.Correction) == UseBound && o.Interval == nil && o.Difference == nil:
		return mismatch(MissingInterval, o.ID, "is compared by its bound; add an interval with low and high")
	}
	return nil
}
