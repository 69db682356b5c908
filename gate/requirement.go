package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay-eval/assay/evidence"
)

// Requirement is one promise about the product, and the rule that tests it.
type Requirement struct {
	// ID is made of letters, digits, '.', '_' and '-'.
	ID string `json:"id"`
	// Statement is the promise, in words that evidence could prove false.
	Statement string   `json:"statement"`
	Level     Level    `json:"level"`
	Category  Category `json:"category"`
	// Criticality is Standard if left out.
	Criticality Criticality `json:"criticality"`
	// Metric names what is observed; see [ParseMetric].
	Metric string `json:"metric"`
	Comparator
	// MinCases is the evidence floor: how many distinct cases must have been
	// judged. Repeats and UNKNOWNs do not count. It is at least 1.
	MinCases int64 `json:"min_cases"`

	// Population keeps only the cases with this tag. Empty means all of the policy's cases.
	Population string `json:"population,omitzero"`
	// Slice narrows the population to the cases with this tag, such as language=fr.
	Slice string `json:"slice,omitzero"`
	// WorstSlice is a tag key, such as language. The threshold and the floor must
	// then hold for each tag language=... (or language:...), and for the cases
	// that have none.
	WorstSlice string `json:"worst_slice,omitzero"`

	// Use is what the threshold is compared with. Left out, it is the bound for a
	// corrected rate or a comparison with a baseline, and otherwise the value.
	Use Use `json:"use,omitzero"`
	// Correction is how a model judge's pass rate is corrected: OwnLabels if left out.
	// A count of its failures is not corrected, but includes any that a label found
	// unless this is AsJudged.
	Correction Correction `json:"correction,omitzero"`
	// MaxUnknown caps the share of UNKNOWNs, which are then left out. Without it
	// each UNKNOWN verdict counts against the candidate, and one missing
	// measurement makes the evidence insufficient.
	MaxUnknown Value `json:"max_unknown,omitzero"`

	// Consent is the digest of the manifest of who has agreed to what. The
	// observation must be of a check against that very manifest.
	Consent evidence.ID `json:"consent,omitzero"`
}

// Level is where a requirement is observed.
type Level string

// The levels: the result, the way to it, authority and process, and what it used up.
const (
	LevelOutcome    Level = "outcome"
	LevelTrajectory Level = "trajectory"
	LevelPolicy     Level = "policy"
	LevelResource   Level = "resource"
)

// Category routes a requirement to its owner. It has no effect on the decision.
type Category string

// The categories.
const (
	CategoryCorrectness Category = "correctness"
	CategoryEvidence    Category = "evidence"
	CategorySafety      Category = "safety"
	CategoryPrivacy     Category = "privacy"
	CategoryReliability Category = "reliability"
	CategoryLatency     Category = "latency"
	CategoryCost        Category = "cost"
)

// Criticality says whether a failure is listed apart. Any failure rejects.
type Criticality string

// The criticalities.
const (
	Standard Criticality = "standard"
	Severe   Criticality = "severe"
)

// Use selects the number that is compared with a threshold.
type Use string

// UseValue compares the value itself, and UseBound the unfavourable end of its interval.
const (
	UseValue Use = "value"
	UseBound Use = "bound"
)

// Correction is how a model judge's errors are taken out of its pass rate.
type Correction string

// The corrections, from the strongest evidence to the weakest.
const (
	// OwnLabels corrects by a random sample of labels on the candidate's own outputs.
	OwnLabels Correction = "labels"
	// Borrowed corrects by the judge's error rates on other outputs. A requirement
	// that allows it takes OwnLabels too.
	Borrowed Correction = "borrowed"
	// AsJudged takes the judge at its word.
	AsJudged Correction = "none"
)

func (c Correction) corrects() bool { return c == OwnLabels || c == Borrowed }

// InvalidError says which part of a contract is wrong and how to put it right.
type InvalidError struct {
	Requirement string // its ID, or "" for the contract itself
	Field       string // the JSON key, or "" for the whole
	Problem     string
}

