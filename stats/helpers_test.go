package stats

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
)

const tolerance = 1e-6

func near(got, want float64) bool {
	return got == want || math.Abs(got-want) <= tolerance || math.IsNaN(got) && math.IsNaN(want)
}

func wantNear(t *testing.T, name string, got, want float64) {
	t.Helper()
	if !near(got, want) {
		t.Errorf("%s = %.9g, want %.9g", name, got, want)
	}
}

func wantEstimate(t *testing.T, got Estimate, point, low, high float64) {
	t.Helper()
	if !near(got.Point, point) || !near(got.Low, low) || !near(got.High, high) {
		t.Errorf("got %.7f [%.7f, %.7f], want %.7f [%.7f, %.7f]", got.Point, got.Low, got.High, point, low, high)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err, kind error, mentions string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), mentions) {
		t.Errorf("got error %v, want %v that mentions %q", err, kind, mentions)
	}
}

func wantUndefined(t *testing.T, name string, e Estimate) {
	t.Helper()
	if e.Defined() || !e.Contains(0) || !e.Contains(1) {
		t.Errorf("%s = %v, want an undefined estimate that rules nothing out", name, e)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func repeat[T any](n int, values ...T) []T { return slices.Repeat(values, n) }
