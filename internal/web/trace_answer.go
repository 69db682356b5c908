package web

import (
	"slices"
	"strconv"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/review"
)

// reviewForm is what an arm's template "review-fields" needs.
type reviewForm struct {
	Basis review.Basis
	// AskedBasis is empty for the default one.
	AskedBasis string
	// Then is the page to show once a review is saved.
	Then string
}

// armTrace is what one arm did on a case, with all that is known of it. Case is nil if
// its run lacks the case.
type armTrace struct {
	answer
	reviewForm
	// Number is the arm's place on the page, from 1, and Several is true if it is not alone there.
	Number       int
	Several      bool
	Conversation *conversation
	// Leading has the verdicts that the page starts with, and Others the rest.
	Leading, Others []cases.CaseVerdict
	// Failing is the step at which it first goes wrong, if that is known.
	Failing *step
	// Twins are the other arms on the page that gave the very same trace.
	Twins []string

	CanReview bool
	// Lacks names the evidence that the basis needs and the trace does not hold.
	Lacks []string
	// Standing holds the reviews against this version of the basis, and Earlier the others.
	Standing, Earlier []evidence.Review
	// OnlyStep is the step to blame in a trace that has just one to blame.
	OnlyStep int
}

// Prefix starts the IDs of the arm's elements. The first arm's have none, so that a link
// to a step works whatever stands beside it.
func (a armTrace) Prefix() string {
	if a.Number == 1 {
		return ""
	}
	return "arm" + strconv.Itoa(a.Number) + "-"
}

// sortVerdicts leads with the verdicts on the given criteria, in their order.
func (a *armTrace) sortVerdicts(leading []string) {
	for _, v := range a.Verdicts {
		if slices.Contains(leading, v.Criterion) {
			a.Leading = append(a.Leading, v)
		} else {
			a.Others = append(a.Others, v)
		}
	}
	slices.SortFunc(a.Leading, func(x, y cases.CaseVerdict) int {
		return slices.Index(leading, x.Criterion) - slices.Index(leading, y.Criterion)
	})
}

// layOutTrace marks the steps that verdicts and reviews point at.
func (a *armTrace) layOutTrace(r *request) (err error) {
	if a.Conversation, err = r.conversation(*a.Trace); err != nil {
		return err
	}
	a.Lacks, a.OnlyStep = a.Basis.Lacks(a.Item, *a.Trace), onlyStep(*a.Trace)
	for i := range a.Conversation.Steps {
		a.Conversation.Steps[i].Pick = a.CanReview
		a.Conversation.Steps[i].Prefix = a.Prefix()
	}
	for _, v := range a.Verdicts {
		if v.Outcome == evidence.Fail {
			a.Conversation.flag(v.Step, badge{"bad", v.Criterion})
		}
	}
	for _, found := range a.Reviews {
		if found.Basis != a.Basis.ID() {
			a.Earlier = append(a.Earlier, found)
			continue
		}
		a.Standing = append(a.Standing, found)
		a.Conversation.flag(found.Step, badge{"bad", "first failure, by " + found.Reviewer})
	}
	if number := a.FailingStep(r.FormValue("criterion")); number > 0 {
		a.Failing = &a.Conversation.Steps[number-1]
	}
	return nil
}

// Verdict sums up the criteria.
func (a armTrace) Verdict() badge {
	if a.Outcome() == evidence.NotApplicable {
		return badge{"quiet", "no criterion applies"}
	}
	return toned(a.Outcome())
}

// Raw is the JSON that the command prints for the case.
func (a armTrace) Raw() (string, error) { return pretty(a.Case) }

// placedVerdict is a verdict with the [armTrace.Prefix] of its steps.
type placedVerdict struct {
	cases.CaseVerdict
	Prefix string
}

// Placed prepares a verdict for the template "verdict-found".
func (a armTrace) Placed(v cases.CaseVerdict) placedVerdict { return placedVerdict{v, a.Prefix()} }

// AllReviews lists the standing reviews, and then the earlier ones.
func (a armTrace) AllReviews() []evidence.Review { return slices.Concat(a.Standing, a.Earlier) }

// Judgeability and Correctness are the statuses that only a review can give.
func (a armTrace) Judgeability() badge {
	switch {
	case len(a.Standing) == 0 && a.Lacks != nil:
		return badge{"caution", "lacks evidence"}
	case len(a.Standing) == 0:
		return badge{"quiet", "not reviewed"}
	case !a.found(evidence.NotJudgeable):
		return badge{"good", "judgeable"}
	case a.found(evidence.ReviewPass) || a.found(evidence.ReviewFail):
		return badge{"caution", "reviewers differ"}
	}
	return badge{"caution", "not judgeable"}
}

// Correctness is described with [armTrace.Judgeability].
func (a armTrace) Correctness() badge {
	switch passed, failed := a.found(evidence.ReviewPass), a.found(evidence.ReviewFail); {
	case passed && failed:
		return badge{"caution", "reviewers differ"}
	case passed || failed:
		return toned(evidence.PassIf(passed))
	case len(a.Standing) > 0:
		return badge{"quiet", "not known"}
	}
	return badge{"quiet", "not reviewed"}
}

func (a armTrace) found(verdict evidence.ReviewVerdict) bool {
	return slices.ContainsFunc(a.Standing, func(r evidence.Review) bool { return r.Verdict == verdict })
}
