package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

const keyWidth = 13

// ModeState says whether a mode is confirmed, and as which version.
func ModeState(m *failure.Mode) string {
	switch {
	case m.Confirmed:
		return fmt.Sprintf("confirmed, version %d", m.Version)
	case m.Version > 0:
		return fmt.Sprintf("changed since version %d", m.Version)
	default:
		return "draft"
	}
}

// ModeLead says the most that is known of how common a mode is.
func ModeLead(m failure.ModeSummary) string {
	var rates []string
	for _, each := range m.Prevalence {
		if each.Estimate != nil {
			rates = append(rates, Rate(*each.Estimate)+" of traces in "+each.Arm)
		}
	}
	if len(rates) == 0 {
		return fmt.Sprintf("Seen in %s. How common it is has not been measured.", Plural(m.Found(), "incident"))
	}
	return "Its prevalence is " + prose.List(rates) + "."
}

// FailureMode shows a mode in full.
func FailureMode(p *Page, m failure.ModeSummary) {
	p.Lead("%s. %s", strings.TrimSuffix(m.Title, "."), ModeLead(m))
	p.Heading(m.Path, ModeState(m.Mode))
	p.Field(Cell{"definition", Faint}, keyWidth, m.Definition)
	p.Field(Cell{"codes", Faint}, keyWidth, strings.Join(m.Codes, ", "))
	p.Field(Cell{"examples", Faint}, keyWidth, traceLinks(m.Examples))
	p.Field(Cell{"contrasts", Faint}, keyWidth, traceLinks(m.Contrasts))
	if cause := m.RootCause; cause != nil {
		p.Field(Cell{"root cause", Faint}, keyWidth, cause.Claim)
		p.Field(Cell{"evidence", Faint}, keyWidth, strings.Join(cause.Evidence, "\n"))
	}
	if m.Criterion != nil {
		p.Field(Cell{"criterion", Faint}, keyWidth, fmt.Sprintf("%s, from version %d", m.Criterion.Name, m.Criterion.FromVersion))
	}
	for _, change := range m.Changes {
		p.Note(Caution, "%s", change)
	}
	if m.Outdated() {
		p.Note(Caution, "The mode has changed since its criterion was drafted, so the prevalence is that of the earlier version.")
	}
	prevalences(p, m.Prevalence)
	onset(p, m.Onset)
	p.Next(modeSteps(m)...)
}

func traceLinks(links []failure.Link) string {
	lines := make([]string, len(links))
	for i, link := range links {
		lines[i] = link.Trace.Short() + " in " + link.Arm
		if link.Step > 0 {
			lines[i] += fmt.Sprintf(", step %d", link.Step)
		}
	}
	if len(lines) == 0 {
		return "none"
	}
	return strings.Join(lines, "\n")
}

func prevalences(p *Page, all []failure.Prevalence) {
	if len(all) == 0 {
		return
	}
	p.Heading("Prevalence", "the share of each run that fails, with its 95% interval")
	table := Table{Columns: []Column{armColumn, {Title: "evaluation", Shrinks: true}, {Title: "prevalence"}, {Title: "unknown", Right: true}}}
	several := slices.ContainsFunc(all, func(each failure.Prevalence) bool { return each.Evaluation != all[0].Evaluation })
	for _, each := range all {
		row := Cells(each.Arm, "", None, "")
		if several {
			row[1].Text = each.Evaluation
		}
		if each.Estimate != nil {
			row[2], row[3].Text = RateCell(*each.Estimate), Percent(each.Estimate.UnknownRate)
		}
		table.Add(row...)
	}
	p.Table(table)
	for _, each := range all {
		p.Note(Faint, "%s: %s.", each.Arm, strings.TrimSuffix(each.Grounds(), "."))
		if each.Estimate != nil && each.Note != "" {
			p.Note(Caution, "%s", each.Note)
		} else if each.Estimate == nil && each.Flagged != nil {
			p.Note(Faint, "The judge flags %s of %s, which is uncorrected and not the prevalence.", Rate(*each.Flagged), each.Arm)
		}
	}
}

