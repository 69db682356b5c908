package scaffold

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// This file checks what the columns' names suggest against the rows' own values.

// agreement counts the rows by two columns' verdicts.
type agreement struct{ both, firstOnly, secondOnly, neither int }

func (l *layout) compare(first, second *column) (a agreement) {
	for row := range min(len(first.cells), len(second.cells)) {
		switch [2]evidence.Outcome{l.verdictAt(first, row), l.verdictAt(second, row)} {
		case [2]evidence.Outcome{evidence.Pass, evidence.Pass}:
			a.both++
		case [2]evidence.Outcome{evidence.Pass, evidence.Fail}:
			a.firstOnly++
		case [2]evidence.Outcome{evidence.Fail, evidence.Pass}:
			a.secondOnly++
		case [2]evidence.Outcome{evidence.Fail, evidence.Fail}:
			a.neither++
		}
	}
	return a
}

// isPositive reports whether the columns agree more often than chance would have them.
func (a agreement) isPositive() bool { return a.both*a.neither > a.firstOnly*a.secondOnly }

// isOpposite reports whether the first passes only where the second fails.
func (a agreement) isOpposite() bool { return a.both == 0 && a.firstOnly > 0 && a.secondOnly > 0 }

// doubtAbout says why a column of verdicts should not be a criterion, or returns "".
func (l *layout) doubtAbout(c *column) string {
	switch {
	case l.verdicts[c].given:
		return ""
	case !l.isGrade(c):
		return "true may not mean good"
	case l.tellsOnlyOfErrors(c):
		return "it may say only that the call got through"
	}
	for _, overall := range l.judges {
		if !l.leads(overall) || c.isOverallVerdict() || c.saysPassOrFail() {
			continue
		}
		counts := l.compare(c, overall)
		if counts.isOpposite() {
			return fmt.Sprintf("it passes only where %q fails", overall.name)
		}
		// A bare judge: false may say that no judge was asked.
		if c.topic() == "" && !c.namesQuality() && counts.secondOnly > 0 {
			return fmt.Sprintf("it may be a setting, since %q passes where it is false", overall.name)
		}
		// Finding nothing is right where there is nothing to find.
		if slices.Contains([]string{"found", "cited", "retrieved"}, c.key()) && counts.secondOnly > 0 {
			return fmt.Sprintf("it may say only what was done, since %q passes where it is false", overall.name)
		}
	}
	return ""
}

// tellsOnlyOfErrors reports whether a column named success is false only beside an error,
// and is not borne out by the other verdicts.
func (l *layout) tellsOnlyOfErrors(c *column) bool {
	if !slices.Contains([]string{"success", "ok", "completed"}, c.key()) {
		return false
	}
	for row := range c.cells {
		if l.verdictAt(c, row) == evidence.Fail && l.fields["error"].cell(row) == "" {
			return false
		}
	}
	grades := slices.DeleteFunc(slices.Clone(l.judges), func(other *column) bool { return other == c || !l.isGrade(other) })
	return len(grades) == 0 || slices.ContainsFunc(grades, func(grade *column) bool { return l.compare(c, grade).firstOnly > 0 })
}

// bearsOutLabels reports whether a column grades the output. A bare label of 1 and 0 is
// as often a class or the right answer, so a judge's verdicts must go with it.
func (l *layout) bearsOutLabels(c *column) bool {
	saysSo := l.verdicts[c].said != nil || c.saysPassOrFail() || c.mentions(personWords) || c.namesQuality()
	if c.topic() != "" && l.hasJudgeOf(c) || saysSo && l.isGrade(c) {
		return true
	}
	return c.topic() == "" && slices.ContainsFunc(l.judges, func(judge *column) bool {
		return judge.mentions(judgeWords) && l.compare(judge, c).isPositive()
	})
}

// checkAccuracy drops the criterion that compares classes, if the file has its own
// verdicts on that and none of them is the same in every row.
func (l *layout) checkAccuracy() {
	if !l.classifies || l.output == nil && len(l.wide) == 0 {
		return
	}
	for _, c := range l.criteria {
		if c.judge == nil || !l.leads(c.judge) && !c.judge.mentions(verdictEndings) {
			continue
		}
		matches := l.matchesClasses(l.output, c.judge)
		if len(l.wide) > 0 {
			matches = !slices.ContainsFunc(l.wide, func(s wideSystem) bool { return !l.matchesClasses(s.output, c.judge.parts[s.name]) })
		}
		if matches {
			l.contradictsAccuracy = nil
			return
		}
		l.contradictsAccuracy = c.judge
	}
}

func (l *layout) matchesClasses(predicted, verdicts *column) bool {
	if verdicts == nil {
		return true
	}
	for row := range verdicts.cells {
		same := l.classAt(predicted, row) == l.classAt(l.fields["reference"], row)
		if verdict := l.verdictAt(verdicts, row); verdict.Decided() && same != (verdict == evidence.Pass) {
			return false
		}
	}
	return true
}

// unreadGrades lists the columns that may grade the outputs, but are not used. Beside
// one of them, a check that init made up would be taken for the file's result.
func (l *layout) unreadGrades() (unread []*column) {
	const mostGrades = 10
	for _, c := range l.columns {
		isNamedSo := c.namesQuality() || c.mentions(slices.Concat(labelWords, judgeWords, fillerWords, badWords, []string{"status", "outcome"}))
		hasFewValues := c.holdsShortValues() && c.lists == 0 && len(c.distinct) <= mostGrades
		isUnread := l.isFree(c) || l.leftOut[c] != ""
		isLikeGrades := c.holdsVerdicts() || isNamedSo && (hasFewValues || c.numbers > 0)
		isCallStatus := c.key() == "status" && !slices.ContainsFunc(c.distinct, func(v evidence.Value) bool { return !slices.Contains(callStatuses, bareWord(v)) })
		if isUnread && isLikeGrades && !isCallStatus && !c.isInData() && !c.isSetting() && !c.mentions([]string{"name"}) && !slices.Contains(systemNames, c.key()) {
			unread = append(unread, c)
		}
	}
	return unread
}

// hasUnknownScale reports whether a column of ones and zeros may be part of a longer scale, on which
// 1 is no pass. Two of three signs must say so: its name, its having one value, and a score beside it above 1.
func (l *layout) hasUnknownScale(c *column) bool {
	if c.namesYesOrNo() {
		return false
	}
	hasOneValue := !slices.ContainsFunc(c.distinct, func(v evidence.Value) bool { return className(v) != className(c.distinct[0]) })
	besideScale := slices.ContainsFunc(l.columns, func(other *column) bool {
		return other.holdsNumbers() && other.fractions < other.filled && (other.namesDegree() || other.namesQuality()) &&
			!other.mentions(countWords) && !other.isAbout(lowerIsBetterWords) && !other.isSetting() && !other.isInData()
	})
	return c.namesDegree() && (hasOneValue || besideScale) || hasOneValue && besideScale
}

// marksMissingScores reports whether -1 is a column's only value below zero.
func (c *column) marksMissingScores() bool {
	isMark := func(cell string) bool { return cell == "-1" || cell == "-1.0" }
	return slices.ContainsFunc(c.cells, isMark) && !slices.ContainsFunc(c.cells, func(cell string) bool { return cell != "" && cell[0] == '-' && !isMark(cell) })
}
