package store_test

import (
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
)

func TestAnOldAnswerIsReadWithoutItsSecret(t *testing.T) {
	secret.Inherit([]string{"OLD_API_KEY=hunter-81-swordfish"})
	const given = "AKIAQ7R2M4XW9B3K5T6Z" // it has a key's shape, and is in the case
	item := evidence.Item{Case: evidence.Case{Input: evidence.Text(given)}}
	trace := evidence.Trace{Case: item.Case.ID(), Steps: []evidence.Step{{Kind: evidence.StepAssistant, Text: given + " hunter-81-swordfish"}}}
	s := openIn(t, t.TempDir())
	var row store.Row
	succeed(t, s.Write(func(tx *store.Tx) error {
		refs, err := tx.PutItems(new(store.EncodeItem(item)))
		if err != nil {
			return err
		}
		behaviour, err := tx.PutBehaviour(evidence.Hash("behaviour", "old"), "")
		if err != nil {
			return err
		}
		row, _, err = tx.PutExecution(behaviour.Row, refs[0].Case, 0, store.EncodeExecution(evidence.Execution{Trace: trace, Facts: evidence.FactUnstated}))
		return err
	}))
	got, err := s.Execution(t.Context(), row)
	succeed(t, err)
	if got.Trace.Output() != given+" ${OLD_API_KEY}" || !got.Facts.Has(evidence.FactSecretInAnswer) {
		t.Errorf("got %q with the facts %b", got.Trace.Output(), got.Facts)
	}
}
