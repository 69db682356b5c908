package assay_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay"
)

func TestAnUnknownGoalOrAClosedRoundIsRefusedBeforeAnyCall(t *testing.T) {
	w := newWorkbench(t, 5, answerAndJudge)
	w.configure(strings.Replace(twoModels, "v1: {", "v1: {goal: g, round: r1, ", 1))
	w.refuses(assay.Options{}, `no goal named "g"`)

	w.write("data/goals/g.yaml", "{goal_id: g, title: T, statement: S, decision: D, success_criteria: {measure: correct, direction: higher}, datasets: [qa]}")
	w.write("data/rounds/g/r1.yaml", "{round_id: r1, goal: g, dataset: qa, status: closed, conclusion: It is over.}")
	w.refuses(assay.Options{Arms: []string{"v1"}}, "round r1 of g is closed")
	w.write("data/rounds/g/r1.yaml", "{round_id: r1, goal: g, dataset: other, status: open}")
	w.refuses(assay.Options{}, "on the dataset other")
	w.wantCalls(0, 0)

	w.write("data/rounds/g/r1.yaml", "{round_id: r1, goal: g, dataset: qa, status: open}")
	w.evaluate(assay.Options{})
	w.wantCalls(5, 5)
}
