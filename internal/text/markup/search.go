package markup

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Needle finds a phrase in texts, as they are shown or as they were written. It ignores
// letter case, spacing, invisible characters and the way Unicode encodes a letter.
type Needle struct {
	phrase string
	// word is the longest run of letters in the phrase.
	word []byte
}

// NewNeedle prepares a phrase to be looked for.
func NewNeedle(phrase string) Needle {
	n := Needle{phrase: fold(phrase)}
	for word := range strings.FieldsFuncSeq(n.phrase, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if bare := letters([]byte(word)); len(bare) > len(n.word) {
			n.word = bare
		}
	}
	return n
}

// IsIn reports whether a text holds the phrase.
func (n Needle) IsIn(text string) bool {
	if strings.Contains(fold(text), n.phrase) {
		return true
	}
	if !n.MayBeIn([]byte(text)) {
		return false
	}
	laidOut := Read(text)
	return laidOut.Kind != Plain && strings.Contains(fold(laidOut.Shown()), n.phrase)
}

// MayBeIn is a quick test of a text, or of JSON that holds texts. If it is false,
// [Needle.IsIn] is false for them all.
func (n Needle) MayBeIn(data []byte) bool {
	hasEscape := bytes.Contains(data, []byte(`\u`)) || bytes.ContainsRune(data, '&') && bytes.ContainsRune(data, ';')
	return hasEscape || bytes.Contains(letters(data), n.word)
}

// fold gives equal results for texts that read the same.
func fold(text string) string {
	visible := strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, text)
	return strings.Join(strings.Fields(strings.Map(lower, norm.NFKC.String(visible))), " ")
}

// lower goes by way of the capital, so that a letter's several small forms become one.
func lower(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// letters returns the letters of a text, in lower case and without their accents.
func letters(data []byte) []byte {
	return bytes.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return lower(r)
	}, norm.NFKD.Bytes(data))
}
