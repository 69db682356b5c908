package view

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/summary"
)

// ReportOptions says how to draw a report.
type ReportOptions struct {
	// Details gives each criterion its section, however many there are.
	Details bool
	// Earlier has, by ID, the name of each run that is not its arm's latest.
	Earlier map[string]string
}

// Report draws runs side by side, one evaluation after another.
func Report(p *Page, report summary.Report, options ReportOptions) {
	if groups := drawEvaluations(p, report, options); len(groups) > 0 {
		unfinished := slices.IndexFunc(groups, func(e evaluation) bool {
			return slices.ContainsFunc(e.arms, func(a arm) bool { return !a.Complete })
		})
		p.Next(groups[max(unfinished, 0)].nextSteps()...)
	}
}

func drawEvaluations(p *Page, report summary.Report, options ReportOptions) []evaluation {
	var groups []evaluation
	for i := range report.Runs {
		run := &report.Runs[i]
		at := slices.IndexFunc(groups, func(e evaluation) bool { return e.name == run.Evaluation })
		if at < 0 {
			at, groups = len(groups), append(groups, evaluation{name: run.Evaluation})
		}
		groups[at].arms = append(groups[at].arms, newArm(run))
	}
	for i := range groups {
		e := &groups[i]
		e.nameArms(len(groups) > 1, options.Earlier)
		if len(groups) > 1 {
			p.Heading("Evaluation "+e.name, "")
			p.Gap()
		}
		e.draw(p, options.Details)
	}
	return groups
}

// evaluation is the runs that belong side by side.
type evaluation struct {
	name string
	arms []arm
}

// arm is a run with its names.
type arm struct {
	*summary.RunReport
	// name is for sentences, and handle finds the run in a command.
	name, handle string
	// label is for tables, which need none if there is only one arm.
	label string
}

func newArm(run *summary.RunReport) arm { return arm{RunReport: run, name: run.Arm, handle: run.Arm} }

// entry is one arm's result on one criterion.
type entry struct {
	arm arm
	*summary.CriterionReport
}

// nameArms calls an earlier run by its own name, and falls back on a run's ID where a name is not enough.
func (e *evaluation) nameArms(severalEvaluations bool, earlier map[string]string) {
	runs := map[string]int{}
	for i, a := range e.arms {
		if name := earlier[a.ID]; name != "" {
			e.arms[i].name, e.arms[i].handle = name, name
		}
		runs[e.arms[i].name]++
	}
	for i, a := range e.arms {
		if runs[a.name] > 1 {
			e.arms[i].name = a.Arm + " " + a.ID
		}
		if runs[a.name] > 1 || severalEvaluations || a.LabelSet != nil {
			e.arms[i].handle = a.ID
		}
		if len(e.arms) > 1 {
			e.arms[i].label = e.arms[i].name
		}
	}
}

// criteria returns the arms' results on each criterion. Results from different
// judges or versions of a criterion are kept apart, since they do not compare.
func (e *evaluation) criteria() [][]entry {
	var criteria [][]entry
	for _, a := range e.arms {
		for i := range a.Criteria {
			c := &a.Criteria[i]
			at := slices.IndexFunc(criteria, func(others []entry) bool { return others[0].Instrument == c.Instrument })
			if at < 0 {
				at, criteria = len(criteria), append(criteria, nil)
			}
			criteria[at] = append(criteria[at], entry{a, c})
		}
	}
	return criteria
}

func (e *evaluation) draw(p *Page, details bool) {
	if e.arms[0].Breakdown != nil {
		e.drawBreakdowns(p, details)
		return
	}
	criteria := e.criteria()
	hasResults := slices.ContainsFunc(e.arms, func(a arm) bool { return a.Complete || a.Traces > 0 })
	if hasResults && !details && hasManyCriteria(criteria) {
		e.drawBrief(p, criteria)
		return
	}
	e.drawLead(p, criteria)
	if !hasResults {
		e.drawRuns(p) // its errors are all that there is to say
		return
	}
	for _, entries := range criteria {
		e.drawCriterion(p, entries)
		drawClasses(p, entries)
	}
	// With many criteria, their combination stands for them.
	const mostDetailed = 3
	if all := slices.DeleteFunc(slices.Clone(criteria), func(c []entry) bool { return !c[0].Derived() }); len(criteria) > mostDetailed && len(all) > 0 {
		criteria = all
	}
	drawRepeats(p, criteria)
	for _, entries := range criteria {
		drawSlices(p, entries)
	}
	e.drawReviews(p)
	e.drawMetrics(p)
	e.drawRuns(p)
	e.drawSpending(p)
}

func (e *evaluation) drawIncomplete(p *Page) {
	for _, a := range e.arms {
		switch {
		case a.Complete:
		case a.Errors+a.NotRun > 0:
			p.Text(Bad, "Incomplete: %s has %s unfinished, which its figures leave out.", a.name, Plural(a.Errors+a.NotRun, "execution"))
		default:
			p.Text(Bad, "Incomplete: the run of %s was cut short, or is still going.", a.name)
		}
	}
}

func (e *evaluation) drawLead(p *Page, criteria [][]entry) {
	e.drawIncomplete(p)
	headline := e.headline(criteria)
	p.Lead("%s", headline)
	if len(criteria) > 0 {
		for _, entries := range alsoLeading(criteria) {
			drawAnswerAfter(p, headline, entries)
		}
	}
	p.Text(Faint, "%s", e.scope())
}

// drawAnswerAfter states a further criterion, unless the headline has said the same, as of unfinished runs.
func drawAnswerAfter(p *Page, headline string, entries []entry) {
	if text := answer(entries); text != headline {
		p.Text(Plain, "%s", text)
	}
}

// alsoLeading picks the criteria to state after the first: those that labels
// correct, or else their combination, which as judged would contradict a correction.
func alsoLeading(criteria [][]entry) [][]entry {
	corrected := func(entries []entry) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return e.Corrected != nil })
	}
	others := slices.Clone(criteria[1:])
	if slices.ContainsFunc(criteria, corrected) {
		return slices.DeleteFunc(others, func(entries []entry) bool { return !corrected(entries) })
	}
	return slices.DeleteFunc(others, func(entries []entry) bool { return !entries[0].Derived() || !slices.ContainsFunc(entries, hasRate) })
}

func hasRate(e entry) bool { return e.Best().Defined() }

func (e *evaluation) scope() string {
	first := e.arms[0]
	parts := []string{"Dataset " + first.Dataset}
	if !slices.ContainsFunc(e.arms, func(a arm) bool { return a.Cases != first.Cases || a.Split != first.Split }) {
		parts = append(parts, Plural(first.Cases, "case"))
		if first.Split != "" {
			parts = append(parts, string(first.Split)+" split")
		}
		if first.Sample > 0 {
			parts = append(parts, "a random sample")
		}
	} else {
		parts = append(parts, "the arms' cases differ")
	}
	if len(first.Tags) > 0 {
		parts = append(parts, "tagged "+prose.List(first.Tags))
	}
	if first.Period != nil {
		parts = append(parts, PeriodInWords(first.Period))
	}
	return strings.Join(parts, ", ") + ". Ranges in brackets are 95% intervals."
}
