package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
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

// ReportHeadline says how the runs of one evaluation did on their first criterion.
// Earlier is as in [ReportOptions].
func ReportHeadline(earlier map[string]string, runs ...summary.RunReport) string {
	var e evaluation
	for i := range runs {
		e.arms = append(e.arms, newArm(&runs[i]))
	}
	e.nameArms(false, earlier)
	return e.headline(e.criteria())
}

// headline gives the first criterion's rate, or else the mean of the first of the user's own metrics.
func (e *evaluation) headline(criteria [][]entry) string {
	if len(criteria) > 0 {
		return answer(criteria[0])
	}
	var name string
	var means []string
	for _, a := range e.arms {
		for _, m := range a.Metrics {
			if m.Unit == "" && m.Mean.Defined() && (name == "" || m.Metric == name) {
				name, means = m.Metric, append(means, Interval(m.Mean, Number)+" for "+a.name)
			}
		}
	}
	if name == "" {
		return "Nothing has been judged, so there is no pass rate."
	}
	return fmt.Sprintf("The mean of %q is %s. No criterion says what passes.", name, prose.List(means))
}

// saysNothing reports whether a rate's interval spans next to all that a rate can be.
func saysNothing(rate stats.Estimate) bool { return rate.Width() > 0.95 }

// whyNothing says what leaves an entry's interval so wide, and what would narrow it.
func whyNothing(e entry) string {
	switch {
	case e.arm.Clusters < stats.FewClusters && e.arm.Clusters < e.arm.Cases:
		return fmt.Sprintf("its %s are in only %s, so add groups", Plural(e.arm.Cases, "case"), Plural(e.arm.Clusters, "group"))
	case e.arm.Clusters < stats.FewClusters:
		return fmt.Sprintf("it has only %s, so add cases", Plural(e.arm.Cases, "case"))
	case e.Basis == estimate.Borrowed && e.Verdicts.Unknown <= e.Verdicts.Decided():
		return "the borrowed labels say too little of the judge, so label some of these outputs"
	case e.Corrected != nil && e.Basis != estimate.Borrowed && !saysNothing(e.Judged):
		return "too few of its labels are PASS or FAIL"
	case e.Verdicts.Unknown > 0:
		return fmt.Sprintf("%s of %s are UNKNOWN", Count(e.Verdicts.Unknown), Plural(e.Verdicts.Total(), "verdict"))
	}
	return "too few independent cases have an answer, so add cases or groups"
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
	p.Lead("%s", e.headline(criteria))
	if len(criteria) > 0 {
		for _, entries := range alsoLeading(criteria) {
			p.Text(Plain, "%s", answer(entries))
		}
	}
	p.Text(Faint, "%s", e.scope())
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

// answer says in a sentence or two how the arms did on one criterion.
func answer(entries []entry) string {
	subject := fmt.Sprintf("%q", entries[0].Criterion)
	if entries[0].Derived() {
		subject = "every criterion"
		if slices.ContainsFunc(entries[0].arm.Criteria, func(c summary.CriterionReport) bool { return c.Judge == "" && !c.Derived() }) {
			subject = "every judged criterion"
		}
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !e.Best().Defined() })
	if len(entries) == 0 {
		return "There is no rate for " + subject + " yet."
	}
	var sentences []string
	if i := slices.IndexFunc(entries, func(e entry) bool { return saysNothing(e.Best()) }); i >= 0 {
		var names []string
		for _, e := range entries {
			if saysNothing(e.Best()) {
				names = append(names, e.arm.name)
			}
		}
		why := whyNothing(entries[i])
		if len(names) > 1 {
			why = "for " + entries[i].arm.name + ", " + why
		}
		sentences = append(sentences, fmt.Sprintf("It cannot yet be told how often %s would pass %s: %s.", prose.List(names), subject, why))
		entries = slices.DeleteFunc(entries, func(e entry) bool { return saysNothing(e.Best()) })
	}
	if len(entries) > 1 {
		sentences = append(sentences, notRanked(entries)...)
		entries = slices.DeleteFunc(entries, func(e entry) bool { return !e.arm.Complete })
	}
	if len(entries) > 0 {
		sentences = slices.Insert(sentences, 0, stateRates(entries, subject))
	}
	return strings.Join(sentences, " ")
}

// notRanked names the incomplete runs, whose missing cases may be the hard ones. It has one sentence or none.
func notRanked(entries []entry) []string {
	var names []string
	for _, e := range entries {
		if !e.arm.Complete {
			names = append(names, e.arm.name)
		}
	}
	switch len(names) {
	case 0:
		return nil
	case 1:
		return []string{names[0] + " is not ranked until its run is finished."}
	default:
		return []string{someNames(names) + " are not ranked until their runs are finished."}
	}
}

