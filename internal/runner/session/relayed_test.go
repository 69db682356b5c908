package session

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// stepsOf reads words: a speaker, a tool's name with any arguments, or =RESULT.
func stepsOf(words string) (steps []evidence.Step) {
	for word := range strings.FieldsSeq(words) {
		step := evidence.Step{Kind: evidence.StepToolCall, Name: word}
		if at := strings.IndexByte(word, '{'); at > 0 {
			step.Name, step.Arguments = word[:at], testenv.Must(evidence.ParseValue([]byte(word[at:])))
		} else if word == "user" || word == "assistant" {
			step = evidence.Step{Kind: evidence.StepKind(word)}
		} else if word[0] == '=' {
			step = evidence.Step{Kind: evidence.StepToolResult, Text: word[1:]}
		}
		steps = append(steps, step)
	}
	return steps
}

func wordsOf(steps []evidence.Step) string {
	words := make([]string, len(steps))
	for i, step := range steps {
		switch words[i] = string(step.Kind); step.Kind {
		case evidence.StepToolCall:
			words[i] = step.Name + step.Arguments.String()
		case evidence.StepToolResult:
			words[i] = "=" + step.Text
		default:
		}
	}
	return strings.Join(words, " ")
}

func TestOwnStepsNeitherEraseNorDoubleRelayedOnes(t *testing.T) {
	var asked target.Witnessed
	for i, call := range stepsOf(`verify{"n":1} refund{"n":1} refund{"n":1}`) {
		call.CallID = fmt.Sprint("provider", i)
		asked.Uses = append(asked.Uses, target.ToolUse{Call: call, Result: new(fmt.Sprint(i)), Reply: i})
	}
	const all = `verify{"n":1} =0 refund{"n":1} =1 refund{"n":1} =2`
	for own, want := range map[string]string{
		``:                     all,
		all:                    all,
		`verify refund refund`: all,
		`refund{"n":1} =1`:     all,
		`verify{}`:             all,
		`verify{"m":0,"n":1}`:  `verify{"m":0,"n":1} =0 refund{"n":1} =1 refund{"n":1} =2`,
		`log`:                  `log ` + all + ` (in no known order)`,
		`refund{"n":5}`:        `refund{"n":5} ` + all + ` (in no known order)`,
	} {
		trace := evidence.Trace{Steps: stepsOf("user " + own + " assistant")}
		trace.Observations = []evidence.Observation{{After: 0}, {After: len(trace.Steps), Lost: "gone"}}
		trace.Gaps, trace.Ending = []string{trace.Observations[1].Gap()}, &evidence.Choice{Steps: []int{1, len(trace.Steps)}}
		j := joiner{own: stepsOf("user " + own + " assistant"), before: map[int][]evidence.Step{}}
		j.join(relayedTurn{asked, 1, len(trace.Steps)})
		joined := j.trace(trace)
		last := len(joined.Steps)
		got := wordsOf(joined.Steps[1 : last-1])
		if j.orderUnseen {
			got += " (in no known order)"
		}
		if got != want || j.changed == (own == all) || evidence.LacksCall(joined.Steps) {
			t.Errorf("with %q: got %s, want %s", own, got, want)
		}
		if end := joined.Observations[1]; joined.Observations[0].After != 0 || end.After != last || joined.Gaps[0] != end.Gap() || joined.Ending.Steps[1] != last {
			t.Errorf("with %q the positions have not moved with the steps: %+v", own, joined)
		}
	}
}
