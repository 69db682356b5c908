package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/summary"
)

var armColumn = Column{Title: "arm", Shrinks: true, Names: true}

func (e *evaluation) drawCriterion(p *Page, entries []entry) {
	first := entries[0]
	title := first.Criterion
	if first.Version > 1 {
		title += fmt.Sprintf(" (version %d)", first.Version)
	}
	p.Heading(title, first.Question)
	if slices.ContainsFunc(entries, func(e entry) bool { return e.Best().Defined() }) {
		drawRates(p, entries)
	}
	p.Remarks(criterionRemarks(len(e.arms), entries)...)
	drawAgreement(p, entries)
}

// CriterionRemarks lists what to bear in mind beside a run's rate on one of its criteria.
func CriterionRemarks(run *summary.RunReport, c *summary.CriterionReport) []Remark {
	return criterionRemarks(1, []entry{{newArm(run), c}})
}

func criterionRemarks(arms int, entries []entry) []Remark {
	notes := remarks{arms: arms}
	for _, entry := range entries {
		remarkOn(&notes, entry)
	}
	remarkOnUnknowns(&notes, entries)
	return notes.merged()
}

func drawRates(p *Page, entries []entry) {
	first := entries[0]
	judged, corrected := "as judged", "corrected"
	switch {
	case first.Basis == estimate.Exact && !slices.ContainsFunc(entries, func(e entry) bool { return e.Corrected != nil }):
		judged = "pass rate"
	case first.Judge == "":
		corrected = "by labels"
	}
	table := Table{Columns: []Column{armColumn, {Title: judged}, {Title: corrected}}}
	var bars []Bar
	var legend []string
	for _, e := range entries {
		row, bar := []Cell{{Text: e.arm.label}, RateCell(e.AsJudged()), {}}, Bar{Estimate: e.Best()}
		if e.Corrected != nil {
			row[2] = RateCell(*e.Corrected)
			row[2].Tone = Strong
			if e.Judged.Defined() {
				bar.Beside, legend = &e.Judged.Point, []string{"● corrected, ○ as judged."}
			}
		}
		if e.Basis == estimate.Borrowed {
			row[2].Text += "*"
		}
		if e.Basis == estimate.LabelsAlone && e.Judge == "" {
			row[1] = Cell{}
		}
		table.Add(row...)
		bars = append(bars, bar)
	}
	p.Plot(table, RatePlot(bars))
	if legend != nil && slices.ContainsFunc(entries, func(e entry) bool { return e.Corrected == nil }) {
		legend[0] = "● corrected where possible, ○ as judged."
	}
	if slices.ContainsFunc(entries, func(e entry) bool { return e.Basis == estimate.Borrowed }) {
		legend = append(legend, "* borrowed.")
	}
	if first.Judge != "" && first.Judge != first.Criterion {
		kind := "Judge: "
		if first.Basis == estimate.Exact {
			kind = "Check: "
		}
		legend = append(legend, kind+first.Judge+".")
	}
	if first.Judge == "" && first.Labels != nil && len(entries) == 1 {
		legend = append(legend, fmt.Sprintf("From %s (%s).", first.Labels, first.Labels.Labeller))
	}
	if legend != nil {
		p.Note(Faint, "%s", strings.Join(legend, " "))
	}
}

// reasonWidth leaves room for a reason that ends with its fix.
const reasonWidth = 300

func remarkOn(notes *remarks, e entry) {
	tone := Plain
	if e.Refused || strings.HasPrefix(e.Note, "Warning") {
		tone = Caution
	}
	notes.add(e.arm.name, tone, e.Note)
	if e.LabelsSkipped > 0 && e.Labels != nil && e.Basis != estimate.Borrowed {
		notes.add(e.arm.name, Caution, fmt.Sprintf(
			"Skipped: %s of the sample's %s. They widen the interval as unknown, and the point is of the answered alone. To answer them, draw with --reissue.",
			Count(e.LabelsSkipped), Plural(e.Labels.Count, "item")))
	}
	if reason := e.UnknownReason; reason != nil {
		notes.add(e.arm.name, Plain, "Commonest reason for UNKNOWN: "+Excerpt(reason.Text, reasonWidth))
	}
	if e.Unjudged > 0 && e.Unjudged < e.Verdicts.Fail && !e.Derived() {
		notes.add(e.arm.name, Faint, fmt.Sprintf("In %s of %s the application failed before a fault was seen.", Count(e.Unjudged), Plural(e.Verdicts.Fail, "FAIL")))
	}
	if e.NotApplicable > 0 {
		notes.add(e.arm.name, Faint, fmt.Sprintf("Not applicable to %s.", Plural(e.NotApplicable, "trace")))
	}
	if e.WithProbability > 0 && e.WithProbability < e.Verdicts.Decided()-e.arm.ApplicationFailures {
		notes.add(e.arm.name, Faint, fmt.Sprintf("%s of %s have a probability.", Count(e.WithProbability), Plural(e.Verdicts.Total(), "verdict")))
	}
}

