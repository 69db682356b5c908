package secret

import (
	"slices"
	"strings"
)

// Hides reports whether a text holds what [Scrub] leaves in place of a value,
// whose letter case does not matter.
func Hides(text, value string) bool {
	return slices.ContainsFunc(Placeholders(text), func(found string) bool {
		return slices.ContainsFunc(valuesOf(nameIn(found)), func(hidden string) bool { return strings.EqualFold(hidden, value) })
	})
}

// Placeholders returns each ${NAME} in a text.
func Placeholders(text string) []string {
	if !strings.Contains(text, "${") {
		return nil
	}
	return reference.FindAllString(text, -1)
}

func nameIn(placeholder string) string { return strings.Trim(placeholder, "${}") }

// IsKnown reports whether a placeholder stands for a remembered value.
func IsKnown(placeholder string) bool {
	return slices.ContainsFunc(all(), func(s known) bool { return s.placeholder == placeholder })
}

// Restore undoes [Scrub], and reports whether it could do so for every placeholder.
// It uses only the environment and .env files, which are there whether or not the
// application has run. What it returns must never be stored, shown or sent.
func Restore(text string, escape func(string) string) (restored string, whole bool) {
	whole = true
	restored = reference.ReplaceAllStringFunc(text, func(found string) string {
		name := nameIn(found)
		values := valuesOf(name)
		// Where a value has parts, any of them may have been what was replaced.
		if name == unnamed || len(values) != 1 || len(partsOf(name, values[0])) > 0 ||
			!slices.ContainsFunc(all(), func(s known) bool { return s.value == values[0] }) {
			whole = false
			return found
		}
		return escape(values[0])
	})
	return restored, whole
}
