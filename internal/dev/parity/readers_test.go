package parity_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/dev/scratch"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

var projects = flag.Int("projects", len(labellings), "how many random projects the readers must agree on")

// rareProjects are the seeds of projects where duplicates, crashes and UNKNOWNs meet labelled pairs.
var rareProjects = []int{16, 29, 39, 73}

// TestReadersAgreeOnRandomProjects asks for each figure in every way that there is.
func TestReadersAgreeOnRandomProjects(t *testing.T) {
	seeds := slices.Clone(rareProjects)
	for seed := range *projects {
		if !slices.Contains(rareProjects, seed) {
			seeds = append(seeds, seed)
		}
	}
	for _, seed := range seeds {
		labelling := labellings[seed%len(labellings)]
		t.Run(fmt.Sprint(seed, " ", labelling.name), func(t *testing.T) {
			t.Parallel()
			p := newRandomProject(t, uint64(seed))
			t.Logf("%+v", p.features)
			// The pages' App now keeps results that the labels will outdate.
			testenv.Must(p.Overview(t.Context()))
			testenv.Must(p.Rank(t.Context(), comparing(app.Selection{}, arms...)))
			p.label(t, labelling.sheets)

			r := readers{
				t: t, project: p, command: app.New(app.Options{Dir: p.Dir}),
				reports: map[string]*summary.CriterionReport{}, comparisons: map[string]estimate.Result{},
			}
			defer func() { testenv.Check(t, r.command.Close()) }()
			for _, part := range []app.Selection{{}, {Split: "dev"}, {Tags: []string{tag}}} {
				r.part = part
				r.checkRates()
				r.checkDifference()
				r.checkLeaderboard()
			}
			r.part = app.Selection{}
			r.checkOverview()
			r.checkSlices()
			r.checkGoal()
			r.checkGate()
			r.part = app.Selection{Tags: []string{tag}}
			r.checkGate()
		})
	}
}

// readers asks about one part of a project's cases.
type readers struct {
	t *testing.T
	// project answers as the pages do, and command keeps nothing between questions.
	project *randomProject
	command *app.App
	part    app.Selection
	// reports and comparisons have the command's answers so far, by request.
	reports     map[string]*summary.CriterionReport
	comparisons map[string]estimate.Result
}

func comparing(part app.Selection, names ...string) app.Comparing {
	part.Names = names
	return app.Comparing{Selection: part, Measures: []string{criterion}}
}

func (r readers) report(name string) *summary.CriterionReport {
	request := comparing(r.part, name).Selection
	key := fmt.Sprint(request)
	if _, asked := r.reports[key]; !asked {
		r.reports[key] = testenv.Must(r.command.Report(r.t.Context(), request)).Runs[0].Criterion(criterion)
	}
	return r.reports[key]
}

func (r readers) compare(request app.Comparing) estimate.Result {
	key := fmt.Sprint(request)
	if _, asked := r.comparisons[key]; !asked {
		r.comparisons[key] = testenv.Must(r.command.Compare(r.t.Context(), app.CompareRequest{Comparing: request})).Criteria[0]
	}
	return r.comparisons[key]
}

func (r readers) compareAsJudged() estimate.Result {
	request := comparing(r.part, arms...)
	request.AsJudged = true
	return r.compare(request)
}

func (r readers) fail(what string, got, want any) {
	r.t.Helper()
	r.t.Errorf("split %q, tags %v: %s is %v, want %v", r.part.Split, r.part.Tags, what, got, want)
}

// within fails unless two estimates are both absent, or have the same point and limits.
func (r readers) within(tolerance float64, what string, got, want *stats.Estimate) {
	r.t.Helper()
	figures := func(e *stats.Estimate) []float64 {
		if e == nil || !e.Defined() {
			return nil
		}
		return []float64{e.Point, e.Low, e.High}
	}
	if !slices.EqualFunc(figures(got), figures(want), func(x, y float64) bool { return math.Abs(x-y) <= tolerance }) {
		r.fail(what, fmt.Sprintf("%.4f", figures(got)), fmt.Sprintf("%.4f", figures(want)))
	}
}

const rounding = 1e-9

func (r readers) same(what string, got, want *stats.Estimate) {
	r.t.Helper()
	r.within(rounding, what, got, want)
}

func (r readers) sameRate(what string, got, want *summary.CriterionReport) {
	r.t.Helper()
	r.same(what+" as judged", &got.Judged, &want.Judged)
	r.same(what+" corrected", got.Corrected, want.Corrected)
	if got.Basis != want.Basis {
		r.fail("the basis of "+what, got.Basis, want.Basis)
	}
}

func (r readers) sameTest(what string, got, want estimate.Test) {
	r.t.Helper()
	r.same(what, &got.Difference, &want.Difference)
	if got.Verdict != want.Verdict {
		r.fail("the verdict of "+what, got.Verdict, want.Verdict)
	}
}

// reversed returns the test of A against B.
func reversed(test estimate.Test) estimate.Test {
	d := &test.Difference
	d.Point, d.Low, d.High = -d.Point, -d.High, -d.Low
	switch test.Verdict {
	case stats.Better:
		test.Verdict = stats.Worse
	case stats.Worse:
		test.Verdict = stats.Better
	default:
	}
	return test
}

// newAgainstOld returns a ranked pair's test, whichever arm leads.
func newAgainstOld(pair compare.ArmPair) estimate.Test {
	if pair.A == "new" {
		return reversed(pair.Test)
	}
	return pair.Test
}

