package judge

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/tmpl/pattern"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// equals compares the trimmed output with text as text, and with any other value as JSON.
type equals struct {
	want evidence.Value
	fold bool
}

func (e equals) validate() error { return compiles(e) }

func (e equals) build(context.Context, *builder) (*Adapter, error) {
	want, err := newNeedle(e.want)
	if err != nil {
		return nil, err
	}
	return exact(show(e.want), reading(evidence.FieldOutput, want), func(view evidence.View) (evidence.Verdict, error) {
		choices, err := want.choices(view)
		if err != nil {
			return evidence.Verdict{}, err
		}
		output := newHaystack(strings.TrimSpace(view.Output), e.fold)
		if slices.ContainsFunc(choices, func(choice evidence.Value) bool { return e.same(output, choice) }) {
			return pass(), nil
		}
		// An application whose answer is a list, as of labels, may give the whole of a list.
		if whole, err := want.value(view); err == nil && !whole.IsText() && e.same(output, whole) {
			return pass(), nil
		}
		return fail("expected %s, got %s", showChoices(choices), quote(view.Output)), nil
	}), nil
}

func (e equals) same(output haystack, want evidence.Value) bool {
	text := normal(strings.TrimSpace(want.String()), e.fold)
	// An object that a CSV left as text is still an object, but "1.10" is not "1.1".
	if want.IsText() && !strings.HasPrefix(text, "{") {
		return output.has(pattern.Equal, strings.TrimSpace(want.String()))
	}
	if output.normal == text {
		return true
	}
	got, errGot := evidence.ParseValue([]byte(output.normal))
	wanted, errWanted := evidence.ParseValue([]byte(text))
	return errGot == nil && errWanted == nil && got == wanted
}

// Texts is a piece of text or a list of them. A number keeps its spelling.
type Texts struct{ evidence.Value }

// Alternatives returns a zero value of each shape that Texts accepts.
func (Texts) Alternatives() []any { return []any{"", []string{}} }

// Needles is the text that an output must contain: one piece, or lists of them.
type Needles struct {
	// One is set, and nothing else is, for a single piece.
	One evidence.Value `json:"-"`
	NeedleLists
}

// NeedleLists is the long form of [Needles].
type NeedleLists struct {
	Any Texts `json:"any,omitzero" jsonschema:"A list, of which the output holds at least one."`
	All Texts `json:"all,omitzero" jsonschema:"A list, of which the output holds every one."`
}

// Alternatives returns a zero value of each shape that Needles accepts.
func (Needles) Alternatives() []any { return []any{Texts{}, NeedleLists{}} }

// MarshalJSONTo implements [json.MarshalerTo].
func (n Needles) MarshalJSONTo(enc *jsontext.Encoder) error {
	if !n.One.IsZero() {
		return json.MarshalEncode(enc, n.One)
	}
	return json.MarshalEncode(enc, n.NeedleLists)
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (n *Needles) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '{' {
		return json.UnmarshalDecode(dec, &n.NeedleLists)
	}
	return json.UnmarshalDecode(dec, &n.One)
}

type contains struct {
	needles *Needles
	fold    bool
}

func (c contains) validate() error { return compiles(c) }

func (c contains) build(context.Context, *builder) (*Adapter, error) {
	source, all, err := c.needles.choose()
	if err != nil {
		return nil, err
	}
	want, err := newNeedle(source)
	if err != nil {
		return nil, err
	}
	detail := brief(string(evidence.Canonical(c.needles)))
	return exact(detail, reading(evidence.FieldOutput, want), func(view evidence.View) (evidence.Verdict, error) {
		choices, err := want.choices(view)
		if err != nil {
			return evidence.Verdict{}, err
		}
		output := view.Output
		if !all {
			if c.holds(output, choices) {
				return pass(), nil
			}
			return fail("the output lacks %s", showChoices(choices)), nil
		}
		for _, choice := range choices {
			if !c.holds(output, members(choice)) {
				return fail("the output lacks %s", showChoices(members(choice))), nil
			}
		}
		if value, _ := want.value(view); len(members(value)) > len(choices) { // choices has just rendered it
			return unknown("part of %s is empty for this item", show(source)), nil
		}
		return pass(), nil
	}), nil
}

