package traces

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/outage"
)

// refusals are the words of which a reply that is marked as a refusal holds one.
var refusals = []string{
	"refusal", "content_filter", "content_filtered", "guardrail_intervened",
	"safety", "image_safety", "recitation", "blocklist", "prohibited_content", "image_prohibited_content", "spii",
}

// ReasonKeys are the attributes in which instrumentations say why a model stopped.
var ReasonKeys = []string{
	"gen_ai.response.finish_reasons", "gen_ai.response.finish_reason", "gen_ai.response.stop_reason", "ai.response.finishReason",
	"llm.finish_reason", "llm.response.finish_reason", "llm.response.stop_reason", "finish_reason", "stop_reason",
}

// IsRefusal reports whether a reason for stopping, or the first of a JSON list of
// them, says that the model or its provider declined to answer.
func IsRefusal(reason string) bool { return StopOf(reason) == model.Refusal }

// StopOf is [model.StopOf] for a reason for stopping, or the first of a JSON list of them.
func StopOf(reason string) model.StopReason {
	if reasons := asList(jsontext.Value(reason)); len(reasons) > 0 {
		reason = asText(reasons[0])
	}
	return model.StopOf(reason)
}

// MentionsRefusal is a quick test that is true of any reply which is marked as a refusal.
func MentionsRefusal(reply string) bool {
	reply = strings.ReplaceAll(strings.ToLower(reply), `"refusal":null`, "")
	mentions := func(word string) bool { return strings.Contains(reply, word) }
	return slices.ContainsFunc(refusals, mentions) || mentions("content-filter") || mentions("block")
}

// refuses reports whether a reply, or a choice or a message in it, is marked as a refusal.
func (n *node) refuses() bool {
	for _, details := range []jsontext.Value{n.ResponseMetadata, n.GenerationInfo} { // LangChain's
		if details.Kind() == '{' && asNode(details).refuses() {
			return true
		}
	}
	reason := first(n.FinishReason, n.StopReason)
	if present(n.IncompleteDetails) {
		reason = asNode(n.IncompleteDetails).Reason
	}
	return present(reason) && IsRefusal(asText(reason)) || present(n.PromptFeedback) && present(asNode(n.PromptFeedback).BlockReason)
}

// stop returns the reason for stopping that a reply, a choice or a message gives.
func (n *node) stop() model.StopReason {
	for _, details := range []jsontext.Value{n.ResponseMetadata, n.GenerationInfo} { // LangChain's
		if details.Kind() != '{' {
			continue
		}
		if stop := asNode(details).stop(); stop != "" {
			return stop
		}
	}
	return StopOf(asText(first(n.FinishReason, n.StopReason)))
}

// lostCalls reports whether models stopped to call tools more often than the steps show a call.
func (t *tree) lostCalls(steps []evidence.Step) bool {
	stopped := t.count(func(b *branch) bool {
		return b.Out.Stop == model.ToolUse && b.Kind == Model && b.speaks() && !b.inTool && b.Error == ""
	})
	return stopped > evidence.Trace{Steps: steps}.Count(evidence.StepToolCall)
}

func isBroken(s *Span) bool { return s.Out.Stop == model.Broken }

// failedByOutage reports whether the span's error says nothing of the application.
func (s *Span) failedByOutage() bool {
	if s.Error == "" {
		return false
	}
	raised := outage.Exception{Classes: []string{s.ErrorType}, Message: s.Error, Status: s.ErrorStatus}
	switch {
	case s.Kind != Model:
		return outage.OfException(raised).Found()
	case s.ErrorStatus != 0:
		return outage.OfProvider(s.ErrorStatus, s.Error).Found()
	}
	return outage.OfException(raised).Found() || outage.OfModelMessage(s.ErrorType+": "+s.Error).Found()
}

// end records how the trace ended. ownAnswer means that the application gave an
// answer other than its model's, and so dealt with any refusal.
func (t *tree) end(trace *Trace, last *branch, returned Content, concluded, ownAnswer bool) {
	failed := t.failure(last, concluded)
	switch {
	case failed != nil && (failed.failedByOutage() || t.anyLayer(last, (*Span).failedByOutage)):
		trace.Lose(failed.Error)
	case failed != nil && t.anyLayer(last, isRefused):
		end(&trace.Execution.Trace, evidence.Refused, failed.Error)
	case failed != nil:
		trace.Fail(failed.Error)
	case !ownAnswer && t.anyLayer(last, isRefused), last == nil && returned.Refused:
		trace.Refuse()
	case !ownAnswer && t.anyLayer(last, isBroken), last == nil && returned.Stop == model.Broken:
		trace.Fail("the model's reply broke off with an error")
	case !concluded && !t.answered(last, returned):
		trace.Gap(evidence.GapAnswer)
	}
}

func isRefused(s *Span) bool {
	return s.Out.Refused || s.Error != "" && outage.Refused(s.ErrorStatus, s.Error)
}

// anyLayer reports whether something is true of any of the spans that record a model call.
func (t *tree) anyLayer(call *branch, is func(*Span) bool) bool {
	return call != nil && slices.ContainsFunc(t.spans, func(b *branch) bool { return (b == call || b.within(call) || call.within(b)) && is(&b.Span) })
}

// failure returns the span whose error ended the trace, or nil. An error that the
// application recovered from is none.
func (t *tree) failure(last *branch, concluded bool) *branch {
	for _, b := range t.spans {
		// Where the application's own span is not exported, each of its tries is a root.
		superseded := last != nil && last.Start > b.Start && !b.above(last)
		if b.Error != "" && b.Parent == "" && !superseded {
			return b
		}
	}
	if last != nil && !concluded && last.Error != "" {
		return last
	}
	return nil
}

// EndInRefusal ends a trace whose reply its model's provider marked as a refusal.
func EndInRefusal(trace *evidence.Trace) { end(trace, evidence.Refused, "the model refused to answer") }
