package view

import (
	"fmt"
	"strings"

	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// drawOutlook says how often a contract would pass a candidate as good as the baseline.
func drawOutlook(p *Page, o *contract.Outlook) {
	if o == nil {
		return
	}
	tone := Plain
	if o.Chance < stats.Power {
		tone = Caution
	}
	p.Note(tone, "A candidate equal to the baseline has a chance of about %s to pass, with %s.", chance(o.Chance), sizes(o.Cases, o.Labels))
	if len(o.Requirements) > 1 {
		each := make([]string, len(o.Requirements))
		for i, r := range o.Requirements {
			each[i] = r.ID + " " + chance(r.Chance)
		}
		p.Note(Plain, "By requirement: %s.", strings.Join(each, ", "))
	}
	switch {
	case o.Chance >= stats.Power:
	case o.CasesNeeded == 0:
		p.Note(Caution, "No number of cases or labels would make that %s: the baseline's own results, with any UNKNOWNs against it, leave no room.", chance(stats.Power))
	default:
		p.Note(Caution, "It would take about %s to make that %s.", sizes(o.CasesNeeded, o.LabelsNeeded), chance(stats.Power))
	}
	if o.Chance < stats.Power {
		p.Remarks(remarkf(Plain, "That is if every output changes: with fewer changes it is higher.").
			advise("For a pull request, %s blocks only what is shown worse.", notice.Compare.On("baseline", "ARM")))
	}
	if len(o.LeftOut) > 0 {
		p.Note(Faint, "The chance leaves out %s.", prose.List(o.LeftOut))
	}
}

// chance never claims certainty either way.
func chance(share float64) string { return fmt.Sprintf("%.0f%%", min(max(100*share, 1), 99)) }

func sizes(cases, labels int) string {
	if labels == 0 {
		return Plural(cases, "case")
	}
	return Plural(cases, "case") + " and " + Plural(labels, "label")
}
