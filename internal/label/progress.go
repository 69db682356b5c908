package label

import (
	"context"

	"github.com/assay-eval/assay/stats"
)

// Progress says how far labelling has come. It holds nothing of what the labels
// say: stopping because the answer looks good would bias it.
type Progress struct {
	// Total counts the traces, or pairs, that can be drawn.
	Total int  `json:"total"`
	Pairs bool `json:"pairs"`
	Drawn int  `json:"drawn"`
	// Answered counts the draws that have their labels, and Free those of them
	// that labels from before had answered.
	Answered int `json:"answered"`
	Free     int `json:"free"`
	// Counted is the draws that enter estimates, and Skipped those of them that have no answer.
	Counted int `json:"counted"`
	Skipped int `json:"skipped"`
	// Needed is how many more must count before there is a corrected estimate.
	Needed int `json:"needed"`
	// Mine counts the labeller's own answers.
	Mine int `json:"mine"`
}

// Progress counts the sample as the labeller's source has answered it.
func (q *Queue) Progress(ctx context.Context, by Labeller) (Progress, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	votes, p := q.design.Votes, Progress{Total: q.design.Size(), Pairs: q.options.Versus != nil}
	if err := votes.Refresh(ctx, q.store); err != nil {
		return p, err
	}
	for i, stratum := range q.design.Strata {
		for at, seen := 0, 0; seen < q.drawn[i]; at++ {
			slot := &stratum.Slots[at]
			if slot.Draw != nil {
				seen++
			}
			if votes.Answered(slot, by.source()) {
				p.Answered++
				if slot.Draw.Free {
					p.Free++
				}
			}
		}
		p.Drawn += q.drawn[i]
	}
	p.Mine = q.answeredBy(by.Name)
	counted := votes.Counted(q.design.Strata, by.source())
	p.Counted, p.Skipped = counted.Len(), counted.Skipped()
	p.Needed = max(min(stats.MinLabels, p.Total)-p.Counted, 0)
	return p, nil
}

// answeredBy counts the tasks that a labeller has answered.
func (q *Queue) answeredBy(name string) (answered int) {
	for _, t := range q.tasks {
		if q.design.Votes.Has(t.key, name) {
			answered++
		}
	}
	return answered
}
