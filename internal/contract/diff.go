package contract

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/prose"
)

// Comparison is how one contract differs from an earlier one.
type Comparison struct {
	Changes gate.Changes `json:"changes"`
	// Loosened counts the changes that need a reason.
	Loosened int `json:"loosened"`
}

// Compare lists the changes from one contract to one that was just bound, and says
// in words what a new policy or baseline digest stands for. A new policy is a
// loosening, unless it only adds cases. The store is nil outside a project.
func Compare(ctx context.Context, st *store.Store, before, after *Bound) (Comparison, error) {
	changes, err := gate.Diff(before.Contract, after.Contract)
	if err != nil {
		return Comparison{}, err
	}
	for i, c := range changes {
		switch {
		case c.Field == "threshold":
			changes[i].Old, changes[i].New = before.threshold(c.Requirement), after.threshold(c.Requirement)
		case c.Field == "policy" && before.Policy != nil && after.Policy != nil:
			what, loosens, err := comparePolicies(ctx, st, before, after)
			if err != nil {
				return Comparison{}, err
			}
			changes[i].New, changes[i].Loosens = c.New+" ("+what+")", loosens
		case c.Field == "policy":
			changes[i].Loosens = true // a bare digest cannot show that it asks as much
		}
		if changes[i].Old == changes[i].New {
			changes[i] = c
		}
	}
	changes = append(changes, changedGraderFiles(before.GraderFiles, after.GraderFiles)...)
	return Comparison{changes, len(changes.Loosenings())}, nil
}

// changedGraderFiles goes by the files in both lists, as either may be a guess that
// holds too many. A file joins or leaves only by an edit to one that loads it.
func changedGraderFiles(before, after map[string]evidence.ID) (changes gate.Changes) {
	for _, path := range slices.Sorted(maps.Keys(before)) {
		if now, loaded := after[path]; loaded && now != before[path] {
			changes = append(changes, gate.Change{
				Field: "grader_files", Old: before[path].String(), New: now.String() + " (" + path + " changed, which a judge or metric loads)", Loosens: true,
			})
		}
	}
	return changes
}

// comparePolicies says how two policies differ, and whether the later may ask less.
func comparePolicies(ctx context.Context, st *store.Store, before, after *Bound) (what string, loosens bool, _ error) {
	// What is left to differ in rest, once the harmless changes are undone, loosens.
	old, rest := *before.Policy, *after.Policy
	var details []string
	if old.Dataset != rest.Dataset {
		cases, known, err := changedCases(ctx, st, before, after)
		if err != nil {
			return "", false, err
		}
		if known {
			details = cases.words()
		} else {
			details = append(details, "the lock does not list its cases, so some may have been dropped or edited")
		}
		if known && cases.dropped+cases.edited == 0 {
			rest.Dataset = old.Dataset
		}
	}
	// The first case that has expectations brings their criterion with it.
	if old.Instrument == after.withoutExpectations {
		rest.Instrument = old.Instrument
	}
	if len(old.Prices) == 0 {
		rest.Prices = nil
	}
	what = old.differences(*after.Policy) + " changed"
	details = append(details, changedGraders(before.Graders, after.Graders)...)
	if len(details) > 0 {
		what += ": " + strings.Join(details, ", ")
	}
	return what, old.differences(rest) != "", nil
}

func (c caseChanges) words() (words []string) {
	for _, change := range []struct {
		cases int
		verb  string
	}{{c.dropped, "dropped"}, {c.edited, "edited"}, {c.added, "added"}} {
		if change.cases > 0 {
			words = append(words, prose.Plural(change.cases, "case")+" "+change.verb)
		}
	}
	return words
}

// describeGraders notes what is needed to say later which criterion or metric changed.
func (b *Bound) describeGraders(m evidence.Manifest) {
	b.Graders = map[string]evidence.ID{}
	for i, c := range m.Criteria {
		b.Graders["criterion "+c.Criterion.Name] = evidence.Manifest{Criteria: m.Criteria[i : i+1]}.Instrument()
	}
	for i, metric := range m.Metrics {
		b.Graders["metric "+metric.Name] = evidence.Manifest{Metrics: m.Metrics[i : i+1]}.Instrument()
	}
	m.Criteria = slices.DeleteFunc(slices.Clone(m.Criteria), func(c evidence.GradedCriterion) bool {
		return c.Criterion.Name == evidence.Expectations
	})
	b.withoutExpectations = m.Instrument()
}

// changedGraders names the criteria and metrics that differ, if the lock has them.
func changedGraders(before, after map[string]evidence.ID) (words []string) {
	if len(before) == 0 {
		return nil
	}
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		switch {
		case before[name].IsZero():
			words = append(words, name+" added")
		case after[name].IsZero():
			words = append(words, name+" removed")
		case before[name] != after[name]:
			words = append(words, name+" edited")
		}
	}
	return words
}

// threshold words a requirement's threshold, with its baseline by name.
func (b *Bound) threshold(id string) string {
	r := b.Contract.Requirements[slices.IndexFunc(b.Contract.Requirements, func(r gate.Requirement) bool { return r.ID == id })]
	if n := r.NoWorseThan; n != nil && b.Baselines[id] != "" {
		return fmt.Sprintf("no worse than %s by %s", b.Baselines[id], n.Margin)
	}
	return r.Threshold()
}
