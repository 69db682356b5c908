// Package review records whole-case verdicts on traces, by people or by a model,
// and chooses the traces that are worth reading next.
//
// A review applies a named basis to one trace. It is never a criterion's label.
package review

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/secret"
	"github.com/assay-eval/assay/internal/store"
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

// ErrInvalid is matched by the error for an answer that is no review of its trace.
var ErrInvalid = errors.New("invalid review")

type invalid struct{ error }

func (invalid) Is(target error) bool { return target == ErrInvalid }

// Add checks an answer against its trace, and returns once the review is
// durable. It supersedes the reviewer's earlier one.
func Add(ctx context.Context, st *store.Store, basis Basis, trace evidence.Trace, answer Answer) (evidence.Review, error) {
	r := evidence.Review{
		Case: trace.Case, Trace: trace.ID(), Basis: basis.ID(), BasisName: basis.Name,
		Verdict: answer.Verdict, Step: answer.Step, Note: secret.Scrub(strings.ToValidUTF8(strings.TrimSpace(answer.Note), "\uFFFD")),
		Source: cmp.Or(answer.Source, evidence.ByPerson), Reviewer: cmp.Or(strings.TrimSpace(answer.Reviewer), store.Actor(ctx)),
	}
	if err := r.Check(trace); err != nil {
		return evidence.Review{}, invalid{err}
	}
	err := st.Write(func(tx *store.Tx) error {
		// A review must come after those it supersedes, whatever the clocks say.
		var latest int64
		if err := tx.Get(`SELECT COALESCE(MAX(created_ms), 0) FROM reviews WHERE trace = $1`, r.Trace[:]).Scan(&latest); err != nil {
			return err
		}
		r.At = time.UnixMilli(max(time.Now().UnixMilli(), latest+1)).UTC()
		if err := tx.PutBasis(basis.Basis); err != nil {
			return err
		}
		_, err := tx.PutReview(r)
		return err
	})
	return r, err
}
