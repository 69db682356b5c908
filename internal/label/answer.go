package label

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/notice"
)

// The limits on what a labeller writes, in bytes.
const (
	maxName = 100
	maxNote = 64 << 10
)

// Labeller is who or what answers.
type Labeller struct {
	Name string `json:"name"`
	// Source is a person if it is empty.
	Source evidence.Source `json:"source"`
}

func (l Labeller) source() evidence.Source { return cmp.Or(l.Source, evidence.ByPerson) }

// Validate checks the name and the source.
func (l Labeller) Validate() error {
	printable := utf8.ValidString(l.Name) && !strings.ContainsFunc(l.Name, unicode.IsControl)
	if l.Name == "" || len(l.Name) > maxName || l.Name != strings.TrimSpace(l.Name) || !printable {
		return notice.Errorf(notice.InvalidRequest, "a labeller needs a name of 1 to %d bytes on one line, with no space around it", maxName)
	}
	return checkSource(l.source())
}

func checkSource(source evidence.Source) error {
	if !slices.Contains([]evidence.Source{evidence.ByPerson, evidence.ByModel, evidence.ByRule}, source) {
		return notice.Errorf(notice.InvalidRequest, "a label's source is person, model or rule, not %q", source)
	}
	return nil
}

// saw records that the labeller saw a handout, if the draw that it was made for is known.
func (l Labeller) saw(h store.Handout, skipped bool) []*sampling.Sighting {
	if h.Place.Frame == 0 {
		return nil
	}
	return []*sampling.Sighting{{Criterion: h.Criterion, Key: h.Key, Place: h.Place, Source: l.source(), Labeller: l.Name, Skipped: skipped}}
}

// answer is a label for a token. The zero outcome withdraws one.
type answer struct {
	store.Handout
	outcome evidence.Outcome
	note    string
}

// CheckAnswer reports what keeps an outcome and a note from being a label.
func CheckAnswer(outcome evidence.Outcome, note string) error {
	if !outcome.Decided() && outcome != evidence.Unknown {
		return notice.Errorf(notice.InvalidRequest, "a label is PASS, FAIL or UNKNOWN")
	}
	if len(note) > maxNote {
		return notice.Errorf(notice.InvalidRequest, "a note may hold %d KiB", maxNote>>10)
	}
	return nil
}

// Answer records a label, and returns once it is durable. It supersedes the
// labeller's earlier one, and repeating it adds nothing, so it may be retried.
func Answer(ctx context.Context, st *store.Store, by Labeller, token string, outcome evidence.Outcome, note string) error {
	if err := CheckAnswer(outcome, note); err != nil {
		return err
	}
	return recordOne(ctx, st, by, token, outcome, note)
}

// Undo withdraws the labeller's label, so that the item is handed out again.
func Undo(ctx context.Context, st *store.Store, by Labeller, token string) error {
	return recordOne(ctx, st, by, token, 0, "")
}

// Skip records that the labeller passed over an item. It counts as UNKNOWN until
// it is answered, since leaving out the hard ones would bias the rate.
func Skip(ctx context.Context, st *store.Store, by Labeller, token string) error {
	h, err := findHandout(ctx, st, token)
	if err == nil {
		_, _, err = record(st, by, nil, by.saw(h, true))
	}
	return err
}

func recordOne(ctx context.Context, st *store.Store, by Labeller, token string, outcome evidence.Outcome, note string) error {
	h, err := findHandout(ctx, st, token)
	if err == nil {
		_, _, err = record(st, by, []answer{{h, outcome, note}}, by.saw(h, false))
	}
	return err
}

// record stores all of the answers and sightings, or none. It counts the answers that
// are new, and those that replace another of the same labeller.
func record(st *store.Store, by Labeller, answers []answer, seen []*sampling.Sighting) (added, changed int, err error) {
	if err := by.Validate(); err != nil {
		return 0, 0, err
	}
	err = st.Write(func(tx *store.Tx) error {
		added, changed = 0, 0
		for _, s := range seen {
			if err := sampling.PutSighting(tx, s); err != nil {
				return err
			}
		}
		for _, a := range answers {
			earlier, err := tx.LatestLabel(a.Key, by.Name)
			if err != nil {
				return err
			}
			label := evidence.Label{Key: a.Key, Outcome: a.outcome, Source: by.source(), Labeller: by.Name, Note: secret.Scrub(a.note)}
			switch {
			case earlier.Outcome == label.Outcome && (label.Outcome == 0 || earlier.Source == label.Source && string(earlier.Note) == label.Note):
				continue
			case earlier.Outcome == 0:
				added++
			default:
				changed++
			}
			// The time orders a labeller's labels in every store, so it must rise.
			if err := putLabel(tx, a.Handout, label, time.UnixMilli(max(time.Now().UnixMilli(), earlier.AtMS+1))); err != nil {
				return err
			}
		}
		return nil
	})
	return added, changed, err
}

func putLabel(tx *store.Tx, h store.Handout, label evidence.Label, at time.Time) error {
	row, err := tx.PutLabel(store.NewLabel{Label: label, Criterion: h.Criterion, Execution: h.Execution, Item: h.Item, At: at})
	if err != nil {
		return err
	}
	return tx.PutLabelNote(row, h.CaseKey, label.Note)
}

// Decide answers a blind item, with an optional note.
type Decide func(context.Context, Item) (outcome evidence.Outcome, note string, err error)

// AnswerBy draws up to r.N items and has a rule or a model answer them. The
// request must say which of the two it is. It returns the number answered,
// which are kept even if a later one fails.
func (q *Queue) AnswerBy(ctx context.Context, r Request, decide Decide) (answered int, err error) {
	if r.By.Source == "" {
		return 0, errors.New("say whether a rule or a model gives these labels")
	}
	tasks, err := q.handOut(ctx, r, 1)
	if err != nil {
		return 0, err
	}
	for part := range slices.Chunk(tasks, 10*batch) {
		answers, err := q.decideAll(ctx, part, decide)
		var seen []*sampling.Sighting
		for _, a := range answers {
			seen = append(seen, r.By.saw(a.Handout, false)...)
		}
		if _, _, failure := record(q.store, r.By, answers, seen); failure != nil {
			return answered, failure
		}
		answered += len(answers)
		if err != nil {
			return answered, err
		}
	}
	return answered, nil
}

func (q *Queue) decideAll(ctx context.Context, tasks []task, decide Decide) (answers []answer, err error) {
	items, err := q.items(ctx, tasks)
	for _, item := range items {
		for tokenOf(tasks[0].key) != item.Token {
			tasks = tasks[1:]
		}
		t := tasks[0]
		a := answer{Handout: t.handout(q.Criterion().ID())}
		if a.outcome, a.note, err = decide(ctx, item); err == nil {
			err = CheckAnswer(a.outcome, a.note)
		}
		if err != nil {
			break
		}
		answers = append(answers, a)
	}
	return answers, err
}
