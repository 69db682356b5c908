package estimate

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// TraceJudged is implemented by a [Traced] run that knows what its judges read.
type TraceJudged interface {
	// TraceDecides reports whether a criterion's judge reads only the case and the trace.
	// Two verdicts on one trace then differ only by the judge's own noise.
	TraceDecides(criterion string) bool
}

// changes finds the rows of each case that have no equal in the other run.
type changes struct {
	*Pairing
	traced       [2]Traced
	verdicts     [2]Verdicts
	traceDecides bool
	// rows is reused from case to case.
	rows [2][]int
}

// changes is nil unless both runs know their traces, and the measure is a criterion.
func (p *Pairing) changes() *changes {
	a, okA := p.runs[0].(Traced)
	b, okB := p.runs[1].(Traced)
	if !okA || !okB || !p.IsRate() {
		return nil
	}
	judged, knows := p.runs[1].(TraceJudged)
	return &changes{
		Pairing: p, traced: [2]Traced{a, b}, traceDecides: knows && judged.TraceDecides(p.Criterion),
		verdicts: [2]Verdicts{p.runs[0].Verdicts(p.Criterion), p.runs[1].Verdicts(p.Criterion)},
	}
}

// of returns each run's changed rows of a case. They are valid until the next call.
func (c *changes) of(i int) (a, b []int) {
	a, b = c.rows[0][:0], c.rows[1][:0]
	for row := c.Spans[0][i].First; row < c.Spans[0][i].End; row++ {
		a = append(a, int(row))
	}
	for row := c.Spans[1][i].First; row < c.Spans[1][i].End; row++ {
		if at := slices.IndexFunc(a, func(other int) bool { return c.alike(other, int(row)) }); at >= 0 {
			a = slices.Delete(a, at, at+1)
		} else {
			b = append(b, int(row))
		}
	}
	c.rows = [2][]int{a, b}
	return a, b
}

// alike reports whether the judge read the same in two rows. One that may read more than
// the trace, such as a recorded column, must not have told them apart.
func (c *changes) alike(a, b int) bool {
	if c.runs[0].Failed(a) && c.runs[1].Failed(b) {
		return true
	}
	if trace := c.traced[0].TraceOf(a); trace == 0 || trace != c.traced[1].TraceOf(b) {
		return false
	}
	before, after := c.verdicts[0].Outcomes[a], c.verdicts[1].Outcomes[b]
	return c.traceDecides || before == after || !before.Decided() || !after.Decided()
}

// withTies returns the pairing with one known score for both runs on each case where the
// judge read the same. Neither an UNKNOWN nor the judge's own noise is a loss there.
// It returns p itself if that changes nothing.
func (p *Pairing) withTies() *Pairing {
	changed, tied := p.changes(), p
	if changed == nil || p.Rules() == FirstRules {
		return p
	}
	for i := range p.Shared {
		unknown := p.Scores[0][i].Unknown+p.Scores[1][i].Unknown > 0
		differs := p.Shared[i] && !p.ByLabels() && p.Gain(0, 1, i) != 0
		if !p.InAll(i) || !p.Applies(i) || !unknown && !differs {
			continue
		}
		if a, b := changed.of(i); len(a)+len(b) > 0 {
			continue
		}
		if tied == p {
			tied = p.withOwnScores()
		}
		for k := range tied.Scores {
			s := p.Scores[k][i]
			tied.Scores[k][i] = Score{Known: s.Known + s.Unknown, items: s.items, knownItems: s.items}
		}
		tied.Shared[i] = true
		tied.setWeight(i)
	}
	return tied
}

func (p *Pairing) withOwnScores() *Pairing {
	pairing, grid := *p, *p.Grid
	grid.Scores, grid.Shared = [][]Score{slices.Clone(p.Scores[0]), slices.Clone(p.Scores[1])}, slices.Clone(p.Shared)
	grid.weights = slices.Clone(p.weights)
	pairing.Grid = &grid
	return &pairing
}

// losesNoCase reports whether every case is a tie or a win for the candidate, and no
// label disagrees. Equal values are a tie. Where a judge can err, only equal readings
// are: it may have passed a worse output.
func (p *Pairing) losesNoCase() bool {
	var verdicts [2]Verdicts
	if p.IsRate() {
		verdicts = [2]Verdicts{p.runs[0].Verdicts(p.Criterion), p.runs[1].Verdicts(p.Criterion)}
	}
	worst, best := p.least, p.most
	bad, good := evidence.Fail, evidence.Pass
	if p.LowerIsBetter {
		worst, best, bad, good = best, worst, good, bad
	}
	byValue := !p.IsRate() || verdicts[1].Exact || p.ByLabels() && !p.corrected && p.DecidedBy != NoBasis
	changed, compared := p.changes(), false
	for i := range p.Shared {
		if !p.Applies(i) {
			continue
		}
		compared = compared || p.Shared[i]
		a, b := p.Scores[0][i], p.Scores[1][i]
		switch {
		case !p.InAll(i), !p.IsRate() && a.Unknown+b.Unknown > 0:
			return false
		case byValue:
			if a.unlabelled+b.unlabelled > 0 || p.Sign()*(b.filled(worst)-a.filled(best)) < -Rounding {
				return false
			}
		case changed == nil:
			return false
		default:
			before, after := changed.of(i)
			if len(before) != len(after) || !verdicts[0].allAgreed(before, bad) || !verdicts[1].allAgreed(after, good) {
				return false
			}
		}
	}
	return compared && (byValue || !disputesWins(p.sample, p.LowerIsBetter))
}

// allAgreed reports whether some rows all have a verdict, and no label that says otherwise.
func (v *Verdicts) allAgreed(rows []int, verdict evidence.Outcome) bool {
	return !slices.ContainsFunc(rows, func(row int) bool {
		disagrees := func(label evidence.Outcome) bool { return label.Decided() && label != verdict }
		return v.Outcomes[row] != verdict || disagrees(v.drawnLabel(row)) || v.Labels != nil && disagrees(v.Labels[row])
	})
}

// disputesWins reports whether the labels of any pair make it a loss, or deny a judged win.
func disputesWins(sample *stats.PairedSample, lowerIsBetter bool) bool {
	if sample == nil {
		return false
	}
	strata := sample.Strata
	if lowerIsBetter {
		strata = mirrored(*sample).Strata
	}
	return slices.ContainsFunc(strata, func(h stats.PairStratum) bool {
		return h.Labels.Losses > 0 || h.Verdict == stats.Win && h.Labels.Ties > 0
	})
}
