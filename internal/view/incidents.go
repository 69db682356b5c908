package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/notice"
)

// NoteAuthor says who or what wrote a note.
func NoteAuthor(n failure.Note) string {
	author := n.By
	switch n.Source {
	case failure.ByJudge:
		return "the judge of " + n.By
	case evidence.ByModel, evidence.ByRule:
		author += " (a " + string(n.Source) + ")"
	default:
	}
	if n.Criterion != "" {
		author += ", labelling " + n.Criterion
	}
	return author
}

// labelNote gives the note on a label, with who wrote it and what they answered.
func labelNote(l evidence.Label) string {
	return l.Note + " – " + NoteAuthor(failure.Note{Source: l.Source, By: l.Labeller}) + ", labelling " + l.Outcome.String()
}

const noteWidth = 10

// whereFound names an incident's arm, and its item if that has an id.
func whereFound(in *failure.Incident) string {
	if in.Name == in.ID {
		return in.Arm
	}
	return in.Arm + ", " + in.Name
}

func incident(p *Page, in *failure.Incident) {
	p.Heading(in.ID, whereFound(in)+", "+string(in.Split))
	for _, note := range in.Notes {
		place := "note"
		if note.Step > 0 {
			place = fmt.Sprintf("step %d", note.Step)
		}
		p.Field(Cell{place, Bad}, noteWidth, Excerpt(note.Text, 600)+" – "+NoteAuthor(note))
	}
	if len(in.Codes) > 0 {
		p.Field(Cell{"codes", Faint}, noteWidth, strings.Join(in.Codes, ", "))
	}
	memos(p, in.Memos)
}

func memos(p *Page, memos []failure.Memo) {
	for _, memo := range memos {
		p.Field(Cell{"memo", Faint}, noteWidth, memo.Text+" – "+memo.By)
	}
}

// Incidents lists some incidents of so many that match.
func Incidents(p *Page, list []*failure.Incident, matching int) {
	switch {
	case len(list) == 0:
		p.Lead("No incident matches. An incident is a trace of train or dev that a review failed, or a label with a note.")
		p.Next(Suggest(notice.ReviewNext.On(), "read a trace"), Suggest(notice.FailuresIncidents.On().Set(notice.Judged), "include what only judges failed"))
		return
	case len(list) < matching:
		p.Lead("The first %s of %s; --limit 0 lists them all.", Count(len(list)), Plural(matching, "incident"))
	default:
		p.Lead("%s, in the order found.", Plural(matching, "incident"))
	}
	for _, in := range list {
		incident(p, in)
	}
	p.Next(Suggest(notice.FailuresCode.On("CODE", list[0].ID), "give one a code"),
		Suggest(notice.FailuresCompare.On(list[0].ID, list[len(list)-1].ID), "see their steps side by side"))
}

// Excerpts shows incidents side by side, as many to a row as fit.
func Excerpts(p *Page, excerpts []failure.Excerpt) {
	p.Lead("%s, each at its first observable failure (>).", Plural(len(excerpts), "incident"))
	const narrowest, gap = 34, 4
	across := max(min(len(excerpts), p.Width()/(narrowest+gap)), 1)
	width := p.Width()/across - gap
	for some := range slices.Chunk(excerpts, across) {
		var table Table
		for at, e := range some {
			table.Columns = append(table.Columns, Column{Title: Truncate(e.ID+" "+whereFound(e.Incident), width)})
			for row, cell := range excerptColumn(e, width) {
				if row == len(table.Rows) {
					table.Add(make([]Cell, len(some))...)
				}
				table.Rows[row][at] = cell
			}
		}
		p.Gap()
		p.Table(table)
	}
	if len(excerpts) > 0 {
		p.Next(Suggest(notice.FailuresCode.On("CODE", excerpts[0].ID), "give one a code"),
			Suggest(notice.Show.On(excerpts[0].Run, excerpts[0].ID), "a whole trace"))
	}
}

func excerptColumn(e failure.Excerpt, width int) (cells []Cell) {
	add := func(tone Tone, text string) {
		for _, line := range Wrap(Excerpt(text, 5*width), width) {
			cells = append(cells, Cell{line, tone})
		}
	}
	add(Strong, e.Notes[0].Text)
	if len(e.Codes) > 0 {
		add(Accent, "codes: "+strings.Join(e.Codes, ", "))
	}
	for _, step := range e.Steps {
		if text := fmt.Sprintf("%d %s: %s", step.Number, step.Who(), step.Words()); step.Number == e.Notes[0].Step {
			add(Bad, "> "+text)
		} else {
			add(Plain, text)
		}
	}
	return cells
}

