package label

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

// builtinKinds begin with labels, so that the others go to a labeller's file.
var builtinKinds = []Kind{
	{"label", labelFacts, reads(putSavedLabel)},
	{"note", noteFacts, reads(putSavedNote)},
	{"text", textFacts, nil},
	{"example", exampleFacts, reads(putSavedExample)},
	{"frame", frameFacts, reads(sampling.PutFrame)},
	{"draw", bodies(store.AllDraws[sampling.Draw]), reads(sampling.PutDraw)},
	{"sheet", bodies(store.AllSheets[layout]), reads(putLayout)},
	{"sighting", sightingFacts, reads(sampling.PutSighting)},
	{"unreturned item", unreturnedFacts, reads((*store.Tx).PutUnreturned)},
	{"calibration", bodies(store.AllCalibrations[sampling.SavedCalibration]), reads(sampling.PutCalibration)},
	{"judge test", bodies(store.AllJudgeTries[sampling.Try]), reads(sampling.PutTry)},
}

// reads makes a [Kind.Read] that decodes a line and checks it before storing it.
func reads[T any, P interface {
	*T
	Validate() error
}](put func(*store.Tx, P) error) func(*store.Tx, []byte) error {
	return func(tx *store.Tx, line []byte) error {
		body := P(new(T))
		if err := json.Unmarshal(line, body); err != nil {
			return err
		}
		if err := body.Validate(); err != nil {
			return err
		}
		return put(tx, body)
	}
}

// bodies makes a [Kind.Facts] of rows that are stored as they are saved.
func bodies[T any](read func(context.Context, *store.Store) ([]*T, error)) func(context.Context, *store.Store, bool) ([]Fact, error) {
	return func(ctx context.Context, st *store.Store, _ bool) ([]Fact, error) {
		stored, err := read(ctx, st)
		facts := make([]Fact, len(stored))
		for i, body := range stored {
			facts[i].Body = body
		}
		return facts, err
	}
}

func frameFacts(ctx context.Context, st *store.Store, _ bool) (facts []Fact, _ error) {
	frames, err := sampling.AllFrames(ctx, st)
	for _, f := range frames {
		facts = append(facts, Fact{Body: f})
	}
	return facts, err
}

func sightingFacts(ctx context.Context, st *store.Store, _ bool) (facts []Fact, _ error) {
	all, err := store.AllSightings[sampling.Sighting](ctx, st)
	for _, s := range all {
		facts = append(facts, Fact{s.Labeller, s})
	}
	return facts, err
}

func unreturnedFacts(ctx context.Context, st *store.Store, _ bool) (facts []Fact, _ error) {
	all, err := st.AllUnreturned(ctx)
	for _, u := range all {
		facts = append(facts, Fact{Body: u})
	}
	return facts, err
}

type savedLabel struct {
	Criterion evidence.ID `json:"criterion"`
	Key       evidence.ID `json:"key"`
	// Outcome is left out where the label was withdrawn.
	Outcome  evidence.Outcome `json:"outcome,omitzero"`
	Source   evidence.Source  `json:"source"`
	Labeller string           `json:"labeller"`
	At       time.Time        `json:"at"`
}

// Validate checks a line of a file.
func (l *savedLabel) Validate() error {
	if l.Criterion.IsZero() || l.Key.IsZero() || l.Labeller == "" || l.At.IsZero() || l.Outcome == evidence.NotApplicable {
		return errors.New("a label needs a criterion, key, labeller and time, and an outcome of PASS, FAIL or UNKNOWN")
	}
	return checkSource(l.Source)
}

// labelFacts leaves out a recorded file's labels unless they answer a draw: the
// file has them already.
func labelFacts(ctx context.Context, st *store.Store, _ bool) (facts []Fact, err error) {
	drawn, err := drawnTokens(ctx, st)
	if err != nil {
		return nil, err
	}
	// A recorded file's label is imported again, at a new time, by every store.
	type answer struct {
		key      evidence.ID
		labeller string
	}
	latest := map[answer]evidence.Outcome{}
	for l, err := range st.AllLabels(ctx) {
		if err != nil {
			return nil, err
		}
		_, isDrawn := drawn[tokenOf(l.Key)]
		if said := (answer{l.Key, l.Labeller + "\x00" + string(l.Source)}); isDrawn && latest[said] != l.Outcome {
			latest[said] = l.Outcome
			saved := savedLabel{Criterion: l.Criterion, Key: l.Key, Outcome: l.Outcome, Source: l.Source, Labeller: l.Labeller, At: time.UnixMilli(l.AtMS).UTC()}
			facts = append(facts, Fact{l.Labeller, saved})
		}
	}
	return facts, nil
}

