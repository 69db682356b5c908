package compare

import (
	"maps"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/results"
)

// slices tests each tag that B's items have.
func (l *layout) slices(p *estimate.Pairing) ([]estimate.Slice, error) {
	tagged := l.taggedCases()
	if len(tagged) == 0 {
		return nil, nil
	}
	contradicted, err := p.Contradicted()
	if err != nil {
		return nil, err
	}
	var parts []estimate.Slice
	var trials []estimate.Trial
	for _, tag := range slices.Sorted(maps.Keys(tagged)) {
		g, cases := p.Grid, tagged[tag]
		if l.dividesACase(tag, cases) {
			filter := results.Filter{Tags: []string{tag}}
			within := newLayout([]*results.Table{l.tables[0].Filter(filter), l.tables[1].Filter(filter)})
			g, cases = within.Read(p.Subject), within.taggedCases()[tag]
		}
		part := estimate.Slice{Tag: tag}
		for _, i := range cases {
			if g.Shared[i] {
				estimate.CountPair(&part.Pairs, g.Gain(0, 1, int(i)))
			}
		}
		if part.Total() == 0 {
			continue
		}
		trial := g.Between(0, 1, cases)
		if contradicted && !g.ByLabels() {
			if trial, err = p.WithJudgeError(trial); err != nil {
				return nil, err
			}
		}
		parts, trials = append(parts, part), append(trials, trial)
	}
	tests, err := estimate.Holm(trials)
	for n, test := range tests {
		parts[n].Test = p.TestOf(test)
	}
	return parts, err
}

// taggedCases lists, for each tag, the shared cases that have it on any of B's rows.
func (l *layout) taggedCases() map[string][]int32 {
	tagged := map[string][]int32{}
	for i, s := range l.Spans[1] {
		for row := s.First; l.InAll(i) && row < s.End; row++ {
			for _, tag := range l.tables[1].Rows[row].Tags {
				if cases := tagged[tag]; len(cases) == 0 || cases[len(cases)-1] != int32(i) {
					tagged[tag] = append(cases, int32(i))
				}
			}
		}
	}
	return tagged
}

// dividesACase reports whether one of a tag's cases has a duplicate row without the
// tag. Such a row is no part of the slice.
func (l *layout) dividesACase(tag string, cases []int32) bool {
	lacksTag := func(row results.Row) bool { return !slices.Contains(row.Tags, tag) }
	return slices.ContainsFunc(cases, func(i int32) bool {
		s := l.Spans[1][i]
		return slices.ContainsFunc(l.tables[1].Rows[s.First:s.End], lacksTag)
	})
}
