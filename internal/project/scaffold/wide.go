package scaffold

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// wideSystem is one system of a file that gives each a column of outputs, such
// as answer_small and answer_large.
type wideSystem struct {
	name string
	// words are in the names of the system's own columns.
	words  []string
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
		systems = append(systems, wideSystem{name: strings.Join(own, ""), words: own, output: c})
	}
	// Beside answers in sentences, a column of a few recurring words describes them.
	if slices.ContainsFunc(systems, func(s wideSystem) bool { return !s.output.holdsShortValues() }) {
		systems = slices.DeleteFunc(systems, func(s wideSystem) bool {
			return s.output.holdsShortValues() && s.output.repeats && len(s.output.distinct) <= maxSystems
		})
	}
	hasAnswer := l.find(func(c *column) bool { return c.key() == "answer" }) != nil
	if len(systems) < 2 || l.gradesOneSystem(systems) || hasAnswer && slices.ContainsFunc(systems, func(s wideSystem) bool { return !s.output.holdsText() }) {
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
		l.criteria = []criterion{{name: l.names.unique(wideCriterion)}}
	}
}

// leaveOutJudgesReplies finds columns such as gpt4_reply, beside a plain answer and verdicts named gpt4.
// They are what a judge said of the answer, and no system's outputs.
func (l *layout) leaveOutJudgesReplies() {
	if l.findNamed([]string{"answer"}, isFilled) == nil {
		return
	}
	for _, c := range l.columns {
		last := len(c.words) - 1
		if last < 1 || !c.holdsText() || !slices.Contains(answerWords, c.words[last]) {
			continue
		}
		if l.findNamed([]string{strings.Join(c.words[:last], "_")}, (*column).holdsVerdicts) != nil {
			l.leftOut[c] = "remarks"
		}
	}
}

// gradesOneSystem reports whether the rows are graded, and never for one of the systems. Then the
// columns are forms of one answer, as raw_output and parsed_answer are.
func (l *layout) gradesOneSystem(systems []wideSystem) bool {
	isGraded := func(c *column) bool { return (c.holdsVerdicts() || c.holdsNumbers()) && c.namesQuality() }
	owners := map[string]bool{}
	for _, c := range l.columns {
		if owner, _ := ownerOf(c, systems); owner != "" && (c.holdsVerdicts() || c.holdsNumbers()) {
			owners[owner] = true
		}
	}
	return len(owners) < 2 && l.find(isGraded) != nil
}

// ownerOf returns the system that has the most of a column's name, and the rest of that name.
func ownerOf(c *column, systems []wideSystem) (owner string, rest []string) {
	for _, s := range systems {
		for at := 0; len(s.words) > 0 && at+len(s.words) <= len(c.words); at++ {
			others := slices.Concat(c.words[:at], c.words[at+len(s.words):])
			if slices.Equal(c.words[at:at+len(s.words)], s.words) && len(others) > 0 && (owner == "" || len(others) < len(rest)) {
				owner, rest = s.name, others
			}
		}
	}
	return owner, rest
}

// joinScores makes one column of each verdict or score that the systems have a column each for,
// such as accuracy of small_accuracy and large_accuracy.
func (l *layout) joinScores() {
	joined := map[string]*column{}
	for _, c := range slices.Clone(l.columns) {
		_, worded := wordedVerdicts(c)
		if !l.isFree(c) || !c.holdsVerdicts() && !c.holdsNumbers() && !worded {
			continue
		}
		owner, rest := ownerOf(c, l.wide)
		name := strings.Join(rest, "_")
		if owner == "" || joined[name] != nil && joined[name].parts[owner] != nil {
			l.leftOut[c] = "its name does not say which arm it is about"
			continue
		}
		whole := joined[name]
		if whole == nil {
			whole = &column{name: name, variable: variableFor(name), untyped: c.untyped, parts: map[string]*column{}}
			whole.entitle([]string{name})
			joined[name], l.columns = whole, append(l.columns, whole)
		}
		whole.parts[owner] = c
	}
	for _, whole := range joined {
		l.fillJoined(whole)
	}
}

// fillJoined counts the parts' cells, one system after another, if every system has a part.
func (l *layout) fillJoined(whole *column) {
	var names []string
	for i, system := range l.wide {
		part := l.claim(whole.parts[system.name])
		if part == nil {
			l.leftOut[whole] = "only some arms have it"
			continue
		}
		names = append(names, part.name)
		for row, cell := range part.cells {
			whole.count(i*l.rows+row, evidence.Text(cell), evidence.Text(cell))
		}
	}
	whole.shown = strings.Join(names, ", ")
}

// scoresOf pairs each joined column that is used with the system's own part of it.
func (l *layout) scoresOf(system wideSystem) (scores []pair) {
	for _, c := range l.columns {
		if part := c.parts[system.name]; part != nil && l.taken[c] {
			scores = append(scores, pair{c.name, part.name})
		}
	}
	return scores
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
