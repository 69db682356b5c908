package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// layout is the part that each column is taken to play. Any may be nil.
type layout struct {
	*survey
	// source says how the rows are read. Its fields, filter and metadata follow from the rest.
	source ingest.Source
	// otherLists are the keys of rows in the same file that are not read.
	otherLists []string
	// namedAsResults is set if the name of the file, or of its list of rows, says that it holds results.
	namedAsResults bool

	input, output *column
	// scope is the dataset that an ID belongs to, where IDs stand for the inputs and each dataset has its own.
	scope *column
	// systems say together which arm a row belongs to.
	systems []*column
	// fields holds the columns of the other fields, by the fields' names.
	fields map[string]*column
	// wide is for a file with a column of outputs for each system.
	wide []wideSystem
	// lacksInputs and lacksOutputs are set for results that were saved without them.
	lacksInputs, lacksOutputs bool
	// classifies is set if the output and the reference name classes.
	classifies bool
	// spellsTruthTwoWays is set if one of those has 1 and 0, say, and the other true and false.
	spellsTruthTwoWays bool
	// contradictsAccuracy is a column of verdicts that comparing the classes does not give.
	contradictsAccuracy *column

	criteria []criterion
	judges   []*column
	// verdicts says how each column of labels or verdicts is read.
	verdicts map[*column]verdictReading
	scores   []score
	// names are those of the criteria and the metrics.
	names namer

	taken map[*column]bool
	// leftOut gives the reason, for a column that has one of its own.
	leftOut map[*column]string
	repairs
}

// otherFields lists the fields beside input and output, in the order that they are written.
var otherFields = strings.Fields(`reference messages group_id repeat id contexts retrieved relevant expect tags history fixtures
	participant attachments latency_ms cost_usd error captured`)

func newLayout(s *survey, source ingest.Source) *layout {
	return &layout{
		survey: s, source: source, fields: map[string]*column{}, verdicts: map[*column]verdictReading{},
		names: namer{"all": true, "expectations": true}, taken: map[*column]bool{}, leftOut: map[*column]string{},
	}
}

func (l *layout) guess(options Options) (err error) {
	if l.input, err = l.takeNamed(options.Input); err != nil {
		return err
	}
	if l.output, err = l.takeNamed(options.Output); err != nil {
		return err
	}
	if err := l.takePass(options.Pass); err != nil {
		return err
	}
	l.guessOwnFields()
	l.fields["messages"] = l.take(messagesNames, func(c *column) bool { return c.name == "messages" || c.holdsMessages() })
	if l.input == nil {
		l.guessInput()
	}
	l.guessClasses()
	if l.output == nil && !l.classifies {
		l.guessOutput()
	}
	if l.input == nil && l.classifies {
		l.input = l.claim(l.longestText())
	}
	if options.Input == "" && l.fields["messages"] == nil && (l.recorded() || l.holdsResults()) {
		l.replaceMissingInput()
	}
	if err := l.checkInput(); err != nil {
		return err
	}
	l.guessReference()
	l.lacksOutputs = !l.recorded() && l.holdsResults()
	l.guessSystems()
	l.guessOtherFields()
	if len(l.wide) > 0 && options.Pass != "" {
		return notice.Errorf(notice.InvalidRequest, "the arms share each row, so one column cannot grade them all").
			Advise("leave out %s, and give each arm its column under scores in assay.yaml", notice.Pass)
	}
	if len(l.wide) > 0 {
		l.joinScores()
	}
	l.guessCriteria()
	if l.recorded() {
		l.guessScores()
	}
	if (!l.recorded() || l.lacksOutputs) && slices.ContainsFunc(l.criteria, func(c criterion) bool { return c.labels != nil }) {
		return notice.Errorf(notice.Ambiguous, "the file has labels, but no column looks like the output").
			Advise("name it with %s (the columns are %s)", notice.Output, strings.Join(l.columnNames(), ", "))
	}
	return nil
}

