package report

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/dev/testrun"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/stats"
)

// lenient is a judge that passes 80% where the labels say 62%.
var lenient = []testrun.Batch{
	{N: 120, Verdict: testrun.Pass}, {N: 30, Verdict: testrun.Pass, Label: testrun.Pass}, {N: 10, Verdict: testrun.Pass, Label: testrun.Fail},
	{N: 30, Verdict: testrun.Fail}, {N: 1, Verdict: testrun.Fail, Label: testrun.Pass}, {N: 9, Verdict: testrun.Fail, Label: testrun.Fail},
}

// useless is a judge whose verdicts say nothing of the labels.
var useless = []testrun.Batch{
	{N: 100, Verdict: testrun.Pass}, {N: 10, Verdict: testrun.Pass, Label: testrun.Pass}, {N: 10, Verdict: testrun.Pass, Label: testrun.Fail},
	{N: 10, Verdict: testrun.Fail, Label: testrun.Pass}, {N: 10, Verdict: testrun.Fail, Label: testrun.Fail},
}

func TestRateFromOwnRun(t *testing.T) {
	check, unjudged := testrun.Judged("correct", ""), testrun.Judged("correct", evidence.Random)
	check.Exact, unjudged.Judge = true, ""
	labelledCheck := testrun.Judged("correct", evidence.Random)
	labelledCheck.Exact = true
	random := testrun.Judged("correct", evidence.Random)
	for name, tc := range map[string]struct {
		criterion evidence.GradedCriterion
		estimator string
		rows      []testrun.Batch
		basis     estimate.Basis
		method    stats.Method // empty for no correction
		point     float64
		note      string
	}{
		"own labels":   {random, "auto", lenient, estimate.OwnLabels, stats.MethodStratified, 0.62, ""},
		"ppi":          {random, "ppi", lenient, estimate.OwnLabels, stats.MethodPPI, 0.62, "Warning: ppi"},
		"rogan_gladen": {random, "rogan_gladen", lenient, estimate.OwnLabels, stats.MethodRoganGladen, 0.62, "Warning: rogan_gladen"},
		"hand-picked":  {testrun.Judged("correct", evidence.Handpicked), "auto", lenient, estimate.AsJudged, "", 0.8, "Hand-picked"},
		"29 labels": {
			random, "auto", []testrun.Batch{{N: 71, Verdict: testrun.Pass}, {N: 29, Verdict: testrun.Pass, Label: testrun.Fail}}, estimate.AsJudged, "", 1, "add 1 random label.",
		},
		"few, but all labelled": {
			random, "ppi", []testrun.Batch{{N: 6, Verdict: testrun.Pass, Label: testrun.Pass}, {N: 1, Verdict: testrun.Pass, Label: testrun.Fail}, {N: 3, Verdict: testrun.Fail, Label: testrun.Fail}},
			estimate.OwnLabels, stats.MethodStratified, 0.6, "stands in for ppi",
		},
		"useless judge":        {random, "auto", useless, estimate.LabelsAlone, stats.MethodStratified, 0.5, "too close to guessing"},
		"useless judge, named": {random, "rogan_gladen", useless, estimate.LabelsAlone, stats.MethodStratified, 0.5, "too close to guessing"},
		"no labelled fail": {
			random, "auto", []testrun.Batch{{N: 70, Verdict: testrun.Pass}, {N: 30, Verdict: testrun.Pass, Label: testrun.Pass}}, estimate.OwnLabels, stats.MethodStratified, 1, "",
		},
		"check":          {check, "auto", []testrun.Batch{{N: 3, Verdict: testrun.Pass}, {N: 1, Verdict: testrun.Fail}}, estimate.Exact, "", 0.75, ""},
		"labelled check": {labelledCheck, "auto", lenient, estimate.OwnLabels, stats.MethodStratified, 0.62, ""},
		"labels alone": {
			unjudged, "auto", []testrun.Batch{{N: 50, Verdict: testrun.Unknown}, {N: 30, Verdict: testrun.Unknown, Label: testrun.Pass}, {N: 10, Verdict: testrun.Unknown, Label: testrun.Fail}},
			estimate.LabelsAlone, stats.MethodStratified, 0.75, "",
		},
		"failures are not corrected": {
			random, "auto", append([]testrun.Batch{{N: 200, Verdict: testrun.Fail, Status: evidence.Crashed}}, lenient...), estimate.OwnLabels, stats.MethodStratified, 0.31, "",
		},
		"failures are not labels": {
			random, "auto", []testrun.Batch{{N: 50, Verdict: testrun.Fail, Label: testrun.Fail, Status: evidence.TimedOut}, {N: 50, Verdict: testrun.Pass}}, estimate.AsJudged, "", 0.5, "add 30",
		},
	} {
		t.Run(name, func(t *testing.T) {
			st, m := testrun.NewStore(t), testrun.Manifest("a", tc.criterion)
			m.Estimator = tc.estimator
			got := reportOn(t, sampling.NewStore(st, nil), testrun.PutRun(t, st, m, testrun.Batches(tc.rows...))).Criteria[0]
			var method stats.Method
			if got.Corrected != nil {
				method = got.Corrected.Method
			}
			if got.Basis != tc.basis || method != tc.method || !strings.Contains(got.Note, tc.note) || tc.note == "" && got.Note != "" {
				t.Errorf("basis %q, method %q, note %q; want %q, %q, %q", got.Basis, method, got.Note, tc.basis, tc.method, tc.note)
			}
			near(t, "rate", got.Best().Point, tc.point)
		})
	}
}

