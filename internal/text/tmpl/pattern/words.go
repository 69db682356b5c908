package pattern

import (
	"strings"
	"unicode"
)

// unspaced lists the scripts that put no space between words, each with a
// generous bound on the mean number of letters in a word.
var unspaced = []struct {
	script  *unicode.RangeTable
	letters float64
}{
	{unicode.Han, 3}, {unicode.Hiragana, 4}, {unicode.Katakana, 8},
	{unicode.Thai, 8}, {unicode.Lao, 8}, {unicode.Khmer, 8}, {unicode.Myanmar, 8}, {unicode.Tibetan, 8},
}

// lettersInWord returns 0 for a script with spaces.
func lettersInWord(r rune) float64 {
	const firstUnspaced = 0x0e00
	if r < firstUnspaced {
		return 0
	}
	for _, u := range unspaced {
		if unicode.Is(u.script, r) {
			return u.letters
		}
	}
	return 0
}

func isUnspaced(r rune) bool { return lettersInWord(r) > 0 }

// CountWords returns the fewest and the most words that text can be said to
// have. They differ only for scripts that put no space between words.
func CountWords(text string) (fewest, most int) {
	for field := range strings.FieldsSeq(text) {
		share, letters := 0.0, 0
		for _, r := range field {
			if per := lettersInWord(r); per > 0 && unicode.IsLetter(r) {
				share, letters = share+1/per, letters+1
			}
		}
		if letters == 0 {
			fewest, most = fewest+1, most+1
			continue
		}
		others := len(strings.FieldsFunc(field, func(r rune) bool { return isUnspaced(r) || !inWord(r) }))
		fewest, most = fewest+max(1, int(share)), most+letters+others
	}
	return fewest, most
}
