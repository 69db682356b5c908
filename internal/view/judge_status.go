package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/text/prose"
)

// JudgeStatuses says whether each judge can be trusted on each labelled arm, and what
// to do about a calibration that is stale.
func JudgeStatuses(p *Page, statuses []label.JudgeStatus) {
	if len(statuses) == 0 {
		p.Lead("No criterion has a judge.")
		return
	}
	answers := JudgesAnswer(statuses)
	p.Lead("%s", answers[0].Text)
	for _, answer := range answers[1:] {
		p.Text(Plain, "%s", answer.Text)
	}
	var next []Step
	for _, s := range statuses {
		p.Heading(s.Criterion, s.Judge)
		own := JudgeAnswer(s)
		if !slices.ContainsFunc(answers, func(said Remark) bool { return said.Text == own.Text }) {
			p.Note(Faint, "%s", own.Text)
		}
		drawTrust(p, s)
		for _, reason := range s.Reasons {
			p.Note(Caution, "%s: %s", reason.Reason, reason.Detail)
			next = append(next, Suggest(reason.Action, "for "+string(reason.Reason)))
		}
	}
	if len(next) > 0 {
		p.Next(slices.CompactFunc(next, sameStep)...)
	}
}

func drawTrust(p *Page, s label.JudgeStatus) {
	if len(s.Arms) == 0 {
		return
	}
	table := Table{Columns: []Column{armColumn, {Title: "judge is"}, {Title: "kappa", Right: true}, {Title: "sensitivity"}, {Title: "specificity"}}}
	for _, r := range s.Arms {
		table.Add(Cell{Text: r.Name()}, TrustCell(r.Trust), Cell{Text: kappaOf(r)}, RateCell(r.Sensitivity), RateCell(r.Specificity))
	}
	p.Table(table)
	for _, r := range s.Arms {
		p.Note(Faint, "Measured on %s of %s by %s (%s), %s.", Plural(r.Labels.Count, "label"), r.Name(), r.Labels.Maker(), r.Labels.Labeller, When(r.Date))
		if r.TunedOn > 0 {
			p.Note(Faint, "Left out are %s of %s that the judge may have been tuned on.", Plural(r.TunedOn, "label"), r.Name())
		}
	}
}

func kappaOf(r *label.Record) string {
	if !r.Kappa.Defined() {
		return None
	}
	return fmt.Sprintf("%.2f", r.Kappa.Point)
}

// TrustCell gives a degree of trust its word.
func TrustCell(trust label.Trust) Cell {
	switch trust {
	case label.Trusted:
		return Cell{"trusted", Good}
	case label.NeedsCorrection:
		return Cell{"often wrong", Caution}
	case label.Uninformative:
		return Cell{"guessing", Bad}
	default:
		return Cell{"unproven", Caution}
	}
}

// JudgesAnswer says whether each of some judges can be trusted, the worst first, and then
// how many need labels. It has at least one remark.
func JudgesAnswer(statuses []label.JudgeStatus) (answers []Remark) {
	var measurable []label.JudgeStatus
	for _, s := range statuses {
		if s.Status != label.Exact || s.Trust != label.Unmeasured {
			measurable = append(measurable, s)
		}
	}
	if measurable == nil {
		return []Remark{{Text: "An exact check needs no labels, and no other judge is in use."}}
	}
	for _, trust := range label.Trusts() {
		for _, s := range measurable {
			if s.Trust == trust && len(s.Arms) > 0 {
				answers = append(answers, JudgeAnswer(s))
			}
		}
	}
	switch {
	case answers == nil && len(measurable) == 1:
		answers = []Remark{JudgeAnswer(measurable[0])}
	case answers == nil:
		answers = []Remark{{Tone: Caution, Text: "Whether the judges can be trusted is not known."}}
	}
	if lacking := calibrationLead(statuses); lacking != "" {
		answers = append(answers, Remark{Tone: Caution, Text: lacking})
	}
	return answers
}

// JudgeAnswer says whether one judge can be trusted, on each arm that has labels.
func JudgeAnswer(s label.JudgeStatus) Remark {
	who := fmt.Sprintf("%s on %q", s.Judge, s.Criterion)
	if s.Judge == s.Criterion {
		who = fmt.Sprintf("the judge of %q", s.Criterion)
	}
	var sentences []string
	switch {
	case s.Trust == label.Uninformative:
		sentences = append(sentences, "Do not trust "+who+".")
	case s.Trust == label.NeedsCorrection:
		sentences = append(sentences, "Do not trust "+who+" alone: go by the corrected rates.")
	case s.Trust == label.Trusted:
		sentences = append(sentences, "You can trust "+who+", on the arms where labels show it.")
	case s.Status == label.Exact:
		return Remark{Text: fmt.Sprintf("%q has an exact check, which needs no labels.", s.Criterion)}
	default:
		sentences = append(sentences, "Whether "+who+" can be trusted is not known.")
	}
	findings := map[label.Trust]string{
		label.Uninformative: "It does about as well as guessing on %s.", label.NeedsCorrection: "It is often wrong on %s.",
		label.Trusted: "It agrees with the labels on %s.", label.Unmeasured: "There are too few labels to tell on %s.",
	}
	for _, trust := range label.Trusts() {
		if arms := armsWithTrust(s, trust); arms != nil {
			sentences = append(sentences, fmt.Sprintf(findings[trust], prose.List(arms)))
		}
	}
	if len(s.Arms) > 0 && len(s.Unlabelled) > 0 && s.Status != label.Exact {
		sentences = append(sentences, "No labels measure it on "+someNames(s.Unlabelled)+".")
	}
	return Remark{Tone: TrustCell(s.Trust).Tone, Text: strings.Join(sentences, " ")}
}

func armsWithTrust(s label.JudgeStatus, trust label.Trust) (arms []string) {
	for _, r := range s.Arms {
		switch {
		case r.Trust != trust:
		case trust == label.Unmeasured:
			arms = append(arms, r.Name())
		default:
			arms = append(arms, fmt.Sprintf("%s (kappa %s)", r.Name(), kappaOf(r)))
		}
	}
	return arms
}

// calibrationLead counts the calibrations that cannot be relied on. It is empty if there are none.
func calibrationLead(statuses []label.JudgeStatus) string {
	count := map[string]int{}
	for _, s := range statuses {
		count[s.Word()]++
	}
	var sentences []string
	judges := Plural(len(statuses)-count[string(label.Exact)], "judge")
	if n := count[string(label.Stale)]; n > 0 {
		sentences = append(sentences, fmt.Sprintf("Calibration is stale for %d of %s.", n, judges))
	}
	if n := count[label.NeedsLabels]; n > 0 {
		sentences = append(sentences, fmt.Sprintf("More labels are needed for %d of %s.", n, judges))
	}
	return strings.Join(sentences, " ")
}
