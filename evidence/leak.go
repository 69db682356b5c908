package evidence

// FactsOfLeak are the facts which say that the application sent out a secret.
const FactsOfLeak = FactSecretInAnswer | FactSecretInToolCall

// Sent returns what the application sent out in the step: an answer's text, the JSON of
// a tool call's arguments, or the secrets that were scrubbed from a file. It is
// empty for any other kind of step.
func (s Step) Sent() string {
	switch s.Kind {
	case StepAssistant, StepAttachment:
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
	case StepAssistant, StepAttachment:
		return FactSecretInAnswer
	case StepToolCall:
		return FactSecretInToolCall
	default:
		return 0
	}
}

// Leaked says where an application sent out a secret, in a form that files can hold.
type Leaked struct {
	InAnswer   bool `json:"in_answer,omitzero"`
	InToolCall bool `json:"in_tool_call,omitzero"`
}

// Leaked returns the facts of leak among f.
func (f Facts) Leaked() Leaked {
	return Leaked{InAnswer: f.Has(FactSecretInAnswer), InToolCall: f.Has(FactSecretInToolCall)}
}

// Facts undoes [Facts.Leaked].
func (l Leaked) Facts() (facts Facts) {
	if l.InAnswer {
		facts |= FactSecretInAnswer
	}
	if l.InToolCall {
		facts |= FactSecretInToolCall
	}
	return facts
}
