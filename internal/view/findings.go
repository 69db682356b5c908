package view

import (
	"fmt"
	"strings"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

var findingTones = map[failure.FindingState]Tone{failure.Frozen: Good, failure.Altered: Bad, failure.Removed: Caution}

// Findings lists findings with their states.
func Findings(p *Page, findings []*failure.Finding) {
	if len(findings) == 0 {
		p.Lead("There are no findings yet. One rests on a failure mode's measured prevalence.")
		p.Next(Suggest(notice.Failures.On(), "where the analysis stands"))
		return
	}
	var altered []string
	table := Table{Columns: []Column{{Title: "finding", Shrinks: true}, {Title: "state"}, {Title: "claim", Shrinks: true}}}
	for _, f := range findings {
		table.Add(Cell{Text: f.Name}, Cell{string(f.State), findingTones[f.State]}, Cell{Text: f.Claim})
		if f.State == failure.Altered {
			altered = append(altered, f.Name)
		}
	}
	if len(altered) > 0 {
		p.Lead("Changed since being frozen: %s.", prose.List(altered))
	} else {
		p.Lead("%s, and no frozen file has changed.", Plural(len(findings), "finding"))
	}
	p.Gap()
	p.Table(table)
	p.Next(Suggest(notice.FindingsShow.On(append(altered, findings[0].Name)[0]), "one in full"))
}

// FindingScope says what a measurement is true of.
func FindingScope(s failure.Scope) string {
	of := s.Dataset
	if s.Split != "" {
		of += " (" + string(s.Split) + ")"
	}
	return fmt.Sprintf("%s of %s", Plural(s.Cases, "case"), of)
}

// FindingInFull shows a claim with all that it rests on.
func FindingInFull(p *Page, f *failure.Finding) {
	if f.State == failure.Altered {
		p.Lead("Do not rely on %s: %s.", f.Name, f.Fault)
		p.Text(Plain, "It now says: %s", f.Claim)
	} else {
		p.Lead("%s", f.Claim)
	}
	state := string(f.State)
	if f.State == failure.Frozen {
		state = fmt.Sprintf("frozen by %s on %s, %s", f.Frozen.By, f.Frozen.On, f.Frozen.Digest.Short())
	}
	p.Heading(f.Path, state)
	p.Field(Cell{"mode", Faint}, keyWidth, fmt.Sprintf("%s, version %d", f.Mode, f.ModeVersion))
	if f.Uncertainty != "" {
		p.Field(Cell{"uncertainty", Faint}, keyWidth, f.Uncertainty)
	}
	p.Field(Cell{"incidents", Faint}, keyWidth, traceLinks(f.Incidents))
	for _, m := range f.Measurements {
		p.Heading(m.Scope.Arm, "run "+m.Scope.Run+", "+FindingScope(m.Scope))
		p.Field(Cell{"prevalence", Faint}, keyWidth, fmt.Sprintf("%s fail %s; %s unknown", Rate(m.Prevalence.Estimate()), m.Criterion, Percent(m.Prevalence.UnknownRate)))
		p.Field(Cell{"rests on", Faint}, keyWidth, m.Grounds)
		var traces []string
		for _, trace := range m.Traces {
			traces = append(traces, trace.Short())
		}
		if len(traces) > 0 {
			p.Field(Cell{"some traces", Faint}, keyWidth, strings.Join(traces, " "))
		}
	}
	if f.State == failure.Draft {
		p.Next(Suggest(notice.FindingsFreeze.On(f.Name), "close it, once the claim says no more than the intervals do"))
		return
	}
	p.Next(Suggest(notice.FailuresWhy.On(f.Mode), "the chain from requirements to the first incident"))
}
