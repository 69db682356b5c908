package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// JudgeStatuses shows each judge's calibration, and what to do about a stale one.
func JudgeStatuses(p *Page, statuses []label.JudgeStatus) {
	if len(statuses) == 0 {
		p.Lead("No criterion has a judge.")
		return
	}
	stale := slices.DeleteFunc(slices.Clone(statuses), func(s label.JudgeStatus) bool { return s.Status != label.Stale })
	p.Lead("%s", calibrationLead(statuses))
	p.Gap()
	table := Table{Columns: []Column{
		{Title: "Criterion"}, {Title: "Judge", Shrinks: true}, {Title: "Status"}, {Title: "Sensitivity"}, {Title: "Specificity"}, {Title: "Labels", Right: true},
	}}
	tones := map[label.State]Tone{label.Current: Good, label.Stale: Caution, label.Exact: Faint}
	for _, s := range statuses {
		row := append(Cells(s.Criterion, s.Judge), Cell{s.Word(), tones[s.Status]})
		if r := s.Calibration; r != nil {
			table.Add(append(row, RateCell(r.Sensitivity), RateCell(r.Specificity), Cell{Text: Count(r.Labels.Count)})...)
		} else {
			table.Add(append(row, Cells("", "", "")...)...)
		}
	}
	p.Table(table)
	for _, s := range statuses {
		if r := s.Calibration; r != nil {
			p.Note(Faint, "%s: measured on %s by %s (%s), %s.", s.Criterion, r.Arm, r.Labels.Maker(), r.Labels.Labeller, When(r.Date))
			if r.TunedOn > 0 {
				p.Note(Faint, "%s: left out are %s that the judge may have been tuned on.", s.Criterion, Plural(r.TunedOn, "label"))
			}
		}
	}
	var next []Step
	for _, s := range stale {
		p.Heading(s.Criterion, s.Judge)
		for _, reason := range s.Reasons {
			p.Note(Caution, "%s: %s", reason.Reason, reason.Detail)
			next = append(next, Suggest(reason.Action, "for "+string(reason.Reason)))
		}
	}
	if len(next) > 0 {
		p.Next(slices.CompactFunc(next, sameStep)...)
	}
}

func calibrationLead(statuses []label.JudgeStatus) string {
	count := map[string]int{}
	for _, s := range statuses {
		count[s.Word()]++
	}
	var sentences []string
	judges := Plural(len(statuses), "judge")
	if n := count[string(label.Stale)]; n > 0 {
		sentences = append(sentences, fmt.Sprintf("Calibration is stale for %d of %s.", n, judges))
	}
	if n := count[label.NeedsLabels]; n > 0 {
		sentences = append(sentences, fmt.Sprintf("More labels are needed for %d of %s.", n, judges))
	}
	if sentences == nil {
		return "Every calibration is current."
	}
	return strings.Join(sentences, " ")
}

// JudgeComparison shows judges side by side, their probabilities, and where they err.
func JudgeComparison(p *Page, c label.JudgeComparison) {
	var best *label.JudgeResult
	table := Table{Columns: []Column{
		{Title: "Judge"}, {Title: "Sensitivity"}, {Title: "Specificity"}, {Title: "Kappa"},
		{Title: "Unknown", Right: true}, {Title: "Cost/1,000", Right: true}, {Title: "Mean time", Right: true},
	}}
	for i, j := range c.Judges {
		a := j.Agreement
		if a.Kappa.Defined() && (best == nil || a.Kappa.Point > best.Agreement.Kappa.Point) {
			best = &c.Judges[i]
		}
		var unknown, cost, latency string
		if a.Kappa.UnknownRate > 0 {
			unknown = Percent(a.Kappa.UnknownRate)
		}
		if j.CostUSD != nil {
			cost = Money(1000 * j.CostUSD.Point)
		}
		if j.LatencyMS != nil {
			latency = Duration(j.LatencyMS.Point)
		}
		table.Add(append([]Cell{{Text: j.Judge}, RateCell(a.Sensitivity), RateCell(a.Specificity)}, Cells(decimals(a.Kappa, 2), unknown, cost, latency)...)...)
	}
	if best == nil {
		p.Lead("Agreement on %s cannot be measured until both passes and fails are labelled.", c.Criterion)
	} else {
		p.Lead("On %s, %s has the highest agreement with %s: kappa %s.", c.Criterion, best.Judge, c.Labels, decimals(best.Agreement.Kappa, 2))
	}
	p.Gap()
	p.Table(table)
	p.Note(Faint, "On the traces of %s, labelled by %s. Where intervals overlap, the order may be chance.", c.Arm, c.Labels.Labeller)
	if c.TunedOn > 0 {
		p.Note(Faint, "Left out are %s that the run's judge may have been tuned on.", Plural(c.TunedOn, "label"))
	}
	if c.SpentUSD > 0 {
		p.Note(Faint, "This comparison spent %s.", Money(c.SpentUSD))
	}
	for _, j := range c.Judges {
		if j.Calibration != nil {
			reliability(p, j.Judge, j.Calibration)
		}
	}
	disputes(p, c)
}

