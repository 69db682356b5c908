package main

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/scratch"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/stats"
)

func differenceWorkflows() []workflow {
	return []workflow{
		{"In pairs, 70% of the worse arm's failures are labelled unknown", unknownLabelsInPairs},
		{"Each arm has labels, and then pairs are drawn", pairsAndUnpairedLabels},
		{"Half the rows are duplicates, and reverse the sign", duplicateRows},
		{"Equal arms have a labeller each, and one is stricter", twoLabellers},
		{"Each arm has a labeller, and a third labels pairs", thirdLabeller},
		{"Labelled pairs contradict the judge of a sequential test and a tag", pairsAgainstTheJudge},
		{"A borrowed gate has labelled pairs of an arm that pleases the judge", borrowedGateWithPairs},
		{"A borrowed gate has a margin of 5%", borrowedNoWorse},
	}
}

func unknownLabelsInPairs(s *simulation) {
	s.start(scratch.Cases(300))
	old, worse := armModel{0.75, 0.95, 0.85}, armModel{0.65, 0.95, 0.3}
	s.record("old", old)
	answers := s.answers(worse)
	s.project.Record("new", answers)
	s.eval()
	hard := s.pickAnswers(0.7)
	s.label(scratch.Sheet{Arm: "old", Versus: "new", Rows: 160, Answer: func(row scratch.Row) evidence.Outcome {
		if !row.Good && hard(row) && slices.ContainsFunc(answers, func(a scratch.Answer) bool { return a.Output == row.Output }) {
			return evidence.Unknown
		}
		return scratch.Truthful(row)
	}})
	for _, d := range s.differences() {
		s.cover("The difference", &d.Difference, worse.rate-old.rate)
	}
	s.project.SetBaseline(s.ctx, "old")
	s.gateNoWorse("A gate accepts it", falseVerdictTarget, "new", "2%", "labels")
}

func pairsAndUnpairedLabels(s *simulation) {
	s.start(scratch.Cases(200))
	old, better := armModel{0.65, 0.9, 0.85}, armModel{0.8, 0.9, 0.85}
	s.record("old", old)
	s.record("new", better)
	s.eval()
	s.label(scratch.Sheet{Arm: "old", Rows: 80})
	s.label(scratch.Sheet{Arm: "new", Rows: 80})
	for _, d := range s.differences() {
		s.cover("With pairs by chance, the difference", &d.Difference, better.rate-old.rate)
	}
	s.label(scratch.Sheet{Arm: "old", Versus: "new", Rows: 140})
	for _, d := range s.differences() {
		s.cover("With drawn pairs, it", &d.Difference, better.rate-old.rate)
	}
}

// duplicateRows has a new arm that is better on rare questions and worse on popular ones.
func duplicateRows(s *simulation) {
	const rare, popular = 150, 30
	cases := scratch.Cases(2 * rare)
	for i := rare; i < len(cases); i++ {
		cases[i].Input = fmt.Sprint("popular question ", i%popular)
	}
	s.start(cases)
	record := func(arm string, onRare, onPopular float64) armModel {
		s.project.Record(arm, s.answersBy(func(i int) armModel {
			if i < rare {
				return armModel{onRare, 0.95, 0.9}
			}
			return armModel{onPopular, 0.95, 0.9}
		}))
		return armModel{(onRare + onPopular) / 2, 0.95, 0.9}
	}
	old, worse := record("old", 0.65, 0.95), record("new", 0.85, 0.5)
	s.eval()
	for _, d := range s.differences() {
		s.cover("The judged difference", &d.Difference, worse.judgedRate()-old.judgedRate())
	}
	s.label(scratch.Sheet{Arm: "old", Versus: "new", Rows: 120})
	for _, d := range s.differences() {
		s.cover("The corrected difference", &d.Difference, worse.rate-old.rate)
	}
}

