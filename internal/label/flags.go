package label

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/notice"
)

// doubtfulShare is the part of each verdict, the least confident first, that is flagged.
const doubtfulShare = 1.0 / 3

// freeze puts the rows that have no frame into one. The order of that first
// draw decides what is flagged, and it stays so.
func (q *Queue) freeze(ctx context.Context, order Order) error {
	if q.frozen {
		return nil
	}
	if q.design.Size() == 0 {
		return notice.Errorf(notice.Refused, "there is nothing to label: no output that the criterion applies to has been judged, or the two runs' outputs are the same")
	}
	side, rows := q.design.Sides[0], q.design.Unframed()
	flagged := make([]bool, len(side.Rows))
	// Flags would keep a random sample's labels from speaking for the rest of its cases.
	pooled := (order == Default || order == Random) && q.options.SecondOpinion == nil && q.design.Pools()
	if len(rows) > 0 && q.options.Versus == nil && !pooled {
		if order != Disagreement && !flagUncertain(side.Column, rows, flagged) && order == Uncertain {
			return notice.Errorf(notice.Refused, "the uncertain queue needs a judge that gives probabilities, such as a model with logprobs: true; use the default queue")
		}
		if order != Uncertain {
			opinions, err := q.otherOpinions(ctx, side)
			if err != nil {
				return err
			}
			if !flagContradicted(side.Column, opinions, flagged) && order == Disagreement {
				return notice.Errorf(notice.Refused, "the disagreement queue needs a second judge's verdicts on these traces").
					Advise("name one with %s", notice.SecondJudge)
			}
		}
	}
	if err := q.design.Freeze(ctx, func(row int32) bool { return flagged[row] }); err != nil {
		return err
	}
	q.adoptStrata()
	q.frozen = true
	return nil
}

// flagUncertain flags by rank, since judges' probabilities are seldom calibrated.
// It reports whether the judge gave any.
func flagUncertain(c *results.CriterionColumn, rows []int32, flagged []bool) (given bool) {
	confidence := func(row int32) (float64, bool) {
		p, ok := c.Probability.At(int(row))
		if !ok {
			return 0, false
		}
		return judge.Confidence(evidence.Verdict{Outcome: c.Outcomes[row], Probability: &p})
	}
	for _, verdict := range []evidence.Outcome{evidence.Pass, evidence.Fail} {
		var all []float64
		for _, row := range rows {
			if value, ok := confidence(row); ok && c.Outcomes[row] == verdict {
				all = append(all, value)
			}
		}
		if len(all) == 0 {
			continue
		}
		slices.Sort(all)
		given = true
		sure := all[int(doubtfulShare*float64(len(all)))]
		for _, row := range rows {
			if value, ok := confidence(row); ok && c.Outcomes[row] == verdict && value < sure {
				flagged[row] = true
			}
		}
	}
	return given
}

// flagContradicted reports whether any other judge has decided any of the rows.
func flagContradicted(c *results.CriterionColumn, opinions [][]evidence.Outcome, flagged []bool) (given bool) {
	for _, opinion := range opinions {
		for row, outcome := range opinion {
			if outcome.Decided() {
				given, flagged[row] = true, flagged[row] || outcome != c.Outcomes[row]
			}
		}
	}
	return given
}

// otherOpinions returns the second judge's verdicts if one was named, and else
// those of the judges that earlier runs set on the same executions.
func (q *Queue) otherOpinions(ctx context.Context, side sampling.Side) (opinions [][]evidence.Outcome, err error) {
	if q.options.SecondOpinion != nil {
		opinion, err := q.options.SecondOpinion(side.Table, side.Column)
		return append(opinions, opinion), err
	}
	runs, err := q.store.RunsOf(ctx, side.Run.Manifest.Arm)
	if err != nil {
		return nil, err
	}
	seen := map[evidence.ID]bool{{}: true, side.Column.JudgeID: true}
	for _, run := range runs {
		for _, c := range run.Manifest.Criteria {
			if run.Behaviour != side.Run.Behaviour || c.Criterion != side.Column.Criterion || seen[c.JudgeID] {
				continue
			}
			seen[c.JudgeID] = true
			opinion, err := side.ReadOutcomes(ctx, q.store, c.Grading)
			if err != nil {
				return nil, err
			}
			opinions = append(opinions, opinion)
		}
	}
	return opinions, nil
}
