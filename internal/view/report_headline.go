package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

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
		how = ", corrected by labels"
		if entries[0].Judge == "" {
			how = ", by the labels"
		}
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
