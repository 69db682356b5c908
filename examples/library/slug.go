// Package slug is a small application, evaluated inside go test by slug_test.go.
package slug

import (
	"strings"
	"unicode"
)

// Make turns a title into the last part of a URL.
func Make(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words, "-")
}
