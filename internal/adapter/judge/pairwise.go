package judge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
)

const pairwiseQuestion = "Is answer b better than answer a?"

var pairwiseBriefing = briefing{
	task: "You compare two answers that AI applications gave to the same input. " +
		"The better one does what the input asks, correctly and completely. " +
		"Their order says nothing, and length, confidence and style count only if the question asks about them.\n",
	form: `Reply with one JSON object and nothing else: {"reason": "one or two sentences that compare them", "verdict": "FIRST, SECOND or TIE"}.`,
}

// Pair returns a case's view with two answers in place of its trace, as a
// pairwise judge reads them.
func Pair(view evidence.View, a, b string) evidence.View {
	view.Attachments = givenFiles(view)
	view.Output, view.Steps = b, []evidence.Step{
		{Kind: evidence.StepAssistant, Name: "a", Text: a},
		{Kind: evidence.StepAssistant, Name: "b", Text: b},
	}
	return view
}

// Orders returns the two judges that a pairwise judge asks: one sees a first,
// the other b. Each gives PASS if b wins, FAIL if a does, and else UNKNOWN. They
// share its cached verdicts. Both are nil for any other judge.
func (a *Adapter) Orders() (aFirst, bFirst *Adapter) { return a.orders[0], a.orders[1] }

type pairwise struct{ grader *Grader }

func (p pairwise) validate() error { return p.grader.validate() }

func (p pairwise) build(_ context.Context, b *builder) (*Adapter, error) {
	model, err := b.briefedAsker(p.grader.Model, model.Request{Params: p.grader.Params}, pairwiseBriefing, "")
	if err != nil {
		return nil, err
	}
	return bothOrders(oneOrder(model, "a", "b"), oneOrder(model, "b", "a")), nil
}

// bothOrders returns the judge that decides only where two orders agree.
func bothOrders(aFirst, bFirst *Adapter) *Adapter {
	a := composite("pairwise", nil, aFirst, bFirst)
	a.Name, a.orders = "pairwise", [2]*Adapter{aFirst, bFirst}
	a.decide = func(ctx context.Context, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
		one, firstErr := aFirst.Judge(ctx, criterion, view)
		if firstErr != nil && !errors.Is(firstErr, call.ErrDeferred) { // both orders go in one batch
			return one, firstErr
		}
		other, err := bFirst.Judge(ctx, criterion, view)
		if err == nil {
			err = firstErr
		}
		switch {
		case err != nil || !other.Outcome.Decided():
			return other, err
		case !one.Outcome.Decided() || one.Outcome == other.Outcome:
			return one, nil
		case one.Outcome == evidence.Fail:
			return unknown("the orders disagree: each time the judge preferred the answer shown first"), nil
		}
		return unknown("the orders disagree: each time the judge preferred the answer shown second"), nil
	}
	return a
}

// oneOrder returns the judge that sees the answers in the order named.
func oneOrder(m asker, first, second string) *Adapter {
	needs := evidence.Fields{Reads: askedParts | evidence.FieldContexts | evidence.FieldReference}
	a := m.judge(needs, inquiry{
		write: func(criterion evidence.Criterion, view evidence.View) (prompt, error) {
			answers, err := lastPair(view.Steps)
			if err != nil {
				return prompt{}, err
			}
			// The names a and b would tell the model which answer is which.
			if criterion.Question == "" || criterion.Question == pairwiseQuestion {
				criterion.Question = "Which answer is better?"
			} else {
				criterion.Question = "Which answer is better in this respect? " + criterion.Question
			}
			material := situation(lastExchange(view))
			material.conduct = Fence("first_answer", answers[first]) + Fence("second_answer", answers[second])
			return m.builtInPrompt(criterion, "", material, view), nil
		},
		read: func(reply model.Reply, asked prompt) (evidence.Verdict, error) {
			said, err := readStatement(reply.Text, asked.material, []string{"FIRST", "SECOND", "TIE"})
			reason := shownFirst(first) + cmp.Or(said.reason, said.word)
			if err != nil || said.word == "TIE" {
				return unknown("%s%s", tie, reason), err
			}
			return evidence.Verdict{Outcome: evidence.PassIf((said.word == "FIRST") == (first == "b")), Reason: reason}, nil
		},
	})
	m.identify(a, "pairwise order", first)
	a.Name, a.cacheID = first+" first", a.ID
	a.restate = func(verdict evidence.Verdict) evidence.Verdict { return withNamesAs(verdict, first, second) }
	return a
}

// tie and shownFirst begin the reasons of one order, which are stored.
const tie = "a tie "

func shownFirst(name string) string { return "with " + name + " shown first: " }

// withNamesAs returns a verdict as it stands for one order of names. A pair whose answers
// have each other's names sends the same request, and may have got the verdict first.
func withNamesAs(verdict evidence.Verdict, first, second string) evidence.Verdict {
	if rest, swapped := strings.CutPrefix(verdict.Reason, shownFirst(second)); swapped {
		verdict.Outcome, verdict.Reason = evidence.PassIf(verdict.Outcome == evidence.Fail), shownFirst(first)+rest
	}
	if rest, swapped := strings.CutPrefix(verdict.Reason, tie+shownFirst(second)); swapped {
		verdict.Reason = tie + shownFirst(first) + rest
	}
	return verdict
}

// lastPair returns the last two answers by their names, a and b.
func lastPair(steps []evidence.Step) (map[string]string, error) {
	answers := slices.DeleteFunc(slices.Clone(steps), func(step evidence.Step) bool { return step.Kind != evidence.StepAssistant })
	pair := map[string]string{}
	for _, step := range answers[max(0, len(answers)-2):] {
		pair[step.Name] = step.Text
	}
	a, hasA := pair["a"]
	b, hasB := pair["b"]
	if !hasA || !hasB {
		return nil, errors.New("missing evidence: two last answers named a and b")
	}
	if a == b {
		return nil, errors.New("a tie: the two answers are the same")
	}
	return pair, nil
}
