package failure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/failure/cluster"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Suggestion is a code that a machine proposes. It changes nothing until a
// person accepts it.
type Suggestion struct {
	ID   string `json:"id"`
	Code string `json:"code"`
	// Description is a chat model's, and otherwise empty.
	Description string `json:"description,omitempty"`
	MachineMade bool   `json:"machine_made"`
	// Method names the machine.
	Method string `json:"method"`
	// Members are the most typical first.
	Members []Member `json:"members"`
}

// Member is an incident that a suggestion takes in, with the note that put it there.
type Member struct {
	Incident string      `json:"incident"`
	Trace    evidence.ID `json:"trace"`
	Run      string      `json:"run"`
	Note     Note        `json:"note"`
}

// Alike is the members of a suggestion whose notes say the very same, by the first of them.
type Alike struct {
	Member
	// Incidents names them all.
	Incidents []string
}

// Typical returns up to n notes that differ, the most typical first.
func (g Suggestion) Typical(n int) (notes []Alike) {
	places := map[string]int{}
	for _, m := range g.Members {
		place, seen := places[m.Note.Text]
		switch {
		case seen:
			notes[place].Incidents = append(notes[place].Incidents, m.Incident)
		case len(notes) < n:
			places[m.Note.Text] = len(notes)
			notes = append(notes, Alike{m, []string{m.Incident}})
		}
	}
	return notes
}

// SuggestOptions choose the notes, and what groups them. The zero value takes
// every incident without a code, and calls nothing.
type SuggestOptions struct {
	Arm string
	// All takes in the incidents that have a code too.
	All bool
	// ReviewsOnly leaves out the judges' reasons.
	ReviewsOnly bool
	// Embedder and Chat name the project's models. At most one may be set.
	Embedder, Chat string
	// Runner makes the calls of either model, under its cap.
	Runner *runner.Runner
}

// ByWords is the method that calls no model.
const ByWords = "word vectors"

// Suggestions are the result of one [Analysis.Suggest].
type Suggestions struct {
	Suggestions []Suggestion `json:"suggestions"`
	Method      string       `json:"method"`
	Notes       int          `json:"notes"`
	// LeftOut counts the notes that fit no suggestion.
	LeftOut int            `json:"left_out"`
	Usage   evidence.Usage `json:"usage"`
}

// theme is a proposed code, with its notes by position.
type theme struct {
	name, description string
	members           []int
}

// Suggest groups the notes on train and dev incidents into proposed codes, in
// place of those that were waiting.
func (a *Analysis) Suggest(ctx context.Context, o SuggestOptions) (result Suggestions, err error) {
	list, err := a.Incidents(ctx, Query{Arm: o.Arm, Uncoded: !o.All, Judged: !o.ReviewsOnly})
	if err != nil {
		return result, err
	}
	var members []Member
	var notes []caseNote
	for _, in := range list {
		for _, note := range in.Notes {
			if note.Text != "" && (!o.ReviewsOnly || note.Source != ByJudge) {
				members, notes = append(members, Member{in.ID, in.Trace, in.Run, note}), append(notes, caseNote{in.Case, note.Text})
			}
		}
	}
	themes, err := a.findThemes(ctx, notes, o, &result)
	if err != nil {
		return result, err
	}
	result.Notes, result.LeftOut = len(notes), len(notes)
	for _, t := range themes {
		g := Suggestion{Code: a.unusedName(t.name, result.Suggestions), Description: t.description, MachineMade: true, Method: result.Method}
		seen := map[evidence.ID]bool{}
		var traces []string
		for _, i := range t.members {
			if m := members[i]; !seen[m.Trace] {
				g.Members, traces, seen[m.Trace] = append(g.Members, m), append(traces, m.Incident), true
			}
		}
		if len(g.Members) >= leastExamples {
			g.ID = "s" + evidence.Hash("suggestion", append(traces, g.Code)).Short()[:6]
			result.Suggestions, result.LeftOut = append(result.Suggestions, g), result.LeftOut-len(t.members)
		}
	}
	slices.SortStableFunc(result.Suggestions, func(x, y Suggestion) int { return len(y.Members) - len(x.Members) })
	return result, a.store.Write(func(tx *store.Tx) error {
		err := tx.DropSuggestions()
		for _, g := range result.Suggestions {
			body, encoding := json.Marshal(g, jsontext.AllowInvalidUTF8(true))
			err = errors.Join(err, encoding, tx.PutSuggestion(g.ID, body))
		}
		return err
	})
}

// caseNote is a note with the case that it belongs to.
type caseNote struct {
	of   evidence.ID
	text string
}

func textsOf(notes []caseNote) []string {
	texts := make([]string, len(notes))
	for i, note := range notes {
		texts[i] = note.text
	}
	return texts
}