// takeNamed claims the column that the user named, if any.
func (l *layout) takeNamed(name string) (*column, error) {
	names := l.columnNames()
	switch i := tabular.Index(names, name); {
	case name == "" || l.byName[name] != nil:
		return l.claim(l.byName[name]), nil
	case i >= 0:
		return l.claim(l.byName[names[i]]), nil
	}
	return nil, fmt.Errorf("there is no column %q%s", name, yamlfile.Choices(name, names))
}

// guessOwnFields claims the columns that have a field's own name.
func (l *layout) guessOwnFields() {
	for field := range strings.FieldsSeq("id group_id repeat latency_ms cost_usd error") {
		l.fields[field] = l.take([]string{field}, func(c *column) bool { return c.parent == nil })
	}
	for field := range strings.FieldsSeq("retrieved relevant expect tags history fixtures participant attachments captured") {
		l.fields[field] = l.take([]string{field}, func(c *column) bool { return c.parent == nil && !c.holdsVerdicts() })
	}
}

func (l *layout) guessInput() {
	// One part of an input does not stand for the whole.
	mayBeInput := func(c *column) bool {
		isPart := c.parent != nil && slices.Contains(inputNames, c.holder) && len(c.parent.children) > 1
		return !isPart && (c.holder == "" || c.isUnder(inputHolders))
	}
	isNamedSo := func(c *column) bool {
		return mayBeInput(c) && c.holdsText() && (c.mentions(inputWords) || c.holder == "inputs" || c.key() == "q" || slices.Contains(inputNames, c.key())) &&
			!c.mentions(slices.Concat(asideWords, outputWords, referenceWords, labelWords, []string{"system", "version", "category"})) &&
			l.fields["messages"] == nil
	}
	l.input = l.take(inputNames, mayBeInput)
	if l.input == nil {
		l.input = l.takeFirst(isNamedSo)
	}
	// A column that is partly empty, or only names a task or a prompt, would drop cases or merge them.
	first := l.input
	if first == nil {
		return
	}
	mayBeName := len(first.distinct) == 1 || first.holdsShortValues() && first.repeats
	if first.filled == l.rows && !mayBeName {
		return
	}
	cases := l.countDistinct([]*column{first})
	better := l.takeFirst(func(c *column) bool {
		return isNamedSo(c) && c.filled == l.rows && (first.filled < l.rows || l.countDistinct([]*column{c}) > cases)
	})
	if better != nil {
		l.input, l.taken[first] = better, false
	}
}

func (l *layout) checkInput() error {
	lacksInput := l.input == nil && l.fields["messages"] == nil
	nested := l.find(func(c *column) bool {
		return c.lists == c.filled && slices.Contains([]string{"rows", "results", "cases"}, c.key())
	})
	switch {
	case lacksInput && nested != nil:
		return fmt.Errorf("each row has rows of its own, under %q: save those as one list, with a column that names the model or run", nested.name)
	case lacksInput:
		return notice.Errorf(notice.Ambiguous, "no column looks like the input").
			Advise("name it with %s, and the output with %s (the columns are %s)", notice.Input, notice.Output, strings.Join(l.columnNames(), ", "))
	case l.rows == 1 && l.input != nil && l.output != nil && isWholeColumn(l.input) && isWholeColumn(l.output):
		return errors.New(`the file holds its table column by column: save it with an object for each row (in pandas, to_json(orient="records"))`)
	}
	return nil
}

// isWholeColumn reports whether a cell is a list of texts, or a map from rows' numbers.
func isWholeColumn(c *column) bool {
	text := c.distinct[0].String()
	return !c.untyped && c.lists+c.objects > 0 && (strings.HasPrefix(text, `["`) || strings.HasPrefix(text, `{"0":`))
}

