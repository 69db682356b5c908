package main

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/scratch"
)

func rateWorkflows() []workflow {
	return []workflow{
		{"A rerun borrows, and the judge is more lenient to it than to another arm", rerunBorrows},
		{"An arm borrows, and 60% of its failures are UNKNOWN", unknownVerdictsBorrow},
		{"Slices beside a corrected rate", slicesOfACorrectedRate},
		{"The judge is edited to fit its labels", tunedJudge},
		{"A sample is labelled, and then the rest is run", sampleThenRest},
		{"A labeller skips half the failures", labellerSkips},
		{"One sheet is lost, and eight stop at their first hard row", sheetsStopEarly},
		{"Five criteria share one sample", severalCriteria},
	}
}

// lenientlyJudged is judged 17 points too high.
var lenientlyJudged = armModel{0.6, 0.95, 0.5}

func rerunBorrows(s *simulation) {
	s.start(scratch.Cases(200))
	s.record("old", armModel{0.75, 0.95, 0.9})
	s.record("new", lenientlyJudged)
	s.eval()
	s.label(scratch.Sheet{Arm: "new", Rows: 80})
	s.label(scratch.Sheet{Arm: "old", Rows: 90})
	s.record("new", lenientlyJudged)
	s.eval("new")
	s.coverRates("The rate", "new", lenientlyJudged.rate)
}

func unknownVerdictsBorrow(s *simulation) {
	s.start(scratch.Cases(400))
	worse := armModel{0.65, 0.97, 0.95}
	answers := s.answers(worse)
	for _, a := range answers {
		for c, grade := range a.Grades {
			if !grade.Good && s.chance(0.6) {
				a.Grades[c].Verdict = evidence.Unknown
			}
		}
	}
	s.record("old", armModel{0.7, 0.97, 0.95})
	s.project.Record("new", answers)
	s.eval()
	s.label(scratch.Sheet{Arm: "old", Rows: 80})
	s.coverRates("The rate", "new", worse.rate)
	for _, c := range s.project.Criteria {
		ranking := must(s.project.Rank(s.ctx, comparing(c)))
		s.count("The worse arm is a settled leader", falseVerdictTarget, ranking.Settled && ranking.Arms[0].Arm == "new")
	}
}

func slicesOfACorrectedRate(s *simulation) {
	truths := []float64{0.4, 0.6, 0.6, 0.8}
	cases := scratch.Cases(400)
	for i := range cases {
		cases[i].Tag = fmt.Sprint("topic", i%len(truths))
	}
	s.start(cases)
	s.project.Record("new", s.answersBy(func(i int) armModel { return armModel{truths[i%len(truths)], 0.95, 0.5} }))
	s.eval()
	s.label(scratch.Sheet{Arm: "new", Rows: 80})
	for _, rate := range s.rates("new") {
		for _, slice := range rate.Slices {
			switch slice.Tag {
			case "topic0":
				s.cover("The worst slice", slice.Corrected, truths[0])
			case "topic3":
				s.cover("The best slice", slice.Corrected, truths[3])
			}
		}
	}
}

// tunedJudge makes the judge right on labelled answers, and no better on the rest.
func tunedJudge(s *simulation) {
	s.start(scratch.Cases(300))
	answers := s.answers(lenientlyJudged)
	s.project.Record("new", answers)
	s.eval()
	labelled := make([]map[string]bool, runsInProject)
	for c, name := range s.project.Criteria {
		labelled[c] = map[string]bool{}
		s.project.Label(s.ctx, scratch.Sheet{Arm: "new", Criteria: []string{name}, Rows: 80, Answer: func(row scratch.Row) evidence.Outcome {
			labelled[c][row.Output] = true
			return scratch.Truthful(row)
		}})
	}
	for _, step := range []struct{ what, split string }{{"Fitted to dev labels, the rate", "dev"}, {"Fitted to all, the rate", ""}} {
		fitted := s.outputsIn("new", step.split)
		for _, a := range answers {
			for c, grade := range a.Grades {
				if fitted[a.Output] && labelled[c][a.Output] {
					a.Grades[c].Verdict = evidence.PassIf(grade.Good)
				}
			}
		}
		s.project.EditJudges()
		s.project.Record("new", answers)
		s.eval()
		s.coverRates(step.what, "new", lenientlyJudged.rate)
	}
}

// outputsIn returns an arm's outputs in a split, or in all of them if it is empty.
func (s *simulation) outputsIn(arm, split string) map[string]bool {
	var file bytes.Buffer
	must(s.project.Export(s.ctx, app.ExportRequest{Selection: app.Selection{Names: []string{arm}, Split: split}}, &file))
	outputs := map[string]bool{}
	for line := range bytes.Lines(file.Bytes()) {
		var exported struct {
			Output string `json:"output"`
		}
		if err := json.Unmarshal(line, &exported); err != nil {
			panic(err)
		}
		outputs[exported.Output] = true
	}
	return outputs
}

func sampleThenRest(s *simulation) {
	s.start(scratch.Cases(400))
	s.record("new", lenientlyJudged)
	s.project.Eval(s.ctx, app.EvaluateRequest{Sample: 80})
	s.label(scratch.Sheet{Arm: "new", Rows: 60})
	s.coverRates("The sample's rate", "new", lenientlyJudged.rate)
	s.eval()
	s.coverRates("The whole run's rate", "new", lenientlyJudged.rate)
	s.label(scratch.Sheet{Arm: "new", Rows: 2})
	s.coverRates("With two more labels, it", "new", lenientlyJudged.rate)
}

func labellerSkips(s *simulation) {
	s.start(scratch.Cases(200))
	s.record("new", lenientlyJudged)
	s.eval()
	hard := s.pickAnswers(0.5)
	s.label(scratch.Sheet{Arm: "new", Rows: 100, Answer: func(row scratch.Row) evidence.Outcome {
		if !row.Good && hard(row) {
			return 0
		}
		return scratch.Truthful(row)
	}})
	s.coverRates("The rate", "new", lenientlyJudged.rate)
}

func sheetsStopEarly(s *simulation) {
	s.start(scratch.Cases(300))
	s.record("new", lenientlyJudged)
	s.eval()
	s.label(scratch.Sheet{Arm: "new", Rows: 10, Answer: func(scratch.Row) evidence.Outcome { return 0 }})
	hard := s.pickAnswers(0.15)
	for _, c := range s.project.Criteria {
		for range 8 {
			stopped := false
			s.project.Label(s.ctx, scratch.Sheet{Arm: "new", Criteria: []string{c}, Rows: 15, Answer: func(row scratch.Row) evidence.Outcome {
				stopped = stopped || !row.Good && hard(row)
				if stopped {
					return 0
				}
				return scratch.Truthful(row)
			}})
		}
	}
	s.coverRates("The rate", "new", lenientlyJudged.rate)
}

// severalCriteria has criteria that fail together, on the same hard cases.
func severalCriteria(s *simulation) {
	s.start(scratch.Cases(300))
	hard, easy := armModel{0.3, 0.95, 0.5}, armModel{0.9, 0.95, 0.5}
	s.project.Record("new", s.answersBy(func(int) armModel {
		if s.chance(0.25) {
			return hard
		}
		return easy
	}))
	s.eval()
	s.project.Label(s.ctx, scratch.Sheet{Arm: "new", Criteria: s.project.Criteria, Rows: 80})
	s.coverRates("Each rate", "new", 0.25*hard.rate+0.75*easy.rate)
}
