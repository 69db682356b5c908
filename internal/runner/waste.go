package runner

import (
	"errors"
	"fmt"
	"sync"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

const (
	// mostDiscarded is how many paid results may be thrown away before the work
	// stops, and fewestDiscarded how many if they have used a quarter of the cap.
	mostDiscarded, fewestDiscarded = 24, 3
	// Discarded results are borne while they are under a quarter of what was paid.
	wasteShare = 4
)

// waste stops work whose replies are paid for and then thrown away, as when a
// limit cuts them short or an answer cannot be read.
type waste struct {
	mu        sync.Mutex
	discarded int
	lost, all evidence.Usage
}

// watchWaste is [waste.observe] for the results of one behaviour or grading.
func (r *Runner) watchWaste(of evidence.ID, usage evidence.Usage, failure error) error {
	if usage.Calls == 0 {
		return failure
	}
	w, _ := r.wasted.LoadOrStore(of, new(waste))
	return w.(*waste).observe(usage, failure, r.ledger.Limit())
}

// observe takes what one result used and its error, if it is thrown away. It
// returns that error, made fatal if too much has been wasted.
func (w *waste) observe(usage evidence.Usage, failure error, limit evidence.Microunits) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.all = w.all.Plus(usage)
	apparatus, ok := errors.AsType[*evidence.ApparatusError](failure)
	stopping := ok && apparatus.Fatal || errors.Is(failure, call.ErrDraining)
	if failure == nil || stopping || usage.Cost == 0 && usage.OutputTokens == 0 {
		return failure
	}
	w.discarded, w.lost = w.discarded+1, w.lost.Plus(usage)

	large := wasteShare*w.lost.Cost >= w.all.Cost
	if w.all.Cost == 0 {
		large = wasteShare*w.lost.OutputTokens >= w.all.OutputTokens
	}
	eatsCap := limit > 0 && w.discarded >= fewestDiscarded && wasteShare*w.lost.Cost >= limit
	if eatsCap || large && w.discarded >= mostDiscarded {
		return fatal(fmt.Errorf("too many replies were paid for and thrown away, the last because of this: %w", failure))
	}
	return failure
}