func modeSteps(m failure.ModeSummary) []Step {
	switch {
	case !m.Confirmed && !m.Confirmable():
		return []Step{Suggest(notice.FailuresIncidents.On(), "give another incident one of its codes")}
	case !m.Confirmed:
		return []Step{Suggest(notice.FailuresConfirm.On(m.Name), "once the definition fits every example and no contrast")}
	case m.Criterion == nil:
		return []Step{Suggest(notice.FailuresCriterion.On(m.Name), "make it measurable")}
	case m.Outdated():
		return []Step{Suggest(notice.FailuresCriterion.On(m.Name).Set(notice.Replace), "draft the criterion again")}
	}
	var steps []Step
	if slices.ContainsFunc(m.Prevalence, func(each failure.Prevalence) bool { return each.Estimate != nil }) {
		steps = append(steps, Suggest(notice.FindingsWrite.On("NAME").With(notice.Mode, m.Name).With(notice.Claim, "TEXT"), "record what this shows"))
	}
	if i := slices.IndexFunc(m.Prevalence, func(each failure.Prevalence) bool { return each.Action != nil }); i >= 0 {
		steps = append(steps, Suggest(*m.Prevalence[i].Action, "measure it in "+m.Prevalence[i].Arm))
	}
	if len(steps) == 0 {
		steps = append(steps, Suggest(notice.Eval.On(), "measure it"))
	}
	return steps
}

// Recurrences says whether a mode's incidents fail again.
func Recurrences(p *Page, mode string, all []failure.Recurrence) {
	var failing []string
	table := Table{Columns: []Column{armColumn, {Title: "run"}}}
	for _, title := range []string{"failed", "passed", "unknown", "unfinished"} {
		table.Columns = append(table.Columns, Column{Title: title, Right: true})
	}
	next, undecided := Suggest(notice.FailuresShow.On(mode), "its prevalence in whole runs"), 0
	for _, r := range all {
		table.Add(Cells(r.Arm, r.Run, Count(r.Failed), Count(r.Passed), Count(r.Unknown), Count(r.Unfinished))...)
		undecided += r.Unknown + r.Unfinished
		if r.Failed > 0 {
			failing, next = append(failing, r.Arm), Suggest(notice.Show.On(r.Run), "the failures, with reasons")
		}
	}
	switch {
	case len(failing) > 0:
		p.Lead("%s recurs in %s.", mode, prose.List(failing))
	case undecided > 0:
		p.Lead("%s was not seen, but %s could not be judged.", mode, Plural(undecided, "trace"))
	default:
		p.Lead("%s does not recur on the cases of its incidents.", mode)
	}
	p.Gap()
	p.Table(table)
	p.Note(Faint, "These cases were chosen for having failed, so the counts are not rates.")
	p.Next(next)
}

// Lineage shows the chain from a requirement back to the first incident.
func Lineage(p *Page, l failure.Lineage) {
	if in := l.First; in != nil {
		p.Lead("It goes back to incident %s in %s: %s", in.ID, in.Arm, Excerpt(in.Notes[0].Text, 300))
	} else {
		p.Lead("It goes back to the failure mode %s, whose incidents are not in this store.", l.Mode.Name)
	}
	p.Gap()
	for _, r := range l.Requirements {
		p.Field(Cell{"requirement", Faint}, keyWidth, fmt.Sprintf("%s/%s: %s", r.Contract, r.ID, r.Statement))
	}
	for _, f := range l.Findings {
		p.Field(Cell{"finding", Faint}, keyWidth, fmt.Sprintf("%s (%s): %s", f.Name, f.State, f.Claim))
	}
	if l.Criterion != "" {
		p.Field(Cell{"criterion", Faint}, keyWidth, l.Criterion+": "+l.Question)
	}
	p.Field(Cell{"mode", Faint}, keyWidth, fmt.Sprintf("%s (%s): %s", l.Mode.Name, ModeState(l.Mode), l.Mode.Title))
	p.Field(Cell{"codes", Faint}, keyWidth, fmt.Sprintf("%s, on %s", strings.Join(l.Codes, ", "), Plural(l.Incidents, "incident")))
	in := l.First
	if in == nil {
		p.Field(Cell{"examples", Faint}, keyWidth, traceLinks(l.Mode.Examples))
		p.Next(Suggest(notice.FailuresShow.On(l.Mode.Name), "the mode in full"))
		return
	}
	p.Field(Cell{"incident", Faint}, keyWidth, fmt.Sprintf("%s in %s, noted by %s", in.ID, whereFound(in), NoteAuthor(in.Notes[0])))
	if in.Cited != nil {
		step := failure.NumberedStep{Number: in.Notes[0].Step, Step: *in.Cited}
		p.Field(Cell{fmt.Sprintf("step %d", step.Number), Bad}, keyWidth, step.Who()+": "+Excerpt(step.Words(), 300))
	}
	p.Next(Suggest(notice.Show.On(in.Run, in.ID), "the whole trace"))
}