func reliability(p *Page, judge string, c *stats.Calibration) {
	p.Heading("Probabilities of "+judge, "")
	table := Table{Columns: []Column{{Title: "Bin"}, {Title: "Labels", Right: true}, {Title: "Said", Right: true}, {Title: "Passed"}}}
	plot := Plot{Most: 1, Label: prose.WholePercent}
	for _, bin := range c.Bins {
		if bin.PassRate.Defined() {
			table.Add(append(Cells(fmt.Sprintf("%.1f–%.1f", bin.From, bin.To), Count(bin.PassRate.N), Percent(bin.MeanProbability)), RateCell(bin.PassRate))...)
			plot.Bars = append(plot.Bars, Bar{Estimate: bin.PassRate, Beside: &bin.MeanProbability})
		}
	}
	p.Plot(table, plot)
	p.Note(Plain, "Brier %s. ECE %s, where chance alone gives up to %.4f.", decimals(c.Brier, 4), decimals(c.ECE, 4), c.NoiseFloor)
	if c.Approximate {
		p.Note(Faint, "The labels are weighted or clustered, so these intervals are approximate.")
	}
}

func disputes(p *Page, c label.JudgeComparison) {
	if len(c.Disagreements) == 0 {
		return
	}
	p.Heading("Disagreements in the dev split", fmt.Sprintf("%d of %s", len(c.Disagreements), Count(c.DevDisagreements)))
	for _, d := range c.Disagreements {
		said := []string{"label " + d.Label.String()}
		for i, v := range d.Verdicts {
			said = append(said, c.Judges[i].Judge+" "+v.Outcome.String())
		}
		p.Note(Strong, "%s  %s", d.Trace, strings.Join(said, ", "))
		p.Note(Faint, "%s → %s", Excerpt(d.Input.String(), p.Width()/2), Excerpt(d.Output, p.Width()/2-8))
	}
	p.Next(Suggest(notice.Show.On(c.Disagreements[0].Trace).With(notice.Arm, c.Arm), "read one in full"))
}

// CascadeTuning shows a cascade's threshold and saving.
func CascadeTuning(p *Page, t label.Tuning) {
	if t.EscalateAll {
		p.Lead("No threshold is shown to keep %s within %s of %s: use %s alone.", t.Cheap, Percent(t.Risk), t.Strong, t.Strong)
		if t.Traces < t.MinItems {
			p.Note(Caution, "That takes at least %d independent dev traces, and there are %d. Add cases, or allow a higher --risk.", t.MinItems, t.Traces)
		}
		tuningCost(p, t)
		return
	}
	p.Lead("Keeping %s at confidence %.2f or more saves %s of the calls to %s.", t.Cheap, t.Threshold, Rate(t.CallsSaved), t.Strong)
	p.Text(Plain, "With 95%% confidence, at most %s of verdicts differ from those of %s; on the %s of %s, %s did.",
		Percent(t.Risk), t.Strong, Plural(t.Traces, "dev trace"), t.Arm, Percent(t.Disagreement.Point))
	if t.CostSaved != nil && *t.CostSaved > 0 {
		p.Text(Plain, "It costs about %s less than %s alone.", Percent(*t.CostSaved), t.Strong)
	} else if t.CostSaved != nil {
		p.Note(Caution, "It saves no money: the calls to %s cost more than they spare.", t.Cheap)
	}
	tuningCost(p, t)
	if t.Written {
		p.Heading("Written to assay.yaml", "")
	} else {
		p.Heading("For assay.yaml", "or add --write")
	}
	p.Field(Cell{}, 0, strings.TrimSpace(t.Config))
	p.Next(Suggest(notice.Judge.On(), fmt.Sprintf("once %s has judge: %s", t.Criterion, t.Name)))
}

func tuningCost(p *Page, t label.Tuning) {
	if t.SpentUSD > 0 {
		p.Text(Faint, "Tuning spent %s.", Money(t.SpentUSD))
	}
}
