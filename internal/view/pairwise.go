package view

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// Pairwise draws which answers a judge preferred, and how far their order swayed it.
func Pairwise(p *Page, w *compare.Pairwise) {
	leadPairwise(p, w)
	rates := Table{Columns: []Column{{Shrinks: true}, {Title: "win rate"}, {Title: "won", Right: true}, {Title: "lost", Right: true}, {Title: "tied", Right: true}, {Title: "verdict"}}}
	judges := Table{Columns: []Column{{Shrinks: true}, {Title: "picks the first"}, {Title: "orders agree"}, {Title: "matches labels"}}}
	for _, c := range w.Criteria {
		rates.Add(append(Cells(c.Criterion, Rate(c.WinRate), Count(c.Wins), Count(c.Losses), Count(c.Ties)), VerdictCell(c.Verdict))...)
		row := []Cell{{Text: c.Criterion}, RateCell(c.PositionBias), RateCell(c.OrderAgreement), {}}
		if c.Accuracy != nil {
			row[3] = RateCell(*c.Accuracy)
		}
		judges.Add(row...)
	}
	p.Heading("Wins of "+w.B.Name, "as judged; a win takes both orders, and a tie counts half")
	p.Table(rates)
	if c := w.Criteria[0]; c.Same+c.Failed > 0 {
		p.Note(Plain, "Not judged: %s of equal answers, and %s in which an application failed and so lost.", Plural(c.Same, "pair"), Count(c.Failed))
	}
	if c := w.Criteria[0]; len(w.Criteria) == 1 && c.MoreNeeded > 0 {
		size := sampleSize{c.Total(), c.Clusters}
		p.Note(Plain, "%sNeed about %s to tell. %s", size.limit(), size.more(c.MoreNeeded), addAllFirst)
	}
	p.Heading("The judge", "one without position bias picks the first answer 50% of the time")
	p.Table(judges)
	remarkOnJudges(p, w.Criteria)
	p.Remarks(redoneRemarks(w.A.Name, w.A.Redone)...)
	if w.A.Run != w.B.Run {
		p.Remarks(redoneRemarks(w.B.Name, w.B.Redone)...)
	}
	if w.SpentUSD > 0 {
		p.Note(Faint, "Judging cost %s.", Money(w.SpentUSD))
	}
	if w.A.Run == w.B.Run {
		p.Next(Suggest(notice.Show.On(w.B.Arm).Set(notice.OnlyFailed), "read the pairs that a won"))
	} else {
		p.Next(Suggest(notice.Compare.On(w.A.Name, w.B.Name), "compare them on the criteria too"))
	}
}

func leadPairwise(p *Page, w *compare.Pairwise) {
	var names []string
	for _, c := range w.Criteria {
		if c.Verdict == w.Verdict {
			names = append(names, c.Criterion)
		}
	}
	basis := " on " + someNames(names)
	if len(names) == 1 {
		c := w.Criteria[slices.IndexFunc(w.Criteria, func(c compare.Preference) bool { return c.Verdict == w.Verdict })]
		basis += fmt.Sprintf(": it wins %s of %s", Rate(c.WinRate), Plural(c.Total(), "pair"))
	}
	switch {
	case w.Check() != nil:
		p.Lead("No verdict on %s against %s: a judge never chose.", w.B.Name, w.A.Name)
	case w.Verdict == stats.Inconclusive:
		p.Lead("INCONCLUSIVE: %s is not shown to differ from %s%s.", w.B.Name, w.A.Name, basis)
	default:
		p.Lead("%s is %s than %s%s.", w.B.Name, w.Verdict, w.A.Name, basis)
	}
}

func remarkOnJudges(p *Page, criteria []compare.Preference) {
	var biased, wrong []string
	for _, c := range criteria {
		if c.PositionBias.Defined() && !c.PositionBias.Contains(0.5) {
			biased = append(biased, c.Criterion)
		}
		if c.Accuracy != nil && c.Accuracy.Low <= 0.5 {
			wrong = append(wrong, c.Criterion)
		}
		if c.NoChoice > 0 {
			p.Note(Faint, "%s: a tie or an unreadable reply on %s.", c.Criterion, Plural(c.NoChoice, "pair"))
		}
	}
	if biased != nil {
		p.Note(Caution, "Position sways the judge of %s. Asking in both orders cancels that, but makes more ties.", prose.List(biased))
	}
	if wrong != nil {
		p.Note(Caution, "The judge of %s is not shown to match the labels better than a coin.", prose.List(wrong))
	}
}
