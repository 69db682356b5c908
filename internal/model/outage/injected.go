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
	// wordBreak matches the place between two words of a name in camel case.
	wordBreak = regexp.MustCompile(`([a-z])([A-Z])`)

	// orderKey matches a key that orders a failure, and says of what or how: outage, fail_with.
	orderKey = regexp.MustCompile(`^(outage|down|fail(_with|_on)?|failing(_tools?)?|(inject|simulate)(_(outage|fault|failure|error)s?)?)$`)
	// switchKey matches a key that takes a tool down if it is true: bank_down.
	switchKey = regexp.MustCompile(`(^|_)(down|outage|fails?|failing|failure|fault)$`)
	// idiomKey matches the ordinary words that end like a switch.
	idiomKey = regexp.MustCompile(`(^|_)(thumbs?|mark(ed)?|scroll|drop|count|cool|paid|lock(ed)?|trend(ing)?|upside|round)_down$|(^|_)(at|power)_(fault|outage|failure)$`)
	// toolKey matches a key under which states and statuses are those of tools.
	toolKey = regexp.MustCompile(`(^|_)(tool|service|api|backend|upstream|gateway|mock|stub|fault|failure)s?(_|$)|(^|_)(db|database|dependencies)$`)
	// statusKey matches a key whose number is an HTTP status.
	statusKey = regexp.MustCompile(`(^|_)(status(_code)?|http(_code)?|error(_code)?)$`)
	// downState and limitedState match the state of a tool, as a value or as the end of a key.
	downState    = regexp.MustCompile(`(^|_)(down|outage|offline|unavailable|unreachable|timeout|overloaded|connection_(error|refused|reset|lost))$`)
	limitedState = regexp.MustCompile(`(^|_)(rate_?limit(ed)?|throttled)$`)
)

// InjectedBy reports whether the outage is a tool's that the case asked for, which
// makes what follows from it behaviour. A model's outage never is. Any other is if the
// fixtures order it, or if the case has fixtures and the project's own code made up a
// failed connection. A number or a word in ordinary data orders nothing.
func (f Finding) InjectedBy(fixtures evidence.Value) bool {
	if !f.Found() || f.Model || fixtures.IsZero() {
		return false
	}
	return f.Own && f.Kind == NoConnection || f.orderedBy("", fixtures.Any(), f.Own)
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

// orderedBy reports whether the fixture under a key asks for this outage. OfTools says
// that the keys above it have shown it to be about tools.
func (f Finding) orderedBy(key string, fixture any, ofTools bool) bool {
	ofTools = ofTools || toolKey.MatchString(key) || orderKey.MatchString(key)
	switch fixture := fixture.(type) {
	case map[string]any:
		for inner, value := range fixture {
			if f.orderedBy(snakeCase(inner), value, ofTools) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(fixture, func(member any) bool { return f.orderedBy(key, member, ofTools) })
	}
	value := snakeCase(spelling(fixture))
	if status, err := strconv.Atoi(value); err == nil && status > 1 {
		return status == f.Status && (ofTools || statusKey.MatchString(key) || f.names(key))
	}
	switch value {
	case "", "false", "no", "none", "null", "off", "0":
		return false
	case "true", "yes", "on", "1":
		return f.switchedOnBy(key, ofTools)
	}
	return f.isState(value) && (ofTools || f.names(key)) || f.isDown() && orderKey.MatchString(key)
}

// switchedOnBy reports whether a key that is true asks for this outage.
func (f Finding) switchedOnBy(key string, ofTools bool) bool {
	if f.Kind == RateLimit {
		return f.isState(key)
	}
	isSwitch := orderKey.MatchString(key) || switchKey.MatchString(key) && !idiomKey.MatchString(key)
	return f.isDown() && isSwitch || f.isState(key) && (ofTools || f.names(downState.ReplaceAllString(key, "")))
}

// isDown reports whether a tool that is down explains the outage. It explains neither a rate limit nor a bad key.
func (f Finding) isDown() bool { return f.Kind == Unavailable || f.Kind == NoConnection }

// isState reports whether a name ends in the state of a tool that has this outage.
func (f Finding) isState(name string) bool {
	return f.Kind == RateLimit && limitedState.MatchString(name) || f.isDown() && downState.MatchString(name)
}

// names reports whether the failure's text or address has a key among its words. The
// words of any reply, such as status, name no tool.
func (f Finding) names(key string) bool {
	if key == "" || slices.Contains([]string{"status", "state", "code", "type", "message", "detail"}, key) {
		return false
	}
	return strings.Contains("_"+snakeCase(string(f.said))+"_", "_"+key+"_")
}

func snakeCase(name string) string {
	return strings.ToLower(notWord.ReplaceAllString(wordBreak.ReplaceAllString(name, "${1}_$2"), "_"))
}

func spelling(decoded any) string {
	value, _ := evidence.ValueOf(decoded) // it came from JSON
	return value.String()
}
