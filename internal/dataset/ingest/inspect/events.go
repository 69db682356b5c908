package inspect

import (
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

// usage counts the tokens of the cache apart from the input.
type usage struct {
	InputTokens, OutputTokens, InputTokensCacheRead, InputTokensCacheWrite, ReasoningTokens float64

	TotalCost *float64
}

func (u usage) call() evidence.Usage {
	return traces.Priced(evidence.Usage{
		InputTokens: traces.Count(u.InputTokens + u.InputTokensCacheRead + u.InputTokensCacheWrite), CachedTokens: traces.Count(u.InputTokensCacheRead),
		OutputTokens: traces.Count(u.OutputTokens), ReasoningTokens: traces.Count(u.ReasoningTokens),
	}, u.TotalCost)
}

type event struct {
	Event, Type, ID, Action, Timestamp, Model, Cache, Error traces.Text
	Usage                                                   usage
}

// A timeline tells the application's part of a sample from its scorers', which the
// sample's own totals and error mix: by default the task's model also grades.
type timeline struct {
	// called means that the events hold a call to the task's model, and usage
	// is that of the application's.
	called bool
	usage  evidence.Usage
	// scoring is the time that the scorers took.
	scoring time.Duration
	// scorerFailed and callFailed say where the sample's error came from.
	scorerFailed, callFailed bool

	// scorer is the event that began the scoring under way, if any.
	scorer         *event
	scored, failed bool
}

// readEvent takes the few members that matter, so that an event may be of any size.
func (t *timeline) readEvent(stream *traces.Stream, model string) error {
	var e event
	members := map[string]any{
		"event": &e.Event, "type": &e.Type, "id": &e.ID, "action": &e.Action,
		"timestamp": &e.Timestamp, "model": &e.Model, "cache": &e.Cache, "error": &e.Error,
	}
	err := stream.Object(func(name string) error {
		if name == "output" && e.Event == "model" {
			return stream.Members(map[string]any{"usage": &e.Usage})
		}
		return stream.Member(members, name)
	})
	t.add(&e, model)
	return err
}

// add follows spans, and the steps that older logs have in their place.
func (t *timeline) add(e *event, model string) {
	scores := strings.HasPrefix(string(e.Type), "scorer")
	switch {
	case t.scorer == nil && scores && (e.Event == "span_begin" || e.Event == "step" && e.Action == "begin"):
		t.scorer, t.scored = e, true
	case t.scorer != nil && (e.Event == "span_end" && e.ID == t.scorer.ID || t.scorer.Event == "step" && scores && e.Action == "end"):
		began, _ := time.Parse(time.RFC3339, string(t.scorer.Timestamp))
		if ended, err := time.Parse(time.RFC3339, string(e.Timestamp)); err == nil && !began.IsZero() {
			t.scoring += ended.Sub(began)
		}
		t.scorer = nil
	case e.Event == "error" && !t.failed:
		t.failed, t.scorerFailed = true, t.scored
	case e.Event == "model":
		own := string(e.Model) == model
		t.called = t.called || own
		if t.scorer != nil || t.failed {
			return
		}
		t.scored, t.callFailed = false, e.Error != "" // an agent may go on after it is scored
		if own && e.Cache != "read" {
			t.usage = t.usage.Plus(e.Usage.call())
		}
	}
}
