package view

import (
	"fmt"
	"strings"

	"github.com/assay-eval/assay/notice"
)

// Step is something worth doing next, and what for. Make one with [Suggest].
type Step struct {
	Action notice.Action
	// Command is a whole command line, for a step that no action describes, such as one of git's.
	Command string
	Why     string
}

// Suggest returns the step of doing an action. why may be empty.
func Suggest(action notice.Action, why string) Step { return Step{Action: action, Why: why} }

// Spell returns the step's command line.
func (s Step) Spell(c Commands) string {
	if s.Command != "" {
		return s.Command
	}
	return c.Action(s.Action)
}

func sameStep(x, y Step) bool { return x.Why == y.Why && x.Spell(Commands{}) == y.Spell(Commands{}) }

// Next ends the page with the most useful steps, best first.
func (p *Page) Next(steps ...Step) {
	if len(steps) == 0 {
		return
	}
	p.Gap()
	if p.style.Markdown {
		p.paragraph("Next:")
		for _, step := range steps {
			fmt.Fprintf(&p.text, "- %s %s\n", codeSpan(Line(step.Spell(p.style.Commands))), EscapeMarkdown(step.Why))
		}
		return
	}
	const title = "Next: "
	commands, widest := make([]string, len(steps)), 0
	for i, step := range steps {
		commands[i] = step.Spell(p.style.Commands)
		widest = max(widest, Width(commands[i]))
	}
	// The reason is a shell comment, so that the whole line can be pasted.
	lead := p.paint(Strong, title)
	for i, step := range steps {
		line, why := lead+p.paint(Accent, Line(commands[i])), "  # "+Line(step.Why)
		if room := p.style.Width - len(title) - Width(why); step.Why != "" && Width(commands[i]) <= room {
			line += strings.Repeat(" ", min(widest, room)-Width(commands[i])) + p.paint(Faint, why)
		}
		p.text.WriteString(line + "\n")
		lead = strings.Repeat(" ", len(title))
	}
}

// command adds a line that is never wrapped, so that it can be pasted.
func (p *Page) command(line string) {
	if p.style.Markdown {
		p.paragraph(codeSpan(Line(line)))
		return
	}
	p.text.WriteString(indent + indent + p.paint(Accent, Line(line)) + "\n")
}
