package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// GroupDetail says in a few words what a group's arms were scored against, and on how many cases.
func GroupDetail(g *goal.Group) string {
	var against, cases, split string
	switch {
	case g.LabelSet != nil:
		against = "answers from " + answersMaker(*g.LabelSet)
	case g.Kind == goal.Gold:
		against = "the dataset's own answers"
	}
	if g.Cases > 0 {
		cases = Plural(g.Cases, "case")
	}
	if g.Split != "" {
		split = string(g.Split) + " split"
	}
	return phrases(against, cases, split, footing(g.Measure, estimate.LabelsUsed{Source: g.LabelledBy}))
}

// answersMaker names who or what made a label set.
func answersMaker(set evidence.LabelSet) string {
	if set.Author != "" {
		return "the arm " + set.Author
	}
	return "a " + string(set.Source)
}

// Standing says in words where an arm stands in its group, most important first.
func Standing(g *goal.Group, e *goal.Candidate) (words []Cell) {
	add := func(holds bool, text string, tone Tone) {
		if holds {
			words = append(words, Cell{text, tone})
		}
	}
	recommended := g.Recommended != nil && g.Recommended.Arm == e.Arm
	add(recommended, "recommended", Good)
	add(recommended && g.Recommended.OverturnedBy != nil, "not settled", Caution)
	add(g.Leader == e.Arm, "leader", Accent)
	add(e.Contender && !recommended && g.Leader != e.Arm, "contender", Plain)
	add(e.Retired != nil, "retired", Faint)
	add(len(e.Flags) > 0, "flagged", Caution)
	add(len(e.OverLimit) > 0, "over limit", Caution)
	add(len(e.OverLimit) == 0 && len(e.Unchecked) > 0, "limit unchecked", Caution)
	if guarded := e.NoWorse; guarded != nil && g.Leader == "" {
		add(guarded.Shown, "no worse", Good)
		add(guarded.Refuted, "worse", Bad)
		add(!guarded.Shown && !guarded.Refuted, "not shown no worse", Caution)
	}
	add(e.Baseline, "baseline", Accent)
	return words
}

// CandidateRank is [RankRange] for an arm of a group, which may have no rank.
func CandidateRank(e *goal.Candidate) string {
	if e.Rank == 0 {
		return None
	}
	return RankRange(compare.Standing{BestRank: e.BestRank, WorstRank: e.WorstRank})
}

// GroupRemarks says why arms are out of the running, and what more cases could change.
func GroupRemarks(goal *project.Goal, g *goal.Group) (remarks []Remark) {
	var reasons []string
	arms := map[string][]string{}
	because := func(arm, reason string) {
		if arms[reason] == nil {
			reasons = append(reasons, reason)
		}
		arms[reason] = append(arms[reason], arm)
	}
	limit := func(axis string) string {
		spec, _ := goal.Axes.Get(axis)
		return spec.Limit
	}
	for _, e := range g.Arms {
		remarks = append(remarks, redoneRemarks(e.Arm, e.Redone)...)
		for _, flag := range e.Flags {
			because(e.Arm, flag.Why)
		}
		if e.Corrected != nil && e.Corrected.Verdict != e.AgainstLeader.Verdict {
			because(e.Arm, fmt.Sprintf("is %s against %s once labels correct the judge", e.Corrected.Verdict, g.Leader))
		}
		for _, axis := range e.OverLimit {
			because(e.Arm, fmt.Sprintf("is past the limit of %s on %s", limit(axis), axis))
		}
		for _, axis := range e.Unchecked {
			because(e.Arm, fmt.Sprintf("has no value of %s to hold to the limit of %s", axis, limit(axis)))
		}
	}
	for _, reason := range reasons {
		who := arms[reason][0]
		if len(arms[reason]) > 1 {
			who = "Each of " + someNames(arms[reason])
		}
		remarks = append(remarks, Remark{Text: who + " " + reason + "."})
	}
	if g.Recommended != nil && len(g.Recommended.Unsettled) > 0 {
		remarks = append(remarks, Remark{Text: unsettled(g.Recommended.Unsettled, sampleSize{g.Cases, g.Clusters})})
		if slices.ContainsFunc(g.Recommended.Unsettled, needsCases) {
			remarks = append(remarks, lookOnce())
		}
	}
	for _, note := range g.Notes {
		remarks = append(remarks, Remark{Tone: Caution, Text: note})
	}
	if g.Next != nil {
		remarks = append(remarks, Remark{Text: "They can be ranked after this", Advice: notice.Advice{Format: "%s", Args: []any{*g.Next}}})
	}
	return remarks
}

