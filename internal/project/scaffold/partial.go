package scaffold

import (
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

// takeNameAsInput lets whatever tells the cases apart stand for inputs that the file lacks.
func (l *layout) takeNameAsInput() {
	isWhole := func(c *column) bool { return c.filled == l.rows }
	if l.input = l.take(caseNames, isWhole); l.input == nil {
		l.input = l.fields["id"]
		delete(l.fields, "id")
	}
	mayNameCase := func(c *column) bool {
		return isWhole(c) && !c.mentions(slices.Concat(systemNames, remarkWords, referenceWords, []string{"user", "error"}))
	}
	if l.input == nil {
		l.input = l.takeFirst(func(c *column) bool {
			return mayNameCase(c) && strings.HasSuffix(c.lastKey, "_id") && !c.mentions(repetitionWords)
		})
	}
	if l.input == nil {
		l.input = l.takeFirst(func(c *column) bool {
			return mayNameCase(c) && (c.holdsText() || c.holdsNumbers() && c.isSetting()) && l.tellsCasesApart(c)
		})
	}
	l.lacksInputs = l.input != nil
}

// tellsCasesApart reports whether no system has two rows with one value of a column.
// A category would merge its rows into one case.
func (l *layout) tellsCasesApart(c *column) bool {
	columns := []*column{c}
	for _, other := range l.columns {
		if other.mentions(slices.Concat(systemNames, repeatNames)) && other.repeats && namesSystems(other) {
			columns = append(columns, other)
		}
	}
	return len(c.distinct) > 1 && l.countDistinct(columns) == min(l.rows, sampledRows)
}
