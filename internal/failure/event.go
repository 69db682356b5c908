package failure

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
)

// Action is what an [Event] did.
type Action string

// The actions.
const (
	Attached Action = "attach"
	Detached Action = "detach"
	Merged   Action = "merge"
	Split    Action = "split"
	Noted    Action = "memo"
	Froze    Action = "freeze"
)

// Event is one entry of the analysis's history, which is only ever added to.
type Event struct {
	Action Action `json:"action"`
	Code   string `json:"code,omitempty"`
	// To is the code that a merge or a split moved incidents to.
	To     string        `json:"to,omitempty"`
	Traces []evidence.ID `json:"traces,omitempty"`
	// Suggested says what machine proposed the code, which By then confirmed.
	Suggested string `json:"suggested_by,omitempty"`
	// Case is that of the incident that a memo is on.
	Case evidence.ID `json:"case,omitzero"`
	// Text is a memo's. It is stored apart, and empty once its case is forgotten.
	Text    string      `json:"text,omitempty"`
	Finding string      `json:"finding,omitempty"`
	Digest  evidence.ID `json:"digest,omitzero"`
	By      string      `json:"by"`
	At      time.Time   `json:"at"`
}

// Describe says what was done, without who or when.
func (e Event) Describe() string {
	incidents := fmt.Sprintf("%d incidents", len(e.Traces))
	if len(e.Traces) == 1 {
		incidents = "incident " + e.Traces[0].Short()
	}
	switch {
	case e.Action == Attached && e.Suggested != "":
		return fmt.Sprintf("confirmed %s for %s, as suggested by %s", e.Code, incidents, e.Suggested)
	case e.Action == Attached:
		return fmt.Sprintf("gave %s to %s", e.Code, incidents)
	case e.Action == Detached:
		return fmt.Sprintf("took %s from %s", e.Code, incidents)
	case e.Action == Merged:
		return fmt.Sprintf("merged %s into %s, with %s", e.Code, e.To, incidents)
	case e.Action == Split:
		return fmt.Sprintf("split %s from %s, with %s", e.To, e.Code, incidents)
	case e.Action == Froze:
		return "froze the finding " + e.Finding
	case e.Code != "":
		return "wrote a memo on " + e.Code
	default:
		return "wrote a memo on " + incidents
	}
}

// putEvent adds an event unless the store has it, so a deleted memo stays deleted.
func putEvent(tx *store.Tx, e Event) error {
	text := e.Text
	e.Text = ""
	return tx.PutAnalysisEvent(evidence.Hash("analysis event", e), e.At, e, text, e.Case)
}

// readEvents orders by time and then content, so that stores which read the same
// saved events in another order agree.
func readEvents(ctx context.Context, st *store.Store) ([]Event, error) {
	var events []Event
	for stored, err := range store.AnalysisEvents[Event](ctx, st) {
		if err != nil {
			return nil, err
		}
		event := stored.Body
		event.Text = string(stored.Memo)
		events = append(events, event)
	}
	return events, nil
}

// record stores an event after all that the analysis has seen, together with
// whatever also does, and returns it as stored.
func (a *Analysis) record(ctx context.Context, e Event, also ...func(*store.Tx) error) (Event, error) {
	e.By, e.At, e.Text = store.Actor(ctx), time.Now().UTC().Truncate(time.Millisecond), secret.Scrub(e.Text)
	if past := a.codebook.events; len(past) > 0 && !e.At.After(past[len(past)-1].At) {
		e.At = past[len(past)-1].At.Add(time.Millisecond)
	}
	err := a.store.Write(func(tx *store.Tx) error {
		for _, write := range also {
			if err := write(tx); err != nil {
				return err
			}
		}
		return putEvent(tx, e)
	})
	if err != nil {
		return e, err
	}
	a.codebook.apply(e)
	for _, trace := range e.Traces {
		if in := a.found.byTrace[trace]; in != nil {
			in.Codes, in.Memos = a.codebook.codesOf(trace), a.codebook.traceMemos[trace]
		}
	}
	return e, nil
}

// Saved keeps the history in data/labels, so that codes reach other checkouts.
var Saved = label.Kind{
	Name: "analysis",
	Facts: func(ctx context.Context, st *store.Store, withText bool) (facts []label.Fact, err error) {
		events, err := readEvents(ctx, st)
		for _, e := range events {
			if e.Action != Noted || withText && e.Text != "" {
				facts = append(facts, label.Fact{Owner: e.By, Body: e})
			}
		}
		return facts, err
	},
	Read: func(tx *store.Tx, line []byte) error {
		var e Event
		if err := json.Unmarshal(line, &e); err != nil {
			return err
		}
		if e.Action == "" || e.At.IsZero() {
			return errors.New("it needs an action and a time")
		}
		return putEvent(tx, e)
	},
}
