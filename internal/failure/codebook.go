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
	"github.com/assay-eval/assay/notice"
)

// Memo is an analyst's thought about an incident or a code.
type Memo struct {
	Text string    `json:"text"`
	By   string    `json:"by"`
	At   time.Time `json:"at"`
}

// codebook holds the codes and memos as the history of events has left them.
type codebook struct {
	events []Event
	// names are the codes that have not been merged away, oldest first.
	names      []string
	mergedInto map[string]string
	// origins has the first name of each code, and of each that was merged into it.
	origins    map[string][]string
	traceCodes map[evidence.ID][]string
	// taken has the codes that each trace has had and lost.
	taken      map[evidence.ID][]string
	traceMemos map[evidence.ID][]Memo
	codeMemos  map[string][]Memo
	// suggested names the machine that first proposed a code.
	suggested map[string]string
	// seals hold each finding's first freezing.
	seals map[string]Event
}

func newCodebook() *codebook {
	return &codebook{
		mergedInto: map[string]string{}, origins: map[string][]string{}, traceCodes: map[evidence.ID][]string{}, taken: map[evidence.ID][]string{},
		traceMemos: map[evidence.ID][]Memo{}, codeMemos: map[string][]Memo{}, suggested: map[string]string{}, seals: map[string]Event{},
	}
}

func readCodebook(ctx context.Context, st *store.Store) (*codebook, error) {
	c := newCodebook()
	events, err := readEvents(ctx, st)
	for _, e := range events {
		c.apply(e)
	}
	return c, err
}

// apply takes any event, as two people may have acted on one code at once.
func (c *codebook) apply(e Event) {
	c.events = append(c.events, e)
	code := c.resolve(e.Code)
	switch e.Action {
	case Attached:
		if !slices.Contains(c.names, code) {
			c.suggested[code] = e.Suggested
		}
		c.move(e.Traces, "", code)
	case Detached:
		c.move(e.Traces, code, "")
	case Split:
		delete(c.mergedInto, e.To)
		c.move(e.Traces, code, e.To)
	case Merged:
		c.merge(code, e.To)
	case Noted:
		c.addMemo(code, e)
	case Froze:
		if _, sealed := c.seals[e.Finding]; !sealed {
			c.seals[e.Finding] = e
		}
	}
}

// move takes one code from some traces and gives them another. Either may be empty.
func (c *codebook) move(traces []evidence.ID, from, to string) {
	if to != "" && !slices.Contains(c.names, to) {
		c.names, c.origins[to] = append(c.names, to), []string{to}
	}
	for _, trace := range traces {
		if from != "" {
			c.taken[trace] = append(c.taken[trace], from)
		}
		codes := slices.DeleteFunc(c.traceCodes[trace], func(code string) bool { return code == from })
		if to != "" && !slices.Contains(codes, to) {
			codes = append(codes, to)
		}
		c.traceCodes[trace] = codes
	}
}

func (c *codebook) merge(from, into string) {
	if c.resolve(into) == from { // back to an earlier name
		delete(c.mergedInto, into)
	}
	into = c.resolve(into)
	if into == from {
		return
	}
	if !slices.Contains(c.names, into) {
		c.suggested[into] = c.suggested[from]
	}
	origins := slices.Concat(c.origins[into], c.origins[from])
	c.move(c.tracesOf(from), from, into)
	c.origins[into] = origins
	delete(c.origins, from)
	c.names = slices.DeleteFunc(c.names, func(name string) bool { return name == from })
	c.mergedInto[from], c.codeMemos[into] = into, append(c.codeMemos[into], c.codeMemos[from]...)
	delete(c.codeMemos, from)
}

func (c *codebook) addMemo(code string, e Event) {
	if e.Text == "" {
		return
	}
	memo := Memo{e.Text, e.By, e.At}
	if code != "" {
		c.codeMemos[code] = append(c.codeMemos[code], memo)
	}
	for _, trace := range e.Traces {
		c.traceMemos[trace] = append(c.traceMemos[trace], memo)
	}
}

// resolve follows merges to the code that now stands for a name.
func (c *codebook) resolve(name string) string {
	for c.mergedInto[name] != "" {
		name = c.mergedInto[name]
	}
	return name
}

// find returns the code that a person means, which must exist.
func (c *codebook) find(typed string) (string, error) {
	name := c.resolve(slug(typed))
	if !slices.Contains(c.names, name) {
		return "", notice.Errorf(notice.NotFound, "there is no code %q%s", typed, yamlfile.Nearest(name, c.names)).
			Advise("%s lists them", notice.FailuresCodes)
	}
	return name, nil
}

func (c *codebook) codesOf(trace evidence.ID) []string { return slices.Clone(c.traceCodes[trace]) }

func (c *codebook) tracesOf(code string) (traces []evidence.ID) {
	for trace, codes := range c.traceCodes {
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
		return "", notice.Errorf(notice.InvalidRequest, "%.70q cannot name a %s: write a few words, in at most %d characters", typed, kind, longestName)
	}
	return name, nil
}
