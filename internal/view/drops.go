package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

func hasDropped(b *summary.Breakdown, criterion string) bool {
	return slices.ContainsFunc(b.Changes, func(s summary.Shift) bool { return s.Criterion == criterion && s.Drop })
}

// LastDropped names the criterion of the drop that a breakdown's answer leads with, if there is one.
func LastDropped(b *summary.Breakdown) string {
	if drops := latestDrops(b); len(drops) > 0 {
		return drops[0].Criterion
	}
	return ""
}

// latestDrops lists the drops of a breakdown, which may be nil, from the latest back.
func latestDrops(b *summary.Breakdown) []summary.Shift {
	if b == nil {
		return nil
	}
	drops := slices.DeleteFunc(slices.Clone(b.Changes), func(c summary.Shift) bool { return !c.Drop })
	// The combination of criteria drops with any one of them.
	if own := slices.DeleteFunc(slices.Clone(drops), func(c summary.Shift) bool { return c.Criterion == evidence.All }); len(own) > 0 {
		drops = own
	}
	slices.SortStableFunc(drops, func(x, y summary.Shift) int { return cmp.Compare(y.On, x.On) })
	return drops
}

func dropSentence(a arm, drop summary.Shift) string {
	subject := fmt.Sprintf("%q", drop.Criterion)
	if drop.Criterion == evidence.All {
		subject = "all criteria together"
	}
	before, after, how := drop.Before.AsJudged(), drop.After.AsJudged(), ", as judged"
	corrected := drop.Before.Corrected != nil && drop.After.Corrected != nil
	switch {
	case drop.InLabels && corrected:
		before, after, how, corrected = drop.Before.Best(), drop.After.Best(), ", by the labels", false
	case drop.InLabels:
		return fmt.Sprintf("DROP: by the labels, %s fell on %s from %s on.", a.name, subject, drop.On)
	case drop.After.Basis == estimate.Exact:
		how = ""
	}
	sentence := fmt.Sprintf("DROP on %s: %s fell on %s from %s to %s%s.", drop.On, a.name, subject, Rate(before), Rate(after), how)
	if corrected {
		sentence += fmt.Sprintf(" Corrected by labels, that is from %s to %s.", Rate(drop.Before.Best()), Rate(drop.After.Best()))
	}
	changes := a.Breakdown.Changes
	if i := slices.IndexFunc(changes, func(c summary.Shift) bool { return c.Criterion == drop.Criterion && c.On > drop.On }); i >= 0 && !changes[i].Drop {
		sentence += fmt.Sprintf(" It rose again on %s.", changes[i].On)
	}
	return sentence
}

// BreakdownRemarks says what the test for drops can and cannot see in a run.
func BreakdownRemarks(run *summary.RunReport) (remarks []Remark) {
	b := run.Breakdown
	if !b.OfTime {
		return nil
	}
	for _, c := range run.Criteria {
		if c.Derived() || hasDropped(b, c.Criterion) {
			continue
		}
		if earlier, later, fell := fellInLabels(b, c.Criterion); fell {
			remarks = append(remarks, remarkf(Caution, "By their own labels, %s is well below %s on %q. The test for drops goes by the judge, which may have missed one.", later, earlier, c.Criterion))
		}
		if c.Verdicts.Unknown*20 > c.Verdicts.Total() {
			remarks = append(remarks, remarkf(Caution, "%s on %q are UNKNOWN, which could hide a drop.", Plural(c.Verdicts.Unknown, "verdict"), c.Criterion))
		}
	}
	return append(remarks, remarkf(Faint, "Days are in UTC. Look as often as daily: the chance that a steady rate is ever flagged stays under 5%%."))
}

// fellInLabels finds the last period whose own labels put it wholly below the labelled one before it.
func fellInLabels(b *summary.Breakdown, criterion string) (earlier, later string, fell bool) {
	var last *summary.Part
	for i, part := range b.Parts {
		rate := part.Criterion(criterion)
		if part.Name == "" || rate.Corrected == nil || rate.Basis == estimate.Borrowed {
			continue
		}
		if last != nil && rate.Corrected.High < last.Criterion(criterion).Corrected.Low {
			earlier, later, fell = PartName(b, *last), PartName(b, part), true
		}
		last = &b.Parts[i]
	}
	return earlier, later, fell
}

// trendSteps suggests a report by day for a run that says when its traces started, and
// after that report, the failures since the latest drop.
func (e *evaluation) trendSteps() []Step {
	for _, a := range e.arms {
		if a.Breakdown == nil && a.Dated {
			return []Step{Suggest(notice.Report.On(a.handle).With(notice.By, "day"), "has it dropped lately?")}
		}
		if drops := latestDrops(a.Breakdown); len(drops) > 0 {
			show := notice.Show.On(a.handle).With(notice.Criterion, drops[0].Criterion).With(notice.Since, drops[0].On)
			return []Step{Suggest(show, "what failed since the drop")}
		}
	}
	return nil
}
