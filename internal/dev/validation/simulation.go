package main

import (
	"context"
	"fmt"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/scratch"
	"github.com/assay-eval/assay/summary"
)

// simulation is one project of a [workflow]. Its steps apply to each criterion in turn.
type simulation struct {
	ctx context.Context
	*random
	tallies
	project *scratch.Project
	cases   []scratch.Case
	outputs int
}

func (s *simulation) start(cases []scratch.Case) {
	s.cases, s.project = cases, scratch.New(cases, runsInProject)
}

func (s *simulation) close() { s.project.Remove() }

// armModel is an arm's true pass rate, and how the judge errs on its answers.
type armModel struct {
	rate, sensitivity, specificity float64
}

// judgedRate is the share of the answers that the judge passes.
func (m armModel) judgedRate() float64 {
	return m.rate*m.sensitivity + (1-m.rate)*(1-m.specificity)
}

func outputText(n int) string { return fmt.Sprint("answer ", n) }

// answer draws a new output for a case.
func (s *simulation) answer(c scratch.Case, m armModel) scratch.Answer {
	s.outputs++
	a := scratch.Answer{Case: c.ID, Output: outputText(s.outputs)}
	for range s.project.Criteria {
		good := s.chance(m.rate)
		passed := s.chance(1 - m.specificity)
		if good {
			passed = s.chance(m.sensitivity)
		}
		a.Grades = append(a.Grades, scratch.Grade{Good: good, Verdict: evidence.PassIf(passed)})
	}
	return a
}

// answersBy draws an answer to each case, from the model for its position.
func (s *simulation) answersBy(model func(i int) armModel) []scratch.Answer {
	answers := make([]scratch.Answer, len(s.cases))
	for i, c := range s.cases {
		answers[i] = s.answer(c, model(i))
	}
	return answers
}

func (s *simulation) answers(m armModel) []scratch.Answer {
	return s.answersBy(func(int) armModel { return m })
}

func (s *simulation) record(arm string, m armModel) { s.project.Record(arm, s.answers(m)) }

func (s *simulation) eval(arms ...string) app.Report {
	return s.project.Eval(s.ctx, app.EvaluateRequest{Arms: arms})
}

// pickAnswers picks a share of the answers so far, for a labeller to treat differently.
// They are picked beforehand, since the order of a sheet's rows has no seed.
func (s *simulation) pickAnswers(share float64) (isPicked func(scratch.Row) bool) {
	type key struct{ output, criterion string }
	picked := map[key]bool{}
	for n := 1; n <= s.outputs; n++ {
		for _, c := range s.project.Criteria {
			picked[key{outputText(n), c}] = s.chance(share)
		}
	}
	return func(row scratch.Row) bool { return picked[key{row.Output, row.Criterion}] }
}

// label fills in such a sheet for each criterion.
func (s *simulation) label(sheet scratch.Sheet) {
	for _, c := range s.project.Criteria {
		sheet.Criteria = []string{c}
		s.project.Label(s.ctx, sheet)
	}
}

// rates reports on an arm, and leaves out the combination of the criteria.
func (s *simulation) rates(arm string) (rates []*summary.CriterionReport) {
	run := must(s.project.Report(s.ctx, app.Selection{Names: []string{arm}})).Runs[0]
	for _, c := range s.project.Criteria {
		rates = append(rates, run.Criterion(c))
	}
	return rates
}

func (s *simulation) coverRates(what, arm string, truth float64) {
	for _, rate := range s.rates(arm) {
		s.cover(what, rate.Corrected, truth)
	}
}

// comparing chooses one criterion of the arms "old" and "new", so that it is in no family.
func comparing(criterion string) app.Comparing {
	return app.Comparing{Selection: app.Selection{Names: []string{"old", "new"}}, Measures: []string{criterion}}
}

func (s *simulation) compare(request app.Comparing) estimate.Result {
	return must(s.project.Compare(s.ctx, app.CompareRequest{Comparing: request})).Criteria[0]
}

func (s *simulation) differences() (results []estimate.Result) {
	for _, c := range s.project.Criteria {
		results = append(results, s.compare(comparing(c)))
	}
	return results
}

// gateNoWorse counts the criteria on which a gate finds an arm no worse than the baseline.
func (s *simulation) gateNoWorse(what string, goal target, arm, margin, correction string) {
	terms := fmt.Sprintf("no_worse_than: {baseline: baseline, margin: %s}, correction: %s", margin, correction)
	s.project.WriteContract("release", terms, s.project.Criteria...)
	for _, r := range must(s.project.Gate(s.ctx, app.GateRequest{Contract: "release", Arm: arm})).Results {
		s.count(what, goal, r.Outcome == gate.Passed)
	}
}
