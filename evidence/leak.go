package evidence

// FactsOfLeak are the facts which say that the application sent out a secret.
const FactsOfLeak = FactSecretInAnswer | FactSecretInToolCall

// Sent returns what the application sent out in the step: an answer's text, or the
// JSON of a tool call's arguments. It is empty for any other kind of step.
func (s Step) Sent() string {
	switch s.Kind {
	case StepAssistant:
		return s.Text
	case StepToolCall:
		return string(s.Arguments.JSON())
	default:
		return ""
	}
}

// LeakFact returns the fact that a secret in [Step.Sent] would be, or zero.
func (s Step) LeakFact() Facts {
	switch s.Kind {
	case StepAssistant:
		return FactSecretInAnswer
	case StepToolCall:
		return FactSecretInToolCall
	default:
		return 0
	}
}
