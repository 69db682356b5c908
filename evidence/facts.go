package evidence

import "slices"

// Facts is a set of things known about how an execution was captured. They are
// stored beside the trace, and enter no trace ID, label key or verdict key. The
// zero value says that everything was seen, as it was.
type Facts uint32

// The facts. Their numbers are stored, so a new one goes at the end.
const (
	// FactUnstated marks an execution that was stored before facts were. What is
	// known of it is what its trace shows: see [Trace.Shows].
	FactUnstated Facts = 1 << iota
	// FactToolsUnseen means that some turn did not say which tools it called.
	FactToolsUnseen
	// FactRetrievalUnseen means that some turn did not say what it retrieved.
	FactRetrievalUnseen
	// FactToolsUnread means that a recorded row lists tool calls which are not
	// among its steps. No declaration on the arm makes up for that.
	FactToolsUnread
	// FactToolsSeenUntilLastTurn narrows FactToolsUnseen to the last turn.
	FactToolsSeenUntilLastTurn
	// FactFailed marks the view of an application that failed, whose steps are
	// only the start of what it would have done. It is not stored.
	FactFailed
	// FactSecretInAnswer means that a secret was scrubbed from one of the answers.
	FactSecretInAnswer
	// FactSecretInToolCall means that a secret was scrubbed from a tool call's arguments.
	FactSecretInToolCall
	// FactCut means that an output limit cut one of a model's replies short.
	FactCut
	// FactOutage marks an execution that an outage ended, kept for the violation that it shows.
	FactOutage
	// FactCallLost marks a view with a tool's result and not its call. It is not stored.
	FactCallLost
	// FactRelayed means that the application's model calls were read for steps.
	FactRelayed
	// FactToolsOffered narrows FactToolsUnseen: in each turn that did not say what it
	// called, a model was offered tools and all its calls were read. See [View.ForTools].
	FactToolsOffered
	// FactOrderUnseen means that the order of the tool calls within some turn is not known.
	FactOrderUnseen
)

// Has reports whether f holds any of the given facts.
func (f Facts) Has(some Facts) bool { return f&some != 0 }

// Unseen returns the kinds of activity that may be missing from the steps.
func (f Facts) Unseen() Activity {
	return Activity{ToolCalls: f.Has(FactToolsUnseen | FactToolsUnread | FactCallLost), Retrieval: f.Has(FactRetrievalUnseen)}
}

// Given returns the facts about an application that is known to report some
// kinds of activity whenever they happen.
func (f Facts) Given(reported Activity) Facts { return f &^ (Activity{}.Facts() &^ reported.Facts()) }

// Activity is a set of the things that an application may do on its way to an
// answer, and that the answer's text says nothing about.
type Activity struct {
	ToolCalls bool `json:"tool_calls,omitzero"`
	Retrieval bool `json:"retrieved,omitzero"`
}

// AllActivity returns the set of every kind.
func AllActivity() Activity { return Activity{ToolCalls: true, Retrieval: true} }

// Any reports whether the set is not empty.
func (a Activity) Any() bool { return a != Activity{} }

// Or returns the kinds that are in either set.
func (a Activity) Or(b Activity) Activity {
	return Activity{ToolCalls: a.ToolCalls || b.ToolCalls, Retrieval: a.Retrieval || b.Retrieval}
}

// And returns the kinds that are in both sets.
func (a Activity) And(b Activity) Activity {
	return Activity{ToolCalls: a.ToolCalls && b.ToolCalls, Retrieval: a.Retrieval && b.Retrieval}
}

// Facts returns the facts about an execution of which only these kinds were seen.
func (a Activity) Facts() (facts Facts) {
	if !a.ToolCalls {
		facts |= FactToolsUnseen
	}
	if !a.Retrieval {
		facts |= FactRetrievalUnseen
	}
	return facts
}

// ActivityIn returns the kinds of which there is a step.
func ActivityIn(steps []Step) (found Activity) {
	for _, step := range steps {
		found.ToolCalls = found.ToolCalls || step.Kind == StepToolCall
		found.Retrieval = found.Retrieval || step.Kind == StepRetrieval
	}
	return found
}

// Shows returns the kinds of activity that the steps alone prove to have been
// reported: those of which every turn has a step.
func (t Trace) Shows() Activity {
	isUser := func(step Step) bool { return step.Kind == StepUser }
	shown, rest := ActivityIn(t.Steps), t.Steps
	for start := slices.IndexFunc(rest, isUser); start >= 0; {
		rest = rest[start+1:]
		reply := rest
		start = slices.IndexFunc(rest, isUser)
		if start >= 0 {
			reply = rest[:start]
		}
		if len(reply) > 0 {
			shown = shown.And(ActivityIn(reply))
		}
	}
	return shown
}

// Reporter is a [Session] that can say "none". Without it, a reply with no tool
// call or no retrieval among its steps says nothing about them.
type Reporter interface {
	// Reported returns the kinds of which the last Send returned every step, even
	// if there was none.
	Reported() Activity
}
