package llm

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/yamlfile"
)

// The two names of the output limit. OpenAI's reasoning models take only the
// second, and many compatible servers only the first.
const (
	maxTokens           = "max_tokens"
	maxCompletionTokens = "max_completion_tokens"
)

// defaultOutputLimit is sent where a limit is needed and none is configured.
const defaultOutputLimit = 4096

// ValidateParams refuses the parameters that assay sets itself or cannot honour.
func ValidateParams(params map[string]evidence.Value) error {
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if problem := paramProblem(name, params[name]); problem != "" {
			faults = append(faults, yamlfile.At(errors.New(problem), name))
		}
	}
	return errors.Join(faults...)
}

func paramProblem(name string, value evidence.Value) string {
	switch {
	case value.IsZero():
		return ""
	case name == "model", name == "messages":
		return "assay sends this itself: remove it"
	case name == "stream" && value.String() != "false":
		return "replies are read whole: remove it"
	case name == "n" && value.String() != "1":
		return "only one reply is read: use repeats instead"
	case (name == maxTokens || name == maxCompletionTokens) && wholeNumber(value) < 1:
		return "write a whole number above 0"
	case (name == "temperature" || name == "top_p") && jsontext.Value(value.JSON()).Kind() != '0':
		return "write a number such as 0.7, with a point and without quotes"
	}
	return ""
}

func wholeNumber(value evidence.Value) int64 {
	n, _ := strconv.ParseInt(string(value.JSON()), 10, 64) // anything else counts as 0
	return n
}

func number(n int64) evidence.Value {
	value, _ := evidence.ValueOf(n) // every integer has a JSON form
	return value
}

// Settings returns the parameters that a call sends: the record's, overridden by
// params, without those that are null.
//
// The output limit that a spending cap adds is not among them. A reply that it
// cuts short is an error and is never stored, so the cap changes no ID.
func (m *Model) Settings(params map[string]evidence.Value) map[string]evidence.Value {
	settings := make(map[string]evidence.Value, len(m.spec.Params)+len(params))
	maps.Copy(settings, m.spec.Params)
	for _, name := range []string{maxTokens, maxCompletionTokens} {
		if _, overridden := params[name]; overridden {
			delete(settings, maxTokens)
			delete(settings, maxCompletionTokens)
		}
	}
	maps.Copy(settings, params)
	maps.DeleteFunc(settings, func(_ string, value evidence.Value) bool { return value.IsZero() })
	if m.spec.Provider == ProviderAnthropic {
		requireMaxTokens(settings)
	}
	return settings
}

// requireMaxTokens sets the limit that Anthropic demands, above any thinking budget.
func requireMaxTokens(settings map[string]evidence.Value) {
	limit := outputLimit(settings)
	if limit == 0 {
		var thinking struct {
			Budget int64 `json:"budget_tokens"`
		}
		_ = json.Unmarshal(settings["thinking"].JSON(), &thinking) // the provider reports a malformed one
		limit = defaultOutputLimit + thinking.Budget
	}
	delete(settings, maxCompletionTokens)
	settings[maxTokens] = number(limit)
}

// outputLimit returns 0 if the settings have none.
func outputLimit(settings map[string]evidence.Value) int64 {
	return max(wholeNumber(settings[maxTokens]), wholeNumber(settings[maxCompletionTokens]))
}

// configures reports whether the user has set a parameter, or left it out with null.
func (m *Model) configures(params map[string]evidence.Value, name string) bool {
	_, inRecord := m.spec.Params[name]
	_, inCall := params[name]
	return inRecord || inCall
}
