package notice

import "slices"

// Action is something that a user can ask for next.
type Action struct {
	Code Operation `json:"code"`
	// Subject names what to do it to, such as a contract or the two sides of a comparison.
	Subject   []string   `json:"subject,omitempty"`
	Arguments []Argument `json:"arguments,omitempty"`
}

// Argument gives an option its value. An option that is only turned on has none.
type Argument struct {
	Option Option `json:"option"`
	Value  string `json:"value,omitempty"`
}

// On returns the action of doing the operation to a subject, which may be empty.
func (o Operation) On(subject ...string) Action { return Action{Code: o, Subject: subject} }

// Help returns the action of reading how the operation is used.
func (o Operation) Help() Action { return Help.On(string(o)) }

// With is [Action.With] for an operation that has no subject.
func (o Operation) With(option Option, values ...string) Action {
	return o.On().With(option, values...)
}

// With returns the action with an argument for each value that is not empty.
func (a Action) With(option Option, values ...string) Action {
	for _, value := range values {
		if value != "" {
			a.Arguments = append(slices.Clip(a.Arguments), Argument{option, value})
		}
	}
	return a
}

// Set returns the action with an option turned on.
func (a Action) Set(option Option) Action {
	a.Arguments = append(slices.Clip(a.Arguments), Argument{Option: option})
	return a
}

// Values returns the value of each argument for an option. That of an option that
// is only turned on is empty.
func (a Action) Values(option Option) (values []string) {
	for _, argument := range a.Arguments {
		if argument.Option == option {
			values = append(values, argument.Value)
		}
	}
	return values
}

// Value returns the first value of an option, or "" if it has none.
func (a Action) Value(option Option) string {
	for _, argument := range a.Arguments {
		if argument.Option == option {
			return argument.Value
		}
	}
	return ""
}
