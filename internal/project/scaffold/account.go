package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// LeftOut is the role of a column that is only kept as metadata.
const LeftOut = "left out"

var fieldDetails = map[string]string{
	"group_id": "rows that are not independent", "error": "the application failed in rows that have one", "tags": "to slice the results by",
}

// guesses accounts for every column.
func (l *layout) guesses() []Guess {
	var guesses []Guess
	listed := map[*column]bool{}
	add := func(role string, c *column, detail string) {
		if c == nil {
			return
		}
		guesses, listed[c] = append(guesses, Guess{role, cmp.Or(c.shown, c.name), detail}), true
	}
	add("input", cmp.Or(l.input, l.fields["messages"]), "")
	add("input", l.scope, "tells apart cases with one ID")
	add("output", cmp.Or(l.output, l.fields["messages"]), "")
	for _, field := range otherFields {
		if c := l.fields[field]; !listed[c] {
			add(strings.TrimSuffix(field, "_id"), c, fieldDetails[field])
		}
	}
	if l.recorded() {
		l.listResults(add)
	}
	for _, c := range l.columns {
		for _, part := range c.parts {
			listed[part] = true
		}
	}
	for _, c := range l.columns {
		// What is inside a column is listed only if some of it is used.
		shown := c.parent == nil || !listed[c.parent] && l.usesPartOf(c.parent)
		if shown && !listed[c] && !l.usesPartOf(c) || !listed[c] && l.taken[c] {
			add(LeftOut, c, l.whyLeftOut(c))
		}
	}
	return guesses
}

func (l *layout) listResults(add func(role string, c *column, detail string)) {
	for _, system := range l.wide {
		add("output", system.output, "the arm "+system.name)
		add("labels", system.labels, fmt.Sprintf("a %s's answers for %s", system.labelledBy(), system.name))
	}
	for _, c := range l.systems {
		add("system", c, fmt.Sprintf("%d values, each an arm", len(c.distinct)))
	}
	for _, c := range l.criteria {
		if c.labels != nil {
			add("labels", c.labels, fmt.Sprintf("people's answers for %s, on %d of %d rows", c.name, c.labels.filled, l.rows))
		}
		add("judge", c.judge, "verdicts for "+c.name)
	}
	for _, judge := range l.judges {
		if doubt := l.leftOut[judge]; doubt != "" {
			add("other judge", judge, "not used: "+doubt)
		} else if !l.isUsed(judge) {
			add("other judge", judge, "declared, not yet used")
		}
		add("probability", l.probabilityOf(judge), "of a pass from "+judge.name)
	}
	for _, s := range l.scores {
		detail := "higher is better"
		if s.LowerIsBetter {
			detail = "lower is better"
		}
		add("metric", s.source, detail)
	}
}

func (l *layout) whyLeftOut(c *column) string {
	switch {
	case l.leftOut[c] != "":
		return l.leftOut[c]
	case !isFilled(c):
		return "empty"
	case !l.recorded() && (c.holdsVerdicts() || c.holdsNumbers()):
		return "there is no output to grade"
	case c.holdsVerdicts() && c.mentions(expectationWords):
		return "may say what was expected, and not whether it was met"
	case len(c.distinct) == 1 && c.filled == l.rows && l.rows > 1:
		return "the same in every row"
	case c.mentions(remarkWords):
		return "remarks"
	case 2*c.numbers > c.filled && c.numbers < c.filled:
		return "some cells are not numbers"
	case c.lists+c.objects > 0:
		return "lists or objects"
	}
	return "no known name, and no verdicts or scores"
}

func (l *layout) notices() (notices []notice.Notice) {
	if len(l.otherLists) > 0 {
		notices = append(notices, notice.New(notice.Ambiguous, "", "The file has more rows, which are not read, under %s.", strings.Join(l.otherLists, ", ")).
			Advise("To read them too, copy the entry in assay.yaml and change its rows_under."))
	}
	if !l.recorded() {
		notices = append(notices, notice.New(notice.NoOutputs, "", "No column is named like an output, so the file is a dataset of cases, and the arm fake-model stands in for your application. Its rates mean nothing.").
			Advise("If it does hold outputs, delete assay.yaml and start again with %s and one of: %s.", notice.Output, strings.Join(l.columnNames(), ", ")))
	}
	if l.lacksInputs {
		notices = append(notices, notice.New(notice.Ambiguous, "", "No column is named like an input, so %q stands for it.", l.input.name).
			Advise("If one does hold the inputs, delete assay.yaml and start again with %s.", notice.Input))
	}
	if l.lacksOutputs {
		notices = append(notices, notice.New(notice.NoOutputs, "", "No column is named like an output, so only the file's own verdicts and scores are reported.").
			Advise("If one does hold the outputs, delete assay.yaml and start again with %s.", notice.Output))
	}
	if unread := l.unreadGrades(); l.recorded() && len(unread) > 0 && len(l.criteria)+len(l.wide) == 0 && !l.classifies {
		var names []string
		for _, c := range unread {
			names = append(names, strconv.Quote(cmp.Or(c.shown, c.name)))
		}
		notices = append(notices, notice.New(notice.Ambiguous, "", "There is no pass rate, since the file does not show what passes in %s.", prose.Some(names, 5)).
			Advise("For one, delete assay.yaml and start again with %s COLUMN=VALUE.", notice.Pass))
	}
	if c := l.find((*column).namesWholeCase); c != nil && len(l.criteria) > 0 && !l.leadsWithOverall() {
		notices = append(notices, notice.New(notice.Ambiguous, "", "No rate is the file's overall result, since it does not show what passes in %q.", c.name).
			Advise("For that, delete assay.yaml and start again with %s COLUMN=VALUE.", notice.Pass))
	}
	return notices
}