func twoLabellers(s *simulation) {
	s.start(scratch.Cases(200))
	s.record("old", armModel{0.75, 0.9, 0.85})
	s.record("new", armModel{0.75, 0.9, 0.85})
	s.eval()
	disliked := s.pickAnswers(0.3)
	s.label(scratch.Sheet{Arm: "old", Rows: 80})
	s.label(scratch.Sheet{Arm: "new", Rows: 80, By: label.Labeller{Name: "bo"}, Answer: func(row scratch.Row) evidence.Outcome {
		return evidence.PassIf(row.Good && !disliked(row))
	}})
	for _, d := range s.differences() {
		s.count("One is called better", falseVerdictTarget, d.Verdict != stats.Inconclusive)
	}
}

func thirdLabeller(s *simulation) {
	s.start(scratch.Cases(300))
	old, worse := armModel{0.8, 0.9, 0.85}, armModel{0.5, 0.98, 0.1}
	s.record("old", old)
	s.record("new", worse)
	s.eval()
	s.label(scratch.Sheet{Arm: "old", Rows: 40})
	s.label(scratch.Sheet{Arm: "new", Rows: 40, By: label.Labeller{Name: "bo"}})
	s.label(scratch.Sheet{Arm: "old", Versus: "new", Rows: 200, By: label.Labeller{Name: "cy"}})
	for _, d := range s.differences() {
		s.cover("The difference", &d.Difference, worse.rate-old.rate)
	}
}

// pairsAgainstTheJudge has a new arm that is worse, and that the judge prefers.
func pairsAgainstTheJudge(s *simulation) {
	cases := scratch.Cases(300)
	for i := range cases {
		cases[i].Tag = fmt.Sprint("part", i%2)
	}
	s.start(cases)
	s.record("old", armModel{0.7, 0.9, 0.9})
	s.record("new", armModel{0.5, 0.98, 0.1})
	s.eval()
	s.label(scratch.Sheet{Arm: "old", Versus: "new", Rows: 120})
	for _, c := range s.project.Criteria {
		sequential := must(s.project.CompareSequentially(s.ctx, app.SequentialRequest{Comparing: comparing(c)}))
		s.count("The test calls the worse arm better", falseVerdictTarget, sequential.Verdict == stats.Better)
		tagged := comparing(c)
		tagged.Tags = []string{"part0"}
		s.count("The tag calls it better", falseVerdictTarget, s.compare(tagged).Verdict == stats.Better)
	}
}

func borrowedGateWithPairs(s *simulation) {
	s.start(scratch.Cases(300))
	s.record("old", armModel{0.75, 0.9, 0.85})
	s.record("new", armModel{0.6, 0.95, 0.2})
	s.eval()
	s.label(scratch.Sheet{Arm: "old", Rows: 60})
	s.project.SetBaseline(s.ctx, "old")
	s.label(scratch.Sheet{Arm: "old", Versus: "new", Rows: 100})
	s.gateNoWorse("It accepts the arm, 15 points worse", falseVerdictTarget, "new", "2%", "borrowed")
}

// borrowedNoWorse has candidates that change some of the baseline's answers, as a pull request does.
func borrowedNoWorse(s *simulation) {
	const changed, margin = 0.35, 0.05
	s.start(scratch.Cases(1000))
	model := armModel{0.8, 0.9, 0.85}
	old := s.answers(model)
	record := func(arm string, drop float64) {
		answers := slices.Clone(old)
		for i, c := range s.cases {
			if s.chance(changed) {
				answers[i] = s.answer(c, armModel{model.rate - drop/changed, model.sensitivity, model.specificity})
			}
		}
		s.project.Record(arm, answers)
	}
	s.project.Record("old", old)
	record("equal", 0)
	record("worse", margin)
	s.eval()
	s.label(scratch.Sheet{Arm: "old", Rows: 100})
	s.project.SetBaseline(s.ctx, "old")
	s.gateNoWorse("It accepts an equal arm", powerTarget, "equal", "5%", "borrowed")
	s.gateNoWorse("It accepts an arm at the margin", falseVerdictTarget, "worse", "5%", "borrowed")
}
