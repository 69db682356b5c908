package target

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/relay"
	"github.com/assay-eval/assay/internal/model"
)

// Witness is a session whose application's model calls pass through assay.
type Witness interface {
	// Witnessed returns what the model calls of the last Send showed, even if that failed.
	Witnessed() Witnessed
}

// Witnessed is what the model calls of one turn showed of the application's tools.
type Witnessed struct {
	// Relayed is false if there was no model call.
	Relayed bool
	// Uses are in the order asked for.
	Uses []ToolUse
	// Offered lists the tools of which Uses holds every call that a model asked for.
	Offered []string
	// OrderUnseen means that some uses were asked for by calls made side by side. They
	// are then in an order that does not depend on which call was quicker.
	OrderUnseen bool
	// OwnInPart means that the tool calls among the turn's own steps are only those of
	// a model's reply that the function returned.
	OwnInPart bool
	// Skipped is how much longer the turn would have taken had no call been reused.
	Skipped time.Duration
}

// ToolUse is a tool call that a model asked for.
type ToolUse struct {
	Call evidence.Step
	// Result is nil if none was sent back.
	Result *string
	// Reply is equal for the uses that one reply asked for.
	Reply int
}

// sighting is one model call of a turn.
type sighting struct {
	relay.Call
	uses []*ToolUse
	// thread is the conversation that the call belongs to.
	thread *thread
}

// thread is a chain of model calls, each of which carries the results that an earlier one asked for.
type thread struct {
	// last is the burst of its last call.
	last int
	// overlapped means that one of its calls overlapped another call.
	overlapped bool
	// content orders threads that ran side by side.
	content []byte
}

// witness reads a turn's model calls, which are in the order in which they were made.
func witness(made []relay.Call) Witnessed {
	w, unseen := Witnessed{Relayed: len(made) > 0}, false
	calls := make([]*sighting, len(made))
	for i := range made {
		calls[i] = &sighting{Call: made[i]}
	}
	linkResults(calls)
	for _, c := range calls {
		asked := len(c.uses)
		if c.Fault != "" || c.Unfinished {
			// An application may act on a reply that broke off, or ask again.
			c.uses = slices.DeleteFunc(c.uses, func(use *ToolUse) bool { return use.Result == nil })
		}
		unseen = unseen || c.Unread || len(c.uses) < asked
		w.Offered = slices.Concat(w.Offered, c.Asked.Tools, c.Asked.HostedTools)
	}
	w.Offered = slices.Compact(slices.Sorted(slices.Values(w.Offered)))
	if unseen {
		w.Offered = nil
	}
	calls, w.OrderUnseen = inStableOrder(calls)
	for reply, c := range calls {
		for _, use := range c.uses {
			use.Reply = reply
			w.Uses = append(w.Uses, *use)
		}
	}
	return w
}

// openUse is a use whose result has not been seen, with the thread that asked for it.
type openUse struct {
	*ToolUse
	thread *thread
}

// linkResults gives each call its uses, with the results that later calls carry, and its thread.
func linkResults(calls []*sighting) {
	var open []openUse
	givenIDs := map[string]bool{}
	for _, c := range calls {
		c.thread = answerOpen(open, c.Asked.Results, givenIDs)
		if c.thread == nil {
			c.thread = new(thread)
		}
		c.thread.last = c.Burst
		c.uses = usesIn(c.Steps)
		for _, use := range c.uses {
			open, givenIDs[use.Call.CallID] = append(open, openUse{use, c.thread}), true
		}
		open = slices.DeleteFunc(open, func(use openUse) bool { return use.Result != nil })
	}
}

// usesIn pairs a reply's calls with the results that the provider gave them.
func usesIn(steps []evidence.Step) (uses []*ToolUse) {
	for _, step := range steps {
		if step.Kind == evidence.StepToolCall {
			uses = append(uses, &ToolUse{Call: step})
			continue
		}
		if at := slices.IndexFunc(uses, func(use *ToolUse) bool { return use.Result == nil && use.Call.CallID == step.CallID }); at >= 0 {
			uses[at].Result = &step.Text
		}
	}
	return uses
}

// answerOpen gives open uses their results from one request, and returns the thread of
// one that it answered. Servers reuse IDs or give none, and frameworks make up their own,
// so the likeliest pairs are tried first. A request repeats old results, so the last are.
func answerOpen(open []openUse, results []model.ToolResult, givenIDs map[string]bool) (answered *thread) {
	sameID := func(asked, repeated evidence.Step) bool { return asked.CallID != "" && asked.CallID == repeated.CallID }
	sameCall := func(asked, repeated evidence.Step) bool {
		return asked.Name == repeated.Name && argumentsOf(asked) == argumentsOf(repeated)
	}
	tests := []func(asked, repeated evidence.Step) bool{
		func(asked, repeated evidence.Step) bool { return sameID(asked, repeated) && sameCall(asked, repeated) },
		func(asked, repeated evidence.Step) bool {
			return sameCall(asked, repeated) && (asked.CallID == "" || !givenIDs[repeated.CallID])
		},
		func(asked, repeated evidence.Step) bool {
			return sameID(asked, repeated) && (repeated.Name == "" || repeated.Name == asked.Name)
		},
	}
	taken := make([]bool, len(results))
	for _, matches := range tests {
		for _, use := range slices.Backward(open) {
			for i := len(results) - 1; i >= 0 && use.Result == nil; i-- {
				if !taken[i] && matches(use.Call, results[i].Call) {
					use.Result, taken[i], answered = &results[i].Text, true, cmp.Or(answered, use.thread)
				}
			}
		}
	}
	return answered
}

func argumentsOf(call evidence.Step) string { return cmp.Or(call.Arguments.String(), "{}") }

// inStableOrder returns the calls that asked for tools. Where threads overlapped, it puts
// each thread's calls together and sorts the threads by content.
func inStableOrder(calls []*sighting) (ordered []*sighting, reordered bool) {
	inBurst := map[int]int{}
	for _, c := range calls {
		inBurst[c.Burst]++
	}
	for _, c := range calls {
		c.thread.overlapped = c.thread.overlapped || inBurst[c.Burst] > 1
		for _, use := range c.uses {
			c.thread.content = append(c.thread.content, evidence.Canonical([]any{use.Call.Name, use.Call.Arguments.String(), use.Result})...)
		}
	}
	for len(calls) > 0 {
		length, last := 0, calls[0].Burst
		for ; length < len(calls) && calls[length].Burst <= last; length++ {
			if t := calls[length].thread; t.overlapped {
				last = max(last, t.last)
			}
		}
		together := slices.DeleteFunc(slices.Clone(calls[:length]), func(c *sighting) bool { return len(c.uses) == 0 })
		reordered = reordered || slices.ContainsFunc(together, func(c *sighting) bool { return c.thread != together[0].thread })
		ordered, calls = append(ordered, byThread(together)...), calls[length:]
	}
	return ordered, reordered
}

func byThread(calls []*sighting) []*sighting {
	rank := map[*thread]int{}
	for i, c := range slices.Backward(calls) {
		rank[c.thread] = i
	}
	slices.SortStableFunc(calls, func(a, b *sighting) int {
		return cmp.Or(bytes.Compare(a.thread.content, b.thread.content), cmp.Compare(rank[a.thread], rank[b.thread]))
	})
	return calls
}
