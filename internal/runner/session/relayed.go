package session

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/target"
)

// relayedTurn is what model calls showed of one turn. The application's own steps
// of that turn are trace.Steps[from:to].
type relayedTurn struct {
	target.Witnessed
	from, to int
}

// witness notes what the model calls of the latest turn showed. Its steps begin at an index.
func (e *execution) witness(session evidence.Session, from int) {
	var seen target.Witnessed
	if witness, ok := session.(target.Witness); ok {
		seen = witness.Witnessed()
	}
	e.busy += seen.Skipped
	e.seen.latest.ToolCalls = e.seen.latest.ToolCalls && !seen.OwnInPart
	e.seen.noteOffered(seen.Offered)
	if !seen.Relayed {
		return
	}
	for i, use := range seen.Uses {
		steps := []evidence.Step{use.Call}
		if use.Result != nil {
			steps = append(steps, evidence.Step{Kind: evidence.StepToolResult, Text: *use.Result})
		}
		steps = e.scrubSteps(steps)
		seen.Uses[i].Call = steps[0]
		if use.Result != nil {
			seen.Uses[i].Result = &steps[1].Text
		}
	}
	e.relayed = append(e.relayed, relayedTurn{seen, from, len(e.trace.Steps)})
}

// askedForTools reports whether a model was seen to ask for a tool.
func (e *execution) askedForTools() bool {
	return slices.ContainsFunc(e.relayed, func(turn relayedTurn) bool { return len(turn.Uses) > 0 })
}

// addRelayed adds to a finished execution the tool calls that only its model calls showed,
// and settles its capture. Until then the trace holds what the application itself reported,
// which is all that a participant sees.
func (e *execution) addRelayed(result *evidence.Execution) {
	own := *result
	own.Trace.Gaps = slices.Clone(own.Trace.Gaps)
	if len(e.relayed) > 0 {
		j := joiner{own: slices.Clone(own.Trace.Steps), before: map[int][]evidence.Step{}}
		for _, turn := range e.relayed {
			j.join(turn)
		}
		result.Trace = j.trace(own.Trace)
		result.Facts |= evidence.FactRelayed
		if j.orderUnseen {
			result.Facts |= evidence.FactOrderUnseen
		}
		if offered, everyTurn := e.seen.offeredThroughout(); everyTurn {
			result.Facts, result.Relayed.Offered = result.Facts|evidence.FactToolsOffered, offered
		}
		if j.changed {
			e.executor.settleCapture(&own)
			result.Relayed.OwnTrace = own.Trace.ID()
		}
	}
	e.executor.settleCapture(result)
}

// joiner adds the uses that model calls showed to an application's own steps. It removes
// and moves none of those, and adds no use that they already hold.
type joiner struct {
	own []evidence.Step
	// before holds the steps to put before each own step, or at the end.
	before map[int][]evidence.Step
	// added counts the calls that were added. Their IDs are made from it, since
	// the provider's differ each time, and would make equal behaviour look new.
	added                int
	changed, orderUnseen bool
}

func (j *joiner) join(turn relayedTurn) {
	reported := j.match(turn)
	end, ownCalls := turn.from, 0
	for i := turn.from; i < turn.to; i++ {
		switch j.own[i].Kind {
		case evidence.StepToolCall:
			end, ownCalls = i+1, ownCalls+1
		case evidence.StepToolResult, evidence.StepRetrieval:
			end = i + 1
		default:
		}
	}
	answered := map[int]bool{}
	var waiting []target.ToolUse
	at := turn.from
	for i, use := range turn.Uses {
		own, isReported := reported[i]
		if !isReported {
			waiting = append(waiting, use)
			continue
		}
		at = max(at, own)
		j.add(at, waiting, turn)
		j.complete(own, use, turn, answered)
		waiting = nil
	}
	j.add(end, waiting, turn)
	if len(reported) < len(turn.Uses) {
		j.orderUnseen = j.orderUnseen || turn.OrderUnseen || len(reported) < ownCalls
	}
}

// match finds, for each use that the application reported itself, the index of that call.
func (j *joiner) match(turn relayedTurn) map[int]int {
	tests := []func(own, asked evidence.Step) bool{
		func(own, asked evidence.Step) bool {
			return own.CallID == asked.CallID && own.Arguments == asked.Arguments
		},
		func(own, asked evidence.Step) bool { return own.Arguments == asked.Arguments },
		func(own, asked evidence.Step) bool { return own.CallID != "" && own.CallID == asked.CallID },
		func(own, asked evidence.Step) bool { return agree(own.Arguments, asked.Arguments) },
	}
	reported, taken := map[int]int{}, map[int]bool{}
	for _, same := range tests {
		for u, use := range turn.Uses {
			_, found := reported[u]
			for i := turn.from; i < turn.to && !found; i++ {
				own := j.own[i]
				found = !taken[i] && own.Kind == evidence.StepToolCall && own.Name == use.Call.Name && same(own, use.Call)
				if found {
					reported[u], taken[i] = i, true
				}
			}
		}
	}
	return reported
}

