package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// rootLength is the number of letters that forms of one word share.
const rootLength = 6

// fillers turn up in notes on every subject.
var fillers = strings.Fields(`step agent assistant model bot user users customer customers reply answer response
	although though even yet already also still instead rather would could actually really one two three
	says said tells told went goes go get got gets gave gives given give make makes uses use used using`)

// corpus is the distinct texts, as terms. Texts with the same words are one, so
// that a reason which a check repeats a thousand times does not outweigh the rest.
type corpus struct {
	// positions says where each distinct text came, and terms what it holds.
	positions  [][]int
	terms      [][]int32
	vocabulary []term
}

// term is the forms of one word.
type term struct {
	root, spelling string
	// texts counts the distinct texts that have it.
	texts int
}

func newCorpus(texts []string) *corpus {
	positions := map[string][]int{}
	for i, text := range texts {
		key := strings.Join(words(text), " ")
		positions[key] = append(positions[key], i)
	}
	c := new(corpus)
	termOfWord, termOfRoot := map[string]int32{}, map[string]int32{}
	for _, key := range slices.Sorted(maps.Keys(positions)) {
		var terms []int32
		for word := range strings.FieldsSeq(key) {
			id, known := termOfWord[word]
			if !known {
				r := root(word)
				id, known = termOfRoot[r]
				if !known {
					id = int32(len(c.vocabulary))
					c.vocabulary = append(c.vocabulary, term{root: r, spelling: word})
				}
				termOfWord[word], termOfRoot[r] = id, id
			}
			if !slices.Contains(terms, id) {
				terms = append(terms, id)
				c.vocabulary[id].texts++
			}
		}
		c.positions, c.terms = append(c.positions, positions[key]), append(c.terms, terms)
	}
	return c
}

// mostWords bounds what is read of a text: a note makes its point early.
const mostWords = 50

// words returns a text's words in lower case, less numbers and words that say
// nothing. Scripts without spaces give each pair of neighbouring characters.
func words(text string) (kept []string) {
	text = strings.ReplaceAll(strings.ToLower(norm.NFKC.String(text)), "’", "'")
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) && r != '\'' }) {
		word = strings.TrimSuffix(strings.Trim(word, "'"), "'s")
		switch {
		case len(kept) >= mostWords:
			return kept[:mostWords]
		case strings.ContainsFunc(word, unspaced):
			runes := []rune(word)
			for i := range len(runes) - 1 {
				kept = append(kept, string(runes[i:i+2]))
			}
		case len(word) > 1 && !strings.Contains(word, "'") && !english.IsStopWord(word) && !slices.Contains(fillers, word):
			kept = append(kept, word)
		}
	}
	return kept[:min(len(kept), mostWords)]
}

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// root joins the forms of a word. A stem that is not known to be English is cut
// short, which joins most of the endings of other languages.
func root(word string) string {
	stem := english.Stem(word, true)
	if packedMeaning(stem) != "" {
		return stem
	}
	runes := []rune(stem)
	return string(runes[:min(len(runes), rootLength)])
}

// telling returns up to four words that many of the texts have and few others do.
func (c *corpus) telling(members []int) (words []string) {
	counts := map[int32]float64{}
	var terms []int32
	for _, i := range members {
		for _, term := range c.terms[i] {
			counts[term]++
			if counts[term] == float64(min(2, len(members))) {
				terms = append(terms, term)
			}
		}
	}
	score := func(term int32) float64 { return counts[term] * counts[term] / float64(c.vocabulary[term].texts) }
	slices.SortStableFunc(terms, func(a, b int32) int { return cmp.Compare(score(b), score(a)) })
	for _, term := range terms[:min(4, len(terms))] {
		words = append(words, c.vocabulary[term].spelling)
	}
	return words
}