// findThemes also sets the result's method and usage.
func (a *Analysis) findThemes(ctx context.Context, notes []caseNote, o SuggestOptions, result *Suggestions) ([]theme, error) {
	if o.Embedder != "" && o.Chat != "" {
		return nil, notice.Errorf(notice.InvalidRequest, "give an embedding model or a chat model, and not both")
	}
	if o.Embedder+o.Chat == "" {
		result.Method = ByWords
		return themesOf(cluster.Texts(textsOf(notes))), nil
	}
	assistant, err := a.newAssistant(o.Runner, o.Embedder+o.Chat)
	if err != nil {
		return nil, err
	}
	ctx, meter := call.WithMeter(ctx)
	defer func() { result.Usage = meter.Usage() }()
	if o.Chat != "" {
		result.Method = "the model " + o.Chat
		return assistant.themes(ctx, textsOf(notes))
	}
	result.Method = "embeddings from " + o.Embedder
	embeddings, err := assistant.embed(ctx, notes)
	if err != nil {
		return nil, err
	}
	return themesOf(cluster.Embedded(textsOf(notes), embeddings)), nil
}

func themesOf(groups []cluster.Group) (themes []theme) {
	for _, group := range groups {
		themes = append(themes, theme{name: strings.Join(group.Words[:min(3, len(group.Words))], " "), members: group.Members})
	}
	return themes
}

// unusedName keeps a suggestion from joining, unasked, a code that has its name.
func (a *Analysis) unusedName(proposed string, others []Suggestion) string {
	base := []rune(cmp.Or(slug(proposed), "theme"))
	stem := slug(string(base[:min(len(base), longestName-4)]))
	for n, name := 2, stem; ; n++ {
		if _, err := a.codebook.find(name); err != nil && !slices.ContainsFunc(others, func(g Suggestion) bool { return g.Code == name }) {
			return name
		}
		name = fmt.Sprintf("%s-%d", stem, n)
	}
}

// Waiting returns the suggestions that nobody has yet accepted or dismissed.
func (a *Analysis) Waiting(ctx context.Context) ([]Suggestion, error) {
	return store.Suggestions[Suggestion](ctx, a.store.Store)
}

// Suggestion returns one that waits.
func (a *Analysis) Suggestion(ctx context.Context, id string) (g Suggestion, err error) {
	g, err = store.Suggestion[Suggestion](ctx, a.store.Store, strings.ToLower(id))
	if errors.Is(err, store.ErrNotFound) {
		err = notice.Errorf(notice.NotFound, "no suggestion %q is waiting", id).Advise("%s makes them afresh", notice.FailuresSuggest)
	}
	return g, err
}

// Accept gives a suggestion's incidents, but for some, its code or another.
func (a *Analysis) Accept(ctx context.Context, id, code string, except []string) (Event, error) {
	g, err := a.Suggestion(ctx, id)
	if err != nil {
		return Event{}, err
	}
	name, err := newName("code", cmp.Or(strings.TrimSpace(code), g.Code))
	if err != nil {
		return Event{}, err
	}
	if g.Members, err = a.membersBut(ctx, g, except); err != nil {
		return Event{}, err
	}
	if len(g.Members) == 0 {
		return Event{}, notice.Errorf(notice.InvalidRequest, "no incident is left: keep one, or dismiss the suggestion")
	}
	e := Event{Action: Attached, Code: a.codebook.resolve(name), Suggested: g.Method}
	for _, m := range g.Members {
		e.Traces = append(e.Traces, m.Trace)
	}
	return a.record(ctx, e, g.remove)
}

// membersBut returns a suggestion's members less some, named as for [Analysis.Find].
func (a *Analysis) membersBut(ctx context.Context, g Suggestion, except []string) ([]Member, error) {
	kept := map[string]bool{}
	for _, m := range g.Members {
		kept[m.Incident] = true
	}
	for _, name := range except {
		if _, member := kept[name]; !member {
			found, err := a.Find(ctx, name)
			if err != nil {
				return nil, err
			}
			name = found[0].ID
		}
		if _, member := kept[name]; !member {
			return nil, notice.Errorf(notice.InvalidRequest, "incident %s is not in the suggestion %s: name only incidents that are", name, g.ID)
		}
		kept[name] = false
	}
	return slices.DeleteFunc(g.Members, func(m Member) bool { return !kept[m.Incident] }), nil
}

func (g Suggestion) remove(tx *store.Tx) error {
	return tx.DropSuggestion(g.ID)
}

// Dismiss drops a suggestion.
func (a *Analysis) Dismiss(ctx context.Context, id string) (Suggestion, error) {
	g, err := a.Suggestion(ctx, id)
	if err != nil {
		return g, err
	}
	return g, a.store.Write(g.remove)
}
