package label_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/stats"
)

func tokens(items []label.Item) (all []string) {
	for _, item := range items {
		all = append(all, item.Token)
	}
	slices.Sort(all)
	return all
}

func TestItemsHoldNothingOfTheJudgeOrTheArm(t *testing.T) {
	w := newWorkbench(t)
	run := w.eval("alpha", 40, usual)
	shown := string(evidence.Canonical(w.next(w.open(run), label.Request{By: ana, N: 40})))
	for _, secret := range []string{"alpha", run.Name, "first", "chance", "PASS", "FAIL", "stratum"} {
		if strings.Contains(shown, `"`+secret) {
			t.Errorf("a labeller is shown %q", secret)
		}
	}
	reads, err := w.store.TestReads(t.Context())
	if testenv.Check(t, err); reads[len(reads)-1].Purpose != "label" {
		t.Errorf("reads of the test split: %+v", reads)
	}
}

func TestLabellersShareTheWorkAcrossQueues(t *testing.T) {
	w := newWorkbench(t)
	run := w.eval("alpha", 90, usual)
	shared := w.open(run)
	var mu sync.Mutex
	var all []label.Item
	var labellers sync.WaitGroup
	for name, q := range map[string]*label.Queue{"ana": shared, "bo": shared, "cy": w.open(run)} {
		labellers.Go(func() {
			for by := (label.Labeller{Name: name}); ; {
				items, err := q.Next(t.Context(), label.Request{By: by})
				if err == nil && len(items) > 0 {
					err = label.Answer(t.Context(), w.store, by, items[0].Token, truth(items[0]), "")
				}
				if err != nil {
					t.Error(err)
				}
				if err != nil || len(items) == 0 {
					return
				}
				mu.Lock()
				all = append(all, items...)
				mu.Unlock()
			}
		})
	}
	labellers.Wait()
	if distinct := len(slices.Compact(tokens(all))); len(all) != 90 || distinct != 90 {
		t.Errorf("%d items were answered, %d of them distinct; want 90", len(all), distinct)
	}
	if rate := w.wantRate(run, estimate.OwnLabels, 90); rate.Corrected.Point < 0.6999 || rate.Corrected.Point > 0.7001 {
		t.Errorf("with every label the rate is %v", rate.Corrected)
	}
}

func TestReloadUndoAndMajority(t *testing.T) {
	w, ctx := newWorkbench(t), t.Context()
	run := w.eval("alpha", 1, usual)
	item := w.next(w.open(run), label.Request{By: ana})[0]
	q := w.open(run)
	if again := w.next(q, label.Request{By: ana}); len(again) != 1 || len(w.next(q, label.Request{By: bo})) != 0 {
		t.Fatal("an unanswered item should come back to its holder, and to nobody else")
	}
	want := func(outcome evidence.Outcome) {
		t.Helper()
		var got evidence.Outcome
		if sample := w.table(run).Criteria[0].Sample; sample != nil {
			got = sample.Labels[0]
		}
		if got != outcome {
			t.Fatalf("the label is %q, want %q", got, outcome)
		}
	}
	testenv.Check(t, label.Answer(ctx, w.store, ana, item.Token, evidence.Fail, "a slip"))
	want(evidence.Fail)
	testenv.Check(t, label.Undo(ctx, w.store, ana, item.Token))
	want(0)
	w.answer(ana, w.next(q, label.Request{By: ana}))
	want(evidence.Pass)
	testenv.Check(t, label.Answer(ctx, w.store, bo, w.next(q, label.Request{By: bo, Overlap: true})[0].Token, evidence.Fail, ""))
	want(evidence.Unknown)
	testenv.Check(t, label.Answer(ctx, w.store, label.Labeller{Name: "cy"}, item.Token, evidence.Fail, ""))
	want(evidence.Fail)
}

func TestSkippedItemsAreUnknownAndUnseenOnesLeftOut(t *testing.T) {
	w := newWorkbench(t)
	run := w.eval("alpha", 300, usual)
	q := w.open(run)
	w.next(q, label.Request{By: bo, N: 25}) // a slower colleague
	items, skipped := w.next(q, label.Request{By: ana, N: 100}), 0
	for _, item := range items {
		if truth(item) == evidence.Pass {
			w.answer(ana, []label.Item{item})
			continue
		}
		skipped++
		testenv.Check(t, label.Skip(t.Context(), w.store, ana, item.Token))
	}
	w.wantSample(run, 100, skipped)
	if rate := w.rate(run); !rate.Best().Contains(0.7) {
		t.Fatalf("labelling only the passes gave %v", rate.Best())
	}
	w.answer(ana, items)
	w.wantSample(run, 100, 0)
}

