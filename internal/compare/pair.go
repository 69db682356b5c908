package compare

import (
	"fmt"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/stats"
)

// Result is B against A on one measure.
type Result struct {
	Subject
	Test
	// Wins are the cases on which B did better, and Losses those on which A did.
	stats.Pairs
	// MoreNeeded is roughly how many more cases would detect a true difference of
	// Detects. Both are 0 unless the verdict is INCONCLUSIVE.
	MoreNeeded int     `json:"more_needed"`
	Detects    float64 `json:"detects"`
	// A and B are the arms' means on the cases compared. Like the counts of
	// cases, they are the judge's unless nearly every output has a label.
	A stats.Estimate `json:"a"`
	B stats.Estimate `json:"b"`
	// CorrectedA and CorrectedB are set if the difference is that of the arms' own
	// corrected rates, for want of labelled pairs.
	CorrectedA *stats.Estimate `json:"corrected_a,omitempty"`
	CorrectedB *stats.Estimate `json:"corrected_b,omitempty"`
	// Judged is the test of the verdicts alone, where labels decide.
	Judged *Test `json:"judged"`
	// LabelledPairs counts the labelled pairs of a sample, which corrects the
	// difference once there are enough. It is 0 if nearly every output has a label.
	LabelledPairs int `json:"labelled_pairs"`
	// LabelledBy is the source of the labels that decide, if any do.
	LabelledBy evidence.Source `json:"labelled_by,omitempty"`
	Clusters   int             `json:"clusters"`
	LeftOut    LeftOut         `json:"left_out"`
	// Fragile is the verdict that the worst filling of the UNKNOWN values would
	// give instead. It is empty if no filling changes the verdict.
	Fragile stats.Verdict `json:"verdict_if_filled,omitempty"`
	// ErrsUnalike is true if one run's labels show that the judge does not treat the
	// other alike, which a verdict as judged assumes.
	ErrsUnalike bool `json:"judge_errs_unalike,omitzero"`
	// Decides is true if the verdict counts towards that of a [Comparison].
	Decides bool    `json:"decides"`
	Slices  []Slice `json:"slices"`
}

