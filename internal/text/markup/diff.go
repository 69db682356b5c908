package markup

import (
	"strings"
	"time"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/clipperhouse/uax29/v2/words"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// Edit says what became of a stretch of text.
type Edit string

// Folded text is unchanged, and far from any change.
const (
	Kept    Edit = "kept"
	Folded  Edit = "folded"
	Added   Edit = "added"
	Removed Edit = "removed"
)

// Change is a stretch of text that two texts share, or that only one has.
type Change struct {
	Edit Edit
	Text string
}

// Characters counts what a reader would take for one character.
func (c Change) Characters() (n int) {
	for each := graphemes.FromString(c.Text); each.Next(); {
		n++
	}
	return n
}

// Difference is how one text became another. Changes is empty if any other field is set.
type Difference struct {
	Changes []Change
	// Same is true for equal texts.
	Same bool
	// TooLong is true if the texts together hold more than 1 MiB, and TooDifferent if
	// they are long and share too little to be matched in good time.
	TooLong, TooDifferent bool
}

const (
	longestDiff = 1 << 20
	// Texts of up to alwaysDiffed words and gaps are compared however long that takes.
	alwaysDiffed = 4000
	diffPatience = 150 * time.Millisecond
	// context is the number of words and gaps that stay in view beside a change.
	context = 24
	// firstCode is above the surrogates and the replacement character, which are no codes.
	firstCode = 0x10000
)

// Diff compares two texts word by word, or character by character in a script that has
// no spaces. It never parts a letter from its accents, nor an emoji from its modifiers.
// JSON is compared as [FormatJSON] lays it out, unless only its layout differs.
func Diff(before, after string) Difference {
	if before == after {
		return Difference{Same: true}
	}
	first, firstIsJSON := FormatJSON(before)
	second, secondIsJSON := FormatJSON(after)
	if firstIsJSON && secondIsJSON && first != second {
		before, after = first, second
	}
	if len(before)+len(after) > longestDiff {
		return Difference{TooLong: true}
	}
	v := vocabulary{codes: map[string]rune{}}
	from, to := v.encode(before), v.encode(after)
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	if len(from)+len(to) > alwaysDiffed {
		differ.DiffTimeout = diffPatience
	}
	began := time.Now()
	found := differ.DiffMainRunes(from, to, false)
	if differ.DiffTimeout > 0 && time.Since(began) >= differ.DiffTimeout {
		return Difference{TooDifferent: true}
	}
	return Difference{Changes: v.changes(differ.DiffCleanupSemantic(found))}
}

// vocabulary gives each word a rune, since runes are what the library compares.
type vocabulary struct {
	words []string
	codes map[string]rune
}

func (v *vocabulary) encode(text string) (codes []rune) {
	start := 0
	characters := graphemes.FromString(text)
	whole := 0
	for each := words.FromString(text); each.Next(); {
		for whole < each.End() && characters.Next() {
			whole = characters.End()
		}
		if whole != each.End() {
			continue // in Thai, for one, a word's rules can end it inside a character
		}
		word := text[start:whole]
		if _, known := v.codes[word]; !known {
			v.codes[word] = firstCode + rune(len(v.words))
			v.words = append(v.words, word)
		}
		codes = append(codes, v.codes[word])
		start = whole
	}
	return codes
}

func (v *vocabulary) changes(found []diffmatchpatch.Diff) (changes []Change) {
	add := func(edit Edit, codes []rune) {
		var text strings.Builder
		for _, code := range codes {
			text.WriteString(v.words[code-firstCode])
		}
		if text.Len() > 0 {
			changes = append(changes, Change{edit, text.String()})
		}
	}
	for i, d := range found {
		codes := []rune(d.Text)
		start, end := context, len(codes)-context
		if i == 0 {
			start = 0
		}
		if i == len(found)-1 {
			end = len(codes)
		}
		switch {
		case d.Type == diffmatchpatch.DiffInsert:
			add(Added, codes)
		case d.Type == diffmatchpatch.DiffDelete:
			add(Removed, codes)
		case end-start < context:
			add(Kept, codes)
		default:
			add(Kept, codes[:start])
			add(Folded, codes[start:end])
			add(Kept, codes[end:])
		}
	}
	return changes
}
