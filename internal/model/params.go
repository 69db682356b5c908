package model

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// The names of the output limit. OpenAI's reasoning models take only the second,
// and many compatible servers only the first. The third is that of the Responses API.
const (
	maxTokens           = "max_tokens"
	maxCompletionTokens = "max_completion_tokens"
	maxOutputTokens     = "max_output_tokens"
)

var limitNames = []string{maxTokens, maxCompletionTokens, maxOutputTokens}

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
	case (name == "stream" || name == "background") && value.String() != "false":
		return "replies are read whole: remove it"
	case name == "n" && value.String() != "1":
		return "only one reply is read: use repeats instead"
	case slices.Contains(limitNames, name) && wholeNumber(value) < 1:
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

// Settings returns the parameters that a call sends: those configured that the model
// takes, with the output limit that Anthropic demands. The limit that a cap adds is not among them.
func (m *Model) Settings(params map[string]evidence.Value) map[string]evidence.Value {
	settings := m.withRequiredLimit(params)
	for _, name := range m.leftOut(params) {
		delete(settings, name)
	}
	return settings
}

// leftOut returns the record's parameters that its model is known to refuse. Those of
// an arm or a judge are always sent: they may be the very thing that is being compared.
func (m *Model) leftOut(params map[string]evidence.Value) (names []string) {
	if m.spec.Provider != ProviderAnthropic {
		return nil
	}
	for _, name := range samplingParams {
		_, overridden := params[name]
		if !overridden && !m.spec.Params[name].IsZero() && withoutSampling.MatchString(m.spec.Model) {
			names = append(names, name)
		}
	}
	return names
}

func (m *Model) withRequiredLimit(params map[string]evidence.Value) map[string]evidence.Value {
	settings := m.configured(params)
	if m.spec.Provider == ProviderAnthropic {
		limit := cmp.Or(outputLimit(settings), defaultOutputLimit+m.thinkingBudget(settings))
		delete(settings, maxCompletionTokens)
		settings[maxTokens] = number(limit)
	}
	return settings
}

// configured returns the record's parameters, overridden by params, without those that are null.
func (m *Model) configured(params map[string]evidence.Value) map[string]evidence.Value {
	settings := make(map[string]evidence.Value, len(m.spec.Params)+len(params))
	maps.Copy(settings, m.spec.Params)
	for _, name := range limitNames {
		if _, overridden := params[name]; overridden {
			maps.DeleteFunc(settings, func(name string, _ evidence.Value) bool { return slices.Contains(limitNames, name) })
		}
	}
	maps.Copy(settings, params)
	maps.DeleteFunc(settings, func(_ string, value evidence.Value) bool { return value.IsZero() })
	return settings
}

// param returns one of the configured parameters, or the zero value.
func (m *Model) param(params map[string]evidence.Value, name string) evidence.Value {
	if value, overridden := params[name]; overridden {
		return value
	}
	return m.spec.Params[name]
}

// outputLimit returns 0 if the settings have none.
func outputLimit(settings map[string]evidence.Value) int64 {
	return max(wholeNumber(settings[maxTokens]), wholeNumber(settings[maxCompletionTokens]), wholeNumber(settings[maxOutputTokens]))
}

// configures reports whether the user has set a parameter, or left it out with null.
func (m *Model) configures(params map[string]evidence.Value, name string) bool {
	_, inRecord := m.spec.Params[name]
	_, inCall := params[name]
	return inRecord || inCall
}
