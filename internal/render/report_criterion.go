package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/measure"
	"github.com/assay-eval/assay/stats"
)

var armColumn = Column{Title: "arm", Shrinks: true}

func (e *evaluation) drawCriterion(p *Page, entries []entry) {
	first := entries[0]
	title := first.Criterion
	if first.Version > 1 {
		title += fmt.Sprintf(" (version %d)", first.Version)
	}
	p.Heading(title, first.Question)
	drawRates(p, entries)
	notes := remarks{arms: len(e.arms)}
	for _, entry := range entries {
		remarkOn(&notes, entry)
	}
	notes.draw(p)
	drawAgreement(p, entries)
	drawRepeats(p, entries)
}

func drawRates(p *Page, entries []entry) {
	first := entries[0]
	judged, corrected := "as judged", "corrected"
	switch {
	case first.Basis == measure.Exact && !slices.ContainsFunc(entries, func(e entry) bool { return e.Corrected != nil }):
		judged = "pass rate"
	case first.Judge == "":
		corrected = "by labels"
	}
	table := Table{Columns: []Column{armColumn, {Title: judged}, {Title: corrected}}}
	var bars []Bar
	var legend []string
	for _, e := range entries {
		row, bar := []Cell{{Text: e.arm.name}, RateCell(e.Judged), {}}, Bar{Estimate: e.Best()}
		if e.Corrected != nil {
			row[2] = RateCell(*e.Corrected)
			row[2].Tone = Strong
			if e.Judged.Defined() {
				bar.Beside, legend = &e.Judged.Point, []string{"● corrected, ○ as judged."}
			}
		}
		if e.Basis == measure.Borrowed {
			row[2].Text += "*"
		}
		if e.Basis == measure.LabelsAlone && e.Judge == "" {
			row[1] = Cell{}
		}
		table.Add(row...)
		bars = append(bars, bar)
	}
	p.Plot(table, RatePlot(bars))
	if legend != nil && slices.ContainsFunc(entries, func(e entry) bool { return e.Corrected == nil }) {
		legend[0] = "● corrected where possible, ○ as judged."
	}
	if slices.ContainsFunc(entries, func(e entry) bool { return e.Basis == measure.Borrowed }) {
		legend = append(legend, "* borrowed.")
	}
	if first.Judge != "" && first.Judge != first.Criterion {
		legend = append(legend, map[bool]string{false: "Judge: ", true: "Check: "}[first.Basis == measure.Exact]+first.Judge+".")
	}
	if first.Judge == "" && first.Labels != nil && len(entries) == 1 {
		legend = append(legend, fmt.Sprintf("From %s (%s).", first.Labels, first.Labels.Labeller))
	}
	if legend != nil {
		p.Note(Faint, "%s", strings.Join(legend, " "))
	}
}

func remarkOn(notes *remarks, e entry) {
	tone := Plain
	if e.Refused || strings.HasPrefix(e.Note, "Warning") {
		tone = Caution
	}
	notes.add(e.arm.name, tone, e.Note)
	if e.UnknownRange != nil {
		// Under this share the interval hardly moves, and a short remark will do.
		const slight = 0.02
		note := fmt.Sprintf("%s UNKNOWN (%s), left out of the judged rate.", Count(e.Verdicts.Unknown), Percent(e.Judged.UnknownRate))
		if tone = Faint; e.Judged.UnknownRate >= slight {
			tone, note = Caution, note+fmt.Sprintf(" Counted as FAIL or as PASS, the rate lies in %s%%.", Limits(*e.UnknownRange))
		}
		notes.add(e.arm.name, tone, note)
	}
	if e.NotApplicable > 0 {
		notes.add(e.arm.name, Faint, fmt.Sprintf("Not applicable to %s.", Plural(e.NotApplicable, "trace")))
	}
	if e.WithProbability > 0 && e.WithProbability < e.Verdicts.Decided()-e.arm.ApplicationFailures {
		notes.add(e.arm.name, Faint, fmt.Sprintf("%s of %s have a probability.", Count(e.WithProbability), Plural(e.Verdicts.Total(), "verdict")))
	}
}

// remarks gathers notes, so that one that holds for several arms is said once.
type remarks struct {
	arms int
	list []remark
}

type remark struct {
	tone Tone
	text string
	arms []string
}

func (r *remarks) add(arm string, tone Tone, text string) {
	if text == "" {
		return
	}
	at := slices.IndexFunc(r.list, func(other remark) bool { return other.text == text })
	if at < 0 {
		at, r.list = len(r.list), append(r.list, remark{tone: tone, text: text})
	}
	r.list[at].arms = append(r.list[at].arms, arm)
}

func (r *remarks) draw(p *Page) {
	const mostNamed = 4
	for _, note := range r.list {
		switch n := len(note.arms); {
		case n == r.arms:
			p.Note(note.tone, "%s", note.text)
		case n > mostNamed:
			p.Note(note.tone, "%s and %d more: %s", strings.Join(note.arms[:mostNamed-1], ", "), n-mostNamed+1, note.text)
		default:
			p.Note(note.tone, "%s: %s", strings.Join(note.arms, ", "), note.text)
		}
	}
}