// stateRates is [answer] for entries that all have a rate.
func stateRates(entries []entry, subject string) string {
	if len(entries) == 1 {
		e, cases := entries[0], "cases"
		if !e.arm.Complete {
			cases = "the cases finished so far"
		}
		sentence := fmt.Sprintf("%s passes %s in %s of %s%s.", e.arm.name, subject, Rate(e.Best()), cases, basis(e))
		if e.Basis == estimate.OwnLabels || e.Basis == estimate.Borrowed {
			sentence += fmt.Sprintf(" The judge alone says %s.", Percent(e.Judged.Point))
		}
		if e.Corrected == nil && e.UnknownRange != nil {
			sentence += fmt.Sprintf(" The range allows for %s UNKNOWN.", Count(e.Verdicts.Unknown))
		}
		return sentence
	}
	// A corrected rate and a judged one do not measure the same thing.
	rate, how := func(e entry) stats.Estimate { return e.Best() }, ""
	switch {
	case !slices.ContainsFunc(entries, func(e entry) bool { return e.Corrected == nil }):
		how = map[bool]string{false: ", by the labels", true: ", corrected by labels"}[entries[0].Judge != ""]
		if slices.ContainsFunc(entries, func(e entry) bool { return e.Basis == estimate.Borrowed }) {
			how += " (some borrowed)"
		}
	case slices.ContainsFunc(entries, func(e entry) bool { return e.Basis != estimate.Exact }):
		rate, how = entry.AsJudged, ", as judged"
	}
	return ranking(entries, rate, subject+how)
}

func ranking(entries []entry, rate func(entry) stats.Estimate, subject string) string {
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(rate(b).Point, rate(a).Point) })
	first, second := entries[0], entries[1]
	if rate(first).Point == rate(second).Point {
		var tied []string
		for _, e := range entries {
			if rate(e).Point == rate(first).Point {
				tied = append(tied, e.arm.name)
			}
		}
		return fmt.Sprintf("On %s, %s are level at %s.", subject, prose.List(tied), Percent(rate(first).Point))
	}
	sentence := fmt.Sprintf("On %s, %s is highest at %s, then %s at %s.", subject, first.arm.name, Rate(rate(first)), second.arm.name, Rate(rate(second)))
	if rate(first).Overlaps(rate(second)) {
		sentence += " The intervals overlap, so it takes a paired comparison to tell."
	}
	return sentence
}

func basis(e entry) string {
	switch e.Basis {
	case estimate.OwnLabels:
		return ", corrected by " + e.Labels.String()
	case estimate.LabelsAlone:
		return ", going by " + e.Labels.String()
	case estimate.Borrowed:
		if e.Labels.WholeRun {
			return ", by a calibration borrowed from its whole run"
		}
		return ", by a calibration borrowed from " + e.Labels.Lender()
	case estimate.AsJudged:
		return ", as judged"
	default:
		return ""
	}
}

// labelStep draws a sheet for a criterion, which it names if there is a choice.
func labelStep(e entry) Step {
	draw := notice.LabelsDraw.With(notice.Arm, e.arm.handle)
	if slices.ContainsFunc(e.arm.Criteria, func(c summary.CriterionReport) bool {
		return c.Criterion != e.Criterion && c.Basis != estimate.Exact && !c.Derived()
	}) {
		draw = draw.With(notice.Criterion, e.Criterion)
	}
	if e.LabelsSkipped > 0 {
		return Suggest(draw.Set(notice.Reissue).With(notice.Out, "rest.csv"), "answer what was skipped")
	}
	return Suggest(draw.With(notice.Out, "sheet.csv"), "label a blind sample")
}

func (e *evaluation) nextSteps() []Step {
	var steps []Step
	if i := slices.IndexFunc(e.arms, func(a arm) bool { return a.Action != nil }); i >= 0 {
		steps = append(steps, Suggest(*e.arms[i].Action, "finish the run"))
	}
	criteria := e.criteria()
	if len(criteria) == 0 {
		steps = append(steps, Suggest(notice.Judge.On(), "apply the criteria in assay.yaml"))
	}
	steps = append(steps, e.trendSteps()...)
	entries := slices.Concat(criteria...)
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.LabelsNeeded > 0 && e.Basis != estimate.Exact }); i >= 0 {
		steps = append(steps, labelStep(entries[i]))
	}
	if len(criteria) > 0 && len(criteria[0]) > 1 {
		ranked := slices.Clone(criteria[0])
		slices.SortStableFunc(ranked, func(a, b entry) int { return cmp.Compare(b.Best().Point, a.Best().Point) })
		a, b := ranked[1].arm, ranked[0].arm
		if len(ranked) == 2 {
			a, b = criteria[0][0].arm, criteria[0][1].arm
		}
		steps = append(steps, Suggest(notice.Compare.On(a.handle, b.handle), "is the difference real?"))
	}
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.Verdicts.Fail > 0 }); i >= 0 {
		steps = append(steps, Suggest(During(notice.Show.On(entries[i].arm.handle).Set(notice.OnlyFailed), entries[i].arm.Period), "read the failures"))
	}
	const most = 3
	steps = append(steps, Suggest(notice.UI.On(), "browse the results"))
	return steps[:min(len(steps), most)]
}
