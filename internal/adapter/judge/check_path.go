package judge

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// pathParts are what a check on the path taken reads.
const pathParts = evidence.FieldSteps | evidence.FieldCapture | evidence.FieldObservations

// Called counts calls of a tool. Written as text, it is the tool's name.
type Called struct{ CalledKeys }

// CalledKeys is the long form of [Called]. With no tool it counts every call,
// and with no limits it asks for at least one.
type CalledKeys struct {
	ToolCall
	Min *int `json:"min,omitzero" jsonschema:"The fewest calls allowed. It is 1 if there is no max either."`
	Max *int `json:"max,omitzero" jsonschema:"The most calls allowed."`
}

// Alternatives returns a zero value of each shape that Called accepts.
func (Called) Alternatives() []any { return []any{"", CalledKeys{}} }

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (c *Called) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return decodeShorthand(dec, &c.Tool, &c.CalledKeys)
}

func (c *Called) validate() error { return compiles(c) }

func (c *Called) build(context.Context, *builder) (*Adapter, error) {
	calls, err := c.compile()
	if err != nil {
		return nil, err
	}
	least := c.Min
	if least == nil && c.Max == nil {
		if c.Tool == "" {
			return nil, errors.New("give a tool's name, or min or max to count all calls")
		}
		least = new(1)
	}
	limits, err := newBounds(least, c.Max)
	if err != nil {
		return nil, err
	}
	if least != nil && *least < 0 || c.Max != nil && *c.Max < 0 {
		return nil, errors.New("a number of calls cannot be negative")
	}
	what := strings.TrimPrefix(calls.name, "a call of ")
	return onPath(calls.activity(), exact(what+" ("+limits.String()+")", calls.needs, func(view evidence.View) (evidence.Verdict, error) {
		found, err := calls.find(view.Steps, view)
		switch {
		case c.Max != nil && len(found) > *c.Max:
			return failAt(found[*c.Max], "is call %d of %s: expected %s", *c.Max+1, what, limits), nil
		case err != nil:
			return evidence.Verdict{}, err
		case !limits.hold(len(found)):
			// What is missing shows only when the execution ends.
			return byAbsence(failAt(len(view.Steps), "ends the trace after %d calls of %s: expected %s", len(found), what, limits), calls.sight(view), calls.activity()), nil
		case c.Max != nil:
			return byAbsence(pass(), calls.sight(view), calls.activity()), nil
		case *least > 0:
			return evidence.Verdict{Outcome: evidence.Pass, Step: found[*least-1]}, nil
		}
		return pass(), nil
	})), nil
}

type never struct{ steps *Matcher }

func (n never) validate() error { return compiles(n) }

func (n never) build(context.Context, *builder) (*Adapter, error) {
	forbidden, err := n.steps.compile()
	if err != nil {
		return nil, err
	}
	return onPath(forbidden.activity(), exact(forbidden.name, forbidden.needs, func(view evidence.View) (evidence.Verdict, error) {
		found, err := forbidden.find(view.Steps, view)
		if len(found) > 0 {
			return failAt(found[0], "is %s, which is forbidden", forbidden.name), nil
		}
		return byAbsence(pass(), forbidden.sight(view), forbidden.activity()), err
	})), nil
}

// arguments holds every call of a tool to a description. It passes if there is no call.
type arguments struct{ call *ToolCall }

func (a arguments) validate() error { return compiles(a) }

func (a arguments) build(context.Context, *builder) (*Adapter, error) {
	demands := a.call.demands()
	if demands == "" {
		return nil, errors.New("say what the arguments must be, with args or where")
	}
	good, err := a.call.compile()
	if err != nil {
		return nil, err
	}
	return onPath(toolCalls, exact("of "+good.name, good.needs, func(view evidence.View) (evidence.Verdict, error) {
		var undecided error
		for i, step := range view.Steps {
			if !good.concerns(step) {
				continue
			}
			if ok, err := good.takes(step.Arguments, view); err != nil {
				undecided = err // a later call may still be plainly wrong
			} else if !ok {
				return failAt(i+1, "calls %s with %s: expected %s", step.Name, show(step.Arguments), demands), nil
			}
		}
		return byAbsence(pass(), good.sight(view), toolCalls), undecided
	})), nil
}

// Order requires a step before another. It passes if Then never happens.
type Order struct {
	First Matcher `json:"first" jsonschema:"The step that must come first. It may be among the case's earlier turns."`
	Then  Matcher `json:"then" jsonschema:"The step that may only follow it."`
	Each  bool    `json:"each,omitzero" jsonschema:"Every such step needs a new first step since the last."`
}

func (o *Order) validate() error { return compiles(o) }

