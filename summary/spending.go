package summary

import "github.com/assay-eval/assay/evidence"

// Spending says where a run's money went, and what kept it from being more.
type Spending struct {
	// Items add up to what the run spent.
	Items []SpendingItem `json:"items"`
	// Saved is the sum of the items' savings.
	Saved Savings `json:"saved"`
}

// SpendingKind says what a run paid for.
type SpendingKind string

// What a run can pay for.
const (
	ForApplication SpendingKind = "application"
	ForParticipant SpendingKind = "participant"
	ForCriterion   SpendingKind = "criterion"
	ForMetric      SpendingKind = "metric"
	// ForUnitemized is what an earlier release spent, which kept only a run's total.
	ForUnitemized SpendingKind = "unitemized"
)

// SpendingItem is what a run paid for one part of its work.
type SpendingItem struct {
	Kind SpendingKind `json:"kind"`
	// Name is that of a criterion or a metric.
	Name     string  `json:"name,omitempty"`
	SpentUSD float64 `json:"spent_usd"`
	// Usage has the calls and tokens. Criteria that are asked together share the cost
	// of a call, which is counted under the first of them.
	Usage evidence.Usage `json:"usage"`
	Saved Savings        `json:"saved"`
}

// Savings say how much more some work would have cost, in dollars.
type Savings struct {
	// CacheUSD is what the provider's prompt cache saved. It is negative if
	// writing to that cache cost more than reading from it saved.
	CacheUSD float64 `json:"cache_usd"`
	// ReuseUSD is what the stored answers and verdicts that were used again had cost.
	ReuseUSD float64 `json:"reuse_usd"`
	BatchUSD float64 `json:"batch_usd"`
	// TierUSD is what a service tier such as flex took off. A dearer one makes it negative.
	TierUSD float64 `json:"tier_usd"`
	// EarlyStopUSD estimates what the cases would have cost that a sequential
	// comparison did not need.
	EarlyStopUSD float64 `json:"early_stop_usd"`
}

// TotalUSD returns the sum of the savings.
func (s Savings) TotalUSD() float64 {
	return s.CacheUSD + s.ReuseUSD + s.BatchUSD + s.TierUSD + s.EarlyStopUSD
}
