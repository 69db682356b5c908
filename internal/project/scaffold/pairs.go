package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// This file recognises what was expected and what came back, where the names are not the usual ones.

var (
	wantedWords = strings.Fields("expected gold golden true gt reference")
	gotWords    = strings.Fields("actual detected predicted pred generated got")
)

// namesOnlyAnswer reports whether a name says whose answer a column holds, and nothing about
// that answer: true_answer, but not answer_f1. Numbers under such a name measure nothing.
func (c *column) namesOnlyAnswer() bool {
	answers := slices.Concat(outputWords, []string{"label", "class", "gold", "target", "truth", "actual", "y"})
	known := slices.Concat(answers, producerWords, referenceWords, []string{"value", "ground", "extracted", "parsed"})
	return !c.isUnder(scoreHolders) && c.mentions(answers) && !slices.Contains(verdictEndings, c.lastWord()) &&
		!slices.ContainsFunc(c.words, func(w string) bool { return !slices.Contains(known, w) })
}

func (c *column) mayHoldAnswers() bool {
	return c.holdsText() || c.holdsNumbers() && !c.holdsProbabilities() && c.namesOnlyAnswer()
}

// subjectBeside returns the rest of a name that has one of the words, or else "".
func (c *column) subjectBeside(marks []string) string {
	if !c.mentions(marks) {
		return ""
	}
	return strings.Join(slices.DeleteFunc(slices.Clone(c.words), func(w string) bool { return slices.Contains(marks, w) }), "_")
}

// isPair reports whether two columns are named as expected_route and actual_route are.
func isPair(wanted, got *column) bool {
	subject := wanted.subjectBeside(wantedWords)
	return subject != "" && subject == got.subjectBeside(gotWords)
}

// isInPair is false for a score that is set against the one that was hoped for.
func (l *layout) isInPair(c *column) bool {
	return !c.namesQuality() && !c.mentions(measureWords) &&
		slices.ContainsFunc(l.columns, func(other *column) bool { return isPair(c, other) || isPair(other, c) })
}

// criteriaFromPairs compares each pair of columns that hold the same few values. That needs no guess
// at which value is good. A file with grades of its own, read or not, is left to those.
func (l *layout) criteriaFromPairs() {
	if !l.recorded() || len(l.criteria)+len(l.wide) > 0 || l.classifies {
		return
	}
	var pairs [][2]*column
	for _, wanted := range l.columns {
		if !l.isFree(wanted) || !wanted.mentions(wantedWords) {
			continue
		}
		for _, got := range l.columns {
			if (l.isFree(got) || slices.Contains(l.judges, got)) && isPair(wanted, got) && l.canCompare(wanted, got) {
				pairs = append(pairs, [2]*column{wanted, got})
			}
		}
	}
	isPaired := func(c *column) bool {
		return slices.ContainsFunc(pairs, func(pair [2]*column) bool { return slices.Contains(pair[:], c) })
	}
	if slices.ContainsFunc(l.unreadGrades(), func(c *column) bool { return !isPaired(c) }) {
		return
	}
	l.judges = slices.DeleteFunc(l.judges, isPaired)
	for _, pair := range pairs {
		l.addComparison(pair[0], pair[1])
	}
}

// canCompare reports whether two columns fill every row from one set of classes, each spelled one way.
func (l *layout) canCompare(wanted, got *column) bool {
	holdsFewClasses := func(c *column) bool {
		return c.variable != "" && c.filled == l.rows && holdsClasses(c) && len(c.distinct) <= maxSystems && (c.numbers == 0 || c.holdsVerdicts())
	}
	if !holdsFewClasses(wanted) || !holdsFewClasses(got) || !wanted.repeats {
		return false
	}
	spellings := map[string]evidence.Value{}
	for _, value := range slices.Concat(wanted.distinct, got.distinct) {
		class := bareWord(value)
		if outcome := verdictWord(value); outcome.Decided() && wanted.holdsVerdicts() {
			class = outcome.String()
		}
		if earlier, seen := spellings[class]; seen && earlier != value {
			return false
		}
		spellings[class] = value
	}
	return wanted.holdsVerdicts() == got.holdsVerdicts() && sharesClasses(wanted, got)
}

// addComparison makes a criterion of a column that stands for both.
func (l *layout) addComparison(wanted, got *column) {
	name := wanted.subjectBeside(wantedWords) + "_as_expected"
	both := &column{name: name, shown: wanted.name + ", " + got.name, parts: map[string]*column{"wanted": wanted, "got": got}}
	both.entitle([]string{name})
	delete(l.leftOut, got)
	l.claim(wanted)
	l.claim(got)
	l.verdicts[both] = verdictReading{
		expr:        wanted.variable + " == " + got.variable,
		explanation: fmt.Sprintf("PASS where %q equals %q", got.name, wanted.name),
	}
	l.columns, l.judges = append(l.columns, both), append(l.judges, l.claim(both))
	l.criteria = append(l.criteria, criterion{name: l.names.unique(name), judge: both})
}