func needsCases(u goal.Unsettled) bool { return u.MoreNeeded > 0 }

func unsettled(arms []goal.Unsettled, size sampleSize) string {
	named := make([]string, len(arms))
	for i, u := range arms {
		named[i] = u.Arm
		if u.MoreNeeded > 0 {
			named[i] += " (about " + size.more(u.MoreNeeded) + " would tell)"
		}
	}
	return "Cheaper, and shown neither to be good enough nor to fall short: " + someNames(named) + "."
}

// Trade is one axis of the recommended arm, against the baseline.
type Trade struct {
	Axis, Value, Limits string
	// Change is empty without a baseline to set it against.
	Change string
	Tone   Tone
}

// Trades gives the quality, cost and speed of a group's recommended arm, where they are known.
func Trades(g *goal.Group) []Trade {
	e, base := g.Candidate(g.Recommended.Arm), g.Recommended.AgainstBaseline
	compared := base != nil && base.Run != e.Run
	trade := func(axis, figure string) Trade {
		value, limits, _ := strings.Cut(figure, " (")
		return Trade{Axis: axis, Value: value, Limits: strings.TrimSuffix(limits, ")")}
	}
	trades := []Trade{trade(MeasureTitle(g.Measure), levelWithLimits(g.Measure, e.Mean))}
	if compared && base.Result != nil {
		trades[0].Change, trades[0].Tone = differenceInWords(g.Measure, base.Result.Difference)+" against the baseline", VerdictCell(base.Result.Verdict).Tone
	}
	var before compare.Axes
	if compared {
		before = base.Axes
	}
	add := func(axis string, now, was *stats.Estimate, write func(float64) string) {
		if now == nil {
			return
		}
		t := trade(axis, axisFigure(now, write).String())
		if was != nil {
			t.Change = change(now.Point, was.Point) + " the baseline's " + write(was.Point)
		}
		trades = append(trades, t)
	}
	add("cost per item", e.CostUSD, before.CostUSD, Money)
	add("latency p95", e.LatencyP95MS, before.LatencyP95MS, Duration)
	return trades
}

// MeasureTitle names a measure whose figure stands alone, with a warning if it takes a judge's word.
func MeasureTitle(measure estimate.Subject) string {
	if measure.Basis == estimate.AsJudged {
		return measure.Name() + ", as judged"
	}
	return measure.Name()
}

func change(now, was float64) string {
	switch {
	case now == was || was > 0 && prose.WholePercent(now/was) == "100%":
		return "level with"
	case was == 0:
		return "above"
	case now < was:
		return prose.WholePercent(1-now/was) + " below"
	case now >= 2*was:
		return fmt.Sprintf("%.1f times", now/was)
	}
	return prose.WholePercent(now/was-1) + " above"
}

func drawTrades(p *Page, g *goal.Group) {
	trades, width := Trades(g), 0
	for _, t := range trades {
		width = max(width, Width(t.Axis))
	}
	for _, t := range trades {
		if t.Limits != "" {
			t.Value += " (" + t.Limits + ")"
		}
		p.Field(Cell{t.Axis, Faint}, width, phrases(t.Value, t.Change))
	}
}

