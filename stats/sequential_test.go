package stats

import (
	"testing"
)

func feed(s *Sequential, steps []Cluster) *Sequential {
	for _, step := range steps {
		must(s.Add(step))
	}
	return s
}

func TestSequentialCheckValue(t *testing.T) {
	s := feed(new(Sequential), differencesOf(Pairs{Ties: 84}))
	feed(s, repeat(4, Cluster{-1, 1}, Cluster{1, 1}, Cluster{1, 1}, Cluster{1, 1}))
	wantNear(t, "evidence", s.Evidence(), 2.314704)
	if c := must(s.Result()); s.Done() || c.Verdict != Inconclusive || c.Difference.Method != MethodAnytime {
		t.Errorf("got %+v", c)
	}
}

func TestSequentialStopsOnEvidence(t *testing.T) {
	// Twelve bets on a run of wins average 20 after 10 steps and 100 after 13.
	for _, tt := range []struct {
		budget, steps int
		step          Cluster
		want          Verdict
	}{{0, 10, Cluster{1, 1}, Better}, {500, 13, Cluster{1, 1}, Better}, {500, 13, Cluster{-3, 3}, Worse}} {
		s := feed(NewSequential(tt.budget), repeat(100, tt.step))
		if c := must(s.Result()); s.Steps() != tt.steps || c.Verdict != tt.want || c.PValue > c.Alpha {
			t.Errorf("budget %d stopped after %d steps with %+v, want %d and %s", tt.budget, s.Steps(), c, tt.steps, tt.want)
		}
	}
}

func TestSequentialEndsInAnOrdinaryTest(t *testing.T) {
	steps := differencesOf(Pairs{Losses: 4, Ties: 82})
	steps = append(steps, repeat(14, Cluster{1, 1})...)
	got, want := must(feed(NewSequential(100), steps).Result()), must(Compare(steps, UnitScale, 0.04))
	if got != want || got.Verdict != Better {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
