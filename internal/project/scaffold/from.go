package scaffold

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/notice"
)

// Options hold what the user knows of a file. All may be left empty.
type Options struct {
	// Input and Output name columns.
	Input, Output string
	Encoding      string
	// Sampling says how the labelled rows were chosen, where only some are.
	Sampling evidence.Sampling
}

// From writes a project in dir for the file at path, which it leaves where it is.
func From(dir, path string, options Options) (Result, error) {
	if !slices.Contains([]evidence.Sampling{"", evidence.Random, evidence.Handpicked}, options.Sampling) {
		return Result{}, fmt.Errorf("%q is not a way of sampling: use random or handpicked", options.Sampling)
	}
	if err := checkFree(dir, project.FileName); err != nil {
		return Result{}, err
	}
	surveyed, err := surveyFile(path, options.Encoding)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", path, err)
	}
	guessed, err := guessLayout(surveyed, options)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", path, err)
	}
	relative, err := relativeTo(dir, path)
	if err != nil {
		return Result{}, err
	}
	config, err := guessed.config(relative, options)
	if err != nil {
		return Result{}, err
	}
	written, err := create(dir, newFile{project.FileName, config})
	return Result{Files: written, Guesses: guessed.guesses(), Notes: guessed.notes(options), Notices: guessed.notices()}, err
}

func relativeTo(dir, path string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path), nil
}

func (l *layout) guesses() []Guess {
	var guesses []Guess
	add := func(role string, c *column, detail string) {
		if c != nil {
			guesses = append(guesses, Guess{role, c.name, detail})
		}
	}
	add("input", cmp.Or(l.input, l.messages), "")
	add("output", cmp.Or(l.output, l.messages), "")
	add("reference", l.reference, "")
	add("group", l.group, "rows that are not independent")
	if !l.recorded() {
		return guesses
	}
	add("repeat", l.repeat, "")
	for _, system := range l.wide {
		add("output", system.output, "the arm "+system.name)
		add("labels", system.labels, fmt.Sprintf("a %s's answers for %s", system.labelledBy(), system.name))
	}
	if l.system != nil {
		add("system", l.system, fmt.Sprintf("%d values, each an arm", len(l.system.distinct)))
	}
	for _, c := range l.criteria {
		if c.labels != nil {
			add("labels", c.labels, fmt.Sprintf("people's answers for %s, on %d of %d rows", c.name, c.labels.filled, l.rows))
		}
		add("judge", c.judge, "verdicts for "+c.name)
	}
	for _, judge := range l.judges {
		if !slices.ContainsFunc(l.criteria, func(c criterion) bool { return c.judge == judge }) {
			add("other judge", judge, "declared, not yet used")
		}
	}
	return guesses
}

func (l *layout) notices() []notice.Notice {
	if l.recorded() {
		return nil
	}
	return []notice.Notice{
		notice.New(notice.NoOutputs, "", "No column is named like an output, so the file is a dataset of cases, and a fake model stands in for your application.").
			Advise("If it does hold outputs, delete assay.yaml and start again with %s and one of: %s.", notice.Output, strings.Join(l.names(), ", ")),
	}
}

func (l *layout) notes(options Options) []string {
	if !l.recorded() {
		return nil
	}
	var notes []string
	if partial := l.partlyLabelled(); partial != nil && options.Sampling == "" {
		notes = append(notes, fmt.Sprintf("Only %d of %d rows have a label in %q, and the file cannot say how they were chosen. "+
			"They are marked sampling: handpicked, so they correct no rate in an arm that is only partly labelled. If they were drawn at random, change that to sampling: random.",
			partial.filled, l.rows, partial.name))
	}
	if l.repeat != nil && l.input == nil {
		notes = append(notes, "Each conversation's first message is taken for its case. If trials of one task begin differently, "+
			"map input to the task's text under fields, which gives pass^k.")
	}
	for _, c := range l.spareLabels {
		notes = append(notes, fmt.Sprintf("%q looks like labels too, and is not used.", c.name))
	}
	for _, c := range l.columns {
		partlyOutcomes := 0 < c.outcomes && c.outcomes < c.filled && len(c.distinct) <= maxSystems && !c.holdsProbabilities()
		if !l.taken[c] && partlyOutcomes && c.mentions(slices.Concat(labelWords, judgeWords)) {
			notes = append(notes, fmt.Sprintf("%q is not used: it holds %s, which is not a pass or a fail. "+
				"Correct such cells, or read the column with an expr.", c.name, c.firstOddValue()))
		}
	}
	if len(l.criteria) > 0 {
		notes = append(notes, "True, yes, pass and 1 are read as good. For a column where they mean bad, write {expr: not COLUMN}.")
	}
	return notes
}

func (c *column) firstOddValue() string {
	for _, value := range c.distinct {
		if _, err := evidence.ParseOutcome(value.String()); err != nil {
			return fmt.Sprintf("%.40q", strings.TrimSpace(value.String()))
		}
	}
	return ""
}
