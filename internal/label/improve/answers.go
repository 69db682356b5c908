package improve

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/stats"
)

// answer is a judge's verdict on a labelled row.
type answer struct {
	row, cluster int32
	verdict      evidence.Verdict
	label        evidence.Outcome
	// weight is how many rows of the run this one stands for.
	weight float64
}

func (a answer) agrees() bool { return a.label.Decided() && a.verdict.Outcome == a.label }

type answers []answer

// ask has a judge answer for some labelled rows, through the verdict cache.
func (a *attempt) ask(ctx context.Context, asked *judge.Adapter, rows []int32) (answers, error) {
	subjects := make([]runner.Subject, len(rows))
	for i, row := range rows {
		subjects[i] = runner.Subject{Execution: a.table.Rows[row].ExecutionRow, Item: a.table.Rows[row].ItemRow}
	}
	opinions, err := a.runner.Opinions(ctx, a.table.Run, asked, a.column.Criterion, subjects)
	if err != nil {
		return nil, err
	}
	sample, all := a.column.Sample, make(answers, len(rows))
	for i, row := range rows {
		all[i] = answer{row, a.table.Rows[row].Cluster, opinions[i].Verdict, sample.Labels[row], 1 / a.labels.inclusion.Of(sample, row)}
	}
	return all, nil
}

func (all answers) byAgreement() (wrong, right answers) {
	for _, each := range all {
		if each.agrees() {
			right = append(right, each)
		} else {
			wrong = append(wrong, each)
		}
	}
	return wrong, right
}

// clusters groups the answers for the estimators, in the order in which the clusters first occur.
func (all answers) clusters() (clusters [][]stats.Judged) {
	places := map[int32]int{}
	for _, each := range all {
		at, known := places[each.cluster]
		if !known {
			at = len(clusters)
			places[each.cluster], clusters = at, append(clusters, nil)
		}
		clusters[at] = append(clusters[at], stats.Judged{Verdict: label.StatsOutcome(each.verdict.Outcome), Label: label.StatsOutcome(each.label), Weight: each.weight})
	}
	return clusters
}
