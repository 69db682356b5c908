package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// SpellDecision puts a decision's notices and actions into the words of its Notes and
// of each Why. It is called once, before the decision is shown.
func SpellDecision(d *summary.Decision, s notice.Speller) {
	for _, n := range d.Notices {
		d.Notes = append(d.Notes, n.Spell(s))
	}
	for i := range d.Results {
		if r := &d.Results[i]; r.Action != nil {
			r.Why = fmt.Sprintf("%s: run %s first.", strings.TrimSuffix(r.Why, "."), s.Action(*r.Action))
		}
	}
}

// Gate draws a decision: severe failures first, then each failure's cases.
func Gate(p *Page, d *summary.Decision) {
	p.Lead("%s", GateAnswer(d))
	results := WorstFirst(d.Results)
	p.Table(requirementTable(p, results))
	for _, r := range results {
		if r.Outcome != gate.Passed {
			gateFailure(p, r)
		}
	}
	p.Gap()
	for _, note := range d.Notes {
		p.Note(Caution, "%s", note)
	}
	if !d.Frozen {
		p.Note(Caution, "The contract is not frozen, so nothing shows that it was fixed before this result was seen.")
	}
	if d.Tries > 0 {
		tried := fmt.Sprintf("This contract has been tried %s here, with %s.", Plural(d.Tries, "time"), Plural(d.Candidates, "different report"))
		if d.Data != nil {
			tried += p.spell(" The test split has been read %s: %s lists them.", Plural(d.Data.TestReads, "time"), notice.SplitsLog)
		}
		p.Note(Faint, "%s", tried)
	}
	p.Gap()
	if data := d.Data; data != nil {
		for _, field := range [][2]string{{"provenance", data.Provenance}, {"rights", data.Rights}, {"purpose", data.Purpose}, {"retention", data.Retention}} {
			if field[1] != "" {
				p.Note(Faint, "Dataset %s, %s: %s", data.Name, field[0], field[1])
			}
		}
	}
	p.Text(Faint, "Report %s", d.ReportDigest)
	next := labelsToSettle(d)
	if at := slices.IndexFunc(results, func(r summary.Requirement) bool { return len(r.Cases) > 0 }); at >= 0 {
		first := results[at].Cases[0]
		next = append(next, Suggest(notice.Show.On(d.Run, cmp.Or(first.Name, first.Trace.Short())), "see the first case that failed"))
	}
	for _, r := range results {
		if r.Listing != nil && (r.Against == 0 || r.Against > len(r.Cases)) {
			next = append(next, Suggest(*r.Listing, ListingWords(r.Against)))
		}
	}
	p.Next(next...)
}

// labelsToSettle offers more labels for each corrected rate that passes while its interval does not.
func labelsToSettle(d *summary.Decision) (steps []Step) {
	for _, r := range d.Results {
		criterion, isRate := strings.CutSuffix(r.Metric, ".pass_rate")
		o := r.Observation
		corrected := o.Correction == gate.OwnLabels || o.Correction == gate.Borrowed
		if r.Reason == gate.BoundMisses && isRate && corrected && o.Difference == nil && d.Run != "" {
			draw := notice.LabelsDraw.With(notice.Arm, d.Run).With(notice.Criterion, criterion).With(notice.Out, "sheet.csv")
			steps = append(steps, Suggest(draw, "narrow the interval"))
		}
	}
	return steps
}

// GateAnswer states a decision in one sentence.
func GateAnswer(d *summary.Decision) string {
	who := "the evidence"
	if d.Arm != "" {
		who = fmt.Sprintf("%s (run %s)", d.Arm, d.Run)
	}
	basis := ""
	if slices.ContainsFunc(d.Results, func(r summary.Requirement) bool { return r.Observation.Correction == gate.Borrowed }) {
		basis = ", on borrowed labels"
	}
	answer := fmt.Sprintf("%s: %s meets %d of %s of %s%s.", strings.ToUpper(string(d.Decision)), who, d.Passed, Plural(len(d.Results), "requirement"), d.ContractID, basis)
	if len(d.SevereFailures) > 0 {
		answer += " Severe: " + strings.Join(d.SevereFailures, ", ") + "."
	}
	return answer
}

