package estimate

// Rules is a version of the rules by which evidence becomes an estimate. A gate
// report names the version that made it, and is verified by that one. So a change
// to any figure that a gate computes must leave the earlier versions' figures alone.
type Rules int

// The versions, in order.
const (
	// FirstRules made the gate reports that name no version.
	FirstRules Rules = 1
	// CurrentRules make every new estimate.
	CurrentRules Rules = 2
)

// Versioned is implemented by [Rows] that say which rules they are to be read by.
type Versioned interface {
	Rules() Rules
}

// RulesOf returns the rules for some rows: [CurrentRules], unless they are [Versioned].
func RulesOf(rows Rows) Rules {
	if versioned, ok := rows.(Versioned); ok {
		return versioned.Rules()
	}
	return CurrentRules
}

// Rules returns the rules of the layout's runs, which must all have the same.
func (l *Layout) Rules() Rules { return RulesOf(l.runs[0]) }