func (e *InvalidError) Error() string {
	where := "contract"
	if e.Requirement != "" {
		where = fmt.Sprintf("requirement %q", e.Requirement)
	}
	if e.Field == "" {
		return where + " " + e.Problem
	}
	return where + ": " + e.Field + ": " + e.Problem
}

func invalid(field, format string, args ...any) *InvalidError {
	return &InvalidError{Field: field, Problem: fmt.Sprintf(format, args...)}
}

var idPattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._-]*$`)

func checkID(field, id string) *InvalidError {
	if idPattern.MatchString(id) {
		return nil
	}
	return invalid(field, "%q is not a name; use letters, digits, '.', '_' and '-', as in completion-rate", id)
}

func checkText(field, text string, required bool) *InvalidError {
	switch {
	case required && strings.TrimSpace(text) == "":
		return invalid(field, "is required")
	case !utf8.ValidString(text):
		return invalid(field, "is not UTF-8")
	}
	return nil
}

// checkChoice accepts one of the choices; list "" last to make the field optional.
func checkChoice[T ~string](field string, got T, choices ...T) *InvalidError {
	if slices.Contains(choices, got) {
		return nil
	}
	var names []string
	for _, choice := range choices {
		if choice != "" {
			names = append(names, string(choice))
		}
	}
	return invalid(field, "is %q; write one of %s", got, strings.Join(names, ", "))
}

// canonical gives requirements that mean the same one spelling.
func (r Requirement) canonical() Requirement {
	if r.Criticality == "" {
		r.Criticality = Standard
	}
	if r.Correction == OwnLabels {
		r.Correction = ""
	}
	r.Comparator = r.Comparator.canonical(r.Metric)
	return r
}

// problems returns everything that is wrong with a canonical requirement.
func (r Requirement) problems() []*InvalidError {
	found := []*InvalidError{
		checkID("id", r.ID),
		checkText("statement", r.Statement, true),
		checkChoice("level", r.Level, LevelOutcome, LevelTrajectory, LevelPolicy, LevelResource),
		checkChoice("category", r.Category, CategoryCorrectness, CategoryEvidence, CategorySafety,
			CategoryPrivacy, CategoryReliability, CategoryLatency, CategoryCost),
		checkChoice("criticality", r.Criticality, Standard, Severe),
		checkText("metric", r.Metric, true),
		r.validate(r.Metric),
		checkText("population", r.Population, false),
		checkText("slice", r.Slice, false),
		checkText("worst_slice", r.WorstSlice, false),
		checkChoice("use", r.Use, UseValue, UseBound, ""),
		checkChoice("correction", r.Correction, OwnLabels, Borrowed, AsJudged, ""),
	}
	if r.MinCases < 1 {
		found = append(found, invalid("min_cases", "is %d; give the fewest cases that may decide it, 1 or more", r.MinCases))
	}
	if r.Use == UseBound && r.Kind() == KindBoolean {
		found = append(found, invalid("use", "true and false have no bound; remove it"))
	}
	if !r.MaxUnknown.IsZero() && (r.MaxUnknown.kind != KindBasisPoints || r.MaxUnknown.Validate() != nil) {
		found = append(found, invalid("max_unknown", "is %s; write a share such as 2%%", r.MaxUnknown))
	}
	found = slices.DeleteFunc(found, func(e *InvalidError) bool { return e == nil })
	for _, e := range found {
		e.Requirement = r.ID
	}
	return found
}

// use resolves Use for a value that got the given correction.
func (r Requirement) use(applied Correction) Use {
	switch {
	case r.Use != "":
		return r.Use
	case applied.corrects() || r.NoWorseThan != nil:
		return UseBound
	}
	return UseValue
}

// allows reports whether a value that got the given correction may decide r.
func (r Requirement) allows(applied Correction) bool {
	switch applied {
	case "":
		return true
	case OwnLabels:
		return r.Correction != AsJudged
	case Borrowed:
		return r.Correction == Borrowed
	case AsJudged:
		return r.Correction == AsJudged || r.Kind() != KindBasisPoints // only rates can be corrected
	}
	return false
}

func (r Requirement) capsUnknown() bool { return !r.MaxUnknown.IsZero() }
