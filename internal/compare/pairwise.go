package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// Question is what a pairwise judge is asked.
type Question struct {
	Criterion evidence.Criterion
	Judge     judge.Spec
}

// Pairwise is how a judge chose between two arms' answers, or between the
// answers a and b of one arm's recorded pairs.
type Pairwise struct {
	A summary.Side `json:"a"`
	B summary.Side `json:"b"`
	// Verdict is WORSE if any question's is, else BETTER if any is.
	Verdict  stats.Verdict `json:"verdict"`
	Criteria []Preference  `json:"criteria"`
	// SpentUSD is what this command paid.
	SpentUSD float64 `json:"spent_usd"`
}

// Preference is the answer to one [Question]. An answer wins a pair if it is
// chosen in both orders, or if the other's application failed; the rest are ties.
type Preference struct {
	Criterion string `json:"criterion"`
	Judge     string `json:"judge"`
	// Test is of B's share of wins less its share of losses.
	estimate.Test
	stats.Pairs
	MoreNeeded int `json:"more_needed"`
	// Clusters counts the independent sets of pairs.
	Clusters int `json:"clusters"`
	// WinRate is B's, with a tie as half a win. Its interval leaves out 50% exactly
	// when there is a verdict.
	WinRate stats.Estimate `json:"win_rate"`
	// PositionBias is the share of the judge's choices that fell on the answer
	// shown first, which is 50% for a judge without bias.
	PositionBias stats.Estimate `json:"position_bias"`
	// OrderAgreement is the share of judged pairs with one answer in both orders.
	OrderAgreement stats.Estimate `json:"order_agreement"`
	// Accuracy is the share of the judge's answers, over both orders, that match
	// the labels. It is nil without a random sample of them.
	Accuracy *stats.Estimate `json:"accuracy"`
	// NoChoice counts the judged pairs with a tie or an unreadable reply in either order.
	NoChoice int `json:"no_choice"`
	// Same counts the pairs of equal answers, and Failed those in which an
	// application failed. Neither is judged.
	Same   int `json:"same"`
	Failed int `json:"failed"`
}

// match is one pair of answers.
type match struct {
	subject runner.Subject
	// at is the case, and row the match's own in the last table.
	at, row int
	// forfeit is B's gain if an application failed.
	failed, same bool
	forfeit      float64
	// picks are the verdicts with a and then with b shown first. PASS is for b.
	picks [2]evidence.Outcome
	label evidence.Outcome
}

// JudgePairwise asks each question of every pair in both orders, through the
// runner's cache and cap. Tables holds two arms, whose repeats are paired in
// order, or one arm of recorded pairs.
func JudgePairwise(ctx context.Context, r *runner.Runner, st *store.Store, tables []*results.Table, questions []Question, options Options) (*Pairwise, error) {
	sides := sidesOf(tables, options.Names)
	p := &Pairwise{A: sides[0], B: sides[len(sides)-1], Verdict: stats.Inconclusive}
	if len(tables) == 1 {
		p.A.Name, p.B.Name = "answer a", "answer b"
	}
	// Nothing is paid for a comparison that could give no verdict.
	if err := cmp.Or(p.A.Check(), p.B.Check()); err != nil {
		return nil, err
	}
	l := newLayout(tables)
	matches, err := l.matches(ctx, st)
	if err != nil {
		return nil, err
	}
	trials := make([]estimate.Trial, len(questions))
	for n, q := range questions {
		judged, name, err := l.play(ctx, r, q, matches)
		if err != nil {
			return nil, err
		}
		preference, gains := l.tally(judged)
		preference.Criterion, preference.Judge, preference.Clusters = q.Criterion.Name, name, len(gains)
		p.Criteria = append(p.Criteria, preference)
		trials[n] = func(alpha float64) (stats.Comparison, error) { return stats.Compare(gains, stats.UnitScale, alpha) }
	}
	tests, err := estimate.Holm(trials)
	for n, c := range tests {
		p.Criteria[n].settle(c, options.Detect)
		if c.Verdict != stats.Inconclusive && p.Verdict != stats.Worse {
			p.Verdict = c.Verdict
		}
	}
	p.SpentUSD = r.Progress().Spent.USD()
	return p, err
}

// Check returns an error if a judge that was asked never chose.
func (p *Pairwise) Check() error {
	for _, c := range p.Criteria {
		if c.OrderAgreement.Defined() && !c.PositionBias.Defined() {
			return notice.Errorf(notice.Incomplete, "the judge of %s chose neither answer of any pair, so this is no verdict: check that its replies can be read", c.Criterion)
		}
	}
	return nil
}

func (p *Preference) settle(c stats.Comparison, detect float64) {
	p.Test, p.WinRate = estimate.Subject{}.TestOf(c), c.Difference
	for _, value := range []*float64{&p.WinRate.Point, &p.WinRate.Low, &p.WinRate.High} {
		*value = (1 + *value) / 2
	}
	if c.Verdict == stats.Inconclusive {
		p.MoreNeeded = c.MoreNeeded(2 * detect).More
	}
}

