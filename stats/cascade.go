package stats

import (
	"fmt"
	"math"
)

// CascadeItem is what a cheap and a strong judge made of one item.
type CascadeItem struct {
	Cheap, Strong Outcome
	// Confidence is the cheap judge's in its own verdict, from 0 to 1. It is not
	// read when that verdict is UNKNOWN.
	Confidence float64
}

// Cascade is a rule for when a cheap judge hands an item to a strong one.
type Cascade struct {
	// Threshold is the least confidence at which the cheap verdict is kept. When
	// EscalateAll is set it is above 1, so that none is.
	Threshold   float64 `json:"threshold"`
	EscalateAll bool    `json:"escalate_all"`
	// Escalated is the share of items that go to the strong judge.
	Escalated Estimate `json:"escalated"`
	// Disagreement is the share of all items on which the cascade differs from
	// the strong judge, on the items that it was tuned on.
	Disagreement Estimate `json:"disagreement"`
	// MinItems is the fewest items that can show the risk to be met.
	MinItems int `json:"min_items"`
}

// Keeps reports whether the cheap judge's verdict stands.
func (c Cascade) Keeps(verdict Outcome, confidence float64) bool {
	return (verdict == Pass || verdict == Fail) && confidence >= c.Threshold
}

// TuneCascade finds the lowest threshold, in steps of 0.01, at which the
// cascade differs from the strong judge on at most the share risk of all items,
// with 95% confidence. Give it one item from each cluster of the dev split.
func TuneCascade(items []CascadeItem, risk float64) (Cascade, error) {
	if err := checkCascade(items, risk); err != nil {
		return Cascade{}, err
	}
	const steps = 100
	c := Cascade{MinItems: int(math.Ceil(math.Log(DefaultAlpha) / math.Log1p(-risk)))}
	var escalated, differing int
	// The risk falls as the threshold rises, so trying each in turn needs no
	// allowance for multiple tests. The step past 1 escalates everything.
	for step := range steps + 2 {
		c.Threshold, c.EscalateAll = ratio(step, steps), step > steps
		escalated, differing = c.count(items)
		if binomialCDF(differing, len(items), risk) <= DefaultAlpha {
			break
		}
	}
	c.Escalated, c.Disagreement = Proportion(escalated, len(items)), Proportion(differing, len(items))
	return c, nil
}

func (c Cascade) count(items []CascadeItem) (escalated, differing int) {
	for _, item := range items {
		if !c.Keeps(item.Cheap, item.Confidence) {
			escalated++
		} else if item.Cheap != item.Strong {
			differing++
		}
	}
	return escalated, differing
}

func checkCascade(items []CascadeItem, risk float64) error {
	if !finite(risk) || risk <= 0 || risk >= 1 {
		return invalidf("the risk is %v but must lie between 0 and 1, such as 0.05", risk)
	}
	if len(items) == 0 {
		return fmt.Errorf("%w: there are no items to tune on", ErrNoData)
	}
	for i, item := range items {
		if min(item.Cheap, item.Strong) < Pass || max(item.Cheap, item.Strong) > Unknown {
			return invalidf("item %d lacks a verdict", i)
		}
		if item.Cheap != Unknown && !isProbability(item.Confidence) {
			return invalidf("item %d has confidence %v, outside 0 to 1", i, item.Confidence)
		}
	}
	return nil
}
