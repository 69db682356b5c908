package label

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// Need says how many more labels would narrow a run's interval to a width. It
// leaves out where the interval lies, which must not decide when to stop.
type Need struct {
	Arm string `json:"arm"`
	// Name is set for a run that its arm's name does not stand for, as in bot~1.
	Name      string `json:"name,omitempty"`
	Criterion string `json:"criterion"`
	Labels    int    `json:"labels"`
	// Width is high minus low, and null until there are enough labels.
	Width  *float64 `json:"width"`
	Wanted float64  `json:"wanted"`
	// More is null if labelling every trace would give only Narrowest.
	More      *int    `json:"more"`
	Narrowest float64 `json:"narrowest,omitzero"`
}

// Needed predicts the labels that the default queue needs for a width.
func Needed(ctx context.Context, st *results.Store, run store.Run, criterion string, width float64) (Need, error) {
	t, err := st.Load(ctx, run, results.Filter{}, "labels needed")
	if err != nil {
		return Need{}, err
	}
	c, err := Column(t, criterion)
	if err != nil {
		return Need{}, err
	}
	own := sampling.CalibrationOf(t, c)
	need := Need{Arm: run.Manifest.Arm, Criterion: c.Name(), Labels: own.Labels, Wanted: width}
	if now, err := stats.CorrectedRate(own.Sample); err == nil {
		need.Width = new(now.Width())
	}
	more, err := stats.LabelsNeeded(own.Sample, width)
	if unreachable, ok := errors.AsType[*stats.UnreachableWidthError](err); ok {
		need.Narrowest = unreachable.Narrowest
		return need, nil
	}
	if err != nil {
		return need, fmt.Errorf("%s of %s: %w", c.Name(), need.Arm, err)
	}
	need.More = &more
	return need, nil
}