// rowNotes say which rows are read.
func (l *layout) rowNotes() (notes []string) {
	if key := l.source.RowsUnder; key != "" {
		notes = append(notes, fmt.Sprintf("The rows are the %d under %q.", l.rows, key))
	}
	if sheet := l.source.Sheet; sheet != "" {
		notes = append(notes, fmt.Sprintf("The rows are the %d on the sheet %q. No other sheet is read.", l.rows, sheet))
	}
	if len(l.skipped) > 0 {
		notes = append(notes, fmt.Sprintf("Totals and units are not cases, and are left out: %s.", strings.Join(l.skipped, ", ")))
	}
	if l.skipsEmptyInputs {
		notes = append(notes, fmt.Sprintf("Left out for having no input: %s.", prose.Plural(l.rows-l.input.filled, "row")))
	}
	if l.fillsInputs {
		notes = append(notes, fmt.Sprintf("Kept as one case, for having verdicts but no input: %s.", prose.Plural(l.rows-l.input.filled, "row")))
	}
	if l.fillsOutputs {
		notes = append(notes, fmt.Sprintf("Read as an empty answer, for having no output: %s.", prose.Plural(l.rows-l.output.filled, "row")))
	}
	return notes
}

func (l *layout) notes(options Options) []string {
	notes := l.rowNotes()
	if !l.recorded() {
		return notes
	}
	for _, c := range l.columns {
		if explanation := l.verdicts[c].explanation; explanation != "" && l.taken[c] && l.leftOut[c] == "" {
			notes = append(notes, fmt.Sprintf("%q is read as %s.", c.name, explanation))
		}
	}
	if c := l.contradictsAccuracy; c != nil {
		notes = append(notes, fmt.Sprintf("Comparing the output with %q does not give the verdicts in %q, so only the file's own are reported.",
			l.fields["reference"].name, cmp.Or(c.shown, c.name)))
	}
	if partial := l.partlyLabelled(); partial != nil && options.Sampling == "" {
		notes = append(notes, fmt.Sprintf("Only %d of %d rows have a label in %q, and the file cannot say how they were chosen. "+
			"They are marked sampling: handpicked, so they correct no rate in an arm that is only partly labelled. If they were drawn at random, change that to sampling: random.",
			partial.filled, l.rows, partial.name))
	}
	if l.fields["repeat"] != nil && l.input == nil {
		notes = append(notes, "Each conversation's first message is taken for its case. If trials of one task begin differently, "+
			"map input to the task's text under fields, which gives pass^k.")
	}
	for _, c := range l.columns {
		partlyOutcomes := 0 < c.outcomes && c.outcomes < c.filled && len(c.distinct) <= maxSystems && !c.holdsProbabilities()
		if l.isFree(c) && partlyOutcomes && c.mentions(slices.Concat(labelWords, judgeWords)) {
			notes = append(notes, fmt.Sprintf("%q is not used: it holds %s, which is not a pass or a fail. "+
				"Correct such cells, or read the column with an expr.", c.name, c.firstOddValue()))
		}
	}
	if slices.ContainsFunc(l.criteria, func(c criterion) bool { return l.verdicts[cmp.Or(c.judge, c.labels)].expr == "" }) {
		notes = append(notes, "True, yes, pass and 1 are read as good. For a column where they mean bad, write {expr: not COLUMN}.")
	}
	if len(l.criteria) == 0 && len(l.scores) > 0 && !l.classifies {
		notes = append(notes, "The file does not say which scores pass, so each is reported as a mean. "+
			"For a pass rate, add a criterion with judge: {recorded: {expr: COLUMN >= 0.7}}.")
	}
	return notes
}

func (c *column) firstOddValue() string {
	for _, value := range c.distinct {
		if !verdictWord(value).Valid() {
			return fmt.Sprintf("%.40q", strings.TrimSpace(value.String()))
		}
	}
	return ""
}
