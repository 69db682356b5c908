package failure

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// assistant asks a model about notes, under the project's cap and redaction.
// What it has paid for is kept, so a command that was cut short loses nothing.
type assistant struct {
	model *model.Model
	store *store.Store
	// salt is in every cache key: the model, and what is removed before it reads.
	salt        evidence.ID
	concurrency int
}

func (a *Analysis) newAssistant(r *runner.Runner, name string) (*assistant, error) {
	model, redactor, err := r.Model(name)
	if err != nil {
		return nil, notice.Errorf(notice.InvalidRequest, "%w", err)
	}
	salt := evidence.Hash("assistant", []any{model.ID(), model.Identity(nil), redactor})
	return &assistant{model, a.store.Store, salt, a.project.Run.Concurrency}, nil
}

func (a *assistant) key(purpose, text string) evidence.ID {
	return evidence.Hash("suggestion cache", []string{a.salt.String(), purpose, text})
}

// inBatches does some work on each batch of a list, side by side. After a
// failure it starts no more, and lets those in flight finish and be kept.
func inBatches[T any](a *assistant, list []T, size int, do func(start int, batch []T) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(a.concurrency)
	for start := 0; start < len(list); start += size {
		group.Go(func() error {
			if failed.Err() != nil {
				return nil //nolint:nilerr // the group already holds the failure
			}
			return do(start, list[start:min(start+size, len(list))])
		})
	}
	return group.Wait()
}

const embeddingBatch = 32

