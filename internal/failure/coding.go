package failure

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/notice"
)

// Code is a short name for what some incidents have in common.
type Code struct {
	Name string `json:"name"`
	// Incidents is a count from discovery, and says nothing of how common the failure is.
	Incidents int    `json:"incidents"`
	Memos     []Memo `json:"memos"`
	// Modes are those that group the code.
	Modes []string `json:"modes"`
	// Suggested names the machine that proposed the code, if one did.
	Suggested string `json:"suggested_by,omitempty"`
}

// Codes lists the codes that are in use, the most used first.
func (a *Analysis) Codes() (codes []Code) {
	counts := map[string]int{}
	for _, in := range a.found.list {
		for _, code := range in.Codes {
			counts[code]++
		}
	}
	for _, name := range a.codebook.names {
		if code := a.code(name, counts[name]); code.Incidents+len(code.Memos)+len(code.Modes) > 0 {
			codes = append(codes, code)
		}
	}
	slices.SortStableFunc(codes, func(x, y Code) int { return y.Incidents - x.Incidents })
	return codes
}

// CodeToDefine returns the first code that recurs and belongs to no mode, or nil.
func CodeToDefine(codes []Code) *Code {
	i := slices.IndexFunc(codes, func(c Code) bool { return c.Incidents >= leastExamples && len(c.Modes) == 0 })
	if i < 0 {
		return nil
	}
	return &codes[i]
}

func (a *Analysis) code(name string, incidents int) Code {
	code := Code{Name: name, Incidents: incidents, Memos: a.codebook.codeMemos[name], Suggested: a.codebook.suggested[name]}
	for _, m := range a.Modes {
		if slices.Contains(a.CodesOf(m), name) {
			code.Modes = append(code.Modes, m.Name)
		}
	}
	return code
}

// Code returns one code, by any name that was merged into it.
func (a *Analysis) Code(ctx context.Context, typed string) (Code, []*Incident, error) {
	name, err := a.codebook.find(typed)
	if err != nil {
		return Code{}, nil, err
	}
	list, err := a.Incidents(ctx, Query{Code: name})
	return a.code(name, len(list)), list, err
}

// History returns what was done with a code and those merged into it, oldest
// first. Without a code it returns everything.
func (a *Analysis) History(code string) (events []Event, err error) {
	if code == "" {
		return a.codebook.events, nil
	}
	if code, err = a.codebook.find(code); err != nil {
		return nil, err
	}
	for _, e := range a.codebook.events {
		if a.codebook.resolve(e.Code) == code || a.codebook.resolve(e.To) == code {
			events = append(events, e)
		}
	}
	return events, nil
}

// Attach gives a code, new or not, to some incidents.
func (a *Analysis) Attach(ctx context.Context, code string, incidents []string) (Event, error) {
	name, err := newName("code", code)
	if err != nil {
		return Event{}, err
	}
	traces, err := a.chosen(ctx, incidents, "")
	if err != nil {
		return Event{}, err
	}
	return a.record(ctx, Event{Action: Attached, Code: a.codebook.resolve(name), Traces: traces})
}

// Detach takes a code from some incidents.
func (a *Analysis) Detach(ctx context.Context, code string, incidents []string) (Event, error) {
	name, err := a.codebook.find(code)
	if err != nil {
		return Event{}, err
	}
	traces, err := a.chosen(ctx, incidents, name)
	if err != nil {
		return Event{}, err
	}
	return a.record(ctx, Event{Action: Detached, Code: name, Traces: traces})
}

// Merge moves a code's incidents and memos to another, which renames it if the
// other is new. The old name then stands for the new one.
func (a *Analysis) Merge(ctx context.Context, code, into string) (Event, error) {
	from, to, err := a.fromAndTo(code, into)
	if err != nil {
		return Event{}, err
	}
	return a.record(ctx, Event{Action: Merged, Code: from, To: to, Traces: a.codebook.tracesOf(from)})
}

// Split moves some of a code's incidents to another code.
func (a *Analysis) Split(ctx context.Context, code, into string, incidents []string) (Event, error) {
	from, to, err := a.fromAndTo(code, into)
	if err != nil {
		return Event{}, err
	}
	traces, err := a.chosen(ctx, incidents, from)
	if err != nil {
		return Event{}, err
	}
	return a.record(ctx, Event{Action: Split, Code: from, To: to, Traces: traces})
}

func (a *Analysis) fromAndTo(code, into string) (from, to string, err error) {
	if from, err = a.codebook.find(code); err != nil {
		return "", "", err
	}
	if to, err = newName("code", into); err != nil {
		return "", "", err
	}
	if to == from {
		return "", "", notice.Errorf(notice.InvalidRequest, "both names stand for the code %s: name another", from)
	}
	// A name that was merged into this very code is being taken up again.
	if now := a.codebook.resolve(to); now != from {
		to = now
	}
	return from, to, nil
}

// chosen returns the traces of some incidents, which must have the code if one is given.
func (a *Analysis) chosen(ctx context.Context, names []string, code string) (traces []evidence.ID, err error) {
	if len(names) == 0 {
		return nil, notice.Errorf(notice.InvalidRequest, "choose at least one incident")
	}
	list, err := a.Find(ctx, names...)
	for _, in := range list {
		if code != "" && !slices.Contains(in.Codes, code) {
			return nil, notice.Errorf(notice.InvalidRequest, "incident %s does not have the code %s: name only incidents that have it", in.ID, code)
		}
		traces = append(traces, in.Trace)
	}
	return traces, err
}

const longestMemo = 10_000

// Memo writes a memo on a code, or else on the incident of that name.
func (a *Analysis) Memo(ctx context.Context, on, text string) (Event, error) {
	e := Event{Action: Noted, Text: strings.TrimSpace(text)}
	if e.Text == "" || len(e.Text) > longestMemo {
		return e, notice.Errorf(notice.InvalidRequest, "a memo needs some text, of at most %d bytes", longestMemo)
	}
	var err error
	if e.Code, err = a.codebook.find(on); err == nil {
		return a.record(ctx, e)
	}
	list, err := a.Find(ctx, on)
	if err != nil {
		return e, notice.Errorf(notice.NotFound, "there is no code %q, and %w", on, err)
	}
	e.Traces, e.Case = []evidence.ID{list[0].Trace}, list[0].Case
	return a.record(ctx, e)
}