// holds reports whether the output contains any of the needles. One that is
// itself a list, as a reference may be, means any of its members.
func (c contains) holds(output string, needles []evidence.Value) bool {
	text := newHaystack(output, c.fold)
	return slices.ContainsFunc(needles, func(needle evidence.Value) bool {
		return slices.ContainsFunc(members(needle), func(piece evidence.Value) bool {
			return !isBlank(piece) && text.has(pattern.Contains, piece.String())
		})
	})
}

func (n *Needles) choose() (source evidence.Value, all bool, err error) {
	switch {
	case strings.HasPrefix(string(n.One.JSON()), "["):
		return source, false, errors.New("a bare list could mean any or all: write {any: [...]} or {all: [...]}")
	case !n.One.IsZero():
		return n.One, false, nil
	case n.Any.IsZero() == n.All.IsZero():
		return source, false, errors.New("give text, or one of any and all")
	case n.All.IsZero():
		return n.Any.Value, false, nil
	}
	return n.All.Value, true, nil
}

// affix is starts_with or ends_with, on the trimmed output.
type affix struct {
	want  evidence.Value
	atEnd bool
}

func (a affix) validate() error { return compiles(a) }

func (a affix) build(context.Context, *builder) (*Adapter, error) {
	want, err := newNeedle(a.want)
	if err != nil {
		return nil, err
	}
	verb, has := "start", pattern.HasPrefix
	if a.atEnd {
		verb, has = "end", pattern.HasSuffix
	}
	return exact(show(a.want), reading(evidence.FieldOutput, want), func(view evidence.View) (evidence.Verdict, error) {
		choices, err := want.choices(view)
		if err != nil {
			return evidence.Verdict{}, err
		}
		output := normal(view.Output, false)
		for _, choice := range choices {
			if needle := normal(choice.String(), false); has(output, needle) || has(strings.TrimSpace(output), needle) {
				return pass(), nil
			}
		}
		return fail("the output does not %s with %s", verb, showChoices(choices)), nil
	}), nil
}

// Length limits the size of the output.
type Length struct {
	Min  *int   `json:"min,omitzero" jsonschema:"The least length allowed."`
	Max  *int   `json:"max,omitzero" jsonschema:"The greatest length allowed."`
	Unit string `json:"unit,omitempty" jsonschema:"What is counted: characters (the default), words or lines."`
}

func (l *Length) validate() error { return compiles(l) }

func (l *Length) build(context.Context, *builder) (*Adapter, error) {
	limits, err := newBounds(l.Min, l.Max)
	if err != nil {
		return nil, err
	}
	unit, count := l.Unit, countCharacters
	switch unit {
	case "", "characters":
		unit = "characters"
	case "words":
		count = pattern.CountWords
	case "lines":
		count = countLines
	default:
		return nil, yamlfile.At(errors.New(strconv.Quote(unit)+" is not a unit: write characters, words or lines"), "unit")
	}
	return exact(limits.String()+" "+unit, reading(evidence.FieldOutput), func(view evidence.View) (evidence.Verdict, error) {
		switch fewest, most := count(strings.TrimSpace(view.Output)); {
		case limits.hold(fewest) && limits.hold(most):
			return pass(), nil
		case fewest == most:
			return fail("the output has %d %s, and should have %s", most, unit, limits), nil
		case l.Min != nil && most < *l.Min || l.Max != nil && fewest > *l.Max:
			return fail("the output has %d to %d %s, and should have %s", fewest, most, unit, limits), nil
		default:
			return unknown("the output's script puts no space between words, so it has from %d to %d: count characters instead", fewest, most), nil
		}
	}), nil
}

// countCharacters counts what a reader sees as one: a letter with its accents, or an emoji.
func countCharacters(text string) (fewest, most int) {
	n := 0
	for characters := graphemes.FromString(text); characters.Next(); {
		n++
	}
	return n, n
}

func countLines(text string) (fewest, most int) {
	n := len(slices.Collect(strings.Lines(text)))
	return n, n
}
