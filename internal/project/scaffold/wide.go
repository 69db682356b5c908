package scaffold

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// wideSystem is one system of a file that gives each a column of outputs, such
// as answer_small and answer_large.
type wideSystem struct {
	name   string
	output *column
	// labels is the system's own column of passes and fails, or nil.
	labels *column
}

// labelledBy takes labels for a model's unless their column's name suggests a person.
func (s wideSystem) labelledBy() evidence.Source {
	if s.labels != nil && s.labels.mentions(labelWords) {
		return evidence.ByPerson
	}
	return evidence.ByModel
}

// wideCriterion is what the systems' labels are taken to answer.
const wideCriterion = "correct"

// guessWide needs two systems at least: one such column could be anything.
func (l *layout) guessWide() {
	var systems []wideSystem
	for _, c := range l.columns {
		own := slices.DeleteFunc(slices.Clone(c.words), func(w string) bool { return slices.Contains(answerWords, w) })
		if !l.isFree(c) || c.variable == "" || c.lists+c.objects == c.filled || c.holder != "" || c.holdsVerdicts() || c.holdsNumbers() && c.mentions(qualityWords) ||
			c.holdsProbabilities() || len(own) == 0 || len(own) == len(c.words) ||
			c.mentions(referenceWords) || c.mentions(asideWords) {
			continue
		}
		systems = append(systems, wideSystem{name: strings.Join(own, ""), output: c})
	}
	// Beside answers in sentences, a column of a few recurring words describes them.
	if slices.ContainsFunc(systems, func(s wideSystem) bool { return !s.output.holdsShortValues() }) {
		systems = slices.DeleteFunc(systems, func(s wideSystem) bool { return s.output.holdsShortValues() && s.output.repeats })
	}
	hasAnswer := l.find(func(c *column) bool { return c.key() == "answer" }) != nil
	// One verdict on a whole row is about one system.
	if len(systems) < 2 || l.find((*column).isOverallVerdict) != nil || hasAnswer && slices.ContainsFunc(systems, func(s wideSystem) bool { return !s.output.holdsText() }) {
		return
	}
	for i, system := range systems {
		l.taken[system.output] = true
		for _, c := range l.columns {
			if c.holdsVerdicts() && len(c.words) > 1 && c.mentions([]string{"human", "manual", "label", "judge"}) && !c.mentions([]string{"llm", "auto"}) &&
				(strings.Join(c.words[1:], "") == system.name || strings.Join(c.words[:len(c.words)-1], "") == system.name) {
				systems[i].labels, l.taken[c] = c, true
				break
			}
		}
	}
	l.wide = systems
	if slices.ContainsFunc(systems, func(s wideSystem) bool { return s.labels != nil }) {
		l.criteria = []criterion{{name: wideCriterion}}
	}
}

// answerWords stand beside a system's name. In actual_status and actual_tools, the other word is no system's.
var answerWords = strings.Fields("output outputs response completion prediction reply generation answer")

// qualityWords name a score of an output, and not a system.
var qualityWords = slices.Concat(measureWords, strings.Fields("correctness quality accuracy completeness words chars s sec"))

// filter keeps the rows that the system answered. It is empty if that is all of them.
func (s wideSystem) filter(rows int) string {
	if s.output.filled == rows {
		return ""
	}
	return s.output.variable + " != nil"
}
