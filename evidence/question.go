package evidence

import "strings"

// Question returns what a trace from another tool shows of the case: its input, and
// what the user and the application said before. Space around a text does not count,
// nor whether an object was recorded as such or as JSON in a text.
func (c Case) Question() Case {
	input := strings.TrimSpace(c.Input.String())
	question := Case{Input: Text(input)}
	if object, err := ParseValue([]byte(input)); err == nil && strings.HasPrefix(input, "{") {
		question.Input = object
	}
	for _, step := range c.History {
		if step.Kind == StepUser || step.Kind == StepAssistant {
			question.History = append(question.History, Step{Kind: step.Kind, Text: strings.TrimSpace(step.Text)})
		}
	}
	return question
}
