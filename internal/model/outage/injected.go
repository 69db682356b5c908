package outage

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

var (
	notWord = regexp.MustCompile(`\\[nrt]|\W`)
	// faultKey matches a fixture that switches a failure on: bank_down, outage, fail_with.
	faultKey = regexp.MustCompile(`(^|[_ -])(outages?|inject\w*|faults?|fail(s|ing|ures?)?|unavailable|unreachable|offline)($|[_ -])|(^|[_ -])down$`)
	// faultValue matches the state of a tool that is out of order.
	faultValue = regexp.MustCompile(`^(down|outage|offline|unavailable|unreachable|timeout|overloaded|connection[_ -]\w+)$`)
	// limitName matches a key or a value that puts a tool under a rate limit.
	limitName = regexp.MustCompile(`(^|[_ -])(rate[_ -]?limited|throttled)$|^rate[_ -]?limit$`)
)

// InjectedBy reports whether the outage is a tool's that the case asked for, which
// makes what follows from it behaviour. A model's outage never is. Any other is if
// the fixtures name its status or a failure, or if the case has fixtures and the
// project's own code raised it.
func (f Finding) InjectedBy(fixtures evidence.Value) bool {
	if !f.Found() || f.Model || fixtures.IsZero() {
		return false
	}
	return f.Own && f.Kind != RateLimit || f.namedIn(fixtures.Any())
}

// QuotedFrom reports whether the outage is only in the words of an input, which the
// failure's message repeats, as when a user asks what some error means.
func (f Finding) QuotedFrom(input, message string) bool {
	if !f.Found() || ofText(input, f.Model).Kind != f.Kind {
		return false
	}
	// The message may have escaped the input, so punctuation is left out.
	words := func(text string) string { return notWord.ReplaceAllString(text, "") }
	return strings.Contains(words(message), words(input))
}

func (f Finding) namedIn(fixture any) bool {
	switch fixture := fixture.(type) {
	case map[string]any:
		for key, value := range fixture {
			if f.calledFor(key, faultKey) && isOn(value) || f.namedIn(value) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(fixture, f.namedIn)
	}
	text := spelling(fixture)
	return f.calledFor(text, faultValue) || f.Status != 0 && text == strconv.Itoa(f.Status)
}

// calledFor reports whether a key or a value asks for this kind of outage. A tool that
// is down explains neither a rate limit nor a bad key.
func (f Finding) calledFor(name string, down *regexp.Regexp) bool {
	name = strings.ToLower(name)
	if f.Kind == RateLimit {
		return limitName.MatchString(name)
	}
	return f.Kind.Passes() && down.MatchString(name)
}

func isOn(value any) bool {
	return !slices.Contains([]string{"", "false", "no", "none", "off", "0", "[]", "{}"}, strings.ToLower(spelling(value)))
}

func spelling(decoded any) string {
	value, _ := evidence.ValueOf(decoded) // it came from JSON
	return value.String()
}
