package view

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// RankRange writes the ranks that an arm may truly have, as in "2–5".
func RankRange(s compare.Standing) string {
	if s.BestRank == s.WorstRank {
		return strconv.Itoa(s.BestRank)
	}
	return fmt.Sprintf("%d–%d", s.BestRank, s.WorstRank)
}

// meanTitle heads the arms' means.
func meanTitle(r *compare.Ranking) string {
	if judgedMeans(r) {
		return r.Name() + ", as judged"
	}
	return r.Name()
}

// judgedMeans reports whether labels place arms whose rates are still the judge's.
func judgedMeans(r *compare.Ranking) bool {
	return r.LabelledBy != "" && !estimate.Subject{Basis: r.MeanBasis}.ByLabels()
}

// Leaderboard draws the arms in order, with their cost and speed. Scope holds the
// arguments that narrowed the cases, which the suggested commands repeat.
func Leaderboard(p *Page, r *compare.Ranking, scope []notice.Argument) {
	if r.Check() != nil {
		drawUnranked(p, r, scope)
		return
	}
	p.Lead("%s", RankingHeadline(r))
	table := Table{Columns: []Column{{Title: "#", Right: true}, armColumn, {Title: meanTitle(r), Shrinks: !r.IsRate()}, {Title: "rank"}}}
	bars := make([]Bar, len(r.Arms))
	for k, s := range r.Arms {
		table.Add(Cell{strconv.Itoa(s.Rank), Faint}, contenderCell(s), Cell{Text: levelWithLimits(r.Subject, s.Mean)}, Cell{Text: RankRange(s)})
		bars[k].Estimate = s.Mean
	}
	p.Heading("Leaderboard", rankingDetail(r))
	p.Plot(table, levelPlot(r.Subject, bars))
	p.Remarks(LeaderboardRemarks(r)...)
	drawAxes(p, r)
	p.Next(rankingSteps(r, scope, notice.FamilyTest, "each arm against the leader")...)
}

// Family draws each arm against the leader, and which arms beat which.
func Family(p *Page, r *compare.Ranking, scope []notice.Argument) {
	if r.Check() != nil {
		drawUnranked(p, r, scope)
		return
	}
	leader, worse := r.Arms[0], len(r.Arms)-1-len(contenders(r))-len(r.Unconfirmed())
	if len(r.Arms) > 2 {
		p.Lead("%s leads on %s, and is shown to beat %d of the %d other arms.", leader.Name, spoken(r.Subject), worse, len(r.Arms)-1)
	} else {
		p.Lead("%s", RankingHeadline(r))
	}
	if len(r.Arms) == 1 {
		return
	}
	table := Table{Columns: []Column{armColumn, {Title: "difference"}, {Title: "p", Right: true}, {Title: "verdict"}}}
	var differences []stats.Estimate
	for _, s := range r.Arms[1:] {
		pair := s.AgainstLeader
		table.Add(append(Cells(s.Name, Difference(r.Subject, pair.Difference), PValue(pair.PValue)), VerdictCell(pair.Verdict))...)
		differences = append(differences, pair.Difference)
	}
	p.Heading("Against "+leader.Name, phrases(leaderLevel(r), rankingDetail(r)))
	p.Plot(table, differencePlot(r.Subject, differences))
	if len(r.Pairs) > 1 {
		p.Note(Faint, "Intervals and p-values allow for all %s, because the leader was picked from the same cases.", Plural(len(r.Pairs), "pair"))
	}
	p.Remarks(rankingRemarks(r)...)
	drawAllPairs(p, r)
	p.Next(rankingSteps(r, scope, notice.RankStability, "how many more cases would settle it")...)
}

// drawAllPairs draws a matrix, if it says more than the leader's row and fits.
func drawAllPairs(p *Page, r *compare.Ranking) {
	const most = 14
	if len(r.Arms) < 3 || len(r.Arms) > most {
		return
	}
	table, places := Table{Columns: []Column{{Right: true}, armColumn}}, map[string]int{}
	for k, s := range r.Arms {
		table.Columns, places[s.Name] = append(table.Columns, Column{Title: strconv.Itoa(k + 1), Right: true}), k
		row := slices.Repeat([]Cell{{"·", Faint}}, len(r.Arms))
		row[k] = Cell{}
		table.Add(append([]Cell{{strconv.Itoa(k + 1), Faint}, {Text: s.Name}}, row...)...)
	}
	for _, pair := range r.Pairs {
		a, b := places[pair.A], places[pair.B]
		if pair.Verdict == stats.Better {
			a, b = b, a
		}
		if pair.Verdict != stats.Inconclusive {
			table.Rows[a][b+2], table.Rows[b][a+2] = Cell{"+", Good}, Cell{"-", Bad}
		}
	}
	p.Heading("All pairs", "+ the row beats the column, - it is beaten, · not shown")
	p.Table(table)
}

