// Validation measures how often the intervals of package stats hold the truth,
// on seeded synthetic data, and prints the tables of docs/methods.md. With
// -workflows it measures whole workflows instead, through package app. It exits
// with 1 on a miss.
//
//	go run ./internal/dev/validation [-cells | -workflows [-projects N]] [-only TEXT] [-seed N]
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
)

func main() {
	cells := flag.Bool("cells", false, "print every cell, not a summary")
	only := flag.String("only", "", "run only the rows whose name contains this text")
	seed := flag.Uint64("seed", 1, "the seed of the synthetic data")
	whole := flag.Bool("workflows", false, "measure the workflows, not the estimators")
	projects := flag.Int("projects", 40, "the projects in which to play each workflow")
	flag.Parse()

	var report string
	var misses []string
	if *whole {
		report, misses = validateWorkflows(context.Background(), *only, max(*projects, 1), *seed)
	} else {
		report, misses = validate(*only, *cells, *seed)
	}
	fmt.Print(report)
	for _, miss := range misses {
		fmt.Fprintln(os.Stderr, "missed:", miss)
	}
	if len(misses) > 0 {
		os.Exit(1)
	}
}

func suites() []suite {
	return slices.Concat(rateSuites(), correctionSuites(), agreementSuites(), metricSuites(),
		calibrationSuites(), comparisonSuites(), decisionSuites())
}

func validate(only string, everyCell bool, seed uint64) (report string, misses []string) {
	var coverage, planning []string
	for _, s := range suites() {
		if !strings.Contains(s.name, only) {
			continue
		}
		results := s.run(seed)
		misses = append(misses, s.misses(results)...)
		if everyCell {
			coverage = append(coverage, s.cellRows(results)...)
		} else {
			coverage = append(coverage, s.summaryRow(results))
		}
	}
	for _, st := range studies() {
		if !strings.Contains(st.name, only) {
			continue
		}
		f := st.run(newRandom(st.name, seed))
		planning = append(planning, row(st.name, f.text))
		if f.missed {
			misses = append(misses, st.name+": "+f.text)
		}
	}
	if len(coverage)+len(planning) == 0 {
		return "", []string{fmt.Sprintf("no row's name contains %q", only)}
	}
	header := []string{"Estimator", "Cells", "Runs a cell", "Worst", "Mean", "Regular cell", "Its coverage"}
	if everyCell {
		header = []string{"Estimator", "Cell", "Runs answered", "Coverage", "Mean width"}
	}
	return table(header, coverage) + table([]string{"Setting", "Measured"}, planning), misses
}

func validateWorkflows(ctx context.Context, only string, projects int, seed uint64) (report string, misses []string) {
	var rows []string
	for _, w := range workflows() {
		if !strings.Contains(w.name, only) {
			continue
		}
		shown := w.name
		for _, t := range w.run(ctx, projects, seed) {
			rows, shown = append(rows, t.row(shown)), ""
			if !t.met(0) {
				misses = append(misses, fmt.Sprintf("%s: %s", w.name, t))
			}
		}
	}
	if len(rows) == 0 {
		return "", []string{fmt.Sprintf("no workflow's name contains %q", only)}
	}
	return table([]string{"Workflow", "How often", "Runs", "Measured", "Should be", "Mean width"}, rows), misses
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func table(header, rows []string) string {
	if len(rows) == 0 {
		return ""
	}
	return row(header...) + strings.Repeat("|---", len(header)) + "|\n" + strings.Join(rows, "") + "\n"
}