func drawAgreement(p *Page, entries []entry) {
	table := Table{Columns: []Column{
		{Title: "agreement", Shrinks: true}, {Title: "labels", Right: true}, {Title: "sensitivity"}, {Title: "specificity"}, {Title: "kappa"},
	}}
	var sources []string
	for _, e := range entries {
		a := e.Agreement
		if a == nil {
			continue
		}
		kappa := Interval(a.Kappa, func(x float64) string { return fmt.Sprintf("%.2f", x) })
		table.Add(Cell{Text: e.arm.name}, Cell{Text: Count(a.Labels.Count)}, RateCell(a.Sensitivity), RateCell(a.Specificity), Cell{Text: kappa})
		if source := fmt.Sprintf("%s (%s)", a.Labels.Maker(), a.Labels.Labeller); !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	if len(table.Rows) == 0 {
		return
	}
	p.Gap()
	p.Table(table)
	p.Note(Faint, "Labels by %s. Sensitivity is the share of true passes that the judge passes; specificity, of true fails that it fails.", List(sources))
}

func drawRepeats(p *Page, entries []entry) {
	most := 0
	for _, e := range entries {
		most = max(most, len(e.PassK))
	}
	if most == 0 {
		return
	}
	ks := []int{2, 3, 4}[:min(most-1, 3)]
	if most > 4 {
		ks = []int{2, (most + 2) / 2, most}
	}
	table := Table{Columns: []Column{{Title: "repeats", Shrinks: true}}}
	for _, k := range ks {
		table.Columns = append(table.Columns, Column{Title: fmt.Sprintf("pass^%d", k)})
	}
	table.Columns = append(table.Columns, Column{Title: "unstable", Right: true})
	for _, e := range entries {
		if len(e.PassK) == 0 {
			continue
		}
		row := []Cell{{Text: e.arm.name}}
		for _, k := range ks {
			if row = append(row, Cell{Text: None}); k <= len(e.PassK) {
				row[len(row)-1] = RateCell(e.PassK[k-1])
			}
		}
		table.Add(append(row, Cell{Text: Plural(e.Unstable, "case")})...)
	}
	p.Gap()
	p.Table(table)
	p.Note(Faint, "pass^k: k tries of a case all pass. An unstable case both passed and failed.")
}

// mostSlices bounds the tags shown for a criterion.
const mostSlices = 10

// drawSlices shows the weakest tags first, since those are what an average hides.
func drawSlices(p *Page, entries []entry) {
	rate, how := sliceRate(entries)
	byArm, lowest, cases := make([]map[string]stats.Estimate, len(entries)), map[string]float64{}, map[string]int{}
	for i, e := range entries {
		byArm[i] = map[string]stats.Estimate{}
		for _, slice := range e.Slices {
			estimate := rate(slice)
			if !estimate.Defined() {
				continue
			}
			if low, seen := lowest[slice.Tag]; !seen || estimate.Point < low {
				lowest[slice.Tag] = estimate.Point
			}
			byArm[i][slice.Tag], cases[slice.Tag] = estimate, max(cases[slice.Tag], slice.Cases)
		}
	}
	tags := slices.SortedFunc(maps.Keys(lowest), func(a, b string) int {
		return cmp.Or(cmp.Compare(lowest[a], lowest[b]), cmp.Compare(cases[b], cases[a]), cmp.Compare(a, b))
	})
	if len(tags) == 0 {
		return
	}
	if len(tags) > mostSlices {
		how += fmt.Sprintf("the lowest %d of %s; --json has them all", mostSlices, Count(len(tags)))
	} else {
		how += "lowest first"
	}
	p.Heading(entries[0].Criterion+" by tag", how)
	table := Table{Columns: []Column{{Title: "tag", Shrinks: true}, {Title: "cases", Right: true}}}
	for _, e := range entries {
		table.Columns = append(table.Columns, Column{Title: e.arm.name})
	}
	var bars []Bar
	for _, tag := range tags[:min(len(tags), mostSlices)] {
		row := Cells(tag, Count(cases[tag]))
		for _, estimates := range byArm {
			if row = append(row, Cell{Text: None}); estimates[tag].N > 0 {
				row[len(row)-1] = RateCell(estimates[tag])
			}
		}
		table.Add(row...)
		bars = append(bars, Bar{Estimate: byArm[0][tag]})
	}
	if len(entries) == 1 {
		p.Plot(table, RatePlot(bars))
	} else {
		p.Table(table)
	}
}

// sliceRate uses corrected rates only if every slice has one, so that they compare.
func sliceRate(entries []entry) (rate func(measure.Slice) stats.Estimate, how string) {
	uncorrected := slices.ContainsFunc(entries, func(e entry) bool {
		return slices.ContainsFunc(e.Slices, func(s measure.Slice) bool { return s.Corrected == nil && s.Judged.Defined() })
	})
	judged := func(s measure.Slice) stats.Estimate { return s.Judged }
	switch {
	case !uncorrected:
		return func(s measure.Slice) stats.Estimate { return *cmp.Or(s.Corrected, &s.Judged) }, "by labels, "
	case entries[0].Basis == measure.Exact:
		return judged, ""
	}
	return judged, "as judged, "
}
