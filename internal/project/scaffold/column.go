package scaffold

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/celltype"
)

// column counts the kinds of value in a column, or in one place inside a column.
type column struct {
	// name is a JSONPath if there is a parent.
	name   string
	parent *column
	// shown replaces a name that is too long to read.
	shown    string
	children []*column
	// variable stands for the column in an expression. It is empty if nothing can.
	variable string
	// holder is the key of what the column is kept under, as inputs for inputs.query,
	// and title is the rest of its name.
	holder, title string
	words         []string
	// lastKey is the key of the name's last part, as grounded for hallucination.grounded.
	lastKey string

	filled, outcomes, decided, numbers, fractions, lists, objects int
	// length is the sum of the values' lengths.
	length int
	// distinct stops growing once it has more than maxSystems values.
	distinct []evidence.Value
	// repeats is set once one of the first values has come again.
	repeats bool
	untyped bool
	// cells has [cellOf] the value in each of the first sampledRows rows, so that columns can be checked against each other.
	cells []string
	// parts is set for a column that stands for several: one of each system's, by the systems' names, or a pair that is compared.
	parts map[string]*column
}

// cellOf is a value's text, or a hash of it if it is long.
func cellOf(value evidence.Value) string { return shortened(strings.TrimSpace(value.String())) }

var cellSeed = maphash.MakeSeed()

func shortened(text string) string {
	const longest = 40
	if len(text) > longest {
		return "#" + strconv.FormatUint(maphash.String(cellSeed, text), 16)
	}
	return strings.Clone(text)
}

// cell is empty where the row has no value, or is past the sample.
func (c *column) cell(row int) string {
	if c == nil || row >= len(c.cells) {
		return ""
	}
	return c.cells[row]
}

// entitle names the column after the keys that lead to it.
func (c *column) entitle(keys []string) {
	holders := slices.Concat(inputHolders, outputHolders, referenceHolders, scoreHolders)
	if len(keys) > 1 && slices.Contains(holders, keyOf(keys[0])) {
		c.holder, keys = keyOf(keys[0]), keys[1:]
	}
	if len(keys) > 1 && strings.Contains(keys[1], keys[0]) { // as in relevance.relevance_result
		keys = keys[1:]
	}
	c.title = strings.Join(keys, ".")
	c.words, c.lastKey = words(c.title), keyOf(keys[len(keys)-1])
}

// path is the column's JSONPath.
func (c *column) path() string {
	if c.parent == nil {
		return "$" + pathStep(c.name)
	}
	return c.name
}

func (c *column) key() string { return strings.Join(c.words, "_") }

func (c *column) lastWord() string {
	if len(c.words) == 0 {
		return ""
	}
	return c.words[len(c.words)-1]
}

func (c *column) isUnder(holders []string) bool { return slices.Contains(holders, c.holder) }

// isAbout is [column.mentions] for the last part of the name, unless that only says "score".
func (c *column) isAbout(wanted []string) bool {
	if slices.Contains([]string{"score", "value", "result", "detected", "flag"}, c.lastKey) {
		return c.mentions(wanted)
	}
	return slices.ContainsFunc(words(c.lastKey), func(w string) bool { return slices.Contains(wanted, w) })
}

// isInData reports whether a column is inside what the application was given or used.
func (c *column) isInData() bool {
	root := c
	for root.parent != nil {
		root = root.parent
	}
	return root != c && root.mentions(dataWords) && !root.mentions([]string{"choice", "correctness", "accuracy", "metrics"})
}

func (c *column) mentions(wanted []string) bool {
	return slices.ContainsFunc(c.words, func(w string) bool { return slices.Contains(wanted, w) })
}

// count takes a row's cell, and the same with any list or object in it read.
func (c *column) count(row int, value, unpacked evidence.Value) {
	text := strings.TrimSpace(value.String())
	if celltype.IsMissing(text) {
		return
	}
	if row >= len(c.cells) && row < sampledRows {
		c.cells = append(c.cells, make([]string, row-len(c.cells))...)
		c.cells = append(c.cells, shortened(text))
	}
	c.filled++
	c.length += len(text)
	if slices.Contains(c.distinct, value) {
		c.repeats = true
	} else if len(c.distinct) <= maxSystems {
		c.distinct = append(c.distinct, value)
	}
	switch {
	case opensWith(unpacked, '['):
		c.lists++
	case opensWith(unpacked, '{'):
		c.objects++
	case len(text) <= celltype.LongestNumber:
		c.countOutcome(text)
		c.countNumber(text)
	}
}

// opensWith tells a list or an object by its bracket.
func opensWith(value evidence.Value, bracket byte) bool {
	return !value.IsZero() && !value.IsText() && value.String()[0] == bracket
}

// countOutcome and countNumber look before they parse, since building an error for every cell is slow.
func (c *column) countOutcome(text string) {
	if strings.ContainsAny(text, "23456789") {
		return
	}
	if outcome, err := evidence.ParseOutcome(text); err == nil {
		c.outcomes++
		if outcome.Decided() {
			c.decided++
		}
	}
}

func (c *column) countNumber(text string) {
	if !strings.ContainsAny(text[:1], "0123456789+-.,") {
		return
	}
	if number, err := celltype.Number(text); err == nil {
		c.numbers++
		if n := celltype.Float(number); n >= 0 && n <= 1 {
			c.fractions++
		}
	}
}

func (c *column) holdsVerdicts() bool { return c.decided > 0 && c.outcomes == c.filled }

func (c *column) holdsNumbers() bool { return c.filled > 0 && c.numbers == c.filled }

func (c *column) holdsProbabilities() bool { return c.fractions == c.filled && c.outcomes < c.filled }

// holdsText is false for numbers, verdicts, lists and objects.
func (c *column) holdsText() bool {
	return c.filled > max(c.numbers, c.outcomes, c.lists+c.objects)
}

// holdsShortValues reports whether the values are a few words each.
func (c *column) holdsShortValues() bool {
	const meanLength = 40
	return c.filled > 0 && c.objects == 0 && c.length <= meanLength*c.filled
}

func (c *column) holdsMessages() bool {
	steps, err := model.Steps(c.distinct[0])
	return err == nil && len(steps) > 0
}

func isFilled(c *column) bool { return c.filled > 0 }