func TestBorrowing(t *testing.T) {
	st := testrun.NewStore(t)
	testrun.PutRun(t, st, testrun.Manifest("lender", testrun.Judged("correct", evidence.Random)), testrun.Batches(lenient...))
	rows := []testrun.Batch{{N: 70, Verdict: testrun.Pass}, {N: 30, Verdict: testrun.Fail}}
	const sensitivity, specificity = 30.0 / 31, 9.0 / 19
	const want = (0.7 + specificity - 1) / (sensitivity + specificity - 1)

	got := reportOn(t, sampling.NewStore(st, nil), testrun.PutRun(t, st, testrun.Manifest("same", testrun.Judged("correct", "")), testrun.Batches(rows...))).Criteria[0]
	if got.Basis != estimate.Borrowed || got.Labels.Arm != "lender" || got.Agreement != nil || !strings.Contains(got.Note, "borrowed") {
		t.Fatalf("got %+v, want a calibration borrowed from lender", got.Rate)
	}
	near(t, "borrowed rate", got.Corrected.Point, want)

	crashing := testrun.Batches(append(rows, testrun.Batch{N: 100, Verdict: testrun.Fail, Status: evidence.Crashed})...)
	got = reportOn(t, sampling.NewStore(st, nil), testrun.PutRun(t, st, testrun.Manifest("crashing", testrun.Judged("correct", "")), crashing)).Criteria[0]
	near(t, "borrowed rate with half the traces crashed", got.Corrected.Point, want/2)

	otherJudge, otherQuestion, check := testrun.Judged("correct", ""), testrun.Judged("correct", ""), testrun.Judged("correct", "")
	otherJudge.JudgeID, otherQuestion.Criterion.Question, check.Exact = evidence.Hash("judge", "other"), "Is it right?", true
	for arm, c := range map[string]evidence.GradedCriterion{"judge": otherJudge, "question": otherQuestion, "check": check} {
		if got := reportOn(t, sampling.NewStore(st, nil), testrun.PutRun(t, st, testrun.Manifest(arm, c), testrun.Batches(rows...))).Criteria[0]; got.Corrected != nil {
			t.Errorf("another %s borrowed a calibration: %+v", arm, got.Rate)
		}
	}
}

func TestBorrowingFromUselessJudgeIsRefused(t *testing.T) {
	st := testrun.NewStore(t)
	testrun.PutRun(t, st, testrun.Manifest("lender", testrun.Judged("correct", evidence.Random)), testrun.Batches(useless...))
	got := reportOn(t, sampling.NewStore(st, nil), testrun.PutRun(t, st, testrun.Manifest("b", testrun.Judged("correct", "")), testrun.Batches(testrun.Batch{N: 50, Verdict: testrun.Pass}))).Criteria[0]
	if got.Corrected != nil || !got.Refused || !strings.Contains(got.Note, "guessing") {
		t.Errorf("got %+v, want a refusal", got.Rate)
	}
}

func TestStrataAreWeightedBySize(t *testing.T) {
	st := testrun.NewStore(t)
	run := testrun.PutRun(t, st, testrun.Manifest("a", testrun.Judged("correct", evidence.Random)), testrun.Batches(
		testrun.Batch{N: 70, Verdict: testrun.Pass}, testrun.Batch{N: 20, Verdict: testrun.Pass, Label: testrun.Pass}, testrun.Batch{N: 10, Verdict: testrun.Pass, Label: testrun.Fail}))
	table, err := sampling.NewStore(st, nil).Whole(t.Context(), run)
	testenv.Check(t, err)
	c := table.Criteria[0]
	c.Sample.Strata = make([]uint16, len(table.Rows))
	for row, label := range c.Labels {
		if label == testrun.Fail {
			c.Sample.Strata[row] = 1
		}
	}
	rate, err := sampling.RateOf(t.Context(), table, c, nil)
	testenv.Check(t, err)
	near(t, "rate with the ten fails in a stratum of their own", rate.Corrected.Point, 0.9)
}

func TestCoverageOnRealLabels(t *testing.T) {
	content, err := os.ReadFile(testenv.Data(t, "nq301/systems.jsonl"))
	testenv.Check(t, err)
	var trials []testrun.Trial
	for line := range strings.Lines(string(content)) {
		var row struct {
			System   string `json:"system"`
			Question string `json:"question"`
			Human    bool   `json:"human"`
			GPT4     *bool  `json:"gpt4"`
		}
		testenv.Check(t, json.Unmarshal([]byte(line), &row))
		verdict := testrun.Unknown
		if row.GPT4 != nil {
			verdict = evidence.PassIf(*row.GPT4)
		}
		if row.System == "text-davinci-003_zeroshot" {
			trials = append(trials, testrun.Trial{Input: row.Question, Verdicts: testrun.Outcomes(verdict), Label: evidence.PassIf(row.Human)})
		}
	}
	st := testrun.NewStore(t)
	table, err := sampling.NewStore(st, nil).Whole(t.Context(), testrun.PutRun(t, st, testrun.Manifest("a", testrun.Judged("correct", evidence.Random)), slices.Values(trials)))
	testenv.Check(t, err)

	const draws, labels, truth = 200, 100, 214.0 / 301
	c, random := table.Criteria[0], rand.New(rand.NewPCG(1, 2))
	covered, width := 0, 0.0
	for range draws {
		c.Sample.Labels = make([]evidence.Outcome, len(trials))
		for _, row := range random.Perm(len(trials))[:labels] {
			c.Sample.Labels[row] = c.Labels[row]
		}
		rate, err := sampling.RateOf(t.Context(), table, c, nil)
		testenv.Check(t, err)
		if rate.Corrected.Contains(truth) {
			covered++
		}
		width += rate.Corrected.Width() / draws
	}
	t.Logf("covered %d of %d, mean width %.4f", covered, draws, width)
	if covered < draws*95/100 || width >= 0.16 {
		t.Error("want coverage of 95% at a mean width under 0.16")
	}
}
