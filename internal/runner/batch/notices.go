package batch

import (
	"cmp"
	"fmt"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

func nameOf(batch store.ProviderBatch) string {
	return "batch " + cmp.Or(batch.RemoteID, batch.Token)
}

func cancelAction(batch store.ProviderBatch) notice.Action {
	return notice.Eval.On().Set(notice.Cancel).With(notice.Arm, batch.Arm)
}

func contentsOf(batch store.ProviderBatch) string {
	return fmt.Sprintf("%s of model %s for arm %s", prose.Plural(batch.Requests, "call"), batch.Model, batch.Arm)
}

func sentNotice(batch store.ProviderBatch) notice.Notice {
	return notice.New(notice.BatchSent, batch.Arm, "Sent %s: %s.", nameOf(batch), contentsOf(batch))
}

func waitingNotice(batch store.ProviderBatch) notice.Notice {
	return notice.New(notice.BatchWaiting, batch.Arm, "Waiting for %s, which was sent earlier: %s.", nameOf(batch), contentsOf(batch))
}

func patienceNotice() notice.Notice {
	return notice.New(notice.BatchWaiting, "", "A batch may take up to 24 hours. It goes on if you stop assay, and the next evaluation collects it.").
		Advise("To cancel: %s", notice.Eval.On().Set(notice.Cancel))
}

func collectedNotice(batch store.ProviderBatch, replies int64, fault string) notice.Notice {
	if fault != "" {
		fault = " (" + fault + ")"
	}
	return notice.New(notice.BatchCollected, batch.Arm, "Collected %s: %d of %s answered%s, for %s.",
		nameOf(batch), replies, prose.Plural(batch.Requests, "call"), fault, prose.Money(batch.Cost.USD()))
}

func unusedNotice(batch store.ProviderBatch, unused int64, cost evidence.Microunits) notice.Notice {
	return notice.New(notice.BatchCollected, batch.Arm, "This command had no use for %s in %s, as after an edit. The replies cost about %s, which is in no run's spending. "+
		"They are kept for an evaluation that asks the same.", prose.Plural(unused, "call"), nameOf(batch), prose.Money(cost.USD()))
}

func troubleNotice(batch store.ProviderBatch, cause error) notice.Notice {
	return notice.New(notice.BatchTrouble, batch.Arm, "Could not collect %s for now: %v", nameOf(batch), cause)
}

func shrinkNotice(model, why string) notice.Notice {
	return notice.New(notice.BatchTrouble, "", "Model %s has no room for so many calls at once, so fewer are sent at a time (%s).", model, why)
}

func capNotice() notice.Notice {
	return notice.New(notice.BatchTrouble, "", "Some calls wait for a later batch: until its reply is in, each counts against max_cost_usd at its "+
		"longest. A lower output limit in params, or a higher cap, fits more in a batch.")
}

// SayNotBatched says, now and in the runs' notes, that something is called at once
// although batches were asked for.
func (b *Batches) SayNotBatched(what, why string) {
	n := notice.New(notice.NotBatched, "", "%s is called without a batch, at its usual price: %s.", what, why)
	if b.say(n) {
		b.config.Calls.Note(n.Message)
	}
}
