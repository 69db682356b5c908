package app

import (
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/project"
)

// hiddenWords stands in a note for words that could name an arm.
const hiddenWords = "[…]"

var (
	// A word ends where Latin letters do, since some scripts put no space around a name.
	noteWord = regexp.MustCompile(`[\p{Latin}\p{M}\d]+|[^\P{L}\p{Latin}]+`)
	// Neighbours become one, or their number would tell one name from another.
	hiddenRun = regexp.MustCompile(`\[…\]([^\pL\pN,;]*\[…\])+`)
)

// armNames is what arms, and their models, environments and runs, are called, in lower case.
type armNames struct {
	words map[string]bool
	// joined has the longer names without their separators. A short one would be found in any word.
	joined []string
}

func armNamesOf(p *project.Project, runs []Run) armNames {
	const longName = 5
	names := slices.Concat(p.Arms.Names(), p.Environments.Names())
	for _, run := range runs {
		names = append(names, run.Name, run.Manifest.Arm, run.Manifest.Target.ModelRecord, run.Manifest.Target.Model)
	}
	n := armNames{words: map[string]bool{}}
	for _, name := range names {
		words := noteWord.FindAllString(strings.ToLower(name), -1)
		joined := strings.Join(words, "")
		for _, word := range append(words, joined) {
			n.words[word] = true
		}
		if len(joined) >= longName {
			n.joined = append(n.joined, joined)
		}
	}
	return n
}

// hideIn returns a note without any word of any name, so that it reads alike whichever arm it named.
func (n armNames) hideIn(note string) string {
	note = noteWord.ReplaceAllStringFunc(note, func(word string) string {
		lower := strings.ToLower(word)
		if n.words[lower] || slices.ContainsFunc(n.joined, func(name string) bool { return strings.Contains(lower, name) }) {
			return hiddenWords
		}
		return word
	})
	return hiddenRun.ReplaceAllLiteralString(note, hiddenWords)
}
