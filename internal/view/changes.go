package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	texts "github.com/assay-eval/assay/internal/text/markup"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// ChangeTitle names what changed, in a word or a few.
func ChangeTitle(c summary.Change) string {
	switch c.What {
	case summary.ChangedSetting, summary.ChangedCode, summary.ChangedPrompt:
		return cmp.Or(c.Name, string(c.What))
	case summary.ChangedJudge:
		return "judge of " + c.Name
	case summary.ChangedVerdicts:
		return "judged anew"
	case summary.ChangedAnswers:
		return "run anew"
	case summary.ChangedUnseen:
		return "unknown (unversioned)"
	}
	return strings.TrimSpace(string(c.What) + " " + c.Name)
}

func changesInBrief(changes []summary.Change) string {
	var titles []string
	for _, c := range changes {
		if title := ChangeTitle(c); !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
	}
	return strings.Join(titles, ", ")
}

// ChangeIsText reports whether a change is best shown as a diff, and not by [ChangeInWords].
func ChangeIsText(c summary.Change) bool {
	const longestValue = 60
	both := c.Before + c.After
	return c.What == summary.ChangedPrompt || c.What == summary.ChangedCriterion || strings.Contains(both, "\n") || len(both) > longestValue
}

// ChangeInWords gives a short value before and after, or says what is known of a change that has none.
func ChangeInWords(c summary.Change) string {
	if c.Before != c.After {
		return cmp.Or(c.Before, "(not set)") + " → " + cmp.Or(c.After, "(not set)")
	}
	switch c.What {
	case summary.ChangedCode:
		return "changed; runs keep the text only of files that are named like prompts"
	case summary.ChangedConfiguration:
		return "something of which runs keep no copy, such as a header, a variable or a function given to evaluate"
	case summary.ChangedUnseen:
		return "the application was called again, and without version: or sources: assay cannot tell what changed in it"
	case summary.ChangedAnswers:
		return "the same application was called again"
	case summary.ChangedVerdicts:
		return c.Name + " was graded again"
	case summary.ChangedDataset:
		return "rows were added, removed or edited"
	}
	return "changed"
}

// drawChanges says how two runs of one arm differ.
func drawChanges(p *Page, c *summary.Comparison) {
	if c.A.Arm != c.B.Arm {
		return
	}
	p.Heading("What changed", "from "+withNote(c.A)+" to "+withNote(c.B))
	if len(c.Changes) == 0 {
		p.Note(Plain, "Nothing. %s shows which runs changed something.", notice.Runs.On(c.B.Arm))
	} else if summary.OnlyCasesDiffer(c.Changes) {
		p.Note(Caution, "Both are runs of one version, so this shows nothing about a change.")
	}
	var facts []Fact
	for _, change := range c.Changes {
		if !ChangeIsText(change) {
			facts = append(facts, Fact{ChangeTitle(change), ChangeInWords(change)})
		}
	}
	p.Facts(facts)
	for _, change := range c.Changes {
		if ChangeIsText(change) {
			p.diff(ChangeTitle(change), diffOf(change))
		}
	}
}

// diffOf leaves out the empty line that follows the last line end of a file.
func diffOf(c summary.Change) []texts.Change {
	if strings.HasSuffix(c.Before, "\n") && strings.HasSuffix(c.After, "\n") {
		return texts.DiffLines(strings.TrimSuffix(c.Before, "\n"), strings.TrimSuffix(c.After, "\n"))
	}
	return texts.DiffLines(c.Before, c.After)
}

func withNote(side summary.Side) string {
	if side.Note == "" {
		return side.Name
	}
	return side.Name + ` ("` + side.Note + `")`
}

// mostDiffLines keeps a rewritten prompt from burying the rates.
const mostDiffLines = 60

// diff adds the lines of a text that changed, under its name.
func (p *Page) diff(name string, lines []texts.Change) {
	var drawn []Cell
	for _, line := range lines {
		sign, tone := "  ", Faint
		switch line.Edit {
		case texts.Added:
			sign, tone = "+ ", Good
		case texts.Removed:
			sign, tone = "- ", Bad
		case texts.Folded:
			line.Text = "…"
		case texts.Kept:
		}
		for _, part := range Wrap(Line(line.Text), p.Width()-len(indent+indent+sign)) {
			drawn = append(drawn, Cell{strings.TrimRight(sign+part, " "), tone})
		}
	}
	if rest := len(drawn) - mostDiffLines; rest > 0 {
		drawn = append(drawn[:mostDiffLines], Cell{fmt.Sprintf("  … and %s; --json has both texts", Plural(rest, "more line")), Faint})
	}
	if !p.style.Markdown {
		p.Note(Faint, "%s", name)
		for _, line := range drawn {
			p.text.WriteString(indent + indent + p.paint(line.Tone, line.Text) + "\n")
		}
		return
	}
	var text strings.Builder
	for _, line := range drawn {
		text.WriteString(line.Text + "\n")
	}
	ticks := fence(text.String(), 3)
	p.paragraph("**" + EscapeMarkdown(name) + "**")
	p.paragraph(ticks + "diff\n" + text.String() + ticks)
}