func TestSampleSurvivesARerunAJudgeAndGrowth(t *testing.T) {
	w := newWorkbench(t)
	run := w.eval("alpha", 200, usual)
	w.label(run, 60)
	first := w.wantRate(run, estimate.OwnLabels, 60)
	if again := w.wantRate(w.run("alpha"), estimate.OwnLabels, 60); *again.Corrected != *first.Corrected {
		t.Errorf("a rerun gave %v after %v", again.Corrected, first.Corrected)
	}
	w.write("assay.yaml", strings.Replace(config, "judge: first", "judge: second", 1))
	if rejudged := w.wantRate(w.run("alpha"), estimate.OwnLabels, 60); rejudged.Agreement.Confusion == first.Agreement.Confusion {
		t.Error("the labels do not measure the new judge")
	}
	grown := w.eval("alpha", 300, usual)
	before := w.wantRate(grown, estimate.OwnLabels, 60)
	w.label(grown, 30)
	after := w.wantRate(grown, estimate.OwnLabels, 90)
	if after.Corrected.Width() > 0.7*before.Corrected.Width() || !after.Corrected.Contains(0.7) {
		t.Errorf("labelling the new items took the rate from %v to %v", before.Corrected, after.Corrected)
	}
}

func TestSharedOutputsGiveAnotherArmNoEstimate(t *testing.T) {
	testenv.Long(t)
	w := newWorkbench(t)
	w.label(w.eval("alpha", 400, usual), 400)
	beta := w.eval("beta", 400, func(i int) row {
		if i%25 == 0 {
			return row{wording: " again"}
		}
		return usual(i)
	})
	w.wantRate(beta, estimate.Borrowed, 400)
	q := w.open(beta)
	sheet, err := q.Sheet(t.Context(), label.Request{N: 5})
	if testenv.Check(t, err); sheet.Progress.Free < 2*stats.MinLabels {
		t.Fatalf("only %d draws were answered for free", sheet.Progress.Free)
	}
	w.wantRate(beta, estimate.Borrowed, 400)
	w.answer(bo, sheet.Items)
	w.wantRate(beta, estimate.OwnLabels, sheet.Progress.Drawn)
}

func TestPeopleRedoWhatARuleLabelled(t *testing.T) {
	w := newWorkbench(t)
	run := w.eval("alpha", 200, usual)
	_, err := w.open(run).AnswerBy(t.Context(), label.Request{By: rule, N: 40}, byPrefix)
	if testenv.Check(t, err); w.wantRate(run, estimate.OwnLabels, 40).Labels.Source != evidence.ByRule {
		t.Error("a rule's labels are not named as such")
	}
	w.label(run, 40)
	if labels := w.wantRate(run, estimate.OwnLabels, 40).Labels; labels.Source != evidence.ByPerson || labels.Labeller != "ana" {
		t.Errorf("the labels are %+v", labels)
	}
}

func TestPairsCorrectAJudgeThatFavoursOneArm(t *testing.T) {
	w, ctx := newWorkbench(t), t.Context()
	alpha := w.eval("alpha", 600, usual)
	beta := w.eval("beta", 600, func(i int) row {
		r := usual(i)
		if i%3 > 0 {
			r.first, r.wording = true, ", I am sure"
		}
		return r
	})
	q, err := label.Open(ctx, sampling.NewStore(w.store, nil), label.Options{Run: alpha, Versus: &beta})
	testenv.Check(t, err)
	_, err = q.AnswerBy(ctx, label.Request{By: rule, N: 160}, byPrefix)
	testenv.Check(t, err)
	for _, tables := range [][2]*results.Table{{w.table(alpha), w.table(beta)}, {w.table(beta), w.table(alpha)}} {
		pairs, err := sampling.LabelledPairs(ctx, w.store, tables[0], tables[1], "correct")
		testenv.Check(t, err)
		comparison, err := stats.CompareCorrected(pairs.Sample, stats.DefaultAlpha)
		testenv.Check(t, err)
		if d := comparison.Difference; pairs.Labels.Count != 80 || pairs.Needed != 0 || d.N != 600 || d.Point != 0 || d.Width() > 0.15 {
			t.Errorf("%+v gave %v over %d pairs", pairs.Labels, d, d.N)
		}
	}
	w.wantRate(alpha, estimate.AsJudged, 0)

	// An odd sheet splits a pair, which must not cost any other.
	sheet, err := q.Sheet(ctx, label.Request{By: rule, N: 41})
	testenv.Check(t, err)
	w.answer(rule, sheet.Items)
	if progress, err := q.Progress(ctx, rule); err != nil || progress.Counted != 100 {
		t.Errorf("after 201 labels, %d pairs count: %v", progress.Counted, err)
	}
}

func BenchmarkNextOf100000(b *testing.B) {
	w := newWorkbench(b)
	q := w.open(w.eval("alpha", 100_000, usual))
	w.answer(ana, w.next(q, label.Request{By: ana}))
	for b.Loop() {
		items := w.next(q, label.Request{By: ana})
		b.StopTimer()
		w.answer(ana, items)
		b.StartTimer()
	}
}

func TestAJudgesExamplesStandOnlyForThemselves(t *testing.T) {
	w := newWorkbench(t)
	w.label(w.eval("alpha", 200, usual), 80)
	w.write("assay.yaml", strings.Replace(config, "judge: first", "judge: {model: m, examples: 4}", 1)+
		"models: {m: {provider: fake, script: [{verdict: PASS}]}}\n")
	table := w.table(w.run("alpha"))
	strata := sampling.CalibrationOf(table, table.Criteria[0]).Sample.Strata
	if !slices.Contains(strata, stats.Stratum{Verdict: stats.Pass, Size: 4, Labels: stats.Counts{Pass: 2, Fail: 2}}) {
		t.Errorf("the examples have no stratum of their own in %+v", strata)
	}
}
