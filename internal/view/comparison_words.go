package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// ComparisonHeadline says in a sentence how B did against A.
func ComparisonHeadline(c *summary.Comparison) string { return newComparison(c).headline() }

// ComparisonRemarks lists what to bear in mind beside a comparison's verdicts.
func ComparisonRemarks(c *summary.Comparison) []Remark {
	sorted := newComparison(c)
	return append(sorted.scopeRemarks(), sorted.resultRemarks()...)
}

// comparison has its results sorted into those that decide and the rest.
type comparison struct {
	*summary.Comparison
	deciding, beside []estimate.Result
}

func newComparison(c *summary.Comparison) comparison {
	sorted := comparison{Comparison: c}
	for _, r := range c.Results() {
		if r.Decides {
			sorted.deciding = append(sorted.deciding, r)
		} else {
			sorted.beside = append(sorted.beside, r)
		}
	}
	return sorted
}

// showing returns the results with a verdict. The combination of criteria is left out where one
// of them has that verdict too, since naming both would read as if every criterion had it.
func (c comparison) showing(verdict stats.Verdict) []estimate.Result {
	results := slices.DeleteFunc(slices.Clone(c.deciding), func(r estimate.Result) bool { return r.Verdict != verdict })
	isAll := func(r estimate.Result) bool { return r.Criterion == evidence.All }
	if slices.ContainsFunc(results, func(r estimate.Result) bool { return r.IsRate() && !isAll(r) }) {
		return slices.DeleteFunc(results, isAll)
	}
	return results
}

func (c comparison) with(verdict stats.Verdict) (clauses []string) {
	for _, r := range c.showing(verdict) {
		clauses = append(clauses, spoken(r.Subject))
	}
	return clauses
}

func (c comparison) headline() string {
	a, b, cases := c.A.Name, c.B.Name, Plural(c.Cases, "case")
	better, worse := c.with(stats.Better), c.with(stats.Worse)
	figure := ""
	if named := slices.Concat(better, worse); len(named) == 1 || len(c.deciding) == 1 {
		r := c.showing(c.Verdict)[0]
		figure = ": " + differenceInWords(r.Subject, r.Difference)
	}
	switch {
	case !c.A.Complete || !c.B.Complete:
		return fmt.Sprintf("No verdict on %s against %s yet: a run is incomplete.", b, a)
	case c.Check() != nil:
		return fmt.Sprintf("No verdict on %s against %s: there is nothing to compare.", b, a)
	case worse != nil && better != nil:
		return fmt.Sprintf("%s is WORSE than %s on %s, though BETTER on %s.", b, a, prose.List(worse), prose.List(better))
	case c.Verdict != stats.Inconclusive:
		return fmt.Sprintf("%s is %s than %s on %s%s.", b, c.Verdict, a, prose.List(slices.Concat(better, worse)), figure)
	case c.Cases == 1:
		return fmt.Sprintf("INCONCLUSIVE: 1 case does not show that %s differs from %s%s.", b, a, figure)
	default:
		return fmt.Sprintf("INCONCLUSIVE: %s do not show that %s differs from %s%s.", cases, b, a, figure)
	}
}

// scopeRemarks says how the runs and their cases fall short of a full comparison.
func (c comparison) scopeRemarks() []Remark {
	remarks := sideRemarks(c.A, c.B)
	if onlyA, onlyB := c.A.Cases-c.Cases, c.B.Cases-c.Cases; onlyA+onlyB > 0 {
		remarks = append(remarks, remarkf(Plain, "Compared on the %s that both ran, leaving out %s that only %s has and %s that only %s has.",
			Plural(c.Cases, "case"), Count(onlyA), c.A.Name, Count(onlyB), c.B.Name))
	}
	if c.Changed > 0 {
		both := []string{c.A.Arm, c.B.Arm}
		if c.A.Arm == c.B.Arm {
			both = []string{c.A.Run, c.B.Run}
		}
		remarks = append(remarks, remarkf(Caution, "Other columns of %s were edited between the runs, which matters if a judge reads them.", Plural(c.Changed, "case")).
			advise("To judge both on today's rows: %s", notice.Judge.With(notice.Arm, both...)))
	}
	return remarks
}

// resultRemarks says each thing once, with the measures that it holds for.
func (c comparison) resultRemarks() (remarks []Remark) {
	type said struct {
		tone Tone
		text string
	}
	var order []said
	about := map[said][]string{}
	for _, r := range c.deciding {
		c.remark(r, func(tone Tone, format string, args ...any) {
			s := said{tone, fmt.Sprintf(format, args...)}
			if about[s] == nil {
				order = append(order, s)
			}
			about[s] = append(about[s], r.Name())
		})
	}
	for _, s := range order {
		if len(about[s]) == len(c.deciding) {
			remarks = append(remarks, Remark{Tone: s.tone, Text: s.text})
		} else {
			remarks = append(remarks, remarkf(s.tone, "[%s] %s", strings.Join(about[s], ", "), s.text))
		}
	}
	if c.A.Complete && c.B.Complete && slices.ContainsFunc(c.deciding, asksForCases) {
		remarks = append(remarks, lookOnce())
	}
	return remarks
}

