package target

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/relay"
	"github.com/assay-eval/assay/internal/model"
)

// modelCall is a call in a burst that gives the result of one tool and asks for another.
// Every call has the same ID, as on some servers.
func modelCall(burst int, answers, asks string) relay.Call {
	step := func(name string) evidence.Step {
		return evidence.Step{Kind: evidence.StepToolCall, Name: name, CallID: "call_0"}
	}
	c := relay.Call{Burst: burst, Exchange: model.Exchange{Asked: model.Asked{Tools: []string{"a1", "b1"}}}}
	if answers != "" {
		c.Asked.Results = []model.ToolResult{{Call: step(answers), Text: strings.ToUpper(answers)}}
	}
	if asks != "" {
		c.Steps = []evidence.Step{step(asks)}
	}
	return c
}

func witnessedIn(calls ...relay.Call) string {
	w := witness(calls)
	var uses []string
	for _, use := range w.Uses {
		if uses = append(uses, use.Call.Name); use.Result != nil {
			uses = append(uses, *use.Result)
		}
	}
	return fmt.Sprint(uses, w.Offered, w.OrderUnseen)
}

func TestThreadsSideBySideHaveOneOrder(t *testing.T) {
	a := func(bursts ...int) []relay.Call {
		return []relay.Call{modelCall(bursts[0], "", "a1"), modelCall(bursts[1], "a1", "a2"), modelCall(bursts[2], "a2", "")}
	}
	b := func(bursts ...int) []relay.Call {
		return []relay.Call{modelCall(bursts[0], "", "b1"), modelCall(bursts[1], "b1", "")}
	}
	for _, inner := range [][]relay.Call{
		slices.Concat(a(1, 1, 1), b(1, 1)), slices.Concat(b(1, 1), a(1, 2, 3)), slices.Concat(b(1, 2), a(1, 2, 3)), slices.Concat(a(1, 1, 2), b(1, 3)),
	} {
		slices.SortStableFunc(inner, func(x, y relay.Call) int { return x.Burst - y.Burst })
		calls := slices.Concat([]relay.Call{modelCall(0, "", "split")}, inner, []relay.Call{modelCall(9, "split", "answer")})
		if got, want := witnessedIn(calls...), "[split SPLIT a1 A1 a2 A2 b1 B1 answer] [a1 b1] true"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got, want := witnessedIn(slices.Concat(b(0, 1), a(2, 3, 4))...), "[b1 B1 a1 A1 a2 A2] [a1 b1] false"; got != want {
		t.Errorf("one after the other: got %s, want %s", got, want)
	}
}

func TestACallThatWasNotReadShowsNoAbsence(t *testing.T) {
	broken := modelCall(1, "", "b1")
	broken.Unfinished = true
	for _, other := range []relay.Call{broken, {Burst: 1, Exchange: model.Exchange{Unread: true}}} {
		if got, want := witnessedIn(modelCall(0, "", "a1"), other), "[a1] [] false"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
