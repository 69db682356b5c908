// Package scratch writes projects of recorded arms whose truth is known, and works
// in them through package app, as a user would. Every function panics on an error,
// which only a fault in assay or in a simulation can cause.
package scratch

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// Goal is the goal for which every arm competes, on the first criterion.
const Goal = "quality"

// Case is a row of the dataset.
type Case struct {
	ID, Input, Group, Tag string
}

// Cases returns n different cases.
func Cases(n int) []Case {
	cases := make([]Case, n)
	for i := range cases {
		cases[i] = Case{ID: fmt.Sprint("q", i), Input: fmt.Sprint("question ", i)}
	}
	return cases
}

// Answer is a row of a recorded arm.
type Answer struct {
	Case   string
	Repeat int
	// Output tells a labeller which answer this is, so equal outputs need equal Grades.
	Output  string
	Crashed bool
	// Grades has one for each of the project's criteria.
	Grades []Grade
}

// Grade is what an answer deserves on a criterion, and what the judge says of it.
type Grade struct {
	Good    bool
	Verdict evidence.Outcome
}

// Project is a project in a temporary folder. Its App keeps results, as that of the pages does.
type Project struct {
	*app.App
	Dir string
	// Criteria are the names of its criteria, each with a recorded judge.
	Criteria []string

	arms    []string
	answers map[string]Answer
	// judge numbers the columns that hold the verdicts.
	judge int
}

// New writes a project with a dataset and no arm. The caller removes it.
func New(cases []Case, criteria int) *Project {
	p := &Project{Dir: testenv.Must(os.MkdirTemp("", "assay-")), answers: map[string]Answer{}}
	for c := range criteria {
		p.Criteria = append(p.Criteria, fmt.Sprint("c", c))
	}
	rows := [][]string{{"id", "input", "group_id", "tags"}}
	for _, c := range cases {
		rows = append(rows, []string{c.ID, c.Input, c.Group, c.Tag})
	}
	p.writeCSV("cases.csv", rows)
	p.write("data/goals/"+Goal+".yaml", `{goal_id: `+Goal+`, title: Quality, statement: Answers are good., decision: Which arm serves.,
  success_criteria: {measure: c0, direction: higher, min_items: 1}, datasets: [{dataset: cases}]}`)
	return p
}

// Remove closes the project and deletes its folder.
func (p *Project) Remove() {
	if p.App != nil {
		check(p.Close())
	}
	check(os.RemoveAll(p.Dir))
}

// Record adds an arm with these answers, or replaces its answers.
func (p *Project) Record(arm string, answers []Answer) {
	header := []string{"id", "repeat", "output", "error"}
	for _, c := range p.Criteria {
		header = append(header, p.verdictColumn(c))
	}
	rows := [][]string{header}
	for _, a := range answers {
		row := []string{a.Case, strconv.Itoa(a.Repeat), a.Output, ""}
		if a.Crashed {
			row[3] = "the application crashed"
		}
		for _, g := range a.Grades {
			row = append(row, g.Verdict.String())
		}
		rows = append(rows, row)
		p.answers[a.Output] = a
	}
	p.writeCSV(arm+".csv", rows)
	if !slices.Contains(p.arms, arm) {
		p.arms = append(p.arms, arm)
	}
}

// EditJudges makes every judge a new one. Each arm must then be recorded again.
func (p *Project) EditJudges() { p.judge++ }

func (p *Project) verdictColumn(criterion string) string {
	return fmt.Sprintf("judge%d_%s", p.judge, criterion)
}

// Eval evaluates the arms as they are now recorded.
func (p *Project) Eval(ctx context.Context, request app.EvaluateRequest) app.Report {
	var config strings.Builder
	config.WriteString("datasets: {cases: {path: cases.csv}}\narms:\n")
	for _, arm := range p.arms {
		fmt.Fprintf(&config, "  %s: {recorded: {path: %[1]s.csv}, goal: %s}\n", arm, Goal)
	}
	config.WriteString("criteria:\n")
	for _, c := range p.Criteria {
		fmt.Fprintf(&config, "  %s: {question: 'Does it meet %[1]s?', judge: {recorded: {field: %s}}}\n", c, p.verdictColumn(c))
	}
	p.write("assay.yaml", config.String())
	if p.App == nil {
		p.App = app.New(app.Options{Dir: p.Dir, KeepResults: true})
	} else {
		p.App = testenv.Must(p.Reload())
	}
	return testenv.Must(p.Evaluate(ctx, request))
}

// SetBaseline promotes an arm's latest run.
func (p *Project) SetBaseline(ctx context.Context, arm string) {
	testenv.Must(p.Promote(ctx, app.PromoteRequest{Name: arm, Reason: "It is in production."}))
}

// WriteContract writes a contract with a requirement on the pass rate of each of some
// criteria, whose ID is the criterion's name. Terms are its other keys, in YAML.
func (p *Project) WriteContract(name, terms string, criteria ...string) {
	var text strings.Builder
	fmt.Fprintf(&text, "contract_id: %s\nproduct: cases.csv\nbehavior: cases.csv\nevaluation: cases\nrequirements:\n", name)
	for _, c := range criteria {
		fmt.Fprintf(&text, "  - {id: %s, statement: It is good., level: outcome, category: correctness, metric: %[1]s.pass_rate, min_cases: 1, %s}\n", c, terms)
	}
	p.write("data/contracts/"+name+".yaml", text.String())
}

func (p *Project) writeCSV(name string, rows [][]string) {
	var text bytes.Buffer
	check(csv.NewWriter(&text).WriteAll(rows))
	p.write(name, text.String())
}

func (p *Project) write(name, text string) {
	path := filepath.Join(p.Dir, filepath.FromSlash(name))
	check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600)))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
