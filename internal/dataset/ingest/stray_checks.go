package ingest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/text/celltype"
)

var (
	// plainChecks are names that hardly mean anything but a check, in assay or in other tools.
	plainChecks = strings.Fields(`equals iequals contains icontains starts_with ends_with regex is_json json_schema json_path
		max_latency_ms max_cost_usd called never max_repeats no_leak rubric llm_rubric contains_any contains_all icontains_any icontains_all
		not_contains not_icontains not_equals not_regex must_contain must_not_contain should_contain should_not_contain`)
	// otherChecks are also the names of ordinary data.
	otherChecks = strings.Fields(`not all any use number length expr order arguments observed model python javascript similar factuality
		faithfulness answer_relevance context_relevance`)
	// checkHolders are what people call the place for a row's checks.
	checkHolders = strings.Fields(`expect expects expected expectation expectations check checks assert asserts assertion assertions
		criteria criterion judge judges grader graders scorers evals evaluators validators tests`)

	checkAsText = regexp.MustCompile(`^[\s\[{'"-]*([A-Za-z_-]+)['"]?\s*:`)
	// mayNestChecks spares most objects from being decoded.
	mayNestChecks = []string{`"expect`, `"assert`, `"checks"`, `"__expected`}
)

// NamesCheck reports whether a column has the name of a check, such as contains.
func NamesCheck(column string) bool { return slices.Contains(plainChecks, tabular.Fold(column)) }

// holdsForeignChecks reports whether other tools keep nothing but checks under the name.
func holdsForeignChecks(column string) bool {
	column = tabular.Fold(column)
	return column == "assert" || column == "asserts" || column == "assertions" || strings.HasPrefix(column, "__expected")
}

// checkPlace is a column in which checks would never be read.
type checkPlace struct {
	index int
	// named is true if the column's name says that it holds checks.
	named bool
}

func checkPlaces(names, reserved []string) (places []checkPlace) {
	for i, name := range names {
		name = tabular.Fold(name)
		if !slices.Contains(reserved, name) {
			places = append(places, checkPlace{i, slices.Contains(checkHolders, name)})
		}
	}
	return places
}

// checkStrayChecks fails a row that has checks anywhere but under expect.
func (l *layout) checkStrayChecks(r *row) {
	for _, place := range l.checkPlaces {
		name, value := r.Names[place.index], r.Values[place.index]
		if value.IsText() && !place.named && (!r.Untyped || !celltype.IsBracketed(value)) {
			continue
		}
		parsed := value
		if !r.taken[place.index] {
			parsed = celltype.Structured(value)
		}
		listsTexts := place.named && tabular.Fold(name) == "checks" && strings.HasPrefix(parsed.String(), `["`)
		if !r.taken[place.index] && (listsTexts || holdsChecks(parsed, place.named)) {
			r.fail(fieldExpect, strayChecksError(name))
		}
		if r.taken[place.index] && tabular.Fold(name) != fieldNames[fieldInput] && tabular.Fold(name) != fieldNames[fieldFixtures] {
			continue
		}
		if key := nestedChecks(value); key != "" {
			r.fail(fieldExpect, fmt.Errorf("the checks under %s.%s would not be applied: move them to expect, at the level of %[1]s; "+
				"if they are something else, %[3]s", name, key, keepAdvice(name, r.taken[place.index])))
		}
	}
}

func keepAdvice(column string, isField bool) string {
	if isField {
		return fmt.Sprintf("set fields: {%s: %s}", tabular.Fold(column), column)
	}
	return fmt.Sprintf("set metadata: [%s]", column)
}

func strayChecksError(column string) error {
	return fmt.Errorf(`the checks in the column %q would not be applied: write them under expect, as in [{"contains": "30 days"}]; `+
		"if it is something else, set metadata: [%[1]s]", column)
}

// nestedChecks returns the key under which an object holds checks, or "".
func nestedChecks(value evidence.Value) string {
	text := value.String()
	if !isObject(value) || !slices.ContainsFunc(mayNestChecks, func(key string) bool { return strings.Contains(text, key) }) {
		return ""
	}
	object, _ := value.Any().(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(object)) {
		inner, _ := evidence.ValueOf(object[key]) // it came from JSON
		if strings.HasPrefix(key, "__expected") && !celltype.IsEmpty(inner) || slices.Contains(checkHolders, key) && holdsChecks(inner, true) {
			return key
		}
	}
	return ""
}

// holdsChecks reports whether a value is written as checks are. Under a name that
// does not say so, only a list that starts with an unmistakable check counts.
func holdsChecks(value evidence.Value, named bool) bool {
	if !named {
		key, opensList := strings.CutPrefix(value.String(), `[{"`)
		key, _, _ = strings.Cut(key, `"`)
		if !opensList || key != "type" && !slices.Contains(plainChecks, key) {
			return false
		}
	}
	decoded := value.Any()
	list, ok := decoded.([]any)
	if !ok {
		list = []any{decoded}
	}
	return slices.ContainsFunc(list, func(member any) bool { return isCheck(member, named, ok) })
}

// isCheck takes the names of ordinary data for checks only in a list that is named for them.
func isCheck(value any, named, inList bool) bool {
	lenient := named && inList
	switch value := value.(type) {
	case string:
		found := checkAsText.FindStringSubmatch(value)
		return found != nil && NamesCheck(found[1])
	case map[string]any:
		if kind, ok := value["type"].(string); ok {
			return NamesCheck(kind) || lenient && value["value"] != nil && slices.Contains(otherChecks, kind)
		}
		checks := 0
		for key, inner := range value {
			// A map from criteria to their recorded verdicts holds no checks.
			_, isVerdict := inner.(bool)
			isVerdict = isVerdict && (key != "is_json" || len(value) > 1)
			if !isVerdict && (NamesCheck(key) || key == "not" || lenient && slices.Contains(otherChecks, key)) {
				checks++
			}
		}
		return checks > 0 && (named || checks == len(value))
	}
	return false
}
