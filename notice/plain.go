package notice

import "strings"

// Describe is [Explain] for text that is stored, and may later be shown by any
// front end. It calls operations and options by their bare names.
func Describe(err error) string { return Explain(err, bareNames{}) }

type bareNames struct{}

// Action implements [Speller].
func (bareNames) Action(a Action) string {
	words := append(strings.Split(string(a.Code), "."), a.Subject...)
	for i, argument := range a.Arguments {
		if i == 0 {
			words = append(words, "with")
		} else {
			words = append(words, "and")
		}
		words = append(words, strings.TrimSpace(string(argument.Option)+" "+argument.Value))
	}
	return `"` + strings.Join(words, " ") + `"`
}

// Option implements [Speller].
func (bareNames) Option(o Option) string { return string(o) }
