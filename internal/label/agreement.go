package label

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// Consensus says how well the labellers of one criterion agree.
type Consensus struct {
	Criterion string          `json:"criterion"`
	Labellers []LabellerCount `json:"labellers"`
	Pairs     []LabellerPair  `json:"pairs"`
	// Ties counts the traces that are UNKNOWN because a source's labellers are split.
	Ties int `json:"ties"`
}

// LabellerCount counts one labeller's standing labels.
type LabellerCount struct {
	Labeller
	Labels int `json:"labels"`
}

// LabellerPair compares two labellers on the traces that both decided, unweighted.
type LabellerPair struct {
	A     string         `json:"a"`
	B     string         `json:"b"`
	Agree stats.Estimate `json:"agree"`
	Kappa stats.Estimate `json:"kappa"`
}

// Agreement compares the labellers of the named criterion, or of each that has any.
func Agreement(ctx context.Context, st *store.Store, p *project.Project, name string) (all []Consensus, err error) {
	var names []string
	for _, c := range criteria(p) {
		if slices.Contains(names, c.Name) {
			continue
		}
		names = append(names, c.Name)
		if name != "" && name != c.Name {
			continue
		}
		votes, err := sampling.ReadVotes(ctx, st, c.ID())
		if err != nil {
			return nil, err
		}
		if consensus := consensusOf(c.Name, votes); len(consensus.Labellers) > 0 {
			all = append(all, consensus)
		}
	}
	if name != "" && !slices.Contains(names, name) {
		return nil, notice.Errorf(notice.NotFound, "there is no criterion %q%s", name, yamlfile.Choices(name, names))
	}
	return all, nil
}

func consensusOf(criterion string, votes *sampling.Votes) Consensus {
	c := Consensus{Criterion: criterion}
	counts, shared := map[Labeller]int{}, map[[2]string]stats.Confusion{}
	for key, cast := range votes.ByKey {
		tied := false
		for _, a := range cast {
			if a.Outcome != 0 {
				counts[Labeller{a.Labeller, a.Source}]++
			}
			for _, b := range cast {
				if pair := [2]string{a.Labeller, b.Labeller}; a.Labeller < b.Labeller && a.Outcome.Decided() && b.Outcome.Decided() {
					shared[pair] = withPair(shared[pair], a.Outcome, b.Outcome)
					tied = tied || a.Source == b.Source && a.Outcome != b.Outcome && votes.Outcome(key, a.Source) == evidence.Unknown
				}
			}
		}
		if tied {
			c.Ties++
		}
	}
	byName := func(a, b Labeller) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Source, b.Source))
	}
	for _, l := range slices.SortedFunc(maps.Keys(counts), byName) {
		c.Labellers = append(c.Labellers, LabellerCount{l, counts[l]})
	}
	for _, pair := range slices.SortedFunc(maps.Keys(shared), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		both := shared[pair]
		c.Pairs = append(c.Pairs, LabellerPair{pair[0], pair[1], stats.Proportion(both.TruePass+both.TrueFail, both.Total()), both.Agreement().Kappa})
	}
	return c
}

// withPair counts a as a verdict and b as its label; kappa is the same either way.
func withPair(c stats.Confusion, a, b evidence.Outcome) stats.Confusion {
	switch {
	case a == evidence.Pass && b == evidence.Pass:
		c.TruePass++
	case a == b:
		c.TrueFail++
	case a == evidence.Pass:
		c.FalsePass++
	default:
		c.FalseFail++
	}
	return c
}
