package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// once is a flag that takes one value. Were the last of several to win, a gate
// would pass over an arm, and forget over a tag, without a word.
type once struct {
	pflag.Value
	given bool
}

// Set reads the flag's text.
func (o *once) Set(text string) error {
	if o.given && text != o.String() {
		return fmt.Errorf("it takes one value, and already has %q", o.String())
	}
	o.given = true
	return o.Value.Set(text)
}

// amount is a flag that takes a number, which may be written as a percentage.
type amount float64

func (a *amount) String() string { return strconv.FormatFloat(float64(*a), 'g', -1, 64) }

// Type names the value in the help.
func (a *amount) Type() string { return "number" }

// Set reads the flag's text.
func (a *amount) Set(text string) error {
	digits, percent := strings.CutSuffix(text, "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return errors.New("give a number, such as 0.03 or 3%")
	}
	if percent {
		value /= 100
	}
	*a = amount(value)
	return nil
}

// share is an amount between 0 and 1.
type share amount

func (s *share) String() string { return (*amount)(s).String() }

// Type names the value in the help.
func (s *share) Type() string { return "share" }

// Set reads the flag's text.
func (s *share) Set(text string) error {
	if err := (*amount)(s).Set(text); err != nil || *s <= 0 || *s >= 1 {
		return errors.New("give a share between 0 and 1, such as 0.1 or 10%")
	}
	return nil
}

// choice is a flag that takes one of a few words, in any letter case.
type choice[T ~string] struct {
	value *T
	words []string
}

func newChoice[T ~string](value *T, options ...T) *choice[T] {
	c := &choice[T]{value: value}
	for _, option := range options {
		c.words = append(c.words, string(option))
	}
	return c
}

func (c *choice[T]) String() string { return string(*c.value) }

// Type lists the words in the help.
func (c *choice[T]) Type() string { return strings.Join(c.words, "|") }

// Set takes the flag's value.
func (c *choice[T]) Set(word string) error {
	word = strings.ToLower(word)
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.words, ", "))
	}
	*c.value = T(word)
	return nil
}