func (r readers) checkRates() {
	for _, arm := range arms {
		page := testenv.Must(r.project.RunDetail(r.t.Context(), app.RunRequest{Name: arm, Split: r.part.Split, Tags: r.part.Tags}))
		r.sameRate("the page's rate of "+arm, page.Report.Criterion(criterion), r.report(arm))
	}
	r.sameRate("the baseline's rate", r.report("baseline"), r.report("old"))
}

func (r readers) checkOverview() {
	overview := testenv.Must(r.project.Overview(r.t.Context())).Evaluations[0].Runs
	for _, run := range overview {
		r.sameRate("the overview's rate of "+run.Arm, run.Criterion(criterion), r.report(run.Arm))
	}
	if len(overview) != len(arms) {
		r.fail("the number of runs in the overview", len(overview), len(arms))
	}
}

// checkSlices holds a tag's line in a whole result to the result for that tag alone.
func (r readers) checkSlices() {
	tagged := r
	tagged.part.Tags = []string{tag}
	for _, arm := range arms {
		all, want := r.report(arm).Slices, tagged.report(arm)
		slice := all[slices.IndexFunc(all, func(s summary.Slice) bool { return s.Tag == tag })]
		r.same("the judged slice of "+arm, &slice.Judged, &want.Judged)
		r.same("the corrected slice of "+arm, slice.Corrected, want.Corrected)
	}
	// The slices are a family, which widens their intervals.
	all := r.compareAsJudged().Slices
	got := all[slices.IndexFunc(all, func(s estimate.Slice) bool { return s.Tag == tag })]
	if want := tagged.compareAsJudged(); math.Abs(got.Difference.Point-want.Difference.Point) > rounding || got.Pairs != want.Pairs {
		r.fail("the slice's difference", got, want)
	}
}

func (r readers) checkDifference() {
	ctx, request := r.t.Context(), comparing(r.part, arms...)
	want := r.compare(request)
	r.sameTest("the page's difference", testenv.Must(r.project.Compare(ctx, app.CompareRequest{Comparing: request})).Criteria[0].Test, want.Test)
	r.sameTest("the pair test", testenv.Must(r.command.PairTest(ctx, request)).Criteria[0].Test, want.Test)
	r.sameTest("the difference from the baseline", r.compare(comparing(r.part, "baseline", "new")).Test, want.Test)
	r.sameTest("the difference the other way round", reversed(r.compare(comparing(r.part, "new", "old")).Test), want.Test)

	old, candidate, judged := r.report("old"), r.report("new"), r.compareAsJudged()
	if want.CorrectedA != nil {
		r.same("compare's corrected rate of old", want.CorrectedA, old.Corrected)
		r.same("compare's corrected rate of new", want.CorrectedB, candidate.Corrected)
	}
	if want.Judged != nil {
		r.sameTest("the judge's test beside the corrected one", *want.Judged, judged.Test)
	}
	// A comparison leaves out a case that either arm has no verdict on, and a report does not.
	if old.Verdicts.Unknown+candidate.Verdicts.Unknown == 0 {
		r.same("compare's judged rate of old", &judged.A, &old.Judged)
		r.same("compare's judged rate of new", &judged.B, &candidate.Judged)
	}
	if gap := judged.B.Point - judged.A.Point; math.Abs(judged.Difference.Point-gap) > rounding {
		r.fail("the judged difference", judged.Difference.Point, gap)
	}
}

func (r readers) checkLeaderboard() {
	request := comparing(r.part, arms...)
	want := r.compare(request)
	for reader, a := range map[string]*app.App{"the leaderboard's ": r.command, "the ranking page's ": r.project.App} {
		ranking := testenv.Must(a.Rank(r.t.Context(), request))
		r.sameTest(reader+"difference", newAgainstOld(ranking.Pairs[0]), want.Test)
		if ranking.Settled && want.Verdict == stats.Inconclusive {
			r.fail(reader+"leader", "settled", want.Verdict)
		}
		for _, arm := range ranking.Arms {
			compared := map[string]*stats.Estimate{"old": &want.A, "new": &want.B}[arm.Arm]
			// Where labels stand in for all verdicts, a ranking and a comparison go by the
			// labels that decide, while a report's point also imputes the others.
			standIn := want.Basis == estimate.OwnLabels && !want.Sampled()
			if ranking.MeanBasis == estimate.AsJudged || standIn {
				r.same(reader+"rate of "+arm.Arm, &arm.Mean, compared)
			}
			if ranking.MeanBasis != estimate.AsJudged && (!standIn || !r.project.leavesLabelsOpen()) {
				r.same(reader+"corrected rate of "+arm.Arm, &arm.Mean, r.report(arm.Arm).Corrected)
			}
		}
	}
}

func (r readers) checkGoal() {
	ctx := r.t.Context()
	ranking := testenv.Must(r.command.Rank(ctx, comparing(r.part, arms...)))
	for reader, a := range map[string]*app.App{"the goal's ": r.command, "the goal page's ": r.project.App} {
		group := testenv.Must(a.Goals(ctx, app.GoalsRequest{Goal: scratch.Goal})).Goals[0].Answers[0].Groups[0]
		for _, want := range ranking.Arms {
			got := group.Candidate(want.Arm)
			r.same(reader+"rate of "+want.Arm, &got.Mean, &want.Mean)
			if got.Rank != want.Rank || got.BestRank != want.BestRank || got.WorstRank != want.WorstRank {
				r.fail(reader+"ranks of "+want.Arm, []int{got.Rank, got.BestRank, got.WorstRank}, []int{want.Rank, want.BestRank, want.WorstRank})
			}
			if got.AgainstLeader != nil {
				r.sameTest(reader+"difference", newAgainstOld(*got.AgainstLeader), newAgainstOld(ranking.Pairs[0]))
			}
		}
	}
}
