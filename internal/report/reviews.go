package report

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// votes counts the reviews of one execution by verdict.
type votes map[evidence.ReviewVerdict]int

// winner returns "" for a tie.
func (v votes) winner() (verdict evidence.ReviewVerdict) {
	most := 0
	for candidate, n := range v {
		if n == most {
			verdict = ""
		} else if n > most {
			verdict, most = candidate, n
		}
	}
	return verdict
}

// Reviews summarises the reviews of the table's executions, in the order in
// which each basis and source was first used.
func Reviews(ctx context.Context, t *results.Table, st *store.Store) ([]summary.ReviewSummary, error) {
	reviews, err := st.RunReviews(ctx, t.Run.Row)
	var summaries []summary.ReviewSummary
	var cast []map[store.Row]votes
	for _, r := range reviews {
		at := slices.IndexFunc(summaries, func(s summary.ReviewSummary) bool { return s.BasisID == r.Basis && s.Source == r.Source })
		if at < 0 {
			at = len(summaries)
			summaries = append(summaries, summary.ReviewSummary{Basis: r.BasisName, BasisID: r.Basis, Source: r.Source})
			cast = append(cast, map[store.Row]votes{})
		}
		if cast[at][r.Execution] == nil {
			cast[at][r.Execution] = votes{}
		}
		cast[at][r.Execution][r.Verdict]++
	}
	for i := range summaries {
		countReviews(t, &summaries[i], cast[i])
	}
	return slices.DeleteFunc(summaries, func(s summary.ReviewSummary) bool { return s.Reviewed == 0 }), err
}

func countReviews(t *results.Table, s *summary.ReviewSummary, cast map[store.Row]votes) {
	outcomes := make([]evidence.Outcome, len(t.Rows))
	for i, row := range t.Rows {
		if row.ExecutionRow == 0 || i > 0 && t.Rows[i-1].ExecutionRow == row.ExecutionRow {
			continue
		}
		if cast[row.ExecutionRow] == nil {
			s.Unreviewed++
			continue
		}
		s.Reviewed++
		outcomes[i] = evidence.Unknown
		switch cast[row.ExecutionRow].winner() {
		case evidence.ReviewPass:
			s.Pass, outcomes[i] = s.Pass+1, evidence.Pass
		case evidence.ReviewFail:
			s.Fail, outcomes[i] = s.Fail+1, evidence.Fail
		case evidence.NotJudgeable:
			s.NotJudgeable++
			if row.Capture == evidence.CaptureComplete {
				s.ContractGaps++
			}
		default:
			s.Disputed++
		}
	}
	s.NotJudgeableShare = float64(s.NotJudgeable) / float64(max(s.Reviewed, 1))
	if s.Unreviewed == 0 && s.Pass+s.Fail > 0 {
		s.PassRate = new(stats.Rate(t.Tally(outcomes)))
	}
}
