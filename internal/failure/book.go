package failure

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Memo is an analyst's thought about an incident or a code.
type Memo struct {
	Text string    `json:"text"`
	By   string    `json:"by"`
	At   time.Time `json:"at"`
}

// book is the state that the events lead to.
type book struct {
	events []Event
	// names are the codes that have not been merged away, oldest first.
	names      []string
	mergedInto map[string]string
	traceCodes map[evidence.ID][]string
	traceMemos map[evidence.ID][]Memo
	codeMemos  map[string][]Memo
	// suggested names the machine that first proposed a code.
	suggested map[string]string
	// seals hold each finding's first freezing.
	seals map[string]Event
}

func readBook(ctx context.Context, st *store.Store) (*book, error) {
	b := &book{
		mergedInto: map[string]string{}, traceCodes: map[evidence.ID][]string{}, traceMemos: map[evidence.ID][]Memo{},
		codeMemos: map[string][]Memo{}, suggested: map[string]string{}, seals: map[string]Event{},
	}
	events, err := readEvents(ctx, st)
	for _, e := range events {
		b.apply(e)
	}
	return b, err
}

// apply takes any event, as two people may have acted on one code at once.
func (b *book) apply(e Event) {
	b.events = append(b.events, e)
	code := b.resolve(e.Code)
	switch e.Action {
	case Attached:
		if !slices.Contains(b.names, code) {
			b.suggested[code] = e.Suggested
		}
		b.move(e.Traces, "", code)
	case Detached:
		b.move(e.Traces, code, "")
	case Split:
		delete(b.mergedInto, e.To)
		b.move(e.Traces, code, e.To)
	case Merged:
		b.merge(code, e.To)
	case Noted:
		b.addMemo(code, e)
	case Froze:
		if _, sealed := b.seals[e.Finding]; !sealed {
			b.seals[e.Finding] = e
		}
	}
}

// move takes one code from some traces and gives them another. Either may be empty.
func (b *book) move(traces []evidence.ID, from, to string) {
	if to != "" && !slices.Contains(b.names, to) {
		b.names = append(b.names, to)
	}
	for _, trace := range traces {
		codes := slices.DeleteFunc(b.traceCodes[trace], func(code string) bool { return code == from })
		if to != "" && !slices.Contains(codes, to) {
			codes = append(codes, to)
		}
		b.traceCodes[trace] = codes
	}
}

func (b *book) merge(from, into string) {
	if b.resolve(into) == from { // back to an earlier name
		delete(b.mergedInto, into)
	}
	if into = b.resolve(into); into == from {
		return
	}
	if !slices.Contains(b.names, into) {
		b.suggested[into] = b.suggested[from]
	}
	b.move(b.tracesOf(from), from, into)
	b.names = slices.DeleteFunc(b.names, func(name string) bool { return name == from })
	b.mergedInto[from], b.codeMemos[into] = into, append(b.codeMemos[into], b.codeMemos[from]...)
	delete(b.codeMemos, from)
}

func (b *book) addMemo(code string, e Event) {
	if e.Text == "" {
		return
	}
	memo := Memo{e.Text, e.By, e.At}
	if code != "" {
		b.codeMemos[code] = append(b.codeMemos[code], memo)
	}
	for _, trace := range e.Traces {
		b.traceMemos[trace] = append(b.traceMemos[trace], memo)
	}
}

// resolve follows merges to the code that now stands for a name.
func (b *book) resolve(name string) string {
	for b.mergedInto[name] != "" {
		name = b.mergedInto[name]
	}
	return name
}

// find returns the code that a person means, which must exist.
func (b *book) find(typed string) (string, error) {
	name := b.resolve(slug(typed))
	if !slices.Contains(b.names, name) {
		return "", refuse("there is no code %q%s: assay failures codes lists them", typed, yamlfile.Nearest(name, b.names))
	}
	return name, nil
}

func (b *book) codesOf(trace evidence.ID) []string { return slices.Clone(b.traceCodes[trace]) }

func (b *book) tracesOf(code string) (traces []evidence.ID) {
	for trace, codes := range b.traceCodes {
		if slices.Contains(codes, code) {
			traces = append(traces, trace)
		}
	}
	slices.SortFunc(traces, func(x, y evidence.ID) int { return slices.Compare(x[:], y[:]) })
	return traces
}

// slug joins a name's words with hyphens in lower case, so that every way of
// typing it is one name, and one that is safe as a file's.
func slug(typed string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(norm.NFC.String(typed)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	}), "-")
}

const longestName = 60

// newName returns the name of a code, a mode or a finding.
func newName(kind, typed string) (string, error) {
	name := slug(typed)
	if name == "" || utf8.RuneCountInString(name) > longestName {
		return "", refuse("%.70q cannot name a %s: write a few words, in at most %d characters", typed, kind, longestName)
	}
	return name, nil
}
