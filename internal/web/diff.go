package web

import (
	"regexp"
	"strings"
	"time"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// change is a stretch of text that two outputs share, or that only one has.
type change struct {
	Text           string
	Added, Removed bool
}

var wordOrGap = regexp.MustCompile(`[\p{L}\p{N}]+|(?s:.)`)

// diffWords compares two outputs word by word. It returns nil if they are too
// long for that to be read.
func diffWords(before, after string) (changes []change) {
	// The library compares runes, so each word gets one, from below the surrogates.
	const mostWords = 0xD000
	if len(before)+len(after) > mostWords {
		return nil
	}
	var words []string
	codes := map[string]rune{}
	encode := func(text string) (runes []rune) {
		for _, word := range wordOrGap.FindAllString(text, -1) {
			if _, known := codes[word]; !known {
				codes[word], words = rune(len(words)), append(words, word)
			}
			runes = append(runes, codes[word])
		}
		return runes
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 20 * time.Millisecond
	for _, d := range differ.DiffCleanupSemantic(differ.DiffMainRunes(encode(before), encode(after), false)) {
		var text strings.Builder
		for _, code := range d.Text {
			text.WriteString(words[code])
		}
		changes = append(changes, change{text.String(), d.Type == diffmatchpatch.DiffInsert, d.Type == diffmatchpatch.DiffDelete})
	}
	return changes
}