func (l *layout) matches(ctx context.Context, st *store.Store) (matches []match, err error) {
	last := len(l.tables) - 1
	a, b := l.tables[0], l.tables[last]
	switch {
	case a.Run.Row == 0 || b.Run.Row == 0:
		return nil, notice.Errorf(notice.Refused, "a judge needs the baseline's outputs, which its file does not hold: run its arm, and name that")
	case last == 0 && a.Run.Manifest.Kind != evidence.Pairwise:
		return nil, notice.Errorf(notice.Refused, "%s does not hold pairs of answers: name two arms, or give its dataset kind: pairwise", a.Run.Manifest.Arm)
	}
	for i := range l.ClusterOf {
		x, y := l.Spans[0][i], l.Spans[last][i]
		for ra, rb := x.First, y.First; ra < x.End && rb < y.End; ra, rb = ra+1, rb+1 {
			one, other := a.Rows[ra], b.Rows[rb]
			m := match{subject: runner.Subject{Execution: other.ExecutionRow, Item: other.ItemRow}, at: i, row: int(rb)}
			m.failed = one.Status.Failed() || other.Status.Failed()
			_, m.forfeit = estimate.PairVerdict(evidence.PassIf(!one.Status.Failed()), evidence.PassIf(!other.Status.Failed()))
			if last > 0 && !m.failed {
				m.subject.Versus = one.ExecutionRow
				if m.same, err = sameOutput(ctx, st, one.ExecutionRow, other.ExecutionRow); err != nil {
					return nil, err
				}
			}
			matches = append(matches, m)
		}
	}
	if len(matches) == 0 {
		return nil, notice.Errorf(notice.Incomplete, "there is no pair to judge").
			Advise("run both arms on one dataset, and check any %s or %s", notice.Split, notice.Tag)
	}
	return matches, nil
}

func sameOutput(ctx context.Context, st *store.Store, a, b store.Row) (bool, error) {
	one, err := st.Execution(ctx, a)
	if err != nil {
		return false, err
	}
	other, err := st.Execution(ctx, b)
	return one.Trace.Output() == other.Trace.Output(), err
}

// play returns the matches that a question applies to, with the judge's picks and its name.
func (l *layout) play(ctx context.Context, r *runner.Runner, q Question, all []match) ([]match, string, error) {
	adapter, err := r.Judge(ctx, "", q.Judge, q.Criterion)
	if err != nil {
		return nil, "", fmt.Errorf("the judge of %s: %w", q.Criterion.Name, err)
	}
	aFirst, bFirst := adapter.Orders()
	if aFirst == nil {
		return nil, "", notice.Errorf(notice.Refused, "%s does not compare two answers: use a judge such as {pairwise: MODEL}", adapter.Name)
	}
	if len(l.tables) > 1 && aFirst.Needs().Requires&evidence.FieldRecorded != 0 {
		return nil, "", notice.Errorf(notice.Refused, "the verdicts of %s were recorded for other answers", q.Criterion.Name).
			Advise("choose a judge such as {pairwise: MODEL} with %s", notice.Measure)
	}
	t, matches := l.tables[len(l.tables)-1], slices.Clone(all)
	if c := t.Criterion(q.Criterion.Name); c != nil && c.Criterion == q.Criterion {
		matches = slices.DeleteFunc(matches, func(m match) bool { return c.Outcomes[m.row] == evidence.NotApplicable })
		if len(l.tables) == 1 && c.Sample != nil && (c.Sample.Uniform || estimate.AllLabelled(l.tables, c.Name())) {
			for n := range matches {
				matches[n].label = c.Sample.Labels[matches[n].row]
			}
		}
	}
	var asked []*match
	var subjects []runner.Subject
	for n := range matches {
		if m := &matches[n]; !m.failed && !m.same {
			asked, subjects = append(asked, m), append(subjects, m.subject)
		}
	}
	for order, one := range [...]*judge.Adapter{aFirst, bFirst} {
		opinions, err := r.Opinions(ctx, t.Run, one, q.Criterion, subjects)
		if err != nil {
			return nil, "", err
		}
		for n, opinion := range opinions {
			asked[n].picks[order] = opinion.Outcome
		}
	}
	return matches, adapter.Name, nil
}

// tally counts the matches, and returns B's gains by cluster.
func (l *layout) tally(matches []match) (p Preference, gains []stats.Cluster) {
	cases := make([]estimate.Score, len(l.ClusterOf))
	first, agreed, right := make([]stats.Counts, l.Clusters), make([]stats.Counts, l.Clusters), make([]stats.Counts, l.Clusters)
	for _, m := range matches {
		g, gain := l.ClusterOf[m.at], m.forfeit
		switch {
		case m.failed:
			p.Failed++
		case m.same:
			p.Same++
		default:
			gain = m.gain()
			countIf(&agreed[g], m.picks[0] == m.picks[1])
			if slices.Contains(m.picks[:], evidence.Unknown) {
				p.NoChoice++
			}
			for order, pick := range m.picks {
				if pick.Decided() {
					countIf(&first[g], (pick == evidence.Pass) == (order == 1))
				}
				if m.label.Decided() {
					countIf(&right[g], pick == m.label)
				}
			}
		}
		estimate.CountPair(&p.Pairs, gain)
		cases[m.at].Total += gain
		cases[m.at].Known++
	}
	p.PositionBias, p.OrderAgreement = stats.Rate(stats.Clustered(first)), stats.Rate(stats.Clustered(agreed))
	if accuracy := stats.Rate(stats.Clustered(right)); accuracy.Defined() {
		p.Accuracy = &accuracy
	}
	return p, l.Sum(func(i int) (float64, bool) { return cases[i].Mean(), cases[i].Known > 0 })
}

func (m match) gain() float64 {
	if m.picks[0] != m.picks[1] {
		return 0
	}
	return map[evidence.Outcome]float64{evidence.Pass: 1, evidence.Fail: -1}[m.picks[0]]
}

func countIf(counts *stats.Counts, hit bool) {
	if hit {
		counts.Pass++
	} else {
		counts.Fail++
	}
}
