package label

import (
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
	{"draw", bodies[sampling.Draw](`SELECT body FROM draws ORDER BY frame, stratum, place`), reads(sampling.PutDraw)},
	{"calibration", bodies[sampling.SavedCalibration](`SELECT body FROM calibrations ORDER BY id`), reads(sampling.PutCalibration)},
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
func bodies[T any](query string) func(context.Context, *store.Store, bool) ([]Fact, error) {
	return func(ctx context.Context, st *store.Store, _ bool) ([]Fact, error) {
		return store.Collect(st.Query(ctx, query), func(row store.Scanner) (Fact, error) {
			body := new(T)
			return Fact{Body: body}, row.Scan(store.ScanJSON(body))
		})
	}
}

func frameFacts(ctx context.Context, st *store.Store, _ bool) (facts []Fact, _ error) {
	frames, err := sampling.AllFrames(ctx, st)
	for _, f := range frames {
		facts = append(facts, Fact{Body: f})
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
	for row, err := range st.Query(ctx, `SELECT criterion, hash, outcome, source, labeller, created_ms FROM labels ORDER BY created_ms, id`) {
		var l savedLabel
		var at int64
		if err == nil {
			err = row.Scan(store.ScanID(&l.Criterion), store.ScanID(&l.Key), &l.Outcome, &l.Source, &l.Labeller, &at)
		}
		if err != nil {
			return nil, err
		}
		_, isDrawn := drawn[tokenOf(l.Key)]
		if said := (answer{l.Key, l.Labeller + "\x00" + string(l.Source)}); isDrawn && latest[said] != l.Outcome {
			l.At, latest[said] = time.UnixMilli(at).UTC(), l.Outcome
			facts = append(facts, Fact{l.Labeller, l})
		}
	}
	return facts, nil
}

// drawnTokens gives what the token of every draw stands for, without its rows.
func drawnTokens(ctx context.Context, st *store.Store) (map[string]handout, error) {
	tokens := map[string]handout{}
	for row, err := range st.Query(ctx, `SELECT f.criterion, d.body FROM draws d JOIN frames f ON f.hash = d.frame`) {
		var criterion evidence.ID
		var draw sampling.Draw
		if err == nil {
			err = row.Scan(store.ScanID(&criterion), store.ScanJSON(&draw))
		}
		if err != nil {
			return nil, err
		}
		for _, ask := range draw.Asks {
			tokens[tokenOf(ask.Key)] = handout{key: ask.Key, criterion: criterion, of: draw.Case}
		}
	}
	// A draw whose reference was edited is handed out under a new key.
	for row, err := range st.Query(ctx, `SELECT hash, criterion, case_key, execution, item FROM handouts`) {
		var h handout
		if err == nil {
			err = h.scan(row)
		}
		if err != nil {
			return nil, err
		}
		tokens[tokenOf(h.key)] = h
	}
	return tokens, nil
}

func putSavedLabel(tx *store.Tx, l *savedLabel) error {
	err := tx.Get(`SELECT id FROM labels WHERE hash = $1 AND labeller = $2 AND created_ms = $3 AND outcome = $4`,
		l.Key[:], l.Labeller, l.At.UnixMilli(), int64(l.Outcome)).Scan(new(store.Row))
	if errors.Is(err, store.ErrNotFound) {
		label := evidence.Label{Key: l.Key, Outcome: l.Outcome, Source: l.Source, Labeller: l.Labeller}
		_, err = tx.PutLabel(store.NewLabel{Label: label, Criterion: l.Criterion, At: l.At})
	}
	return err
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
	return store.Collect(st.Query(ctx, `
		SELECT l.hash, l.labeller, l.created_ms, n.case_key, n.body FROM label_notes n JOIN labels l ON l.id = n.label ORDER BY l.id`),
		func(row store.Scanner) (Fact, error) {
			var n savedNote
			var at int64
			err := row.Scan(store.ScanID(&n.Key), &n.Labeller, &at, &n.Case, &n.Text)
			n.At = time.UnixMilli(at).UTC()
			return Fact{n.Labeller, n}, err
		})
}

// putSavedNote gives a note to the label that stood at its time.
func putSavedNote(tx *store.Tx, n *savedNote) error {
	var label store.Row
	err := tx.Get(`SELECT id FROM labels WHERE hash = $1 AND labeller = $2 AND created_ms <= $3 ORDER BY created_ms DESC, id DESC LIMIT 1`,
		n.Key[:], n.Labeller, n.At.UnixMilli()).Scan(&label)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return putNote(tx, label, n.Case, n.Text)
}

// textFacts shows a reader of the files what each label was about.
func textFacts(ctx context.Context, st *store.Store, withText bool) (facts []Fact, err error) {
	if !withText {
		return nil, nil
	}
	labelled, err := store.Collect(st.Query(ctx, `
		SELECT hash, criterion, case_key, execution, item FROM handouts h
		WHERE EXISTS (SELECT 1 FROM labels l WHERE l.hash = h.hash) ORDER BY token`),
		func(row store.Scanner) (h handout, err error) { err = h.scan(row); return h, err })
	for _, h := range labelled {
		view, err := st.View(ctx, h.execution, h.item)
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
		}{h.key, view.Input, view.Output, view.Reference}})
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
