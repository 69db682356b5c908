package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/notice"
)

// CountsAreNotRates goes with every count that comes from discovery.
const CountsAreNotRates = "Reviews seek out failures, so these counts are not rates and cannot compare arms."

// FailuresLead says where an analysis stands.
func FailuresLead(o failure.Overview) string {
	if o.Reviewed+o.Incidents == 0 {
		return "No trace of train or dev has been reviewed yet."
	}
	found := Plural(o.Incidents, "incident") + " from " + Plural(o.Reviewed, "reviewed trace")
	switch {
	case o.Reviewed == 0:
		found = Plural(o.Incidents, "incident") + " from labels or judges"
	case o.Unreviewed > 0:
		found = fmt.Sprintf("%s from %s and %s from labels or judges", Plural(o.Incidents-o.Unreviewed, "incident"), Plural(o.Reviewed, "reviewed trace"), Count(o.Unreviewed))
	}
	return fmt.Sprintf("%s, with %s and %s.", found, Plural(len(o.Codes), "code"), Plural(len(o.Modes), "failure mode"))
}

// SaturationVerdict says whether to go on reviewing.
func SaturationVerdict(o failure.Overview) string {
	switch since := o.Saturation.SinceNew; {
	case o.Saturation.Saturated:
		return fmt.Sprintf("The last %s brought no new code, so more reviews of these runs are unlikely to.", Plural(since, "incident"))
	case o.Uncoded > 0:
		return fmt.Sprintf("Too early to stop: incidents without a code (%s) may hold new ones.", Count(o.Uncoded))
	default:
		return fmt.Sprintf("Keep reviewing: stop once %d incidents in a row bring no new code. So far: %d.", failure.SaturatedAfter, since)
	}
}

// Failures shows where an analysis stands.
func Failures(p *Page, o failure.Overview) {
	p.Lead("%s", FailuresLead(o))
	if len(o.Modes) > 0 {
		p.Heading("Failure modes", "prevalence is the share of a whole run, with its 95% interval")
		modesByArm(p, o)
	}
	if len(o.Codes) > 0 {
		p.Heading("Codes", "")
		codeTable(p, o.Codes)
		p.Heading("Saturation", "codes found as traces were reviewed")
		saturationCurve(p, o.Saturation.Codes)
		p.Note(Plain, "%s", SaturationVerdict(o))
	}
	onset(p, o.Onset)
	var steps []Step
	if o.Uncoded > 0 {
		steps = append(steps, Suggest(notice.FailuresIncidents.On().Set(notice.Uncoded), "read and code "+Plural(o.Uncoded, "incident")))
	}
	if o.Uncoded > 0 || o.Incidents == 0 {
		steps = append(steps, Suggest(notice.FailuresSuggest.On(), "group notes and judges' reasons"))
	}
	if code := failure.CodeToDefine(o.Codes); code != nil {
		steps = append(steps, defineStep(code.Name))
	}
	if len(o.Modes) > 0 {
		steps = append(steps, Suggest(notice.FailuresShow.On(o.Modes[0].Name), "one mode in full"))
	}
	if o.NotJudgeable > 0 {
		steps = append(steps, Suggest(notice.FailuresGaps.On(), "why "+Plural(o.NotJudgeable, "trace")+" could not be judged"))
	}
	if o.Incidents == 0 || len(steps) == 0 {
		steps = slices.Insert(steps, 0, Suggest(notice.ReviewNext.On(), "read a trace"))
	}
	p.Next(steps[:min(3, len(steps))]...)
}

func defineStep(code string) Step {
	return Suggest(notice.FailuresDefine.On(code).With(notice.FailureCode, code).With(notice.Title, "TEXT").With(notice.Definition, "TEXT"), "make it a failure mode")
}

func modesByArm(p *Page, o failure.Overview) {
	table := Table{Columns: []Column{{Title: "mode", Shrinks: true}, {Title: "state"}, armColumn, {Title: "incidents", Right: true}, {Title: "prevalence"}}}
	for _, m := range o.Modes {
		name, state := m.Name, ModeState(m.Mode)
		for _, row := range m.ByArm() {
			cells := Cells(name, state, row.Arm, Count(row.Incidents), "")
			cells[4] = Cell{"not measured", Faint}
			if row.Prevalence != nil && row.Prevalence.Estimate != nil {
				cells[4] = RateCell(*row.Prevalence.Estimate)
			}
			table.Add(cells...)
			name, state = "", ""
		}
		if name != "" {
			table.Add(Cells(name, state, None, "0", "not measured")...)
		}
	}
	p.Table(table)
}

func codeTable(p *Page, codes []failure.Code) {
	table := Table{Columns: []Column{{Title: "code", Shrinks: true}, {Title: "incidents", Right: true}, {Title: "mode", Shrinks: true}, {Title: "memos", Right: true}, {Title: "origin"}}}
	for _, code := range codes {
		row := Cells(code.Name, Count(code.Incidents), strings.Join(code.Modes, ", "), "", "")
		if len(code.Memos) > 0 {
			row[3].Text = Count(len(code.Memos))
		}
		if code.Suggested != "" {
			row[4] = Cell{"suggested", Faint}
		}
		table.Add(row...)
	}
	p.Table(table)
	p.Note(Faint, CountsAreNotRates)
}

func saturationCurve(p *Page, codes []int) {
	if len(codes) == 0 || codes[len(codes)-1] == 0 {
		return
	}
	blocks, columns, most := []rune("▁▂▃▄▅▆▇█"), min(len(codes), 40), codes[len(codes)-1]
	curve := make([]rune, columns)
	for i := range curve {
		curve[i] = blocks[codes[(i+1)*len(codes)/columns-1]*(len(blocks)-1)/most]
	}
	p.Note(Accent, "%s %s after %s", string(curve), Plural(most, "code"), Plural(len(codes), "trace"))
}

func onset(p *Page, o failure.Onset) {
	if len(o.Steps) == 0 {
		return
	}
	p.Heading("Where failures first show", "")
	histogram(p, "step", o.Steps)
	p.Gap()
	histogram(p, "what happened there", o.Kinds)
}

func histogram(p *Page, title string, bins []failure.Bin) {
	const longest = 24
	table := Table{Columns: []Column{{Title: title, Shrinks: true}, {Title: "incidents", Right: true}, {}}}
	most := failure.Tallest(bins)
	for _, bin := range bins {
		table.Add(Cell{Text: bin.Name}, Cell{Text: Count(bin.Incidents)}, Cell{strings.Repeat("■", (bin.Incidents*min(longest, most)+most-1)/most), Faint})
	}
	p.Table(table)
}
