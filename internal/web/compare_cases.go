package web

import (
	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/stats"
)

// wonAndLost counts the cases on which B did better and worse, for the template "won-lost".
type wonAndLost struct{ Won, Lost anchor }

// Differing leads to the cases on which the runs differ, or is empty.
func (p *comparePage) Differing() string { return p.casesOf(p.A.Run, p.B.Run, cases.Different) }

// WonAndLost leads to the cases that a measure's row counts.
func (p *comparePage) WonAndLost(result estimate.Result) wonAndLost {
	return p.counted(result.Subject, result.Pairs)
}

// InSlice leads to the cases that a slice of the Focus counts. Labels decide those only if
// they decide the whole, although a small slice may happen to be labelled throughout.
func (p *comparePage) InSlice(slice estimate.Slice) wonAndLost {
	parameters := []string{"tag", slice.Tag}
	if !p.Focus.ByLabels() || p.Focus.Sampled() {
		parameters = append(parameters, "as_judged", "on")
	}
	return p.counted(p.Focus.Subject, slice.Pairs, parameters...)
}

func (p *comparePage) counted(subject estimate.Subject, pairs stats.Pairs, parameters ...string) wonAndLost {
	parameters = append(parameters, "criterion", subject.Criterion, "metric", subject.Metric)
	// A goal may turn a measure round, and a list of cases knows no goal.
	turned := subject.IsRate() && subject.LowerIsBetter || !subject.IsRate() && p.chosen.Goal+p.chosen.Round != ""
	lead := func(count int, state cases.State) anchor {
		a := anchor{Title: view.Count(count)}
		if count > 0 && !turned {
			a.Path = p.casesOf(p.B.Run, p.A.Run, state, parameters...)
		}
		return a
	}
	return wonAndLost{lead(pairs.Wins, cases.Won), lead(pairs.Losses, cases.Lost)}
}

// casesOf leads to one side's cases with the other beside them. It is empty if the store
// lacks a side, or both are one run, as a leader and its baseline may be.
func (p *comparePage) casesOf(run, beside string, state cases.State, parameters ...string) string {
	if !p.bothStored() || run == beside {
		return ""
	}
	path := query(link("runs", run, "cases"), append(parameters, "with", beside, "state", string(state))...)
	return scope{Split: p.chosen.Split, Tags: p.chosen.Tags}.Within(path)
}
