package judge

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// sight returns the view for a verdict that rests on the finder having found all its steps.
func (f *finder) sight(view evidence.View) evidence.View {
	if f.tool == "" {
		return view.ForTools()
	}
	return view.ForTools(f.tool)
}

// sightOf returns the view for a judge that is asked a question. Its tool calls count
// as seen unless the question names a tool that the model was not offered.
func (a *Adapter) sightOf(criterion evidence.Criterion, view evidence.View) evidence.View {
	if !view.Facts.Has(evidence.FactToolsOffered) || !a.asksModel {
		return view
	}
	return view.ForTools(toolsNamedIn(criterion.Question + "\n" + criterion.Guidance + "\n" + a.instructions)...)
}

// toolName matches a word before "tool", one in backquotes, and an identifier of several words.
var toolName = regexp.MustCompile("\\b(?:the|its|an?) [\"']?([\\w-]+)[\"']? (?:tool|function)\\b|`([\\w.-]+)`|\\b([a-z][a-z0-9]*(?:_[a-z0-9]+|[A-Z][a-z0-9]+)+)\\b")

// notToolNames are words that describe a tool, or its use, without naming it.
var notToolNames = strings.Fields(`right wrong correct incorrect appropriate inappropriate proper suitable best same different relevant
	necessary unnecessary needed required available first last next single failed failing other tool_call tool_calls tool_result tool_results`)

func toolsNamedIn(text string) (names []string) {
	for _, match := range toolName.FindAllStringSubmatch(text, -1) {
		if name := strings.Join(match[1:], ""); !slices.Contains(notToolNames, name) {
			names = append(names, name)
		}
	}
	return names
}

// IsAboutTools reports whether the answer to a criterion may change with the tool calls
// behind an unchanged reply. A label then holds only for the calls that its labeller saw.
func IsAboutTools(c evidence.GradedCriterion) bool {
	return c.AsksAbout.ToolCalls || activityAskedAbout(c.Criterion).ToolCalls
}

var errOrderUnseen = errors.New("the calls came from model calls made side by side, or from both the model and the function, " +
	"so their order was not seen: give all of them in order as tool_calls")

// turnAround returns the positions, counted from 1, of the user's messages on either side of a step.
func turnAround(steps []evidence.Step, position int) (before, after int) {
	before, after = position, position
	for before > 0 && steps[before-1].Kind != evidence.StepUser {
		before--
	}
	for after <= len(steps) && steps[after-1].Kind != evidence.StepUser {
		after++
	}
	return before, after
}

// orderIsUnseen reports whether it rests on the order within its turn that a step
// follows one of firsts that came after since.
func orderIsUnseen(steps []evidence.Step, firsts []int, since, position int) bool {
	before, after := turnAround(steps, position)
	inEarlierTurn := slices.ContainsFunc(firsts, func(first int) bool { return since < first && first < before })
	return !inEarlierTurn && slices.ContainsFunc(firsts, func(first int) bool { return before < first && first < after })
}