func (l *layout) guessOutput() {
	free := func(c *column) bool { return !c.isUnder(referenceHolders) && !c.isUnder(scoreHolders) }
	underOutputs := func(c *column) bool { return c.isUnder(outputHolders) }
	// Beside a column for outputs that is still empty, the actual answer is the right one.
	awaitsOutputs := slices.ContainsFunc(l.columns, func(c *column) bool { return !isFilled(c) && slices.Contains(outputNames, c.key()) })
	mayBeOutput := func(c *column) bool {
		return !awaitsOutputs && free(c) && c.mayHoldAnswers() && c.mentions(outputWords) && !c.mentions(referenceWords) && !c.mentions(asideWords)
	}
	l.output = l.take(outputNames, underOutputs)
	if l.output != nil {
		return
	}
	l.output = l.take(outputNames, func(c *column) bool { return free(c) && c.key() != "answer" })
	if l.output != nil {
		return
	}
	if l.fields["messages"] != nil {
		l.output = l.take([]string{"answer"}, free)
		return
	}
	l.leaveOutJudgesReplies()
	if l.guessWide(); len(l.wide) > 0 {
		return
	}
	for _, suits := range []func(*column) bool{
		func(c *column) bool { return mayBeOutput(c) && c.mentions(producerWords) },
		func(c *column) bool { return free(c) && c.key() == "answer" },
		func(c *column) bool { return mayBeOutput(c) && !slices.Contains(referenceNames, c.key()) },
		func(c *column) bool { return c.holdsText() && underOutputs(c) && len(c.words) == 1 },
		func(c *column) bool {
			isExpected := func(other *column) bool { return isPair(other, c) }
			return free(c) && c.holdsText() && !c.holdsShortValues() && slices.ContainsFunc(l.columns, isExpected)
		},
	} {
		l.output = l.takeFirst(suits)
		if l.output != nil {
			return
		}
	}
}

func (l *layout) guessReference() {
	if l.classifies {
		return
	}
	// A gold column of yes and no holds labels, unless the outputs are yes and no too.
	suits := func(c *column) bool {
		return !c.isUnder(scoreHolders) && (!c.holdsVerdicts() || l.output == nil || l.output.holdsVerdicts())
	}
	reference := l.takeFirst(func(c *column) bool {
		return c.isUnder(referenceHolders) && suits(c) && (slices.Contains(outputNames, c.key()) || c.parent == nil || len(c.parent.children) == 1)
	})
	if reference == nil {
		reference = l.take(referenceNames, suits)
	}
	if reference == nil {
		reference = l.takeFirst(func(c *column) bool {
			named := c.mentions(referenceWords) && c.mentions(outputWords) || c.lastKey != "answer" && slices.Contains(referenceNames, c.lastKey)
			return c.mayHoldAnswers() && named && !c.mentions(asideWords)
		})
	}
	if reference == nil && l.output != nil {
		reference = l.takeFirst(func(c *column) bool { return c.holdsText() && isPair(c, l.output) })
	}
	l.fields["reference"] = reference
}

func (l *layout) guessOtherFields() {
	fill := func(field string, names []string, suits func(*column) bool) {
		if l.fields[field] == nil {
			l.fields[field] = l.take(names, suits)
		}
	}
	holdsDocuments := func(c *column) bool { return c.holdsText() || c.lists == c.filled }
	fill("group_id", groupNames, isFilled)
	if l.recorded() {
		fill("repeat", repeatNames, isFilled)
		fill("latency_ms", latencyNames, (*column).holdsNumbers)
		fill("retrieved", retrievedNames, holdsDocuments)
	}
	// Contexts are part of a case, so systems that each found their own would share no case.
	if len(l.systems) > 0 {
		fill("retrieved", contextNames, holdsDocuments)
	} else {
		fill("contexts", contextNames, holdsDocuments)
	}
	fill("tags", tagNames, func(c *column) bool { return c.holdsText() && c.repeats && namesSystems(c) })
}

// recorded reports whether the file holds results, and not only cases.
func (l *layout) recorded() bool {
	return cmp.Or(l.output, l.fields["messages"]) != nil || len(l.wide) > 0 || l.lacksOutputs
}