// remarkOnUnknowns gives the range that UNKNOWN verdicts leave open, unless
// there are too few to move the interval.
func remarkOnUnknowns(notes *remarks, entries []entry) {
	const slight, mostListed = 0.02, 3
	describe := func(e entry) string {
		return fmt.Sprintf("%s UNKNOWN (%s), left out of the judged rate.", Count(e.Verdicts.Unknown), Percent(e.Judged.UnknownRate))
	}
	var few []entry
	most := 0.0
	for _, e := range entries {
		switch {
		case e.UnknownRange == nil:
		case e.Judged.UnknownRate < slight:
			few, most = append(few, e), max(most, e.Judged.UnknownRate)
		default:
			notes.add(e.arm.name, Caution, fmt.Sprintf("%s Counted as FAIL or as PASS, the rate lies in %s%%.", describe(e), Limits(*e.UnknownRange)))
		}
	}
	for _, e := range few {
		if len(few) > mostListed {
			notes.add(e.arm.name, Faint, fmt.Sprintf("Up to %s UNKNOWN, left out of the judged rate.", Percent(most)))
		} else {
			notes.add(e.arm.name, Faint, describe(e))
		}
	}
}

// remarks gathers notes, so that one that holds for several arms is said once.
type remarks struct {
	arms int
	list []remark
}

type remark struct {
	Remark
	arms []string
}

func (r *remarks) add(arm string, tone Tone, text string) {
	if text != "" {
		r.addRemark(arm, Remark{Tone: tone, Text: text})
	}
}

func (r *remarks) addRemark(arm string, note Remark) {
	words := note.Spell(Commands{})
	at := slices.IndexFunc(r.list, func(other remark) bool { return other.Spell(Commands{}) == words })
	if at < 0 {
		at, r.list = len(r.list), append(r.list, remark{Remark: note})
	}
	r.list[at].arms = append(r.list[at].arms, arm)
}

func (r *remarks) draw(p *Page) { p.Remarks(r.merged()...) }

// merged returns each note once, after the arms that it holds for unless it holds for all.
func (r *remarks) merged() (merged []Remark) {
	const mostNamed = 4
	for _, note := range r.list {
		switch n := len(note.arms); {
		case n == r.arms:
		case n > mostNamed:
			note.Text = fmt.Sprintf("%s and %d more: %s", note.arms[0], n-1, note.Text)
		default:
			note.Text = strings.Join(note.arms, ", ") + ": " + note.Text
		}
		merged = append(merged, note.Remark)
	}
	return merged
}

func drawAgreement(p *Page, entries []entry) {
	table := Table{Columns: []Column{
		armColumn, {Title: "labels", Right: true}, {Title: "sensitivity"}, {Title: "specificity"}, {Title: "kappa"},
	}}
	var sources []string
	for _, e := range entries {
		a := e.Agreement
		if a == nil {
			continue
		}
		kappa := Interval(a.Kappa, func(x float64) string { return fmt.Sprintf("%.2f", x) })
		table.Add(Cell{Text: e.arm.label}, Cell{Text: Count(a.Labels.Count)}, RateCell(a.Sensitivity), RateCell(a.Specificity), Cell{Text: kappa})
		if source := fmt.Sprintf("%s (%s)", a.Labels.Maker(), a.Labels.Labeller); !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	if len(table.Rows) == 0 {
		return
	}
	p.Gap()
	p.Table(table)
	p.Note(Faint, "The judge against labels from %s. Sensitivity is the share of true passes that it passes; specificity, of true fails that it fails.", prose.List(sources))
}