// Stability draws how far the ranking can be relied on.
func Stability(p *Page, r *compare.Ranking, scope []notice.Argument) {
	if r.Check() != nil {
		drawUnranked(p, r, scope)
		return
	}
	leader := r.Arms[0]
	if r.Settled {
		p.Lead("The leader is settled: %s beats every other arm on %s.", leader.Name, spoken(r.Subject))
	} else {
		p.Lead("The leader is not settled: %s is ahead on %s, but %s.", leader.Name, spoken(r.Subject), doubt(r))
	}
	size := sampleSize{r.Cases, r.Clusters}
	table := Table{Columns: []Column{armColumn, {Title: meanTitle(r)}, {Title: "rank"}, {Title: "came first", Right: true}, {Title: "more " + size.unit() + "s", Right: true}}}
	for _, s := range r.Arms {
		first, more := "", ""
		if s.FirstShare != nil {
			first = prose.WholePercent(*s.FirstShare)
		}
		if s.AgainstLeader != nil && s.AgainstLeader.MoreNeeded > 0 {
			more = Count(size.inUnits(s.AgainstLeader.MoreNeeded))
		}
		table.Add(append([]Cell{contenderCell(s)}, Cells(levelWithLimits(r.Subject, s.Mean), RankRange(s), first, more)...)...)
	}
	p.Heading("Stability", rankingDetail(r))
	p.Table(table)
	if leader.FirstShare != nil {
		p.Note(Faint, "\"Came first\" is a share of resamples of these cases, not the chance of being best: of two equal arms, one often reaches 80%%.")
	}
	if !r.Settled && r.Arms[1].AgainstLeader.MoreNeeded > 0 {
		p.Note(Faint, "%s\"More %ss\" is roughly what would tell the arm from the leader: for %s, if they are %s apart.",
			size.limit(), size.unit(), r.Arms[1].Name, gap(r.Subject, r.Arms[1].AgainstLeader.Detects))
		p.Remarks(lookOnce())
	}
	p.Remarks(rankingRemarks(r)...)
	p.Next(rankingSteps(r, scope, notice.Leaderboard, "weigh cost and speed too")...)
}

// contenders names the arms that are not shown to be worse than the leader.
func contenders(r *compare.Ranking) (names []string) {
	for _, s := range r.Arms[1:] {
		if s.AgainstLeader.Verdict != stats.Worse {
			names = append(names, s.Name)
		}
	}
	return names
}

// doubt says why the leader is not settled.
func doubt(r *compare.Ranking) string {
	if names := contenders(r); names != nil {
		return someNames(names) + " may be as good"
	}
	return "beats " + someNames(r.Unconfirmed()) + " only as judged"
}

// leaderLevel is empty where the leader's rate is not what placed it.
func leaderLevel(r *compare.Ranking) string {
	if judgedMeans(r) {
		return ""
	}
	return levelWithLimits(r.Subject, r.Arms[0].Mean)
}

func someNames(names []string) string { return prose.Some(names, 3) }

func contenderCell(s compare.Standing) Cell {
	if s.BestRank == 1 {
		return Cell{s.Name, Strong}
	}
	return Cell{Text: s.Name}
}

// RankingHeadline says which arm leads, and whether that is settled. While a run is
// incomplete it names no leader.
func RankingHeadline(r *compare.Ranking) string {
	if r.Check() != nil {
		return unrankedHeadline(r)
	}
	leader := r.Arms[0]
	at := spoken(r.Subject)
	if level := leaderLevel(r); level != "" {
		at += " with " + level
	}
	switch {
	case len(r.Arms) == 1:
		return fmt.Sprintf("%s is the only arm to rank on %s.", leader.Name, at)
	case r.Settled && len(r.Arms) == 2:
		return fmt.Sprintf("%s leads on %s, and beats %s.", leader.Name, at, r.Arms[1].Name)
	case r.Settled:
		return fmt.Sprintf("%s leads on %s, and beats every other arm.", leader.Name, at)
	default:
		return fmt.Sprintf("%s leads on %s, but %s.", leader.Name, at, doubt(r))
	}
}

func rankingDetail(r *compare.Ranking) string {
	if r.LabelledBy != "" && !r.ByLabels() {
		return phrases(Plural(r.Cases, "case"), "partly by labels from "+estimate.LabelsUsed{Source: r.LabelledBy}.Maker())
	}
	return phrases(Plural(r.Cases, "case"), footing(r.Subject, estimate.LabelsUsed{Source: r.LabelledBy}))
}

