package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
)

var (
	predictionWords = strings.Fields("prediction predicted pred predict")
	trueClassWords  = strings.Fields("label labels reference true truth gold expected actual target class")
	// classNames name the true class only beside a prediction.
	classNames = strings.Fields("category intent sentiment y")
	// raterWords mark a label as an opinion of the output.
	raterWords = append([]string{"judge"}, personWords...)
)

// guessClasses looks for a column of predicted classes and one of true classes.
func (l *layout) guessClasses() {
	predicted := l.output
	if predicted == nil {
		predicted = l.find(func(c *column) bool {
			return c.mentions(predictionWords) && holdsClasses(c) && !c.mentions(asideWords) && !c.holdsProbabilities()
		})
	}
	if predicted == nil { // any output will do, if it shares its values with a label
		predicted = l.find(func(c *column) bool { return slices.Contains(outputNames, c.key()) && c.key() != "answer" })
	}
	if predicted == nil || !holdsClasses(predicted) {
		return
	}
	subject := slices.DeleteFunc(slices.Clone(predicted.words), func(w string) bool { return slices.Contains(predictionWords, w) })
	mayBeTruth := func(c *column) bool {
		named := c.mentions(trueClassWords) || slices.Contains(classNames, c.key()) || slices.Equal(words(c.lastKey), subject)
		return c != predicted && named && !c.mentions(raterWords) && !c.mentions(predictionWords) && holdsClasses(c) && (c.mentions([]string{"label", "class"}) || l.recursAcrossCases(c))
	}
	bothTwoWay := func(c *column) bool {
		return c.holdsVerdicts() && predicted.holdsVerdicts() && predicted.mentions(predictionWords)
	}
	if truth := l.takeFirst(func(c *column) bool { return mayBeTruth(c) && (sharesClasses(c, predicted) || bothTwoWay(c)) }); truth != nil {
		l.spellsTruthTwoWays = bothTwoWay(truth) && !sharesClasses(truth, predicted)
		l.fields["reference"], l.classifies = truth, true
		l.takePredictions(predicted, truth)
	}
}

// takePredictions makes an arm of each column of predictions, if there are several.
func (l *layout) takePredictions(first, truth *column) {
	var systems []wideSystem
	for _, c := range l.columns {
		predicts := c.mentions(predictionWords) && holdsClasses(c) && !c.holdsProbabilities() && !c.mentions(verdictEndings) && sharesClasses(c, truth)
		if l.output == nil && l.isFree(c) && c.variable != "" && predicts {
			own := slices.DeleteFunc(slices.Clone(c.words), func(w string) bool { return slices.Contains(predictionWords, w) || w == "label" })
			systems = append(systems, wideSystem{name: c.title, words: own, output: c})
		}
	}
	if len(systems) < 2 {
		l.output = l.claim(first)
		return
	}
	for _, system := range systems {
		l.claim(system.output)
	}
	l.wide = systems
}

// recursAcrossCases tells classes from short answers, which recur only when a question does.
func (l *layout) recursAcrossCases(c *column) bool {
	if len(c.distinct) > maxSystems { // too many to have been counted
		return !c.mentions(outputWords) && c.mentions(classNames)
	}
	cases := l.rows
	if l.input != nil && len(l.input.distinct) <= maxSystems {
		cases = len(l.input.distinct)
	}
	return cases > len(c.distinct)+len(c.distinct)/2
}

func holdsClasses(c *column) bool { return c.holdsShortValues() && c.lists == 0 }

// sharesClasses reports whether at least half of the values of one column are in the other.
func sharesClasses(a, b *column) bool {
	shared := 0
	for _, value := range a.distinct {
		if slices.ContainsFunc(b.distinct, func(other evidence.Value) bool { return className(other) == className(value) }) {
			shared++
		}
	}
	return 2*shared >= min(len(a.distinct), len(b.distinct))
}

// className takes 1.0 for 1, since pandas writes whole numbers so in a column with gaps.
func className(value evidence.Value) string { return strings.TrimSuffix(plainWord(value), ".0") }

// classAt spells a row's class as [layout.valuesOf] does, but for letter case.
func (l *layout) classAt(c *column, row int) string {
	if l.spellsTruthTwoWays {
		return l.verdictAt(c, row).String()
	}
	return className(evidence.Text(c.cell(row)))
}

// valuesOf reads a column of outputs or references, with each class spelled one way.
func (l *layout) valuesOf(c *column) ingest.Column {
	if l.spellsTruthTwoWays && c.variable != "" {
		var truths []string
		for _, value := range c.distinct {
			if verdictWord(value) == evidence.Pass {
				truths = append(truths, literal(value, c.untyped))
			}
		}
		return ingest.Column{Expr: fmt.Sprintf(`%s == nil ? "" : string(%[1]s in [%s])`, c.variable, strings.Join(truths, ", "))}
	}
	hasPoint := slices.ContainsFunc(c.distinct, func(v evidence.Value) bool { return className(v) != plainWord(v) })
	if l.classifies && hasPoint && c.holdsNumbers() && c.variable != "" {
		return ingest.Column{Expr: fmt.Sprintf(`%s == nil ? "" : string(%[1]s * 1)`, c.variable)}
	}
	return ingest.Column{Name: c.name}
}

func plainWord(value evidence.Value) string {
	return strings.ToLower(strings.TrimSpace(value.String()))
}

// longestText returns the free column that is likeliest to be what was classified.
func (l *layout) longestText() (longest *column) {
	for _, c := range l.columns {
		isOwn := c.holdsText() && len(c.distinct) > min(l.rows/2, maxSystems)
		if l.isFree(c) && isOwn && !c.mentions(asideWords) && (longest == nil || c.length > longest.length) {
			longest = c
		}
	}
	return longest
}