// Coded confirms a change to the codes.
func Coded(p *Page, e failure.Event) {
	p.Lead("You %s.", e.Describe())
	if code := cmp.Or(e.To, e.Code); code != "" && e.Action != failure.Detached {
		p.Next(Suggest(notice.FailuresCompare.With(notice.FailureCode, code), "check that its incidents are alike"), Suggest(notice.Failures.On(), "where the analysis stands"))
		return
	}
	p.Next(Suggest(notice.FailuresIncidents.On(), "the incidents"))
}

// Codes lists the codes with their memos.
func Codes(p *Page, codes []failure.Code) {
	if len(codes) == 0 {
		p.Lead("There are no codes yet.")
		p.Next(Suggest(notice.FailuresIncidents.On(), "read the incidents"), Suggest(notice.FailuresSuggest.On(), "have some proposed"))
		return
	}
	p.Lead("%s, the most used first.", Plural(len(codes), "code"))
	p.Gap()
	codeTable(p, codes)
	for _, code := range codes {
		if len(code.Memos) > 0 {
			p.Heading(code.Name, "")
			memos(p, code.Memos)
		}
	}
	p.Next(Suggest(notice.FailuresCompare.With(notice.FailureCode, codes[0].Name), "its incidents side by side"), defineStep(codes[0].Name))
}

// CodeHistory lists what was done with codes.
func CodeHistory(p *Page, events []failure.Event) {
	p.Lead("%s, oldest first.", Plural(len(events), "change"))
	p.Gap()
	for _, e := range events {
		p.Field(Cell{When(e.At), Faint}, len(When(e.At))+2, e.By+" "+e.Describe())
	}
	p.Next(Suggest(notice.FailuresCodes.On(), "the codes as they are now"))
}

// Suggestions shows proposed codes with their most typical notes.
func Suggestions(p *Page, s failure.Suggestions) {
	if len(s.Suggestions) == 0 {
		p.Lead("Nothing to suggest: no theme recurs in %s.", Plural(s.Notes, "note"))
		p.Next(Suggest(notice.ReviewNext.On(), "read more traces"), Suggest(notice.FailuresSuggest.On().Set(notice.All), "include the incidents that have a code"))
		return
	}
	p.Lead("%s from %s, machine-made by %s. Nothing changes until you accept one.", Plural(len(s.Suggestions), "suggested code"), Plural(s.Notes, "note"), s.Method)
	for _, g := range s.Suggestions {
		p.Heading(g.ID+"  "+g.Code, Plural(len(g.Members), "incident"))
		if g.Description != "" {
			p.Note(Plain, "%s", g.Description)
		}
		for _, m := range g.Typical(3) {
			p.Field(Cell{m.Incident, Faint}, len(m.Incident)+2, Excerpt(m.Note.Text, 200))
		}
	}
	p.Gap()
	if s.LeftOut > 0 {
		p.Text(Faint, "Left out, as fitting no group: %s.", Plural(s.LeftOut, "note"))
	}
	if s.Method == failure.ByWords {
		p.Text(Faint, "Single words are a rough guide. --embeddings MODEL or --model MODEL reads each note as a whole.")
	}
	if s.Usage.Calls > 0 {
		p.Text(Faint, "Spent %s on %s.", Spent(s.Usage), Plural(s.Usage.Calls, "call"))
	}
	first := s.Suggestions[0].ID
	p.Next(Suggest(notice.FailuresIncidents.With(notice.Suggestion, first), "read all its notes"),
		Suggest(notice.FailuresAccept.On(first).With(notice.As, "CODE"), "confirm it, under your own name for it"))
}

// CaptureGaps shows why traces could not be judged.
func CaptureGaps(p *Page, gaps []failure.Gap) {
	if len(gaps) == 0 {
		p.Lead("No review of train or dev was NOT JUDGEABLE.")
		p.Next(Suggest(notice.Failures.On(), "where the analysis stands"))
		return
	}
	p.Lead("%s in what is captured. They say nothing of how the application behaved.", Plural(len(gaps), "gap"))
	for _, gap := range gaps {
		p.Heading(Plural(len(gap.Reviews), "review"), Excerpt(gap.Reason, 200))
		for _, r := range gap.Reviews[:min(3, len(gap.Reviews))] {
			p.Field(Cell{r.Trace.Short(), Faint}, len(r.Trace.Short())+2, r.Arm+": "+Excerpt(r.Note, 200))
		}
	}
	first := gaps[0].Reviews[0]
	p.Next(Suggest(notice.Show.On(first.Run, first.Trace.Short()), "see what the trace lacks"))
}
