package label

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// Trust says what labels show of a judge, however up to date they are.
type Trust string

// The degrees of trust.
const (
	// Uninformative is a judge that does about as well as guessing.
	Uninformative Trust = "uninformative"
	// NeedsCorrection is a judge that errs too often for its own rates to be used.
	NeedsCorrection Trust = "needs_correction"
	// Trusted is a judge that is shown to agree closely with the labels.
	Trusted Trust = "trusted"
	// Unmeasured is a judge with too few labels to tell.
	Unmeasured Trust = "unmeasured"
)

// Trusts lists the degrees of trust in the order in which one arm's overrules another's.
func Trusts() []Trust { return []Trust{Uninformative, NeedsCorrection, Trusted, Unmeasured} }

// A trusted judge has a kappa of trustedKappa or more, with an interval that stays
// above leastKappa. They are the customary bounds of near-perfect and of substantial agreement.
const (
	trustedKappa = 0.8
	leastKappa   = 0.6
)

func trustOf(a stats.Agreement, enoughLabels bool) Trust {
	switch {
	case !enoughLabels || !a.Kappa.Defined():
		return Unmeasured
	case a.CheckJudge() != nil:
		return Uninformative
	case a.Kappa.Point < trustedKappa:
		return NeedsCorrection
	case a.Kappa.Low < leastKappa:
		return Unmeasured
	default:
		return Trusted
	}
}

// addArms measures the judge on each arm that has labels. Measured is largest first.
func (e *examiner) addArms(ctx context.Context, s *JudgeStatus, criterion evidence.Criterion, measured []*sampling.RunCalibration) error {
	latest := store.Latest(e.runs)
	for _, c := range oneForEachArm(measured, latest) {
		record, err := recordOf(c)
		if err = errors.Join(err, e.calibrations.Use(ctx, c, "judges status")); err != nil {
			return err
		}
		s.Arms = append(s.Arms, record)
	}
	rank := func(t Trust) int { return slices.Index(Trusts(), t) }
	slices.SortFunc(s.Arms, func(a, b *Record) int { return strings.Compare(a.Arm, b.Arm) })
	slices.SortStableFunc(s.Arms, func(a, b *Record) int { return rank(a.Trust) - rank(b.Trust) })
	if len(s.Arms) > 0 {
		s.Trust = s.Arms[0].Trust
	}
	for _, run := range latest {
		arm := run.Manifest.Arm
		labelled := slices.ContainsFunc(s.Arms, func(r *Record) bool { return r.Arm == arm && !r.Earlier }) ||
			slices.ContainsFunc(measured, func(c *sampling.RunCalibration) bool { return c.Run.Name == run.Name })
		if judges(run, criterion, s.JudgeID) && !labelled && !slices.Contains(s.Unlabelled, arm) {
			s.Unlabelled = append(s.Unlabelled, arm)
		}
	}
	return nil
}

// oneForEachArm takes an arm's latest run if that has enough labels, and else its largest sample.
func oneForEachArm(measured []*sampling.RunCalibration, latest []store.Run) (chosen []*sampling.RunCalibration) {
	isLatest := func(c *sampling.RunCalibration) bool {
		return slices.ContainsFunc(latest, func(run store.Run) bool { return run.Name == c.Run.Name })
	}
	for _, c := range measured {
		i := slices.IndexFunc(chosen, func(other *sampling.RunCalibration) bool { return other.Run.Manifest.Arm == c.Run.Manifest.Arm })
		if i < 0 {
			chosen = append(chosen, c)
		} else if isLatest(c) && !isLatest(chosen[i]) && hasEnoughLabels(c) {
			chosen[i] = c
		}
	}
	return chosen
}

func labelledClasses(c *sampling.RunCalibration) (passes, fails int) {
	for _, h := range c.Sample.Strata {
		passes, fails = passes+h.Labels.Pass, fails+h.Labels.Fail
	}
	return passes, fails
}

func hasEnoughLabels(c *sampling.RunCalibration) bool {
	passes, fails := labelledClasses(c)
	return min(passes, fails) >= leastInClass && c.Needed() == 0
}

// judges reports whether a run had a criterion answered by a judge.
func judges(run store.Run, criterion evidence.Criterion, judge evidence.ID) bool {
	return slices.ContainsFunc(run.Manifest.Criteria, func(c evidence.GradedCriterion) bool { return c.Criterion == criterion && c.JudgeID == judge })
}
