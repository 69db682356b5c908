package gate

import (
	"cmp"
	"fmt"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// estimateDifference returns the candidate less the baseline. Its unfavourable
// limit is the one that a claim of "no worse" rests on.
func estimateDifference(s Sample) (Estimate, error) {
	n, runs, err := noWorse(s)
	if err != nil {
		return Estimate{}, err
	}
	d, err := testedDifference(s, n, runs)
	kind := cmp.Or(s.Column.Kind, KindBasisPoints)
	if !n.OnTheseCases || err == nil && !n.Identical && (s.Better == Higher && d.Low >= 0 || s.Better == Lower && d.High <= 0) {
		return inUnitsOf(kind, d), err
	}
	// The test, if there is one, allows for losses on other cases. These had none.
	reach := max(n.Gain, d.High)
	if s.Better == Lower {
		reach = max(n.Gain, -d.Low)
	}
	if n.Gain == 0 || !d.Defined() {
		reach = n.Gain
	}
	d = stats.Estimate{Point: n.Gain, High: reach}
	if s.Better == Lower {
		d = estimate.Negated(d)
	}
	e := inUnitsOf(kind, d)
	e.OnTheseCases, e.Uncorrected = true, !n.ByLabels()
	return e, nil
}

// testedDifference is the difference by the correction that the sample asks for.
func testedDifference(s Sample, n estimate.NonInferiority, runs []*unitRun) (stats.Estimate, error) {
	d := n.Difference
	switch {
	case n.Contradicted && !n.ByLabels():
		// This is not ErrNeedsLabels, which borrowed labels would be allowed to meet.
		return d, notice.Errorf(notice.NeedsLabels, "a run's own labels contradict the judged difference, so the judge is too weak or does not err alike on both arms: "+
			"%d pairs need both outputs labelled, by the same people", stats.MinLabels)
	case s.Correction == OwnLabels && !n.ByLabels():
		return d, fmt.Errorf("against a baseline, %d pairs need both outputs labelled, by the same people: %w", stats.MinLabels, ErrNeedsLabels)
	case n.Identical && (s.Correction != Borrowed || n.OnTheseCases || s.rules() == estimate.FirstRules):
		// A judge that can err may give changed outputs equal verdicts by chance.
		d.Point, d.Low, d.High = 0, 0, 0
	case s.Better == Higher:
		d.Low = -n.Shortfall
	default:
		d.High = n.Shortfall
	}
	if s.Correction != Borrowed {
		return d, nil
	}
	baseline, candidate := runs[0], runs[1]
	by, err := candidate.column.calibration()
	if err != nil {
		return d, err
	}
	if d, err = by.BorrowedDifference(d, baseline.verdicts, candidate.verdicts); err != nil {
		return d, notice.Errorf(notice.Refused, "the grader is at fault: %w", err)
	}
	return d, nil
}

// noWorse asks of a sample what a goal asks of two arms. It also returns the baseline's run and the candidate's.
func noWorse(s Sample) (n estimate.NonInferiority, runs []*unitRun, err error) {
	if s.Unfilled != nil {
		s.Units, s.BaselineUnits = s.Unfilled, s.UnfilledBaseline
	}
	settings, err := s.Column.judgeSettings()
	if err != nil {
		return n, nil, err
	}
	against := settings.against(s.Requirement)
	baseline, candidate, err := against.runs(s)
	if err != nil {
		return n, nil, err
	}
	runs = []*unitRun{baseline, candidate}
	name := cmp.Or(s.Column.Name, "the column")
	subject := estimate.Subject{Metric: name, Unit: s.Baseline.unit(), Basis: estimate.Exact}
	if s.Column.Kind == "" {
		subject = estimate.Subject{Criterion: name, Basis: estimate.BasisOf(runs, name)}
	}
	subject.LowerIsBetter = s.Better == Lower
	pairing, err := estimate.NewLayout(runs...).Pair(subject, estimate.PairOptions{
		AsJudged: s.Correction != OwnLabels,
		Drawn:    func() (*estimate.PairLabels, error) { return against.drawnPairs(s, settings), nil },
	})
	if err != nil {
		return n, nil, err
	}
	n, err = pairing.NoWorse(estimate.Margin{})
	return n, runs, err
}

// judgedGains sums, for each cluster, the judged wins less the losses.
func judgedGains(s Sample) (clusters []stats.Cluster) {
	places := map[int32]int{}
	gain := map[[2]State]float64{{Pass, Fail}: 1, {Fail, Pass}: -1}
	for candidate, baseline := range s.Pairs() {
		if len(candidate) == 0 || len(baseline) == 0 {
			continue
		}
		at, seen := places[candidate[0].Cluster]
		if !seen || candidate[0].Cluster == 0 {
			at, places[candidate[0].Cluster], clusters = len(clusters), len(clusters), append(clusters, stats.Cluster{})
		}
		for i := range min(len(candidate), len(baseline)) {
			clusters[at].Total += gain[[2]State{candidate[i].State, baseline[i].State}]
			clusters[at].Size++
		}
	}
	return clusters
}