// drawGroup draws a group's arms under the heading that the caller gave it.
// Tested adds each arm's test against the leader.
func drawGroup(p *Page, goal *project.Goal, g *goal.Group, tested bool) {
	table := Table{Columns: []Column{armColumn, {Title: g.Measure.Name()}, {Title: "rank"}, {Title: "against " + Truncate(g.Leader, 16)}, {Title: "standing"}}}
	for i := range g.Arms {
		e := &g.Arms[i]
		var rank, against string
		if g.Leader != "" {
			rank = CandidateRank(e)
		}
		words := Standing(g, e)
		if pair := e.AgainstLeader; pair != nil && tested {
			against = Difference(g.Measure, pair.Difference)
			if pair.Verdict != stats.Inconclusive {
				words = append(words, VerdictCell(pair.Verdict))
			}
		}
		table.Add(append(Cells(e.Arm, levelWithLimits(g.Measure, e.Mean), rank, against), joinCells(words))...)
	}
	p.Table(table)
	drawWeights(p, goal, g)
	if p.Gap(); g.Recommended != nil {
		p.Note(Plain, "%s is recommended. %s", g.Recommended.Arm, strings.Join(g.Recommended.Reasons, " "))
	}
	for _, remark := range GroupRemarks(goal, g) {
		p.Note(remark.Tone, "%s", remark.Text)
	}
}

func joinCells(cells []Cell) (joined Cell) {
	for _, cell := range slices.Backward(cells) {
		joined = Cell{phrases(cell.Text, joined.Text), cell.Tone}
	}
	return joined
}

// Weights gives the titles of what a group's arms are weighed on beside quality,
// and each arm's values. What no arm has a value of is left out.
func Weights(chosen *project.Goal, g *goal.Group) (titles []string, values [][]Figure) {
	values = make([][]Figure, len(g.Arms))
	column := func(title string, of func(*goal.Candidate) Figure) {
		cells := make([]Figure, len(g.Arms))
		for i := range g.Arms {
			cells[i] = of(&g.Arms[i])
		}
		if slices.ContainsFunc(cells, func(cell Figure) bool { return cell.Point != None }) {
			titles = append(titles, title)
			for i, cell := range cells {
				values[i] = append(values[i], cell)
			}
		}
	}
	// Intervals go with the figures that decide.
	point := func(e *stats.Estimate, write func(float64) string) Figure {
		return Figure{Point: axisFigure(e, write).Point}
	}
	column("cost per item", func(e *goal.Candidate) Figure { return axisFigure(e.CostUSD, Money) })
	column("tokens", func(e *goal.Candidate) Figure { return point(e.Tokens, Number) })
	column("latency p50", func(e *goal.Candidate) Figure { return point(e.LatencyP50MS, Duration) })
	column("latency p95", func(e *goal.Candidate) Figure { return axisFigure(e.LatencyP95MS, Duration) })
	for k, name := range goal.OtherMeasures(chosen) {
		column(name, func(e *goal.Candidate) Figure {
			if reading := e.Readings[k]; reading.Mean != nil {
				return LevelFigure(reading.Subject, *reading.Mean)
			}
			return Figure{Point: None}
		})
	}
	return titles, values
}

// axisFigure leaves out limits that would read the same as each other.
func axisFigure(e *stats.Estimate, write func(float64) string) Figure {
	switch {
	case e == nil:
		return Figure{Point: None}
	case write(e.Low) == write(e.High):
		return Figure{Point: write(e.Point)}
	}
	return IntervalFigure(*e, write)
}

func drawWeights(p *Page, goal *project.Goal, g *goal.Group) {
	titles, values := Weights(goal, g)
	if len(titles) == 0 {
		return
	}
	table := Table{Columns: []Column{armColumn}}
	for _, title := range titles {
		table.Columns = append(table.Columns, Column{Title: strings.TrimPrefix(title, "latency ")})
	}
	for i, e := range g.Arms {
		row := Cells(e.Arm)
		for _, value := range values[i] {
			row = append(row, Cell{Text: value.String()})
		}
		table.Add(row...)
	}
	p.Gap()
	p.Table(table)
}