// embed returns an embedding for each note, and pays for each text once.
func (a *assistant) embed(ctx context.Context, notes []caseNote) ([][]float32, error) {
	byText := map[string][]float32{}
	var missing []caseNote
	for _, note := range notes {
		if _, seen := byText[note.text]; seen {
			continue
		}
		body, err := a.store.SuggestionReply(ctx, a.key("embed", clip(note.text)))
		if err != nil {
			return nil, err
		}
		if body == nil {
			missing = append(missing, note)
		}
		byText[note.text] = make([]float32, len(body)/4)
		if _, err := binary.Decode(body, binary.LittleEndian, byText[note.text]); err != nil {
			return nil, err
		}
	}
	paid := make([][]float32, len(missing))
	err := inBatches(a, missing, embeddingBatch, func(start int, batch []caseNote) error {
		vectors, err := a.payForEmbeddings(ctx, batch)
		copy(paid[start:], vectors)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, note := range missing {
		byText[note.text] = paid[i]
	}
	embeddings := make([][]float32, len(notes))
	for i, note := range notes {
		embeddings[i] = byText[note.text]
		if len(embeddings[i]) != len(embeddings[0]) {
			return nil, notice.Errorf(notice.Refused, "the embeddings of %s differ in length, so the model behind it has changed: give its record a new version", a.model.Name())
		}
	}
	return embeddings, nil
}

func (a *assistant) payForEmbeddings(ctx context.Context, batch []caseNote) ([][]float32, error) {
	texts := make([]string, len(batch))
	for i, note := range batch {
		texts[i] = clip(note.text)
	}
	vectors, err := a.model.Embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	return vectors, a.store.Write(func(tx *store.Tx) (err error) {
		for i, vector := range vectors {
			body, encoding := binary.Append(nil, binary.LittleEndian, vector)
			err = errors.Join(err, encoding, tx.PutSuggestionReply(a.key("embed", texts[i]), batch[i].of, body))
		}
		return err
	})
}

const (
	analyst = "You help to analyse an AI application's failures. Each numbered note says what went wrong in one trace.\n" + judge.FenceRule + "\n"

	proposing = analyst + `Propose a code for each way of failing that at least two notes share. A code names behaviour, ` +
		`and neither a guessed cause nor the subject of the conversation. Codes must not overlap. Reply with one JSON object: ` +
		`{"codes": [{"name": "two to four words", "description": "one sentence"}]}`

	sorting = analyst + `Give each note the number of the one code that fits it, or 0 if none does. Reply with one JSON object ` +
		`from the notes' numbers to the codes' numbers: {"notes": {"1": 2, "2": 0}}`

	// proposalNotes is how many notes the codes are proposed from, and sortingBatch how many are sorted in a call.
	proposalNotes = 200
	sortingBatch  = 40
)

// themes has a chat model propose codes from a sample of the notes, and then sort them all.
func (a *assistant) themes(ctx context.Context, texts []string) ([]theme, error) {
	positions, order := map[string][]int{}, map[string]int64{}
	for i, text := range texts {
		text = clip(text)
		positions[text], order[text] = append(positions[text], i), evidence.HashBytes([]byte(text)).Key()
	}
	if len(texts) < leastExamples {
		return nil, nil
	}
	// The order of hashes is a fair sample, and the same every time.
	distinct := slices.SortedFunc(maps.Keys(positions), func(x, y string) int { return cmp.Compare(order[x], order[y]) })
	proposal, err := ask[proposedCodes](ctx, a, proposing, numberedList("notes", distinct[:min(proposalNotes, len(distinct))]))
	if err != nil || len(proposal.Codes) == 0 {
		return nil, err
	}
	themes, listed := make([]theme, len(proposal.Codes)), make([]string, len(proposal.Codes))
	for i, code := range proposal.Codes {
		themes[i], listed[i] = theme{name: code.Name, description: clip(code.Description)}, clip(code.Name+": "+code.Description)
	}
	chosen := make([]int, len(distinct))
	err = inBatches(a, distinct, sortingBatch, func(start int, batch []string) error {
		sorted, err := ask[sortedNotes](ctx, a, sorting, numberedList("codes", listed)+numberedList("notes", batch))
		for i := range batch {
			chosen[start+i] = sorted.Notes[strconv.Itoa(i+1)]
		}
		return err
	})
	for i, number := range chosen {
		if 1 <= number && number <= len(themes) {
			themes[number-1].members = append(themes[number-1].members, positions[distinct[i]]...)
		}
	}
	return themes, err
}

type proposedCodes struct {
	Codes []struct {
		Name        string `json:"name"`
		Description string `json:"description"`
	} `json:"codes"`
}

type sortedNotes struct {
	Notes map[string]int `json:"notes"`
}

func (p proposedCodes) answered() bool { return p.Codes != nil }
func (s sortedNotes) answered() bool   { return s.Notes != nil }

func numberedList(label string, texts []string) string {
	var list strings.Builder
	for i, text := range texts {
		fmt.Fprintf(&list, "%d. %s\n", i+1, text)
	}
	return judge.Fence(label, list.String())
}

// ask returns the first object of the wanted shape in a model's reply. Only a
// reply that has one is kept.
func ask[T interface{ answered() bool }](ctx context.Context, a *assistant, system, prompt string) (answer T, err error) {
	key := a.key(system, prompt)
	if body, err := a.store.SuggestionReply(ctx, key); err != nil || body != nil {
		return answer, cmp.Or(err, json.Unmarshal(body, &answer))
	}
	reply, err := a.model.Chat(ctx, model.Request{System: system, Steps: []evidence.Step{{Kind: evidence.StepUser, Text: prompt}}})
	if err != nil {
		return answer, err
	}
	if err := judge.Unfinished(reply); err != nil {
		return answer, notice.Errorf(notice.Refused, "%s gave no answer: %w", a.model.Name(), err)
	}
	for object := range judge.Objects(reply.Text) {
		var candidate T
		if json.Unmarshal(object.JSON, &candidate) == nil && candidate.answered() {
			return candidate, a.store.Write(func(tx *store.Tx) error { return tx.PutSuggestionReply(key, evidence.ID{}, object.JSON) })
		}
	}
	return answer, notice.Errorf(notice.Refused, "%s did not reply in the form asked for, but with %.120q: try again, or use another model", a.model.Name(), reply.Text)
}
