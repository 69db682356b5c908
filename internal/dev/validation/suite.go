package main

import (
	"fmt"
	"runtime"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/assay-eval/assay/stats"
)

// Coverage, in percent, must reach the floor in every cell and stay under the
// ceiling in a regular one.
const (
	floor   = 93.5
	ceiling = 96.5
)

// regularRuns gives a standard error of 0.15 points.
const regularRuns = 20_000

// A trial draws one data set and checks one or more claims made from it. It
// returns none if the estimator refuses.
type trial func(r *random) []claim

type claim struct {
	held  bool
	width float64
}

func covers(e stats.Estimate, truth float64) []claim {
	// The slack is for an interval that has shrunk to the truth itself.
	return []claim{{held: e.Low-1e-12 <= truth && truth <= e.High+1e-12, width: e.Width()}}
}

type cell struct {
	name  string
	trial trial
}

// suite is one estimator on a grid of settings.
type suite struct {
	name  string
	runs  int
	cells []cell
	// regular, if set, has enough data for the ceiling to apply.
	regular *cell
	// exempt marks a grid that shows where an estimator fails.
	exempt bool
}

func (s *suite) add(t trial, format string, args ...any) {
	s.cells = append(s.cells, cell{fmt.Sprintf(format, args...), t})
}

type result struct {
	cell     string
	regular  bool
	answered int
	// coverage, in percent, and width are those of the claim that held least often.
	coverage, width float64
}

func (s *suite) measure(c cell, runs int, seed uint64) result {
	r := newRandom(s.name+"/"+c.name, seed)
	res := result{cell: c.name}
	var held, widths []float64
	for range runs {
		claims := c.trial(r)
		if len(claims) == 0 {
			continue
		}
		if held == nil {
			held, widths = make([]float64, len(claims)), make([]float64, len(claims))
		}
		res.answered++
		for i, cl := range claims {
			widths[i] += cl.width
			if cl.held {
				held[i]++
			}
		}
	}
	for i := range held {
		if coverage := 100 * held[i] / float64(res.answered); i == 0 || coverage < res.coverage {
			res.coverage, res.width = coverage, widths[i]/float64(res.answered)
		}
	}
	return res
}

func (s *suite) measureRegular(seed uint64) result {
	res := s.measure(*s.regular, min(regularRuns, 4*s.runs), seed)
	res.regular = true
	return res
}

// run measures every cell. Each has its own seed, so scheduling has no effect.
func (s *suite) run(seed uint64) []result {
	results := make([]result, len(s.cells))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range s.cells {
		group.Go(func() error {
			results[i] = s.measure(c, s.runs, seed)
			return nil
		})
	}
	_ = group.Wait() // no cell returns an error
	if s.regular != nil {
		results = append(results, s.measureRegular(seed))
	}
	return results
}

func (s *suite) misses(results []result) []string {
	var misses []string
	for _, res := range results {
		if !s.exempt && (res.coverage < floor || res.regular && res.coverage > ceiling) {
			misses = append(misses, fmt.Sprintf("%s, %s: %.2f%%", s.name, res.cell, res.coverage))
		}
	}
	return misses
}

func percent(x float64) string { return fmt.Sprintf("%.1f", x) }

func (s *suite) summaryRow(results []result) string {
	worst, total := 100.0, 0.0
	var regular, regularCoverage string
	for _, res := range results {
		worst, total = min(worst, res.coverage), total+res.coverage
		if res.regular {
			regular, regularCoverage = res.cell, percent(res.coverage)
		}
	}
	return row(s.name, strconv.Itoa(len(results)), strconv.Itoa(s.runs),
		percent(worst), percent(total/float64(len(results))), regular, regularCoverage)
}

func (s *suite) cellRows(results []result) []string {
	rows := make([]string, len(results))
	for i, res := range results {
		rows[i] = row(s.name, res.cell, strconv.Itoa(res.answered), percent(res.coverage), fmt.Sprintf("%.3f", res.width))
	}
	return rows
}
