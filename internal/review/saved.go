package review

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/store"
)

// SavedKinds are the lines that hold reviews in a project's saved label files. A
// note is a line of its own, so that it can be saved later than its review.
var SavedKinds = []label.Kind{
	{Name: "review", Facts: savedReviews, Read: readReview},
	{Name: "review_note", Facts: savedNotes, Read: readNote},
}

type savedNote struct {
	Review evidence.ID `json:"review"`
	Note   string      `json:"note"`
}

func savedReviews(ctx context.Context, st *store.Store, _ bool) (facts []label.Fact, err error) {
	for r, err := range st.AllReviews(ctx) {
		if err != nil {
			return nil, err
		}
		r.Note = ""
		facts = append(facts, label.Fact{Owner: r.Reviewer, Body: r})
	}
	return facts, nil
}

func savedNotes(ctx context.Context, st *store.Store, withText bool) (facts []label.Fact, err error) {
	if !withText {
		return nil, nil
	}
	for r, err := range st.AllReviews(ctx) {
		if err != nil {
			return nil, err
		}
		if r.Note != "" {
			facts = append(facts, label.Fact{Owner: r.Reviewer, Body: savedNote{r.ID(), r.Note}})
		}
	}
	return facts, nil
}

func readReview(tx *store.Tx, line []byte) error {
	var r evidence.Review
	if err := json.Unmarshal(line, &r); err != nil {
		return err
	}
	if r.Case.IsZero() || r.Trace.IsZero() || r.Basis.IsZero() || r.At.IsZero() {
		return errors.New("a review needs its case, trace, basis and time")
	}
	if err := r.Validate(); err != nil {
		return err
	}
	_, err := tx.PutReview(r)
	return err
}

func readNote(tx *store.Tx, line []byte) error {
	var n savedNote
	if err := json.Unmarshal(line, &n); err != nil {
		return err
	}
	return tx.PutReviewNote(n.Review, n.Note)
}
