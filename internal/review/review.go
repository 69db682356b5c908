// Package review records whole-case verdicts on traces, by people or by a model,
// and chooses the traces that are worth reading next.
//
// A review applies a named basis to one trace. It is never a criterion's label.
package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/notice"
)

// Answer is what a reviewer says of a trace.
type Answer struct {
	Verdict evidence.ReviewVerdict
	// Step and Note are as in [evidence.Review].
	Step int
	Note string
	// Source is a person unless set, and Reviewer is [store.Actor] unless set.
	Source   evidence.Source
	Reviewer string
}

// Add checks an answer against its trace, and returns once the review is
// durable. It supersedes the reviewer's earlier one.
func Add(ctx context.Context, st *store.Store, basis Basis, trace evidence.Trace, answer Answer) (evidence.Review, error) {
	r, err := newReview(ctx, basis, trace, answer)
	if err != nil {
		return evidence.Review{}, notice.Errorf(notice.InvalidRequest, "%w", err)
	}
	added := []evidence.Review{r}
	err = put(st, basis, added)
	return added[0], err
}

func newReview(ctx context.Context, basis Basis, trace evidence.Trace, answer Answer) (evidence.Review, error) {
	r := evidence.Review{
		Case: trace.Case, Trace: trace.ID(), Basis: basis.ID(), BasisName: basis.Name,
		Verdict: answer.Verdict, Step: answer.Step, Note: secret.Scrub(strings.ToValidUTF8(strings.TrimSpace(answer.Note), "\uFFFD")),
		Source: cmp.Or(answer.Source, evidence.ByPerson), Reviewer: strings.TrimSpace(answer.Reviewer),
	}
	if r.Reviewer == "" {
		r.Reviewer = store.Actor(ctx)
	}
	captured := evidence.View{Observations: trace.Observations, Gaps: trace.Gaps}
	lacking := captured.Lacks(evidence.Fields{Requires: basis.Needs.Requires & evidence.FieldCapture, Observed: basis.Needs.Observed})
	if len(lacking) > 0 && r.Verdict != evidence.NotJudgeable && r.Verdict != evidence.ReviewWithdrawn {
		return r, fmt.Errorf("the basis %s needs %s, which this trace lacks: it is NOT JUDGEABLE", basis.Name, strings.Join(lacking, " and "))
	}
	return r, r.Check(trace)
}

// put stores reviews in one commit, and sets their times.
func put(st *store.Store, basis Basis, reviews []evidence.Review) error {
	return st.Write(func(tx *store.Tx) error {
		for i := range reviews {
			// A review must come after those it supersedes, whatever the clocks say.
			latest, err := tx.LastReviewed(reviews[i].Trace)
			if err != nil {
				return err
			}
			reviews[i].At = time.UnixMilli(max(time.Now().UnixMilli(), latest.UnixMilli()+1)).UTC()
			if _, err := tx.PutReview(reviews[i]); err != nil {
				return err
			}
		}
		return tx.PutBasis(basis.Basis)
	})
}
