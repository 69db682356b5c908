package report

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/summary"
)

// account is one part of a run's work, in microunits.
type account struct {
	kind  summary.SpendingKind
	name  string
	usage evidence.Usage
	// worth is what the results that the run holds had cost, whichever run paid. Paid
	// is this run's part of that, before any batch took something off.
	worth, paid evidence.Microunits
}

// spendingOf says where a whole run's money went. It is nil if nothing was spent or saved.
func spendingOf(ctx context.Context, t *results.Table, st *store.Store) (*summary.Spending, error) {
	stages, err := st.RunSpending(ctx, t.Run.Row)
	if err != nil {
		return nil, err
	}
	accounts, unitemized := accountsOf(t), t.Run.Spent
	for _, stage := range stages {
		kind := summary.SpendingKind(stage.Kind)
		i := slices.IndexFunc(accounts, func(a account) bool { return a.kind == kind && a.name == stage.Name })
		if i < 0 {
			i, accounts = len(accounts), append(accounts, account{kind: kind, name: stage.Name})
		}
		accounts[i].usage, unitemized = accounts[i].usage.Plus(stage.Usage), unitemized.Plus(stage.Times(-1))
		if stage.Kind != store.StageCriterion || isPresent(t.Run.Manifest, stage.Grading) {
			accounts[i].paid += stage.Cost + stage.Saved.Batch
		}
	}
	// Without its items, what an old run paid for cannot be told from what it reused.
	itemized := unitemized.Calls <= 0
	if !itemized {
		unitemized.Saved = evidence.Savings{}
		accounts = append(accounts, account{kind: summary.ForUnitemized, usage: unitemized})
	}

	var spending summary.Spending
	var total savings
	for _, a := range accounts {
		saved := savings{Savings: a.usage.Saved, earlyStop: t.Run.Manifest.SavedByStopping(a.usage.Cost)}
		if itemized {
			saved.reuse = max(a.worth-a.paid, 0)
		}
		if a.usage.Calls == 0 && a.usage.Cost == 0 && saved == (savings{}) {
			continue
		}
		total = total.plus(saved)
		a.usage.Saved = evidence.Savings{} // it has no JSON form, so a report that is read back would lack it
		spending.Items = append(spending.Items, summary.SpendingItem{Kind: a.kind, Name: a.name, SpentUSD: a.usage.Cost.USD(), Usage: a.usage, Saved: saved.inDollars()})
	}
	if spending.Items == nil {
		return nil, nil
	}
	spending.Saved = total.inDollars()
	return &spending, nil
}

// accountsOf returns the application, the participant and the criteria, each with the worth of its results.
func accountsOf(t *results.Table) []account {
	accounts := []account{{kind: summary.ForApplication}, {kind: summary.ForParticipant}}
	if cost := t.Metric(results.Cost); cost != nil && !t.Run.Manifest.Recorded {
		for cluster := range t.Clusters() {
			for rows := range t.Executions(cluster) {
				amount, _ := cost.Values.At(int(rows[0]))
				accounts[0].worth += evidence.Dollars(amount)
			}
		}
	}
	for _, c := range t.Criteria {
		if c.Parts == nil {
			accounts = append(accounts, account{kind: summary.ForCriterion, name: c.Name(), worth: judgeCost(c)})
		}
	}
	return accounts
}

// judgeCost returns what a criterion's verdicts had cost, whichever run paid.
func judgeCost(c *results.CriterionColumn) (cost evidence.Microunits) {
	for row := range c.Outcomes {
		paid, _ := c.JudgeCost.At(row)
		cost += evidence.Microunits(paid)
	}
	return cost
}

// isPresent reports whether a run's results are still those of a grading.
func isPresent(m evidence.Manifest, grading evidence.ID) bool {
	return slices.ContainsFunc(m.Criteria, func(c evidence.GradedCriterion) bool { return c.Grading == grading })
}

// savings are a [summary.Savings] in microunits, which add up exactly.
type savings struct {
	evidence.Savings
	reuse, earlyStop evidence.Microunits
}

func (s savings) plus(t savings) savings {
	return savings{s.Plus(t.Savings), s.reuse + t.reuse, s.earlyStop + t.earlyStop}
}

func (s savings) inDollars() summary.Savings {
	return summary.Savings{CacheUSD: s.Cache.USD(), ReuseUSD: s.reuse.USD(), BatchUSD: s.Batch.USD(), TierUSD: s.Tier.USD(), EarlyStopUSD: s.earlyStop.USD()}
}
