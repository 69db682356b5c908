package secret

import "strings"

// Hides reports whether a text holds what [Scrub] leaves in place of a value,
// whose letter case does not matter.
func Hides(text, value string) bool {
	if !strings.Contains(text, "${") {
		return false
	}
	for _, found := range reference.FindAllStringSubmatch(text, -1) {
		if hidden, err := lookup(found[1]); err == nil && strings.EqualFold(hidden, value) {
			return true
		}
	}
	return false
}