func (c comparison) remark(r estimate.Result, say func(Tone, string, ...any)) {
	switch {
	case r.Basis == estimate.NoBasis && r.LabellersDiffer:
		say(Caution, "There is no judge, and the arms had different labellers, so a difference could be one between them. %s", sameLabellers)
		return
	case r.Basis == estimate.NoBasis:
		say(Caution, "There is no judge, and only %s of the %d that a verdict needs.", Plural(r.LabelledPairs, "labelled pair"), stats.MinLabels)
		return
	case !r.Difference.Defined():
		say(Caution, "No case has a value in both runs.")
		return
	}
	remarkOnBasis(r, say)
	if out := r.LeftOut; out.Unknown > 0 {
		say(Plain, "No value on %s (%s of %s, %s of %s), left out of the pairs.", Plural(out.Unknown, "case"), Count(out.UnknownA), c.A.Name, Count(out.UnknownB), c.B.Name)
	}
	if !c.A.Complete || !c.B.Complete {
		return // the rest would speak of the cases that are still to come as if they had been run
	}
	remarkOnUnknown(r, say)
	remarkOnSize(r, say)
	switch {
	case r.Verdict != stats.Inconclusive || !baseline.IsName(c.A.Name):
	case r.SmallestDrop > 0:
		say(Plain, "The smallest drop that this could have found is about %s. A smaller one would often pass.", gap(r.Subject, r.SmallestDrop))
	default:
		say(Caution, "This could not have been relied on to find a drop of any size.")
	}
}

// remarkOnBasis says what a difference rests on: the judge, labels, or both.
func remarkOnBasis(r estimate.Result, say func(Tone, string, ...any)) {
	maker := estimate.LabelsUsed{Source: r.LabelledBy}.Maker()
	switch {
	case r.ContradictedInWhole:
		say(Caution, "This is as judged, and labels contradict the judge on the whole runs, so the interval allows for the same error here. Label more pairs to settle it.")
	case r.LabellersDiffer && r.Basis == estimate.AsJudged:
		say(Caution, "The arms had different labellers, so a difference in their labels could be one between the labellers. "+
			"This is as judged, with an interval that also holds the labels' difference. %s", sameLabellers)
	case r.Contradicted && r.ErrsUnalike:
		say(Caution, "Do not rely on this: a run's own labels contradict the judge, and show that it errs differently on the two arms. "+
			"The interval holds both readings. Label pairs to settle it.")
	case r.Contradicted:
		say(Caution, "A run's own labels contradict the other evidence. The difference goes by them, with an interval that holds both. Have people label pairs to settle it.")
	case r.CorrectedA != nil && r.LabelledPairs >= stats.MinLabels:
		say(Plain, "Corrected by each run's own labels from %s, which say more than the %s.", maker, Plural(r.LabelledPairs, "labelled pair"))
	case r.CorrectedA != nil:
		say(Plain, "Corrected by each run's own labels from %s. Labelled pairs would give a narrower interval.", maker)
	case r.ByLabels() && r.LabelledPairs > 0:
		say(Plain, "Corrected by %s labelled by %s.", Plural(r.LabelledPairs, "pair"), maker)
	case r.Judged != nil:
		say(Plain, "By labels from %s. As judged it is %s.", maker, differenceInWords(r.Subject, r.Judged.Difference))
	case r.ByLabels():
		say(Faint, "By labels from %s.", maker)
	case r.ErrsUnalike:
		say(Caution, "Do not rely on this: it is as judged, and the labels show that the judge errs differently on the two arms. Label pairs to settle it.")
	case r.Basis == estimate.AsJudged && r.LabelledPairs > 0:
		say(Plain, "As judged: a correction takes %d labelled pairs, and it has %d.", stats.MinLabels, r.LabelledPairs)
	case r.Basis == estimate.AsJudged:
		say(Faint, "As judged: it holds if the judge errs alike on both arms.")
	case r.LowerIsBetter:
		say(Faint, "Lower is better.")
	}
}

// remarkOnSize says whether there are enough cases, and how many more it would take.
func remarkOnSize(r estimate.Result, say func(Tone, string, ...any)) {
	size := sampleSize{r.Total(), r.Clusters}
	if r.Clusters < stats.FewClusters {
		say(Caution, "With only %s the interval says little.", size.independent())
	}
	switch {
	case r.CorrectedA != nil:
	case r.Wins+r.Losses == 0 && r.LabelledPairs == 0:
		say(Plain, "The arms score the same on every case.")
	case size.outOfReach(r.MoreNeeded):
		say(Plain, "No practical number of %ss would detect a difference as small as %s.", size.unit(), gap(r.Subject, r.Detects))
	case asksForCases(r) && r.ByLabels() && r.LabelledPairs > 0:
		say(Plain, "%sNeed about %s, and labels in proportion, to detect a difference of %s.", size.limit(), size.more(r.MoreNeeded), gap(r.Subject, r.Detects))
	case asksForCases(r):
		say(Plain, "%sNeed about %s to detect a difference of %s.", size.limit(), size.more(r.MoreNeeded), gap(r.Subject, r.Detects))
	}
}

func asksForCases(r estimate.Result) bool {
	size := sampleSize{r.Total(), r.Clusters}
	return r.MoreNeeded > 0 && !size.outOfReach(r.MoreNeeded) && r.CorrectedA == nil && (r.Wins+r.Losses > 0 || r.LabelledPairs > 0)
}

// sameLabellers is the remedy for arms that had different labellers.
const sameLabellers = "Have the same people label both arms."

func remarkOnUnknown(r estimate.Result, say func(Tone, string, ...any)) {
	unknown := "UNKNOWN verdicts"
	switch {
	case r.UnknownLabels > 0:
		unknown = "unknown labels"
		say(Plain, "The interval allows for %s, which could be either answer.", Plural(r.UnknownLabels, "unknown label"))
	case r.IsRate() && !r.ByLabels() && r.LeftOut.Unknown > 0:
		say(Faint, "The interval allows for the UNKNOWN verdicts, which could be either answer.")
	}
	switch {
	case r.Fragile != "":
		say(Caution, "The %s could make this %s.", unknown, r.Fragile)
	case r.Overturnable:
		say(Caution, "The %s leave open which arm is ahead.", unknown)
	}
}
