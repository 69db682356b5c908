package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/notice"
)

// GateRemark is a remark on a goal's gate.
type GateRemark struct {
	Remark
	// Decision is the one that it is about, or nil.
	Decision *goal.GateDecision
}

// GateRemarks says what a goal's contract has decided, and names a recommended arm that it has not seen.
func GateRemarks(r *goal.GoalReport) (remarks []GateRemark) {
	g := r.Gate
	switch {
	case g == nil:
		return nil
	case g.ContractID == "":
		return []GateRemark{{Remark: remarkf(Caution, "The contract %s cannot be read.", g.Contract).advise("%s says why", notice.Validate)}}
	}
	for i, d := range g.Decisions {
		remarks = append(remarks, GateRemark{decisionRemark(g, d), &g.Decisions[i]})
	}
	for _, arm := range recommendedArms(r) {
		if !slices.ContainsFunc(g.Decisions, func(d goal.GateDecision) bool { return d.Arm == arm }) {
			ungated := remarkf(Caution, "%s has not been gated on %s.", arm, g.ContractID)
			remarks = append(remarks, GateRemark{Remark: ungated.advise("Run %s", notice.Gate.On(g.Contract).With(notice.Arm, arm))})
		}
	}
	if remarks == nil {
		return []GateRemark{{Remark: remarkf(Caution, "Nothing has been gated on %s yet.", g.ContractID)}}
	}
	return remarks
}

func recommendedArms(r *goal.GoalReport) (arms []string) {
	for _, a := range r.Answers {
		if group := a.Glance(); group != nil && !slices.Contains(arms, group.Recommended.Arm) {
			arms = append(arms, group.Recommended.Arm)
		}
	}
	return arms
}

func decisionRemark(g *goal.GateStanding, d goal.GateDecision) Remark {
	word := strings.ToUpper(string(d.Decision))
	met := fmt.Sprintf("%s met %d of %s of %s on %s.", cmp.Or(d.Arm, "the evidence from a file"), d.Passed, Plural(d.Requirements, "requirement"), g.ContractID, When(d.At))
	if len(d.SevereFailures) > 0 {
		met += " Severe: " + strings.Join(d.SevereFailures, ", ") + "."
	}
	switch {
	case d.OutOfDate:
		return remarkf(Caution, "Out of date, was %s: %s Gate it again.", word, met)
	case d.Unchecked:
		return remarkf(Caution, "%s: %s Whether that still holds cannot be checked.", word, met)
	case d.Decision == gate.Accept:
		return remarkf(Good, "%s: %s", word, met)
	default:
		return remarkf(Bad, "%s: %s", word, met)
	}
}

func drawGate(p *Page, r *goal.GoalReport) {
	for _, remark := range GateRemarks(r) {
		p.Remarks(remark.Remark)
	}
}
