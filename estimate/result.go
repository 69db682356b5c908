package estimate

import (
	"fmt"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// Result is B against A on one measure.
type Result struct {
	Subject
	Test
	// Wins are the cases on which B did better, and Losses those on which A did.
	stats.Pairs
	// MoreNeeded is roughly how many more cases would detect a true difference of
	// Detects. Both are 0 unless the verdict is INCONCLUSIVE and more cases could settle it.
	MoreNeeded int     `json:"more_needed"`
	Detects    float64 `json:"detects"`
	// SmallestDrop is roughly the least by which B could truly trail A and be called WORSE
	// four times in five. It is 0 unless the verdict is INCONCLUSIVE, or if no drop would be.
	SmallestDrop float64 `json:"smallest_drop"`
	// A and B are the arms' means on the cases compared. Like the counts of
	// cases, they are the judge's unless nearly every output has a label.
	A stats.Estimate `json:"a"`
	B stats.Estimate `json:"b"`
	// CorrectedA and CorrectedB are set if the difference is that of the arms' own
	// corrected rates, because no labelled pairs give a narrower interval.
	CorrectedA *stats.Estimate `json:"corrected_a,omitempty"`
	CorrectedB *stats.Estimate `json:"corrected_b,omitempty"`
	// Judged is the test of the verdicts alone, where labels decide.
	Judged *Test `json:"judged"`
	// LabelledPairs counts the labelled pairs of a sample, which corrects the
	// difference once there are enough. It is 0 if nearly every output has a label.
	LabelledPairs int `json:"labelled_pairs"`
	// UnlabelledPairs counts the pairs outside that sample, if it decides.
	UnlabelledPairs int `json:"unlabelled_pairs,omitzero"`
	// LabelledBy is the source of the labels that decide, if any do.
	LabelledBy evidence.Source `json:"labelled_by,omitempty"`
	Clusters   int             `json:"clusters"`
	LeftOut    LeftOut         `json:"left_out"`
	// Fragile is the verdict that an extreme filling of the UNKNOWN values would
	// give instead. It is empty if no filling changes the verdict.
	Fragile stats.Verdict `json:"verdict_if_filled,omitempty"`
	// ErrsUnalike is true if one run's labels show that the judge does not treat the
	// other alike, which a verdict as judged assumes.
	ErrsUnalike bool `json:"judge_errs_unalike,omitzero"`
	// ContradictedInWhole is true if only some cases are compared, as judged, and labels
	// contradict the judge on the whole runs. The interval allows for that error.
	ContradictedInWhole bool `json:"judge_contradicted_in_whole,omitzero"`
	// LabellersDiffer is as in [Pairing].
	LabellersDiffer bool `json:"labellers_differ,omitzero"`
	// Contradicted is [Pairing.Disputed].
	Contradicted bool `json:"own_labels_contradict,omitzero"`
	// UnknownLabels counts the unknown labels that widen the interval or, where a sample
	// of pairs decides, the pairs that have one.
	UnknownLabels int `json:"unknown_labels,omitzero"`
	// Decides is true if the verdict counts towards that of the whole comparison.
	Decides bool    `json:"decides"`
	Slices  []Slice `json:"slices"`
}

// Sampled reports whether a sample of labels corrects the difference, and the
// rest of the result is the judge's.
func (r Result) Sampled() bool {
	return r.Judged != nil && (r.LabelledPairs > 0 || r.CorrectedA != nil)
}

// NeedsPairs reports whether no sample of labelled pairs corrects the difference yet, and one could.
func (r Result) NeedsPairs() bool {
	return r.Basis == AsJudged || r.Basis == NoBasis || r.CorrectedA != nil
}

// PairsToLabel returns the first criterion that has too few labelled pairs, or else the
// first whose interval more would narrow. It reports false if no labels would help.
func PairsToLabel(criteria []Result) (Result, bool) {
	// Skipped pairs are among the unknown ones.
	gainsFromMore := func(r Result) bool { return r.Sampled() && r.UnlabelledPairs+r.UnknownLabels > 0 }
	for _, helps := range []func(Result) bool{Result.NeedsPairs, gainsFromMore} {
		for _, r := range criteria {
			if r.Criterion != evidence.All && r.Criterion != evidence.Expectations && helps(r) {
				return r, true
			}
		}
	}
	return Result{}, false
}

// LeftOut counts the cases that were not compared.
type LeftOut struct {
	OnlyA int `json:"only_a"`
	OnlyB int `json:"only_b"`
	// Unknown counts the shared cases on which either arm has no value, and
	// UnknownA and UnknownB those on which that arm has none.
	Unknown  int `json:"unknown"`
	UnknownA int `json:"unknown_a"`
	UnknownB int `json:"unknown_b"`
}

// Slice is B against A among the cases with one tag. A measure's slices are a
// family of their own, and decide nothing. A sample of labels does not correct them, but
// widens them if it contradicts the judge.
type Slice struct {
	Tag string `json:"tag"`
	Test
	stats.Pairs
}

// Result describes the pairing around its Decider's comparison. Detect is the
// smallest difference that matters, or 0 for the one seen.
func (p *Pairing) Result(c stats.Comparison, detect float64) (Result, error) {
	r := Result{Subject: p.Subject, Test: p.TestOf(c), A: p.Mean(0), B: p.Mean(1), LabelledPairs: p.labelled, Decides: true}
	if p.DecidedBy == OwnLabels || p.DecidedBy == LabelsAlone {
		r.LabelledBy = p.Source
	}
	r.Basis, r.Clusters = p.DecidedBy, len(p.gains(0, 1))
	if p.rates != nil {
		r.CorrectedA, r.CorrectedB = &p.rates[0], &p.rates[1]
		if p.DecidedBy == LabelsAlone {
			r.A, r.B, r.Clusters = p.rates[0], p.rates[1], len(p.Sum(func(i int) (float64, bool) { return 0, p.InAll(i) && p.Applies(i) }))
		}
	}
	if p.corrected && p.rates == nil {
		r.UnlabelledPairs = unlabelledPairs(p.sample)
	}
	r.ErrsUnalike = p.DecidedBy == AsJudged && p.errsUnalike()
	r.LabellersDiffer, r.UnknownLabels = p.LabellersDiffer, p.unknownLabels()
	r.ContradictedInWhole = p.contradictedInWhole
	r.Contradicted = p.Disputed
	p.Count(&r)
	if !p.corrected && r.Total() > 0 {
		r.Difference.UnknownRate = float64(r.LeftOut.Unknown) / float64(r.LeftOut.Unknown+r.Total())
	}
	if c.Verdict == stats.Inconclusive {
		r.SmallestDrop = r.smallestDrop()
	}
	// More cases do not settle a doubt about the labellers or the judge.
	if c.Verdict == stats.Inconclusive && !p.Disputed && !p.LabellersDiffer && !p.contradictedInWhole {
		need := c.MoreNeeded(detect)
		r.MoreNeeded, r.Detects = need.More, need.Difference
	}
	err := p.addJudged(&r, c.Alpha)
	if err == nil && p.IsRate() && !p.corrected && c.Difference.Defined() {
		r.Fragile, err = p.fragile(c)
	}
	if err != nil {
		return r, fmt.Errorf("comparing %s: %w", p.Name(), err)
	}
	return r, nil
}

// Count adds the wins, losses and cases left out to a result.
func (p *Pairing) Count(r *Result) {
	for i, a := range p.Scores[0] {
		switch b := p.Scores[1][i]; {
		case p.Shared[i]:
			CountPair(&r.Pairs, p.Gain(0, 1, i))
		case !p.Spans[1][i].Present():
			r.LeftOut.OnlyA++
		case !p.Spans[0][i].Present():
			r.LeftOut.OnlyB++
		case p.Applies(i) && (p.Basis != LabelsAlone || p.sample == nil):
			r.LeftOut.Unknown++
			if a.Known == 0 {
				r.LeftOut.UnknownA++
			}
			if b.Known == 0 {
				r.LeftOut.UnknownB++
			}
		}
	}
}

func (p *Pairing) addJudged(r *Result, alpha float64) error {
	if p.DecidedBy != OwnLabels {
		return nil
	}
	verdicts := p.Grid
	if !p.corrected {
		verdicts = p.Read(p.AsJudged(p.Subject))
	}
	c, err := verdicts.Between(0, 1, nil).At(alpha)
	r.Judged = new(p.TestOf(c))
	return err
}

// fragile fills the UNKNOWN values against B and then in its favour, and returns
// the first verdict that differs from c's.
func (p *Pairing) fragile(c stats.Comparison) (stats.Verdict, error) {
	gaps := false
	for i := range p.Shared {
		gaps = gaps || p.InAll(i) && p.Scores[0][i].open()+p.Scores[1][i].open() > 0
	}
	if !gaps || p.Disputed || p.LabellersDiffer || p.contradictedInWhole {
		return "", nil
	}
	for _, against := range [...]int{1, 0} {
		filled, err := p.Trial(p.filledGains(against, p.InAll)).At(c.Alpha)
		if err != nil || filled.Verdict != c.Verdict {
			return filled.Verdict, err
		}
	}
	return "", nil
}

// filledGains sums B's gains on the wanted cases, with all that is unknown or
// absent counted as badly as it could be for one arm and as well for the other.
func (p *Pairing) filledGains(against int, wanted func(i int) bool) []stats.Cluster {
	return p.filledOn(0, 1, against, nil, wanted)
}

func (p *Pairing) unknownLabels() (n int) {
	switch {
	case p.DecidedBy != OwnLabels && p.DecidedBy != LabelsAlone:
	case p.corrected && p.rates == nil:
		for _, h := range p.sample.Strata {
			n += h.Open.Total()
		}
	default:
		for k, run := range p.runs {
			v := run.Verdicts(p.Criterion)
			for i, span := range p.Spans[k] {
				for row := span.First; row < span.End && p.InAll(i); row++ {
					if v.drawnLabel(int(row)) == evidence.Unknown {
						n++
					}
				}
			}
		}
	}
	return n
}

func (p *Pairing) errsUnalike() bool {
	for k, run := range p.runs {
		v := run.Verdicts(p.Criterion)
		if v.Sample == nil {
			continue
		}
		own := v.Calibration()
		if own.Enough() && own.Strays(p.runs[1-k].Verdicts(p.Criterion).Calibration().Sample.Verdicts) != 0 {
			return true
		}
	}
	return false
}
