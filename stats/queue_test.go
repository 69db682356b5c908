package stats

import (
	"errors"
	"math"
	"strings"
	"testing"
)

func serve(q Queue, strata []QueueStratum, n int) (served int) {
	for range n {
		if draw, ok := q.Next(strata, 7); ok {
			strata[draw.Stratum].Drawn++
			served++
		}
	}
	return served
}

func TestQueuesSpreadLabels(t *testing.T) {
	for _, tt := range []struct {
		queue        Queue
		share, slack float64
	}{{DefaultQueue, 0.25, 0.001}, {RandomQueue, 0.1, 0.02}, {FlaggedQueue, 0.25, 0.03}} {
		strata := []QueueStratum{{Size: 900_000}, {}, {Size: 100_000, Flagged: true}}
		serve(tt.queue, strata, 2000)
		if share := ratio(strata[2].Drawn, 2000); math.Abs(share-tt.share) > tt.slack {
			t.Errorf("queue %d gave the small stratum %v of the labels, want %v", tt.queue, share, tt.share)
		}

		strata = []QueueStratum{{Size: 20}, {}, {Size: 3, Flagged: true}}
		if served := serve(tt.queue, strata, 50); served != 23 || strata[2].Drawn != 3 {
			t.Errorf("queue %d served %d items: %+v", tt.queue, served, strata)
		}
	}
	draw, _ := FlaggedQueue.Next([]QueueStratum{{Size: 5, Drawn: 2}, {Size: 1, Flagged: true}}, 1)
	wantNear(t, "probability", draw.Probability, 0.5)
}

func TestLabelsNeeded(t *testing.T) {
	more := must(LabelsNeeded(usualSample, 0.09))
	// The sample is already spread as the default queue would spread it.
	scale := func(n int) int { return int(math.Round(float64(n*(100+more)) / 100)) }
	later := must(CorrectedRate(twoStrata(Counts{scale(60), scale(3), 0}, Counts{scale(12), scale(25), 0})))
	if math.Abs(later.Width()-0.09) > 0.003 {
		t.Errorf("%d more labels give %v", more, later)
	}
	if more := must(LabelsNeeded(usualSample, 0.5)); more != 0 {
		t.Errorf("a width already reached needs %d labels", more)
	}
	if more := must(LabelsNeeded(twoStrata(Counts{}, Counts{}), 0.9)); more != MinLabels {
		t.Errorf("any width at all needs %d labels", more)
	}
	_, err := LabelsNeeded(usualSample, 0.01)
	if e, ok := errors.AsType[*UnreachableWidthError](err); !ok || math.Abs(e.Narrowest-0.05) > 0.002 || !strings.Contains(e.Error(), "add cases") {
		t.Errorf("got %v", err)
	}
	wantError(t, errorOf(LabelsNeeded(usualSample, 0)), ErrInvalid, "width")
	wantError(t, errorOf(LabelsNeeded(Sample{}, 0.1)), ErrNoData, "no items")
}

func TestMixTest(t *testing.T) {
	run := Independent(Counts{Pass: 700, Fail: 300})
	got := MixTest(Independent(Counts{Pass: 80, Fail: 20}), run)
	wantNear(t, "z", got.Z, 0.1/math.Sqrt(780.0/1100*320/1100*0.011))
	if !got.Differs || got.PValue > 0.05 || MixTest(Independent(Counts{Pass: 75, Fail: 25}), run).Differs {
		t.Errorf("got %+v, and want 75 of 100 not to differ", got)
	}
}