// Sampled reports whether a sample of labels corrects the difference, and the
// rest of the result is the judge's.
func (r Result) Sampled() bool {
	return r.Judged != nil && (r.LabelledPairs > 0 || r.CorrectedA != nil)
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

// Options adjusts a comparison. The zero value suits.
type Options struct {
	// Measures are what [Runs] compares. None means all.
	Measures []Measure
	// Names says what to call each table. The default is [Names].
	Names []string
	// Detect is the smallest difference that matters, for [Result.MoreNeeded].
	// The default is the difference seen.
	Detect float64
	// AsJudged ignores the labels of criteria that have a judge.
	AsJudged bool
	// Drawn holds the [DrawnPairs] of the two tables. The larger of that sample and
	// the overlap of the runs' own samples corrects a criterion.
	Drawn map[string]*sampling.PairLabels
	// DrawnFor finds them for any two tables, as [Rank] needs: see [DrawnIn].
	DrawnFor func(a, b *results.Table) (map[string]*sampling.PairLabels, error)
}

// Pair tests b against a on one measure, at the 5% level. The error is a
// [*MismatchError] if they were not measured alike.
func Pair(a, b *results.Table, m Measure, options Options) (Result, error) {
	p, err := newPairing(newLayout([]*results.Table{a, b}), m, options)
	if err != nil {
		return Result{}, err
	}
	c, err := p.decider.at(stats.DefaultAlpha)
	if err != nil {
		return Result{}, err
	}
	return p.result(c, options.Detect)
}

// pairing is two arms lined up on one measure.
type pairing struct {
	*grid
	// decider is the test that gives the verdict, and basis what it rests on.
	decider trial
	basis   sampling.Basis
	// sample is set if only a part of the pairs has labels, and corrected if it decides.
	sample    *stats.PairedSample
	labelled  int
	source    evidence.Source
	corrected bool
	// rates are the arms' own corrected rates, if those decide.
	rates []stats.Estimate
}

func newPairing(l *layout, m Measure, options Options) (*pairing, error) {
	subject, err := subjectOf(l.tables, m)
	if err != nil {
		return nil, err
	}
	if options.AsJudged {
		subject = l.asJudged(subject)
	}
	p := &pairing{grid: l.read(subject), basis: subject.Basis}
	p.decider, p.source = p.trial(p.gains(0, 1)), p.labelledBy()
	if !subject.IsRate() || options.AsJudged && subject.Basis != sampling.LabelsAlone || allLabelled(l.tables, subject.Criterion) {
		return p, nil
	}
	if options.DrawnFor != nil {
		if options.Drawn, err = options.DrawnFor(l.tables[0], l.tables[1]); err != nil {
			return nil, err
		}
	}
	p.sample = l.overlap(subject.Criterion)
	p.labelled = labelledPairs(p.sample)
	enough := p.labelled >= stats.MinLabels
	if drawn := options.Drawn[subject.Criterion]; drawn != nil && (drawn.Labels.Count >= p.labelled || !enough && drawn.Needed == 0) {
		p.sample, p.labelled, enough = &drawn.Sample, drawn.Labels.Count, drawn.Needed == 0
		p.source = drawn.Labels.Source
	}
	if enough {
		p.correct(p.bySample())
		return p, nil
	}
	if a, b := l.tables[0].Criterion(subject.Criterion), l.tables[1].Criterion(subject.Criterion); a.Sample != nil && b.Sample != nil {
		p.rates, err = ownRates(l.common(), subject.Criterion)
	}
	switch {
	case p.rates != nil:
		p.source = p.labelledBy()
		p.correct(p.byRates)
	case subject.Basis == sampling.LabelsAlone:
		p.basis, p.decider = sampling.NoBasis, p.trial(nil)
	}
	return p, err
}

func (l *layout) asJudged(s Subject) Subject {
	if s.Basis == sampling.OwnLabels {
		if s.Basis = sampling.AsJudged; l.tables[0].Criterion(s.Criterion).Exact {
			s.Basis = sampling.Exact
		}
	}
	return s
}

func (p *pairing) bySample() trial {
	sample := *p.sample
	if p.LowerIsBetter {
		sample = mirrored(sample)
	}
	return func(alpha float64) (stats.Comparison, error) { return stats.CompareCorrected(sample, alpha) }
}

func (p *pairing) byRates(alpha float64) (stats.Comparison, error) {
	if p.LowerIsBetter {
		return stats.CompareRates(p.rates[1], p.rates[0], alpha)
	}
	return stats.CompareRates(p.rates[0], p.rates[1], alpha)
}

// correct lets a test of the labels decide.
func (p *pairing) correct(by trial) {
	if p.corrected = true; p.basis != sampling.LabelsAlone {
		p.basis = sampling.OwnLabels
	}
	p.decider = func(alpha float64) (stats.Comparison, error) {
		c, err := by(alpha)
		if p.basis == sampling.LabelsAlone {
			c.Difference.UnknownRate = 0 // no judge was asked
		}
		return c, err
	}
}

// result describes the pairing around its decider's comparison.
func (p *pairing) result(c stats.Comparison, detect float64) (Result, error) {
	r := Result{Subject: p.Subject, Test: p.testOf(c), A: p.mean(0), B: p.mean(1), LabelledPairs: p.labelled, Decides: true}
	if p.basis == sampling.OwnLabels || p.basis == sampling.LabelsAlone {
		r.LabelledBy = p.source
	}
	r.Basis, r.Clusters = p.basis, len(p.gains(0, 1))
	if p.rates != nil {
		r.CorrectedA, r.CorrectedB = &p.rates[0], &p.rates[1]
		if p.basis == sampling.LabelsAlone {
			r.A, r.B, r.Clusters = p.rates[0], p.rates[1], len(p.sum(func(i int) (float64, bool) { return 0, p.inAll(i) && p.applies(i) }))
		}
	}
	r.ErrsUnalike = p.basis == sampling.AsJudged && p.errsUnalike()
	p.count(&r)
	if !p.corrected && r.Total() > 0 {
		r.Difference.UnknownRate = float64(r.LeftOut.Unknown) / float64(r.LeftOut.Unknown+r.Total())
	}
	if c.Verdict == stats.Inconclusive {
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

func (p *pairing) errsUnalike() bool {
	for k, t := range p.tables {
		if c := t.Criterion(p.Criterion); c.Sample != nil {
			own, other := sampling.CalibrationOf(t, c), p.tables[1-k]
			if own.Enough() && own.Strays(sampling.CalibrationOf(other, other.Criterion(p.Criterion)).Sample.Verdicts) != 0 {
				return true
			}
		}
	}
	return false
}

func (p *pairing) count(r *Result) {
	for i, a := range p.scores[0] {
		switch b := p.scores[1][i]; {
		case p.shared[i]:
			countPair(&r.Pairs, p.gain(0, 1, i))
		case !p.spans[1][i].present():
			r.LeftOut.OnlyA++
		case !p.spans[0][i].present():
			r.LeftOut.OnlyB++
		case p.applies(i) && (p.Basis != sampling.LabelsAlone || p.sample == nil):
			r.LeftOut.Unknown++
			if a.known == 0 {
				r.LeftOut.UnknownA++
			}
			if b.known == 0 {
				r.LeftOut.UnknownB++
			}
		}
	}
}

func (p *pairing) addJudged(r *Result, alpha float64) error {
	if p.basis != sampling.OwnLabels {
		return nil
	}
	verdicts := p.grid
	if !p.corrected {
		verdicts = p.read(p.asJudged(p.Subject))
	}
	c, err := verdicts.trial(verdicts.gains(0, 1)).at(alpha)
	r.Judged = new(p.testOf(c))
	return err
}

// fragile fills the UNKNOWN values against B and then in its favour, and returns
// the first verdict that differs from c's.
func (p *pairing) fragile(c stats.Comparison) (stats.Verdict, error) {
	gaps := false
	for i := range p.shared {
		gaps = gaps || p.inAll(i) && p.scores[0][i].unknown+p.scores[1][i].unknown > 0
	}
	if !gaps {
		return "", nil
	}
	for _, against := range [...]int{1, 0} {
		filled, err := p.trial(p.filledGains(against, p.inAll)).at(c.Alpha)
		if err != nil || filled.Verdict != c.Verdict {
			return filled.Verdict, err
		}
	}
	return "", nil
}

// filledGains sums B's gains on the wanted cases, with all that is unknown or
// absent counted as badly as it could be for one arm and as well for the other.
func (p *pairing) filledGains(against int, wanted func(i int) bool) []stats.Cluster {
	fill := [2]float64{p.most, p.least}
	if p.LowerIsBetter == (against == 1) {
		fill = [2]float64{p.least, p.most}
	}
	return p.sum(func(i int) (float64, bool) {
		return p.sign() * (p.scores[1][i].filled(fill[1]) - p.scores[0][i].filled(fill[0])), wanted(i) && p.applies(i)
	})
}