// drawnTokens gives what the token of every draw stands for, without its rows.
func drawnTokens(ctx context.Context, st *store.Store) (map[string]store.Handout, error) {
	tokens := map[string]store.Handout{}
	for drawn, err := range store.CriterionDraws[sampling.Draw](ctx, st) {
		if err != nil {
			return nil, err
		}
		for _, ask := range drawn.Draw.Asks {
			token := tokenOf(ask.Key)
			if _, listed := tokens[token]; !listed || !drawn.Draw.Free {
				tokens[token] = store.Handout{Key: ask.Key, Criterion: drawn.Criterion, CaseKey: drawn.Draw.Case, Place: drawn.Draw.Place()}
			}
		}
	}
	// A draw whose reference was edited is handed out under a new key.
	for h, err := range st.Handouts(ctx) {
		if err != nil {
			return nil, err
		}
		h.Place = cmp.Or(h.Place, tokens[tokenOf(h.Key)].Place)
		tokens[tokenOf(h.Key)] = h
	}
	return tokens, nil
}

func putSavedLabel(tx *store.Tx, l *savedLabel) error {
	label := evidence.Label{Key: l.Key, Outcome: l.Outcome, Source: l.Source, Labeller: l.Labeller}
	return tx.PutLabelOnce(store.NewLabel{Label: label, Criterion: l.Criterion, At: l.At})
}

type savedNote struct {
	Key      evidence.ID `json:"key"`
	Labeller string      `json:"labeller"`
	At       time.Time   `json:"at"`
	Case     int64       `json:"case,string"`
	Text     string      `json:"text"`
}

// Validate checks a line of a file.
func (n *savedNote) Validate() error { return CheckAnswer(evidence.Unknown, n.Text) }

func noteFacts(ctx context.Context, st *store.Store, withText bool) ([]Fact, error) {
	if !withText {
		return nil, nil
	}
	var facts []Fact
	for l, err := range st.NotedLabels(ctx) {
		if err != nil {
			return nil, err
		}
		note := savedNote{Key: l.Key, Labeller: l.Labeller, At: time.UnixMilli(l.AtMS).UTC(), Case: l.CaseKey, Text: string(l.Note)}
		facts = append(facts, Fact{l.Labeller, note})
	}
	return facts, nil
}

// putSavedNote gives a note to the label that stood at its time.
func putSavedNote(tx *store.Tx, n *savedNote) error {
	label, err := tx.LabelAt(n.Key, n.Labeller, n.At)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return tx.PutLabelNote(label, n.Case, n.Text)
}

// textFacts shows a reader of the files what each label was about.
func textFacts(ctx context.Context, st *store.Store, withText bool) (facts []Fact, err error) {
	if !withText {
		return nil, nil
	}
	labelled, err := st.LabelledHandouts(ctx)
	for _, h := range labelled {
		view, err := st.View(ctx, h.Execution, h.Item)
		if errors.Is(err, store.ErrForgotten) {
			continue
		}
		if err != nil {
			return nil, err
		}
		facts = append(facts, Fact{Body: struct {
			Key       evidence.ID    `json:"key"`
			Input     evidence.Value `json:"input,omitzero"`
			Output    string         `json:"output"`
			Reference evidence.Value `json:"reference,omitzero"`
		}{h.Key, view.Input, view.Output, view.Reference}})
	}
	return facts, err
}

// recordCalibrations stores the calibration of each arm's latest run.
func recordCalibrations(ctx context.Context, st *results.Store) error {
	runs, err := st.Runs(ctx)
	if err != nil {
		return err
	}
	for _, run := range store.Latest(runs) {
		t, err := sampling.LoadLabelled(ctx, st, run, "save calibration")
		if err != nil {
			return err
		}
		if t == nil {
			continue
		}
		for _, c := range t.Criteria {
			if saved := sampling.SaveCalibration(t, c, time.Now().UTC().Truncate(time.Millisecond)); saved != nil {
				if err := st.Write(func(tx *store.Tx) error { return sampling.PutCalibration(tx, saved) }); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
