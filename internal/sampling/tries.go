package sampling

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// Try records that labels of the test split measured proposed instructions for a judge.
type Try struct {
	// Criterion is a name, since a recorded file's labels serve every wording.
	Criterion string `json:"criterion"`
	// Test identifies the two judges and the labels, and Proposal the new judge's own text.
	Test     evidence.ID `json:"test"`
	Proposal evidence.ID `json:"proposal"`
	// Number counts this try and the earlier ones that tested any of its cases.
	Number int `json:"number"`
	// The rest are keys of cases, in order. The proposal was written and picked on Tuned,
	// and measured on Tested. Reused are those of Tested that had measured another proposal.
	Tuned  []int64 `json:"tuned"`
	Tested []int64 `json:"tested"`
	Reused []int64 `json:"reused,omitempty"`
}

// Validate checks a try that was read from a file.
func (t *Try) Validate() error {
	inOrder := slices.IsSorted(t.Tuned) && slices.IsSorted(t.Tested) && slices.IsSorted(t.Reused)
	if t.Criterion == "" || t.Test.IsZero() || t.Proposal.IsZero() || t.Number < 1 || !inOrder {
		return errors.New("the try is damaged")
	}
	return nil
}

// PutTry stores a try, unless it is there.
func PutTry(tx *store.Tx, t *Try) error { return tx.PutJudgeTry(t) }

// TriesOf returns the tries on a criterion.
func TriesOf(ctx context.Context, st *store.Store, criterion string) ([]*Try, error) {
	all, err := store.AllJudgeTries[Try](ctx, st)
	return slices.DeleteFunc(all, func(t *Try) bool { return t.Criterion != criterion }), err
}

// fittedCases returns the cases whose labels had a part in choosing a judge's instructions,
// whatever split they are in now.
func fittedCases(ctx context.Context, st *store.Store, c evidence.GradedCriterion) (map[int64]bool, error) {
	tries, err := TriesOf(ctx, st, c.Criterion.Name)
	fitted := map[int64]bool{}
	for _, try := range tries {
		if try.Proposal != c.Authored {
			continue
		}
		for _, key := range slices.Concat(try.Tuned, try.Reused) {
			fitted[key] = true
		}
	}
	return fitted, err
}
