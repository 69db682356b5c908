package tabular

import (
	"iter"
	"regexp"
	"strings"
)

// unit matches what people write under a column's name, such as ms, (0-1) or [pass/fail].
var unit = regexp.MustCompile(`(?i)^[(\[]?(in )?(ms|s|secs?|seconds|milliseconds|minutes|%|percent|usd|eur|[$€£]|tokens|chars|words|points|` +
	`[01] ?(-|–|to|\.\.) ?(1|5|10|100)|pass/fail|yes/no|y/n|true/false|0/1)[)\]]?$`)

// placeholder matches what stands in a row of units under a column that has none.
var placeholder = regexp.MustCompile(`(?i)^([-–]|[(\[]?(text|string|units?)[)\]]?)?$`)

// holdsUnits reports whether a row has units and nothing else. A case could be made
// of such words, so one cell must be a placeholder.
func holdsUnits(record Record) bool {
	var hasUnit, hasPlaceholder bool
	for _, value := range record.Values {
		switch text := strings.TrimSpace(value.String()); {
		case placeholder.MatchString(text):
			hasPlaceholder = true
		case unit.MatchString(text):
			hasUnit = true
		default:
			return false
		}
	}
	return hasUnit && hasPlaceholder
}

// withoutUnits leaves out a row of units right under a sheet's header, and tells onSkipped of it.
func withoutUnits(records iter.Seq2[Record, error], onSkipped func(Position)) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		first := true
		for record, err := range records {
			skipped := first && err == nil && record.Untyped && holdsUnits(record)
			first = false
			if skipped && onSkipped != nil {
				onSkipped(record.Position)
			}
			if !skipped && !yield(record, err) {
				return
			}
		}
	}
}