// agree reports whether two sets of arguments differ only in that one has more, as
// when an application fills in defaults or reports a call by its name alone.
func agree(own, asked evidence.Value) bool {
	ours, isObject := own.Any().(map[string]any)
	theirs, bothObjects := asked.Any().(map[string]any)
	if !isObject || !bothObjects {
		return own.IsZero() || asked.IsZero()
	}
	shared := 0
	for name, value := range ours {
		if other, has := theirs[name]; has && reflect.DeepEqual(value, other) {
			shared++
		}
	}
	return shared == min(len(ours), len(theirs))
}

// complete gives a call that the application reported the arguments and the result that it left out.
func (j *joiner) complete(at int, use target.ToolUse, turn relayedTurn, answered map[int]bool) {
	call := &j.own[at]
	if all := withArguments(call.Arguments, use.Call.Arguments); all != call.Arguments {
		call.Arguments, j.changed = all, true
	}
	for i := at + 1; i < turn.to; i++ {
		step := j.own[i]
		if step.Kind == evidence.StepToolResult && !answered[i] && step.CallID == call.CallID && (step.Name == "" || step.Name == call.Name) {
			answered[i] = true
			return
		}
	}
	if use.Result != nil {
		j.before[at+1], j.changed = slices.Insert(j.before[at+1], 0, resultOf(*call, *use.Result)), true
	}
}

// withArguments returns own with any arguments that only asked has.
func withArguments(own, asked evidence.Value) evidence.Value {
	if own.IsZero() {
		return asked
	}
	var ours, all map[string]evidence.Value
	if json.Unmarshal(own.JSON(), &ours) != nil || json.Unmarshal(asked.JSON(), &all) != nil || all == nil {
		return own
	}
	maps.Copy(all, ours)
	joined, err := evidence.ValueOf(all)
	if err != nil || len(all) == len(ours) {
		return own
	}
	return joined
}

// add puts uses before an own step: the calls of each reply, and then their results.
func (j *joiner) add(at int, uses []target.ToolUse, turn relayedTurn) {
	var results []evidence.Step
	for i, use := range uses {
		call, place := use.Call, at
		ownResult := slices.IndexFunc(j.own[turn.from:turn.to], func(step evidence.Step) bool {
			return step.Kind == evidence.StepToolResult && step.CallID != "" && step.CallID == call.CallID
		})
		if ownResult >= 0 { // the application gave the result without its call
			place, use.Result = min(at, turn.from+ownResult), nil
		} else {
			j.added++
			call.CallID = "relayed_" + strconv.Itoa(j.added)
		}
		j.before[place], j.changed = append(j.before[place], call), true
		if use.Result != nil {
			results = append(results, resultOf(call, *use.Result))
		}
		if i+1 == len(uses) || uses[i+1].Reply != use.Reply {
			j.before[at], results = append(j.before[at], results...), nil
		}
	}
}

func resultOf(call evidence.Step, text string) evidence.Step {
	return evidence.Step{Kind: evidence.StepToolResult, Name: call.Name, CallID: call.CallID, Text: text}
}

// trace returns the own trace with the joined steps, and with every position moved to suit.
func (j *joiner) trace(own evidence.Trace) evidence.Trace {
	joined := own
	joined.Steps = nil
	// ahead counts the steps that are now ahead of each own step, and of the end.
	ahead := make([]int, len(j.own)+1)
	for i := range ahead {
		joined.Steps = append(joined.Steps, j.before[i]...)
		ahead[i] = len(joined.Steps)
		if i < len(j.own) {
			joined.Steps = append(joined.Steps, j.own[i])
		}
	}
	moved := func(choice *evidence.Choice) *evidence.Choice {
		if choice == nil {
			return nil
		}
		copied := *choice
		copied.Steps = nil
		for _, position := range choice.Steps {
			copied.Steps = append(copied.Steps, ahead[position-1]+1)
		}
		return &copied
	}
	joined.Ending = moved(own.Ending)
	for i := range joined.Steps {
		joined.Steps[i].Choice = moved(joined.Steps[i].Choice)
	}
	joined.Observations, joined.Gaps = slices.Clone(own.Observations), slices.Clone(own.Gaps)
	for i, reading := range own.Observations {
		joined.Observations[i].After = ahead[reading.After]
		if at := slices.Index(own.Gaps, reading.Gap()); at >= 0 {
			joined.Gaps[at] = joined.Observations[i].Gap()
		}
	}
	return joined
}
