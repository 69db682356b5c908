package notice

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Advice says what to do, as a format for [fmt.Sprintf] and its arguments. Each
// [Action], [Operation] and [Option] among them is put into words by a [Speller].
//
// After a message that ends in a full stop, advice is the next sentence. After any
// other it goes on a new line if it starts with a capital, and else after a colon.
type Advice struct {
	Format string
	Args   []any
}

// Speller says how the user of one front end asks for things.
type Speller interface {
	Action(Action) string
	Option(Option) string
}

// Escaper is a [Speller] that writes markup. All text but its own goes through Escape.
type Escaper interface {
	Speller
	Escape(text string) string
}

// escape returns plain text as a speller writes it.
func escape(s Speller, text string) string {
	if escaper, ok := s.(Escaper); ok {
		return escaper.Escape(text)
	}
	return text
}

// escaped is an argument that is formatted first, and then escaped.
type escaped struct {
	value   any
	speller Speller
}

// Format implements [fmt.Formatter].
func (e escaped) Format(f fmt.State, verb rune) {
	fmt.Fprint(f, escape(e.speller, fmt.Sprintf(fmt.FormatString(f, verb), e.value)))
}

// Spell puts the advice into words.
func (a Advice) Spell(s Speller) string {
	args := slices.Clone(a.Args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Action:
			args[i] = s.Action(arg)
		case Operation:
			args[i] = s.Action(arg.On())
		case Option:
			args[i] = s.Option(arg)
		default:
			args[i] = escaped{arg, s}
		}
	}
	return fmt.Sprintf(escape(s, a.Format), args...)
}

// Action returns the first action that the advice names, or nil.
func (a Advice) Action() *Action {
	for _, arg := range a.Args {
		switch arg := arg.(type) {
		case Action:
			return &arg
		case Operation:
			return new(arg.On())
		}
	}
	return nil
}

// follow returns a message with the advice after it.
func (a Advice) follow(message string, s Speller) string {
	first, _ := utf8.DecodeRuneInString(a.Format)
	switch {
	case a.Format == "":
		return message
	case strings.HasSuffix(message, "."):
		return message + " " + a.Spell(s)
	case unicode.IsUpper(first):
		return message + "\n" + a.Spell(s)
	default:
		return message + ": " + a.Spell(s)
	}
}
