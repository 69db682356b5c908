package compare

import (
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
)

// Contrast returns one row of the first table for each case that it lost or won against
// any of the others, as the query's states ask. These are the cases that [Runs] counts, so
// a case without a value on either side is neither.
//
// The measure is the query's criterion, or else its metric. Without either it is the
// [DefaultMeasure], except that a case is [cases.Different] if it is so on any criterion.
func Contrast(tables []*results.Table, q cases.Query, asJudged bool) ([]int32, error) {
	different := slices.Contains(q.States, cases.Different)
	lost, won := different || slices.Contains(q.States, cases.Lost), different || slices.Contains(q.States, cases.Won)
	first, taken := tables[0], map[int64]bool{}
	var rows []int32
	for _, other := range tables[1:] {
		l := newLayout([]*results.Table{first, other})
		subjects, err := l.contrasted(q)
		if err != nil {
			return nil, err
		}
		for _, subject := range subjects {
			if asJudged {
				subject = l.AsJudged(subject)
			}
			g := l.read(subject)
			valueOf, besideOf := g.Values(first), g.Values(other)
			for i, shared := range g.Shared {
				if !shared {
					continue
				}
				gain, key := g.Gain(1, 0, i), first.Rows[g.Spans[0][i].First].Case
				if !taken[key] && (won && gain > estimate.Rounding || lost && gain < -estimate.Rounding) {
					taken[key], rows = true, append(rows, g.exhibit(i, valueOf, besideOf))
				}
			}
		}
	}
	return rows, nil
}

// contrasted lists the measures on which a query contrasts two tables. Only runs that were
// measured alike can win or lose, but any can differ: that shows what a new judge changed.
func (l *layout) contrasted(q cases.Query) (subjects []estimate.Subject, _ error) {
	name := q.Criterion
	if name == "" {
		name = q.Metric
	}
	if !slices.Contains(q.States, cases.Different) || q.Criterion == "" && q.Metric != "" {
		subject, err := subjectOf(l.tables, Measure{Name: name})
		return []estimate.Subject{subject}, err
	}
	for _, c := range l.tables[0].Criteria {
		if (name == "" || name == c.Name()) && l.tables[1].Criterion(c.Name()) != nil {
			subjects = append(subjects, estimate.Subject{Criterion: c.Name(), Basis: estimate.BasisOf(l.tables, c.Name())})
		}
	}
	return subjects, nil
}

// rowValue gives a measure's value on a row of one table.
type rowValue func(row int) (float64, estimate.Presence)

// exhibit picks, among the first table's repeats of a case, the one that differs most from
// its counterpart in the way that the whole case does.
func (g *grid) exhibit(i int, valueOf, besideOf rowValue) int32 {
	span, lead := g.Spans[0][i], g.Scores[0][i].Mean()-g.Scores[1][i].Mean()
	best, most := span.First, 0.0
	for row := span.First; row < span.End; row++ {
		counterpart, _ := g.tables[1].Counterpart(g.tables[0].Rows[row]) // the case is shared
		own, ownState := valueOf(int(row))
		beside, besideState := besideOf(int(counterpart))
		if alike := (own - beside) * lead; ownState == estimate.Known && besideState == estimate.Known && alike > most {
			best, most = row, alike
		}
	}
	return best
}
