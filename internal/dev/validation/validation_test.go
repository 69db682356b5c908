package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/stats"
)

// TestQuickCoverage gives every cell a fiftieth of its runs. So few cannot place
// one cell against the floor, so each estimator's runs are also pooled.
func TestQuickCoverage(t *testing.T) {
	for _, s := range suites() {
		if s.exempt {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			s.runs /= 50
			var held, answered float64
			for _, res := range s.run(1) {
				n := float64(res.answered)
				held, answered = held+res.coverage*n, answered+n
				if res.answered == 0 || res.coverage < floor-4*standardError(n) {
					t.Errorf("%s covers %.1f%% of %d runs", res.cell, res.coverage, res.answered)
				}
			}
			if held/answered < floor-2*standardError(answered) {
				t.Errorf("all cells together cover %.1f%% of %.0f runs", held/answered, answered)
			}
		})
	}
}

func standardError(runs float64) float64 { return math.Sqrt(floor * (100 - floor) / runs) }

func TestRegularCellsOfTheDefaults(t *testing.T) {
	names := map[string]bool{
		"Rate": true, "Rate, clustered (3 to 100 clusters)": true, "Corrected rate": true, "Paired difference, pass/fail": true,
	}
	for _, s := range suites() {
		if names[s.name] {
			delete(names, s.name)
			for _, miss := range s.misses([]result{s.measureRegular(1)}) {
				t.Error(miss)
			}
		}
	}
	if len(names) > 0 {
		t.Errorf("no suite for %v", names)
	}
}

func TestSavingsMeetTheirTargets(t *testing.T) {
	for _, name := range []string{"Labels saved, rate 0.8", "Calls saved, difference 0.10"} {
		report, misses := validate(name, false, 1)
		if len(misses) > 0 || !strings.Contains(report, name) {
			t.Errorf("missed %v in:\n%s", misses, report)
		}
		if lines := strings.Split(report, "\n"); !strings.Contains(readMethods(t), lines[2]) {
			t.Errorf("docs/methods.md lacks the row %s", lines[2])
		}
	}
}

func readMethods(t *testing.T) string {
	t.Helper()
	return string(must(os.ReadFile(filepath.Join(testenv.Root(t), "docs", "methods.md"))))
}

func TestDocsListEverySuite(t *testing.T) {
	doc := readMethods(t)
	for _, s := range suites() {
		start := fmt.Sprintf("| %s | %d | %d |", s.name, len(s.cells)+indicator(s.regular != nil), s.runs)
		if !strings.Contains(doc, start) {
			t.Errorf("docs/methods.md has no row that starts %s; run the validation and paste its tables", start)
		}
	}
}

func TestWrongIntervalsAreCaught(t *testing.T) {
	ignoresClusters := func(r *random) []claim {
		tally := stats.Clustered(drawCases(r, layout{30, 10, 0.3, false}, 0.8))
		return covers(stats.Rate(stats.Independent(tally.Counts())), 0.8)
	}
	tooWide := func(*random) []claim { return covers(stats.Estimate{High: 1}, 0.8) }
	s := suite{name: "wrong", runs: 200, cells: []cell{{"narrow", ignoresClusters}}, regular: &cell{"wide", tooWide}}
	if misses := s.misses(s.run(1)); len(misses) != 2 {
		t.Errorf("got misses %q, want one for each cell", misses)
	}
}

func TestReportIsRepeatable(t *testing.T) {
	for _, everyCell := range []bool{false, true} {
		first, _ := validate("as bounds", everyCell, 1)
		again, _ := validate("as bounds", everyCell, 1)
		other, _ := validate("as bounds", everyCell, 2)
		if first != again || first == other {
			t.Errorf("seed 1 gave\n%s\nthen\n%s\nand seed 2 gave\n%s", first, again, other)
		}
	}
	if _, misses := validate("no such row", false, 1); len(misses) == 0 {
		t.Error("a filter that matches nothing passed")
	}
}