func levelPlot(s estimate.Subject, bars []Bar) Plot {
	if s.IsRate() {
		return RatePlot(bars)
	}
	plot := Plot{Least: math.Inf(1), Most: math.Inf(-1), Label: InUnit(s.Unit), Bars: bars}
	for _, bar := range bars {
		for _, x := range [...]float64{bar.Estimate.Low, bar.Estimate.Point, bar.Estimate.High} {
			if !math.IsInf(x, 0) {
				plot.Least, plot.Most = min(plot.Least, x), max(plot.Most, x)
			}
		}
	}
	return plot
}

// LeaderboardRemarks lists what to bear in mind beside a leaderboard.
func LeaderboardRemarks(r *compare.Ranking) []Remark {
	legend := Remark{Tone: Faint, Text: "An arm's rank is a range, because arms that are close may be in either order."}
	return append([]Remark{legend}, rankingRemarks(r)...)
}

func rankingRemarks(r *compare.Ranking) (remarks []Remark) {
	add := func(remark Remark) { remarks = append(remarks, remark) }
	for _, s := range r.Arms {
		remarks = append(remarks, sideRemarks(s.Side)...)
	}
	if judgedMeans(r) {
		add(Remark{Text: "The rates are the judge's, but the order is corrected wherever a pair of arms has labels."})
	}
	switch names := r.Unconfirmed(); {
	case r.CorrectedParts != nil:
		add(remarkf(Caution, "Labels correct %s, but not the combination, so this settles nothing.", prose.List(r.CorrectedParts)).
			advise("Rank with %s %s.", notice.Measure, r.CorrectedParts[0]))
	case names != nil:
		draw := notice.LabelsDraw.With(notice.Arm, r.Arms[0].Name).With(notice.Versus, names[0]).With(notice.Criterion, r.Criterion)
		add(remarkf(Caution, "No labels bear out the lead over %s.", someNames(names)).advise("To draw some: %s", draw.With(notice.Out, "pairs.csv")))
	}
	if names := r.Overturning(); names != nil {
		add(remarkf(Caution, "UNKNOWN verdicts or labels could overturn the lead over %s.", someNames(names)))
	}
	if r.Contradicted() {
		add(remarkf(Caution, "Some arms' own labels contradict the other evidence on the order, so their rates are by those labels. Label pairs to settle it."))
	}
	if r.LabellersDiffer() {
		add(remarkf(Caution, "Some arms had different labellers, whose labels cannot settle the order between them. %s", sameLabellers))
	}
	for _, side := range r.Unranked {
		add(remarkf(Caution, "%s is not ranked: it has no value of %s.", side.Name, r.Name()))
	}
	if r.LeftOut > 0 {
		tone := Plain
		if r.LeftOut > r.Cases/10 {
			tone = Caution
		}
		add(remarkf(tone, "Left out: %s on which some arm has no value.", Plural(r.LeftOut, "case")))
	}
	if r.Clusters < stats.FewClusters {
		add(remarkf(Caution, "With only %s the ranking says little.", sampleSize{r.Cases, r.Clusters}.independent()))
	}
	return remarks
}

func drawAxes(p *Page, r *compare.Ranking) {
	table := Table{Columns: []Column{armColumn, {Title: "mean cost"}, {Title: "latency p95"}, {Title: "Pareto"}}}
	costed := slices.ContainsFunc(r.Arms, func(s compare.Standing) bool { return s.CostUSD != nil })
	timed := slices.ContainsFunc(r.Arms, func(s compare.Standing) bool { return s.LatencyP95MS != nil })
	if !costed && !timed {
		return
	}
	axis := func(e *stats.Estimate, write func(float64) string, shown bool) Cell {
		switch {
		case e != nil:
			return Cell{Text: Interval(*e, write)}
		case shown:
			return Cell{"unknown", Faint}
		}
		return Cell{}
	}
	for _, s := range r.Arms {
		var front Cell
		if s.Pareto {
			front = Cell{"front", Good}
		}
		table.Add(Cell{Text: s.Name}, axis(s.CostUSD, Money, costed), axis(s.LatencyP95MS, Duration, timed), front)
	}
	p.Heading("Cost and speed", "of the application, for one trace")
	p.Table(table)
	p.Note(Faint, "An arm is on the front if no other is at once as good, as cheap and as fast.")
}

// rankingSteps suggests the closest contest, and then another view of the ranking.
func rankingSteps(r *compare.Ranking, scope []notice.Argument, other notice.Operation, why string) []Step {
	if len(r.Arms) == 1 {
		return []Step{Suggest(notice.Report.On(r.Arms[0].Run), "see its rates")}
	}
	return []Step{
		Suggest(measuring(r.Subject, scope, notice.Inspect.On(r.Arms[1].Name, r.Arms[0].Name)), "where the top two differ"),
		Suggest(measuring(r.Subject, scope, other.On()), why),
	}
}