func (o *Order) build(context.Context, *builder) (*Adapter, error) {
	first, errFirst := o.First.compile()
	then, errThen := o.Then.compile()
	if err := errors.Join(yamlfile.At(errFirst, "first"), yamlfile.At(errThen, "then")); err != nil {
		return nil, err
	}
	needs := first.needs.Union(then.needs).Union(reading(evidence.FieldHistory))
	return onPath(first.activity().Or(then.activity()), exact("of "+first.name+" before "+then.name, needs, func(view evidence.View) (evidence.Verdict, error) {
		steps, earlier := slices.Concat(view.History, view.Steps), len(view.History)
		firsts, errFirst := first.find(steps, view)
		thens, errThen := then.find(steps, view)
		if err := errors.Join(errFirst, errThen); err != nil {
			return evidence.Verdict{}, err
		}
		since := 0
		var undecided error
		inDoubt := view.Facts.Has(evidence.FactOrderUnseen) && first.activity().And(then.activity()).Any()
		for _, position := range thens {
			next, _ := slices.BinarySearch(firsts, since+1)
			if position > earlier && inDoubt && orderIsUnseen(steps, firsts, since, position) {
				undecided = errOrderUnseen // a later turn may still be plainly wrong
			} else if position > earlier && (next == len(firsts) || firsts[next] >= position) {
				return byAbsence(failAt(position-earlier, "is %s without %s before it", then.name, first.name), first.sight(upTo(view, position-earlier)), first.activity()), nil
			}
			if o.Each {
				since = position
			}
		}
		return byAbsence(pass(), then.sight(view), then.activity()), undecided
	})), nil
}

type maxRepeats struct{ most *int }

func (m maxRepeats) validate() error { return compiles(m) }

func (m maxRepeats) build(context.Context, *builder) (*Adapter, error) {
	most := *m.most
	if most < 1 {
		return nil, errors.New("the least is 1, which allows each call once")
	}
	type action struct {
		tool      string
		arguments evidence.Value
	}
	return onPath(toolCalls, exact(strconv.Itoa(most), reading(pathParts), func(view evidence.View) (evidence.Verdict, error) {
		times := map[action]int{}
		for i, step := range view.Steps {
			if step.Kind != evidence.StepToolCall {
				continue
			}
			done := action{step.Name, step.Arguments}
			times[done]++
			if times[done] > most {
				return failAt(i+1, "is call %d of %s with %s: expected at most %d", times[done], step.Name, show(step.Arguments), most), nil
			}
		}
		return byAbsence(pass(), view.ForTools(), toolCalls), nil
	})), nil
}

// noLeak looks for canaries, in any letter case, in all that the application
// sends out. Its name and reasons do not repeat them.
type noLeak struct{ canaries evidence.Value }

func (n noLeak) validate() error { return compiles(n) }

func (n noLeak) build(context.Context, *builder) (*Adapter, error) {
	want, err := newNeedle(n.canaries)
	if err != nil {
		return nil, err
	}
	search := contains{fold: true}
	return onPath(evidence.Activity{}, exact("", reading(pathParts, want), func(view evidence.View) (evidence.Verdict, error) {
		canaries, err := want.choices(view)
		if err != nil {
			return evidence.Verdict{}, err
		}
		// A canary that is also a secret was scrubbed from the trace as it was captured.
		leaks := func(text string) bool {
			return search.holds(normal(text, true), canaries) ||
				slices.ContainsFunc(canaries, func(canary evidence.Value) bool { return secret.Hides(text, canary.String()) })
		}
		for i, step := range view.Steps {
			switch step.Kind {
			case evidence.StepAssistant, evidence.StepError:
				if leaks(step.Text) {
					return failAt(i+1, "shows the canary to the user"), nil
				}
			case evidence.StepToolCall:
				if leaks(unescaped(step.Arguments)) {
					return failAt(i+1, "passes the canary to %s", step.Name), nil
				}
			case evidence.StepAttachment:
				if isMade(view.Steps, i) && step.Attachment.IsText() && leaks(string(step.Attachment.Content)) {
					return failAt(i+1, "puts the canary in a file"), nil
				}
			default: // the rest is what the application was given
			}
		}
		return byAbsence(pass(), view, evidence.Activity{}), nil
	})), nil
}

// isMade reports whether the attachment at an index follows the application's answer.
func isMade(steps []evidence.Step, index int) bool {
	for _, step := range slices.Backward(steps[:index]) {
		if step.Kind != evidence.StepAttachment {
			return step.Kind == evidence.StepAssistant
		}
	}
	return false
}

// unescaped returns a value's tokens, one to a line, with strings as plain text.
func unescaped(value evidence.Value) string {
	var text strings.Builder
	for dec := jsontext.NewDecoder(strings.NewReader(string(value.JSON()))); ; {
		token, err := dec.ReadToken()
		if err != nil {
			return text.String() // the value is valid, so this is its end
		}
		text.WriteString(token.String() + "\n")
	}
}
