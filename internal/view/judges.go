package view

import (
	"fmt"
	"strings"

	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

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
