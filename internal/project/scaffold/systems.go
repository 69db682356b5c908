package scaffold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

func (l *layout) guessSystems() {
	for _, c := range l.systemsBeside(l.input) {
		l.systems = append(l.systems, l.claim(c))
	}
}

// systemsBeside finds the columns that say which system gave a row. One goes by its name. Any
// other must explain why inputs come again, since one rate for them all would describe no system.
func (l *layout) systemsBeside(input *column) (systems []*column) {
	suits := func(c *column) bool { return c != input && c.filled == l.rows && c.variable != "" && namesSystems(c) }
	if named := l.findNamed(systemNames, suits); named != nil {
		systems = append(systems, named)
	}
	// Which values of two columns go together is known only of the rows that were kept.
	for input != nil && len(l.wide) == 0 && (len(systems) == 0 || l.rows <= sampledRows) {
		cases := l.countDistinct(append(slices.Clone(systems), input))
		next := l.find(func(c *column) bool {
			if !suits(c) || slices.Contains(systems, c) {
				return false
			}
			if (c.mentions(repetitionWords) || l.describesResult(c)) && !l.completesDesign(c, append(slices.Clone(systems), input)) {
				return false
			}
			more := append(slices.Clone(systems), c)
			// Nearly every case comes with nearly every value.
			return 5*l.countDistinct(append(more, input)) >= 4*cases*len(c.distinct) && l.countDistinct(more) <= maxSystems
		})
		if next == nil {
			break
		}
		systems = append(systems, next)
	}
	return systems
}

// completesDesign reports whether the rows show that a column names systems, whatever its own name suggests:
// each case has each of its values exactly once, or once for each number of a counter of repeats.
// With no counter that may be chance, or repeats, so the column must also be called a label.
func (l *layout) completesDesign(c *column, known []*column) bool {
	holdsVerdict := slices.ContainsFunc(c.distinct, func(v evidence.Value) bool { return verdictWord(v).Valid() })
	if !c.holdsText() || holdsVerdict || c.mentions(slices.Concat(personWords, predictionWords, referenceWords, []string{"judge", "status"})) {
		return false
	}
	counter := cmp.Or(l.fields["repeat"], l.find(func(other *column) bool {
		return other.holdsNumbers() && other.mentions(repetitionWords) && other.repeats && len(other.distinct) > 1 &&
			!other.mentions(measureWords) && !other.mentions([]string{"date", "timestamp"})
	}))
	if counter == nil && c.lastWord() != "label" {
		return false
	}
	known = append(known, counter)
	rows := min(l.rows, sampledRows)
	return l.countDistinct(known)*len(c.distinct) == rows && l.countDistinct(append(known, c)) == rows
}

// describesResult reports whether a column may hold what came of a row, which must not divide the rows into arms.
func (l *layout) describesResult(c *column) bool {
	_, worded := wordedVerdicts(c)
	if c.holdsVerdicts() || c.holdsNumbers() {
		return !c.mentions(strings.Fields("use with enabled temperature k size shots version"))
	}
	return worded || c.mentions(slices.Concat(labelWords, fillerWords, predictionWords, strings.Fields("id status verdict error reason expected got actual")))
}

// countDistinct counts the combinations of the columns' values in the sampled rows.
func (l *layout) countDistinct(columns []*column) int {
	seen := map[string]bool{}
	for row := range min(l.rows, sampledRows) {
		var key strings.Builder
		for _, c := range columns {
			key.WriteString(c.cell(row) + "\x00")
		}
		seen[key.String()] = true
	}
	return len(seen)
}

func namesSystems(c *column) bool {
	const longestName = 80 // anything longer is a system prompt
	for _, value := range c.distinct {
		if text := value.String(); len(text) > longestName || !value.IsText() && strings.ContainsAny(text, "[{") {
			return false
		}
	}
	return len(c.distinct) > 1 && len(c.distinct) <= maxSystems
}

// arms pairs the name of each system with the filter for its rows.
func (l *layout) arms(stem string) (arms []pair) {
	names := namer{"baseline": true}
	if len(l.systems) == 0 {
		return []pair{{names.unique(stem), l.where("")}}
	}
	for _, values := range l.combinations() {
		var parts, tests []string
		for i, c := range l.systems {
			part := values[i].String()
			if i > 0 && !c.holdsText() {
				part = c.title + "-" + part
			}
			parts, tests = append(parts, part), append(tests, c.variable+" == "+literal(values[i], c.untyped))
		}
		arms = append(arms, pair{names.unique(strings.Join(parts, "-")), l.where(strings.Join(tests, " && "))})
	}
	return arms
}

// combinations lists the values of the systems' columns that some row has together.
func (l *layout) combinations() (found [][]evidence.Value) {
	if len(l.systems) == 1 {
		return slices.Collect(slices.Chunk(l.systems[0].distinct, 1))
	}
	for row := range l.rows {
		var values []evidence.Value
		for _, c := range l.systems {
			values = append(values, c.distinct[slices.IndexFunc(c.distinct, func(v evidence.Value) bool { return cellOf(v) == c.cell(row) })])
		}
		if !slices.ContainsFunc(found, func(other []evidence.Value) bool { return slices.Equal(other, values) }) {
			found = append(found, values)
		}
	}
	return found
}
