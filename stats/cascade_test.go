package stats

import (
	"math"
	"slices"
	"testing"
)

func TestTuneCascade(t *testing.T) {
	// Of 100 items, one disagreement passes at a risk of 5% and two do not.
	c := must(TuneCascade(slices.Concat(
		repeat(90, CascadeItem{Pass, Pass, 0.95}), repeat(7, CascadeItem{Unknown, Fail, math.NaN()}),
		[]CascadeItem{{Pass, Fail, 0.9}, {Fail, Unknown, 0.7}, {Pass, Fail, 0.6}},
	), 0.05))
	if c.Threshold != 0.71 || c.EscalateAll || c.Escalated.Point != 0.09 || c.Disagreement.Point != 0.01 || c.Keeps(Unknown, 1) {
		t.Errorf("got %+v", c)
	}
}

func TestCascadeNeedsEnoughItems(t *testing.T) {
	agreeing := repeat(149, CascadeItem{Pass, Pass, 1})
	enough, short := must(TuneCascade(agreeing, 0.02)), must(TuneCascade(agreeing[1:], 0.02))
	if enough.Threshold != 0 || !short.EscalateAll || short.MinItems != 149 || short.Keeps(Pass, 1) || short.Escalated.Point != 1 {
		t.Errorf("149 items give %+v, and 148 give %+v", enough, short)
	}
}

func TestImpossibleCascades(t *testing.T) {
	wantError(t, errorOf(TuneCascade(nil, 0.05)), ErrNoData, "no items")
	wantError(t, errorOf(TuneCascade(nil, 5)), ErrInvalid, "risk is 5")
	wantError(t, errorOf(TuneCascade([]CascadeItem{{Cheap: Pass}}, 0.05)), ErrInvalid, "lacks a verdict")
	wantError(t, errorOf(TuneCascade([]CascadeItem{{Pass, Pass, 90}}, 0.05)), ErrInvalid, "confidence 90")
}
