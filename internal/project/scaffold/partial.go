package scaffold

import (
	"cmp"
	"slices"
	"strings"
)

// This file recognises results that were saved without their inputs or their outputs.

// holdsResults reports whether the rows were graded, and so are more than cases.
func (l *layout) holdsResults() bool {
	return l.classifies || len(l.verdicts) > 0 || l.find(func(c *column) bool {
		describesCase := c.mentions(expectationWords) && !c.mentions(checkWords) || c.mentions(labelWords) || c.mentions([]string{"min", "max"}) ||
			slices.Contains(referenceNames, c.key()) || c.isInData() || c.isSetting()
		return !describesCase && (c.looksGraded() || l.namedAsResults && (c.holdsVerdicts() || c.holdsNumbers()))
	}) != nil
}

// looksGraded reports whether a column's name or words show that it holds verdicts or scores.
func (c *column) looksGraded() bool {
	if _, worded := wordedVerdicts(c); worded && c.saysPassOrFail() {
		return true
	}
	return c.holdsVerdicts() && (c.mentions(verdictEndings) || c.mentions([]string{"result", "verdict", "hit", "success", "reward"})) ||
		c.holdsProbabilities() && (c.namesQuality() || c.mentions(measureWords)) ||
		c.holdsNumbers() && c.mentions([]string{"score", "latency", "elapsed", "rank"})
}

// replaceMissingInput lets whatever tells the cases apart stand for inputs that the file lacks.
func (l *layout) replaceMissingInput() {
	// Such a column is a remark on some results, and would drop the others.
	isOftenEmpty := l.input != nil && 5*l.input.filled < 4*l.rows && l.holdsResults()
	// The only text in a file of results is as likely to be what came back.
	mayBeReply := l.input != nil && l.input.key() == "message" && !l.recorded()
	if l.input != nil && !isOftenEmpty && !mayBeReply {
		return
	}
	name := l.findCaseName()
	if name == nil && !mayBeReply {
		name = l.find(l.tellsCasesApart)
	}
	if name == nil {
		return
	}
	if mayBeReply {
		l.output = l.input
	} else if isOftenEmpty {
		l.taken[l.input], l.leftOut[l.input] = false, "too often empty to be the input"
	}
	if name == l.fields["id"] {
		delete(l.fields, "id")
	}
	l.input, l.lacksInputs = l.claim(name), true
	// Question 1 of one dataset is not question 1 of another.
	l.scope = l.takeFirst(func(c *column) bool {
		isNamedSo := slices.Contains(scopeNames, strings.TrimSuffix(c.key(), "_name"))
		return isNamedSo && c.filled == l.rows && c.variable != "" && name.variable != "" &&
			l.countDistinct([]*column{c, name}) > l.countDistinct([]*column{name})
	})
}

// gradesRowsWithoutInput reports whether leaving out the rows that have no input would change a pass rate.
func (l *layout) gradesRowsWithoutInput() bool {
	for _, c := range l.criteria {
		for row := range min(l.rows, sampledRows) {
			grades := cmp.Or(c.judge, c.labels)
			if grades != nil && grades.parts == nil && l.input.cell(row) == "" && l.verdictAt(grades, row).Decided() {
				return true
			}
		}
	}
	return false
}

// findCaseName returns a column that is named like the cases' names or IDs, or nil.
func (l *layout) findCaseName() *column {
	isWhole := func(c *column) bool { return c.filled == l.rows }
	isID := func(c *column) bool {
		return isWhole(c) && strings.HasSuffix(c.lastKey, "_id") && !c.mentions(slices.Concat(systemNames, repetitionWords, referenceWords, []string{"user"}))
	}
	return cmp.Or(l.findNamed(caseNames, isWhole), l.fields["id"], l.find(isID))
}

// tellsCasesApart reports whether no system has two rows with one value of a column.
// A category would merge its rows into one case.
func (l *layout) tellsCasesApart(c *column) bool {
	mayName := c.holdsText() || c.holdsNumbers() && c.isSetting()
	if !mayName || c.filled < l.rows || len(c.distinct) < 2 || c.mentions(systemNames) {
		return false
	}
	// Short names beside numbers alone may be a summary, with a row for each system.
	if c.holdsShortValues() && !l.recorded() && l.find(spellsVerdicts) == nil {
		return false
	}
	systems := l.systemsBeside(c)
	if slices.ContainsFunc(systems, func(system *column) bool { return len(system.distinct) > len(c.distinct) }) {
		return false // they may be the cases, and this the system
	}
	repeat := cmp.Or(l.fields["repeat"], l.findNamed(repeatNames, isFilled))
	return l.countDistinct(append(systems, c, repeat)) == min(l.rows, sampledRows)
}

func spellsVerdicts(c *column) bool { return c.saysPassOrFail() || c.holdsVerdicts() && c.numbers == 0 }
