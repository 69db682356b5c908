package compare

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// Query chooses a page of cases to inspect.
type Query struct {
	Measure Measure
	// Focus is Differing by default.
	Focus summary.Focus
	// Offset and Limit choose the page. A Limit of 0 is none.
	Offset, Limit int
}

// Inspect reads the cases that a query chooses, and no others.
func Inspect(ctx context.Context, st *store.Store, tables []*results.Table, q Query, options Options) (*summary.Inspection, error) {
	subject, err := subjectOf(tables, q.Measure)
	if err != nil {
		return nil, err
	}
	if q.Focus == summary.Unstable && !subject.IsRate() {
		return nil, notice.Errorf(notice.Refused, "%s is a metric, but only a criterion can pass and fail", subject.Name()).Advise("choose one with %s", notice.Measure)
	}
	l := newLayout(tables)
	if options.AsJudged {
		subject = l.AsJudged(subject)
	}
	g := l.read(subject)
	in := &summary.Inspection{Subject: g.Subject, Focus: cmp.Or(q.Focus, summary.Differing), Arms: sidesOf(tables, options.Names), Offset: q.Offset}
	cases := g.choose(in)
	cases = cases[min(max(q.Offset, 0), len(cases)):]
	if q.Limit > 0 {
		cases = cases[:min(q.Limit, len(cases))]
	}
	in.Cases = make([]summary.Contrast, len(cases))
	for k := range tables {
		if err := g.readArm(ctx, st, in, k, cases); err != nil {
			return nil, err
		}
	}
	return in, nil
}

// ReadFlipped adds up to limit of the cases that flipped, on the measure with
// the worst verdict that has any.
func ReadFlipped(ctx context.Context, st *store.Store, c *summary.Comparison, a, b *results.Table, limit int, options Options) (err error) {
	rows := slices.DeleteFunc(c.Results(), func(r estimate.Result) bool { return !r.Decides || r.Wins+r.Losses == 0 })
	if len(rows) == 0 || limit <= 0 {
		return nil
	}
	r := rows[max(slices.IndexFunc(rows, func(r estimate.Result) bool { return r.Verdict == c.Verdict }), 0)]
	c.Flipped, err = Inspect(ctx, st, []*results.Table{a, b}, Query{Measure: measureOf(r.Subject), Limit: limit}, options)
	return err
}

func unstable(s estimate.Score) bool { return s.Total > 0 && s.Total < float64(s.Known) }

// choose counts the cases and returns the chosen ones in order.
func (g *grid) choose(in *summary.Inspection) (cases []int) {
	last := len(g.Scores) - 1
	gains := make([]float64, len(g.Shared))
	for i, shared := range g.Shared {
		if !shared && in.Focus != summary.Unstable {
			continue
		}
		in.Compared++
		if shared {
			gains[i] = g.Gain(0, last, i)
			estimate.CountPair(&in.Pairs, gains[i])
		}
		if g.chosen(in.Focus, i, gains[i]) {
			cases = append(cases, i)
		}
	}
	in.Matching = len(cases)
	// Items were stored in the order of their file, which is how people know them.
	place := func(i int) (row store.Row) {
		for k, t := range g.tables {
			if s := g.Spans[k][i]; s.Present() {
				row = max(row, t.Rows[s.First].ItemRow)
			}
		}
		return row
	}
	// Looking up a place for each comparison would miss the cache every time.
	type ranked struct {
		gain  float64
		place store.Row
		i     int
	}
	order := make([]ranked, len(cases))
	for n, i := range cases {
		order[n] = ranked{gains[i], place(i), i}
		if in.Focus == summary.Won {
			order[n].gain = -gains[i]
		}
	}
	slices.SortFunc(order, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(a.gain, b.gain), cmp.Compare(a.place, b.place), a.i-b.i)
	})
	for n, r := range order {
		cases[n] = r.i
	}
	return cases
}

func (g *grid) chosen(focus summary.Focus, i int, gain float64) bool {
	switch focus {
	case summary.Won:
		return gain > estimate.Rounding
	case summary.Lost:
		return gain < -estimate.Rounding
	case summary.Unstable:
		return slices.ContainsFunc(g.Scores, func(scores []estimate.Score) bool { return unstable(scores[i]) })
	default:
		return slices.ContainsFunc(g.Scores, func(scores []estimate.Score) bool {
			spread := scores[i].Mean() - g.Scores[0][i].Mean()
			return max(spread, -spread) > estimate.Rounding
		})
	}
}

// readArm adds one arm's answers to the page's cases.
func (g *grid) readArm(ctx context.Context, st *store.Store, in *summary.Inspection, k int, list []int) error {
	t, value := g.tables[k], g.Values(g.tables[k])
	var rows []int32
	// places holds, for each of rows, the case and its answer.
	var places [][2]int
	for n, i := range list {
		s, shown := g.Scores[k][i], map[evidence.Outcome]bool{}
		for row := g.Spans[k][i].First; row < g.Spans[k][i].End; row++ {
			v, state := value(int(row))
			answer := summary.Answer{Arm: in.Arms[k].Name, Value: s.Mean(), Of: int(s.Known)}
			if g.IsRate() {
				answer.Outcome = evidence.PassIf(v == 1)
			}
			if state != estimate.Known || shown[answer.Outcome] {
				continue
			}
			shown[answer.Outcome] = true
			rows, places = append(rows, row), append(places, [2]int{n, len(in.Cases[n].Answers)})
			in.Cases[n].Answers = append(in.Cases[n].Answers, answer)
		}
	}
	if t.Run.Row == 0 {
		return nil
	}
	for c, err := range cases.Read(ctx, t, st, rows, "inspect") {
		if err != nil {
			return err
		}
		contrast := &in.Cases[places[0][0]]
		fillAnswer(&contrast.Answers[places[0][1]], &c, g.Criterion)
		places = places[1:]
		if contrast.Name == "" {
			contrast.Name, contrast.Input, contrast.Reference = c.Name, c.Item.Case.Input, c.Item.Reference
		}
	}
	return nil
}

func fillAnswer(a *summary.Answer, c *cases.Case, criterion string) {
	if c.Trace == nil {
		return
	}
	a.Output, a.Trace = new(c.Trace.Output()), c.TraceID
	for _, v := range c.Verdicts {
		switch {
		case v.Criterion == criterion && v.Outcome == a.Outcome:
			a.Reason = v.Reason
		case v.Criterion == criterion && v.Outcome.Decided():
			a.Reason = "by its label; the judge said " + v.Outcome.String()
		case criterion == evidence.All && v.Outcome == evidence.Fail && (a.Reason == "" || v.Violation):
			a.Reason = v.Criterion + ": " + cmp.Or(v.Reason, "FAIL")
		}
	}
}
