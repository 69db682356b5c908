package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// Change is one difference between two contracts.
type Change struct {
	// Requirement is the requirement's ID, or "" for the contract itself.
	Requirement string `json:"requirement,omitzero"`
	// Field is the JSON key; "threshold" for any comparator; or "requirement" for
	// one that was added or removed.
	Field string `json:"field"`
	// Old and New are empty where there was nothing.
	Old string `json:"old"`
	New string `json:"new"`
	// Loosens is set unless the change is known to ask no less of a candidate. So
	// another metric, population or baseline loosens, as nothing shows that it does not.
	Loosens bool `json:"loosens"`
}

// String describes the change in one line.
func (c Change) String() string {
	text := fmt.Sprintf("%s: %s changed from %q to %q", cmp.Or(c.Requirement, "contract"), c.Field, c.Old, c.New)
	if c.Loosens {
		return text + " (loosened)"
	}
	return text
}

// Changes is the result of [Diff].
type Changes []Change

// Loosenings returns the changes that need a recorded reason.
func (changes Changes) Loosenings() Changes {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !c.Loosens })
}

// Diff lists what changed from one contract to the next: the contract's own fields
// first, then by requirement. It is empty exactly when their digests are equal.
// A new product, behavior or policy digest is listed, but not as a loosening: only
// a caller that knows what the digests stand for can tell.
func Diff(before, after Contract) (Changes, error) {
	before, err := before.Canonical()
	if err != nil {
		return nil, fmt.Errorf("earlier contract: %w", err)
	}
	if after, err = after.Canonical(); err != nil {
		return nil, err
	}
	changes := Changes{
		{Field: "contract_id", Old: before.ID, New: after.ID},
		{Field: "product", Old: before.Product.String(), New: after.Product.String()},
		{Field: "behavior", Old: before.Behavior.String(), New: after.Behavior.String()},
		{Field: "policy", Old: before.Policy.String(), New: after.Policy.String()},
	}
	removed := map[string]Requirement{}
	for _, r := range before.Requirements {
		removed[r.ID] = r
	}
	for _, r := range after.Requirements {
		if old, found := removed[r.ID]; found {
			changes = append(changes, diffRequirement(old, r)...)
			delete(removed, r.ID)
		} else {
			changes = append(changes, Change{r.ID, "requirement", "", r.Metric + " " + r.Threshold(), false})
		}
	}
	for _, r := range removed {
		changes = append(changes, Change{r.ID, "requirement", r.Metric + " " + r.Threshold(), "", true})
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.Requirement, b.Requirement) })
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Old == c.New }), nil
}

// diffRequirement returns a Change for every field, changed or not.
func diffRequirement(a, b Requirement) Changes {
	// Every slice passing implies that the whole does for a rate, but not for a count or a sum.
	addsWorstSlice := a.WorstSlice == "" && aggregateOf(b.Metric) == PassRate
	return Changes{
		{a.ID, "statement", a.Statement, b.Statement, false},
		{a.ID, "level", string(a.Level), string(b.Level), false},
		{a.ID, "category", string(a.Category), string(b.Category), false},
		{a.ID, "criticality", string(a.Criticality), string(b.Criticality), b.Criticality == Standard},
		{a.ID, "metric", a.Metric, b.Metric, true},
		{a.ID, "threshold", a.Threshold(), b.Threshold(), loosensThreshold(a.Comparator, b.Comparator)},
		{a.ID, "min_cases", strconv.FormatInt(a.MinCases, 10), strconv.FormatInt(b.MinCases, 10), b.MinCases < a.MinCases},
		{a.ID, "population", a.Population, b.Population, true},
		{a.ID, "slice", a.Slice, b.Slice, true},
		{a.ID, "worst_slice", a.WorstSlice, b.WorstSlice, !addsWorstSlice},
		{a.ID, "use", string(a.Use), string(b.Use), weaker(a.Use, b.Use, UseBound, "", UseValue)},
		{a.ID, "correction", string(a.Correction), string(b.Correction), weaker(a.Correction, b.Correction, "", Borrowed, AsJudged)},
		{a.ID, "max_unknown", a.MaxUnknown.String(), b.MaxUnknown.String(), loosensUnknown(a, b)},
		{a.ID, "consent", a.consent(), b.consent(), !a.Consent.IsZero()},
	}
}

func (r Requirement) consent() string {
	if r.Consent.IsZero() {
		return ""
	}
	return r.Consent.String()
}

func weaker[T comparable](before, after T, strongestFirst ...T) bool {
	return slices.Index(strongestFirst, after) > slices.Index(strongestFirst, before)
}

func loosensThreshold(a, b Comparator) bool {
	if a.Kind() != b.Kind() || (a.NoWorseThan == nil) != (b.NoWorseThan == nil) {
		return true
	}
	if a.NoWorseThan != nil {
		return a.NoWorseThan.Baseline != b.NoWorseThan.Baseline || !a.accepted().contains(b.accepted())
	}
	// Only legal values matter: "at most 0" and "exactly 0" are one rule.
	accepted := b.accepted()
	return !a.accepted().contains(span{max(accepted.low, 0), min(accepted.high, b.Kind().ceiling())})
}

func loosensUnknown(a, b Requirement) bool {
	if !b.capsUnknown() {
		// UNKNOWN verdicts count against the candidate again, but nothing limits their share.
		return aggregateOf(b.Metric).readsVerdicts()
	}
	return b.MaxUnknown.amount > a.MaxUnknown.amount
}
