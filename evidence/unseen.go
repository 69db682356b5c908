package evidence

import (
	"slices"
	"strings"
)

// StepGaps returns the gaps behind which steps may be missing. A lost
// observation hides none, nor does a file that was not imported.
func (v View) StepGaps() []string {
	if len(v.Gaps) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(v.Gaps), func(gap string) bool {
		return gap == GapFile || slices.ContainsFunc(v.Observations, func(o Observation) bool { return o.Lost != "" && o.Gap() == gap })
	})
}

// AsksAbout returns the kinds of activity that any of a run's criteria and metrics ask about.
func (m Manifest) AsksAbout() (asked Activity) {
	for _, c := range m.Criteria {
		asked = asked.Or(c.AsksAbout)
	}
	for _, metric := range m.Metrics {
		asked = asked.Or(metric.AsksAbout)
	}
	return asked
}

// Activity returns the kinds of activity that the parts named hold.
func (f Fields) Activity() Activity {
	parts := f.Reads | f.Requires
	return Activity{ToolCalls: parts&FieldSteps != 0, Retrieval: parts&FieldRetrieved != 0}
}

// LacksCall reports whether the steps hold a tool's result that none of their calls
// can have given. Frameworks rewrite IDs, so a call of the same tool will do.
func LacksCall(steps []Step) bool {
	if !slices.ContainsFunc(steps, func(step Step) bool { return step.Kind == StepToolResult }) {
		return false
	}
	ids, unanswered, spare := map[string]bool{}, map[string]int{}, 0
	for _, step := range steps {
		if step.Kind == StepToolCall {
			ids[step.CallID] = true
			unanswered[step.Name]++
			spare++
		}
	}
	answered := map[string]bool{}
	for _, step := range steps {
		if step.Kind != StepToolResult {
			continue
		}
		linked := step.CallID != "" && ids[step.CallID]
		if linked && answered[step.CallID] {
			continue // a tool may give its result in pieces
		}
		answered[step.CallID] = true
		unanswered[step.Name]--
		spare--
		if !linked && (spare < 0 || step.Name != "" && unanswered[step.Name] < 0) {
			return true
		}
	}
	return false
}

// HowToDeclare is in every reason that the arm's reports key would remove.
const HowToDeclare = "set reports:"

// WhyUnseen says why some kinds of activity may be missing from the steps, and
// how to have them seen. It returns "" if they were seen.
func (f Facts) WhyUnseen(asked Activity) string {
	unseen := f.Unseen().And(asked)
	if unseen.ToolCalls && f.Has(FactToolsUnread) {
		return "the row's tool_calls column is not part of the trace: set fields: {tool_calls: tool_calls} beside the recorded file's path"
	}
	if unseen.ToolCalls && f.Has(FactCallLost) {
		return "the trace has a tool's result without its call: include the message that made the call"
	}
	var what, keys []string
	if unseen.ToolCalls {
		what, keys = append(what, "which tools it called"), append(keys, "tool_calls")
	}
	if unseen.Retrieval {
		what, keys = append(what, "what it retrieved"), append(keys, "retrieved")
	}
	declare := HowToDeclare + " [" + strings.Join(keys, ", ") + "] on the arm if silence means none"
	switch {
	case what == nil:
		return ""
	case f.Has(FactRelayed) && !unseen.Retrieval:
		return "this may be about a tool that the model was not offered, and assay sees only those: check the tool's name. " +
			"If your code calls it, give tool_calls with every answer ([] for none), or " + declare
	case f.Has(FactUnstated):
		return "an earlier assay did not record whether the application said " + strings.Join(what, " or ") +
			": evaluate it afresh, or " + declare
	}
	return "the application did not say " + strings.Join(what, " or ") + ": give " + strings.Join(keys, " and ") +
		" with every answer ([] for none), or " + declare
}