// WorstFirst orders results as people should read them: severe failures, other
// failures, then passes.
func WorstFirst(results []summary.Requirement) []summary.Requirement {
	rank := func(r summary.Requirement) int {
		switch {
		case r.Outcome == gate.Passed:
			return 2
		case r.Severe:
			return 0
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(results), func(a, b summary.Requirement) int { return rank(a) - rank(b) })
}

func requirementTable(p *Page, results []summary.Requirement) Table {
	t := Table{Columns: []Column{{Title: "requirement", Names: true}, {Title: "outcome"}, {Title: "value (95% interval)"}, {Title: "threshold"}, {Title: "cases/floor", Right: true}}}
	for _, r := range results {
		value, how := observedValue(r.Observation), observedHow(r.Observation)+besides(r.Observation)
		if p.style.Markdown {
			value, how = Observed(r), ""
		}
		t.Add(Cell{Text: r.ID}, requirementOutcome(r), Cell{Text: value}, Cell{Text: shortThreshold(r.Comparator)},
			Cell{Text: Count(r.Observation.Cases) + "/" + Count(r.MinCases)})
		if how != "" {
			t.Add(Cell{}, Cell{}, Cell{strings.TrimSpace(how), Faint}, Cell{}, Cell{})
		}
	}
	return t
}

// shortThreshold fits a table. The failure's own section has it in full.
func shortThreshold(c gate.Comparator) string {
	switch {
	case c.NoWorseThan != nil:
		return "within " + c.NoWorseThan.Margin.String()
	case c.Between != nil:
		return c.Between.Min.String() + "–" + c.Between.Max.String()
	case !c.AtLeast.IsZero():
		return "≥ " + c.AtLeast.String()
	case !c.AtMost.IsZero():
		return "≤ " + c.AtMost.String()
	}
	return "= " + c.Equal.String()
}

// requirementOutcome writes a result's outcome in its colour.
func requirementOutcome(r summary.Requirement) Cell {
	switch {
	case r.Outcome == gate.Passed:
		return Cell{"passed", Good}
	case r.Severe:
		return Cell{"SEVERE", Bad}
	case r.Outcome == gate.InsufficientCases:
		return Cell{"too few", Caution}
	}
	return Cell{"failed", Bad}
}

// Observed writes the value that was compared, with its interval and how it was got.
func Observed(r summary.Requirement) string {
	return strings.TrimSpace(observedValue(r.Observation)+" "+observedHow(r.Observation)) + besides(r.Observation)
}

// besides names the application's own failures that a count leaves out.
func besides(o gate.Observation) string {
	if o.ApplicationFailures == 0 {
		return ""
	}
	return " and " + Count(o.ApplicationFailures) + " app failed"
}

func observedValue(o gate.Observation) string {
	text := o.Value.String()
	limit := func(written string) string { return cmp.Or(written, "∞") }
	switch {
	case o.Cases == 0:
		return None
	case o.Difference != nil && o.Difference.Low.IsZero() && o.Difference.High.IsZero():
		text = o.Difference.Value.String()
	case o.Difference != nil && o.Difference.Low == o.Difference.High && o.Difference.Value.Amount() == 0:
		text = "0 on every case"
	case o.Difference != nil:
		text = fmt.Sprintf("%s (%s to %s)", o.Difference.Value, cmp.Or(o.Difference.Low.String(), "-∞"), limit(o.Difference.High.String()))
	case o.Interval != nil && *o.Interval != gate.Interval{Low: o.Value, High: o.Value}:
		low := strings.TrimRight(cmp.Or(o.Interval.Low.String(), "0"), "%ms")
		text += fmt.Sprintf(" (%s–%s)", low, limit(strings.TrimRight(o.Interval.High.String(), "%ms")))
	}
	return text
}

func observedHow(o gate.Observation) string {
	how := map[gate.Correction]string{gate.OwnLabels: "corrected", gate.Borrowed: "borrowed", gate.AsJudged: "as judged"}[o.Correction]
	if o.Difference != nil && o.Difference.OnTheseCases {
		how = "no worse on these cases"
	}
	if o.Slice != "" {
		how += " in " + o.Slice
	}
	return strings.TrimSpace(how)
}

// AtFault names what is at fault for a failure, and says why.
func AtFault(r summary.Requirement) string {
	who := map[summary.Fault]string{
		summary.Product: "the product", summary.Grader: "the grader", summary.Fixture: "a fixture",
		summary.Instrumentation: "the instrumentation", summary.EvidenceFloor: "the evidence floor",
	}[r.Fault]
	return fmt.Sprintf("At fault: %s. %s", who, r.Why)
}

func finding(r summary.Requirement) string {
	verb := "is"
	switch o := r.Observation; {
	case o.Cases == 0:
		return fmt.Sprintf("%s has no value, and must be %s.", strings.TrimSpace(r.Metric+" "+observedHow(o)), r.Threshold)
	case o.Difference != nil:
		verb = "differs by"
	}
	if n := r.Observation.ApplicationFailures; n > 0 {
		return fmt.Sprintf("%s %s %s, and must be %s even with the %s in which the application failed.",
			r.Metric, verb, strings.TrimSpace(observedValue(r.Observation)+" "+observedHow(r.Observation)), r.Threshold, Plural(n, "execution"))
	}
	return fmt.Sprintf("%s %s %s, and must be %s.", r.Metric, verb, Observed(r), r.Threshold)
}

func gateFailure(p *Page, r summary.Requirement) {
	detail := strings.ReplaceAll(string(r.Outcome), "_", " ")
	if r.Severe {
		detail = "severe, " + detail
	}
	p.Heading(r.ID, detail)
	p.Note(Plain, "%s", r.Statement)
	p.Note(Plain, "%s", finding(r))
	p.Note(Plain, "%s", AtFault(r))
	if r.Slices == nil && len(r.Cases) > 0 {
		p.Gap()
		drawOffenders(p, r.Cases, r.Against)
	}
	for _, slice := range r.Slices {
		p.Gap()
		p.Note(Strong, "%s", SliceFinding(r, slice))
		drawOffenders(p, slice.Cases, slice.Against)
	}
}

// SliceFinding says what was observed in a slice that fails a requirement.
func SliceFinding(r summary.Requirement, slice summary.FailedSlice) string {
	o := slice.Observation
	name := o.Slice
	if key, untagged := strings.CutSuffix(name, "="); untagged {
		name = "no " + key
	}
	o.Slice = ""
	finding := fmt.Sprintf("%s: %s over %s", name, Observed(summary.Requirement{Observation: o}), Plural(o.Cases, "case"))
	if slice.Outcome == gate.InsufficientCases {
		finding += ", where " + Count(r.MinCases) + " are needed"
	}
	return finding
}

// ListingWords says what the Listing of a requirement or a slice holds.
func ListingWords(against int) string {
	if against == 0 {
		return "its traces, worst first"
	}
	return Plural(against, "execution") + " against it"
}

func drawOffenders(p *Page, offenders []summary.Offender, against int) {
	for _, c := range offenders {
		p.Note(Plain, "%s %s: %s", c.Value, Truncate(cmp.Or(c.Name, c.Trace.Short()), 40), Excerpt(cmp.Or(c.Reason, c.Input), 140))
	}
	if more := against - len(offenders); more > 0 {
		p.Note(Faint, "and %s more", Count(more))
	}
}

// Gate writes a decision as a suite, with a test for each requirement.
func (j *JUnit) Gate(d *summary.Decision) {
	suite := Suite{Name: d.ContractID, Tests: len(d.Results), Failures: d.Failed, Properties: []Property{
		{"decision", string(d.Decision)}, {"contract_digest", d.ContractDigest.String()}, {"report_digest", d.ReportDigest.String()},
	}}
	var tests []Test
	for _, r := range WorstFirst(d.Results) {
		test := Test{Class: d.ContractID, Name: r.ID}
		if r.Outcome != gate.Passed {
			lines := []string{r.Statement, AtFault(r)}
			for _, slice := range r.Slices {
				lines = append(lines, SliceFinding(r, slice))
			}
			for _, c := range r.Cases {
				lines = append(lines, fmt.Sprintf("%s %s %s", cmp.Or(c.Name, c.Trace.Short()), c.Value, Excerpt(c.Reason, 200)))
			}
			test.Failure = &Finding{Line(requirementOutcome(r).Text + ": " + finding(r)), Clean(strings.Join(lines, "\n"))}
		}
		tests = append(tests, test)
	}
	j.Suite(suite, slices.Values(tests))
}
