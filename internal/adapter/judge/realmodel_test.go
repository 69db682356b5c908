package judge_test

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/stats"
)

// labelledAnswer is a row of NQ301.
type labelledAnswer struct {
	Question   string         `json:"question"`
	References evidence.Value `json:"gold_answers"`
	Answer     string         `json:"answer"`
	Right      *bool          `json:"human"`
}

// balancedAnswers draws as many right answers as wrong ones, so that a judge which
// always says the same agrees on half.
func balancedAnswers(t *testing.T, each int) (drawn []labelledAnswer) {
	lines := strings.Split(strings.TrimSpace(string(testenv.Must(os.ReadFile(testenv.Data(t, "nq301/answers.jsonl"))))), "\n")
	counts := map[bool]int{}
	for _, i := range rand.New(rand.NewPCG(1, 0)).Perm(len(lines)) {
		var row labelledAnswer
		testenv.Check(t, json.Unmarshal([]byte(lines[i]), &row))
		if row.Right != nil && counts[*row.Right] < each {
			counts[*row.Right]++
			drawn = append(drawn, row)
		}
	}
	return drawn
}

// TestARealModelAgreesAsOftenInEitherOrder fails if putting the material first is
// shown to lower a model's agreement with people.
func TestARealModelAgreesAsOftenInEitherOrder(t *testing.T) {
	address := os.Getenv("ASSAY_TEST_MODEL_URL")
	if address == "" {
		t.Skip("set ASSAY_TEST_MODEL_URL to an OpenAI-compatible server, or use .ci/real-server/run")
	}
	env := envWith(t, map[string]model.Spec{"m": {Provider: model.ProviderOpenAI, Model: "local", BaseURL: address}})
	answers := balancedAnswers(t, 50)
	criterion := evidence.Criterion{Name: "correct", Question: "Does the answer agree with the reference?"}

	agrees := map[string][]bool{}
	for _, order := range []string{"question_first", "material_first"} {
		t.Run(order, func(t *testing.T) {
			a := build(t, `{model: m, structured: true, params: {temperature: 0, max_tokens: 100}, prompt_order: `+order+`}`, env)
			outcomes, agreed := map[evidence.Outcome]int{}, 0
			for i, row := range answers {
				view := evidence.View{Input: evidence.Text(row.Question), Reference: row.References, Output: row.Answer}
				outcome := testenv.Must(a.Judge(t.Context(), criterion, view)).Outcome
				same := outcome == evidence.PassIf(*row.Right)
				outcomes[outcome]++
				agrees[order] = append(agrees[order], same)
				if same {
					agreed++
				}
				t.Logf("%s where people say %s: agrees on %d of %d, with the verdicts %v", outcome, evidence.PassIf(*row.Right), agreed, i+1, outcomes)
			}
		})
	}
	if len(agrees["question_first"]) != len(agrees["material_first"]) {
		t.Skip("it takes both orders to compare them")
	}

	var pairs stats.Pairs
	for i, before := range agrees["question_first"] {
		switch after := agrees["material_first"][i]; {
		case after == before:
			pairs.Ties++
		case after:
			pairs.Wins++
		default:
			pairs.Losses++
		}
	}
	t.Logf("material_first against question_first: %+v, p = %.3f", pairs, pairs.McNemar())
	if pairs.Losses > pairs.Wins && pairs.McNemar() < 0.05 {
		t.Error("agreement has fallen")
	}
}
