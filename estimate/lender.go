package estimate

import "github.com/assay-eval/assay/stats"

// lender is a calibration that corrects other verdicts than its own. It keeps the judge's
// agreement, which takes thousands of random draws to measure.
type lender struct {
	calibration Calibration
	agreement   stats.Agreement
	// err says why the agreement could not be measured.
	err error
}

func newLender(c Calibration) *lender {
	agreement, err := stats.MeasureAgreement(c.Sample)
	return &lender{c, agreement, err}
}

// lend is [Calibration.Borrowed] for a judge that is fit to borrow by.
func (l *lender) lend(verdicts stats.Tally) (stats.Estimate, error) {
	rate, err := l.calibration.Borrowed(verdicts)
	if err != nil {
		return rate, err
	}
	if l.err != nil {
		return rate, l.err
	}
	if l.belowFalsePasses(verdicts) {
		// The judge may make fewer false passes here than were measured, or none.
		rate.High = max(rate.High, min(stats.Rate(verdicts).High/l.agreement.Sensitivity.Low, 1))
	}
	return rate, checkLender(l.agreement)
}

// belowFalsePasses reports whether the judge passed clearly fewer of some verdicts than
// its measured share of false passes, which would make a corrected rate negative.
func (l *lender) belowFalsePasses(verdicts stats.Tally) bool {
	judged := stats.Rate(verdicts)
	return l.err == nil && judged.Defined() && judged.High < 1-l.agreement.Specificity.Point
}

// strays is [Calibration.Strays].
func (l *lender) strays(verdicts stats.Tally) int {
	switch judged := stats.Rate(verdicts); {
	case l.err != nil || !judged.Defined():
	case judged.Low > l.agreement.Sensitivity.High:
		return 1
	case judged.High < 1-l.agreement.Specificity.High:
		return -1
	}
	return 0
}

// Lenders keeps what each run's labels show of its judges, so that a run which is paired with
// many others is measured once. It changes no result. The zero value is ready, and is not safe
// for concurrent use. Runs are told apart by ==, and must not change while it is in use.
type Lenders struct {
	known map[runCriterion]*lender
}

type runCriterion struct {
	run       Run
	criterion string
}

// of returns a run's own calibration. A nil Lenders measures it each time.
func (ls *Lenders) of(run Run, criterion string) *lender {
	if ls == nil {
		return newLender(run.Verdicts(criterion).Calibration())
	}
	if ls.known == nil {
		ls.known = map[runCriterion]*lender{}
	}
	key := runCriterion{run, criterion}
	if ls.known[key] == nil {
		ls.known[key] = newLender(run.Verdicts(criterion).Calibration())
	}
	return ls.known[key]
}
