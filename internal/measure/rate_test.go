package measure

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/stats"
)

// lenient is a judge that passes 80% where the labels say 62%.
var lenient = []batch{
	{n: 120, verdict: pass}, {n: 30, verdict: pass, label: pass}, {n: 10, verdict: pass, label: fail},
	{n: 30, verdict: fail}, {n: 1, verdict: fail, label: pass}, {n: 9, verdict: fail, label: fail},
}

// useless is a judge whose verdicts say nothing of the labels.
var useless = []batch{
	{n: 100, verdict: pass}, {n: 10, verdict: pass, label: pass}, {n: 10, verdict: pass, label: fail},
	{n: 10, verdict: fail, label: pass}, {n: 10, verdict: fail, label: fail},
}

func TestRateFromOwnRun(t *testing.T) {
	check, unjudged := judged("correct", ""), judged("correct", evidence.Random)
	check.Exact, unjudged.Judge = true, ""
	labelledCheck := judged("correct", evidence.Random)
	labelledCheck.Exact = true
	random := judged("correct", evidence.Random)
	for name, tc := range map[string]struct {
		criterion evidence.GradedCriterion
		estimator string
		rows      []batch
		basis     Basis
		method    stats.Method // empty for no correction
		point     float64
		note      string
	}{
		"own labels":   {random, "auto", lenient, OwnLabels, stats.MethodStratified, 0.62, ""},
		"ppi":          {random, "ppi", lenient, OwnLabels, stats.MethodPPI, 0.62, "Warning: ppi"},
		"rogan_gladen": {random, "rogan_gladen", lenient, OwnLabels, stats.MethodRoganGladen, 0.62, "Warning: rogan_gladen"},
		"hand-picked":  {judged("correct", evidence.Handpicked), "auto", lenient, AsJudged, "", 0.8, "Hand-picked"},
		"29 labels": {
			random, "auto", []batch{{n: 71, verdict: pass}, {n: 29, verdict: pass, label: fail}}, AsJudged, "", 1, "add 1 random label.",
		},
		"few, but all labelled": {
			random, "ppi", []batch{{n: 6, verdict: pass, label: pass}, {n: 1, verdict: pass, label: fail}, {n: 3, verdict: fail, label: fail}},
			OwnLabels, stats.MethodStratified, 0.6, "stands in for ppi",
		},
		"useless judge":        {random, "auto", useless, LabelsAlone, stats.MethodStratified, 0.5, "too close to guessing"},
		"useless judge, named": {random, "rogan_gladen", useless, LabelsAlone, stats.MethodStratified, 0.5, "too close to guessing"},
		"no labelled fail": {
			random, "auto", []batch{{n: 70, verdict: pass}, {n: 30, verdict: pass, label: pass}}, OwnLabels, stats.MethodStratified, 1, "",
		},
		"check":          {check, "auto", []batch{{n: 3, verdict: pass}, {n: 1, verdict: fail}}, Exact, "", 0.75, ""},
		"labelled check": {labelledCheck, "auto", lenient, OwnLabels, stats.MethodStratified, 0.62, ""},
		"labels alone": {
			unjudged, "auto", []batch{{n: 50, verdict: unknown}, {n: 30, verdict: unknown, label: pass}, {n: 10, verdict: unknown, label: fail}},
			LabelsAlone, stats.MethodStratified, 0.75, "",
		},
		"failures are not corrected": {
			random, "auto", append([]batch{{n: 200, verdict: fail, status: evidence.Crashed}}, lenient...), OwnLabels, stats.MethodStratified, 0.31, "",
		},
		"failures are not labels": {
			random, "auto", []batch{{n: 50, verdict: fail, label: fail, status: evidence.TimedOut}, {n: 50, verdict: pass}}, AsJudged, "", 0.5, "add 30",
		},
	} {
		t.Run(name, func(t *testing.T) {
			st, m := newStore(t), manifest("a", tc.criterion)
			m.Estimator = tc.estimator
			got := reportOn(t, NewLabelledStore(st, nil), putRun(t, st, m, batches(tc.rows...))).Criteria[0]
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
	st := newStore(t)
	putRun(t, st, manifest("lender", judged("correct", evidence.Random)), batches(lenient...))
	rows := []batch{{n: 70, verdict: pass}, {n: 30, verdict: fail}}
	const sensitivity, specificity = 30.0 / 31, 9.0 / 19
	const want = (0.7 + specificity - 1) / (sensitivity + specificity - 1)

	got := reportOn(t, NewLabelledStore(st, nil), putRun(t, st, manifest("same", judged("correct", "")), batches(rows...))).Criteria[0]
	if got.Basis != Borrowed || got.Labels.Arm != "lender" || got.Agreement != nil || !strings.Contains(got.Note, "borrowed") {
		t.Fatalf("got %+v, want a calibration borrowed from lender", got.Rate)
	}
	near(t, "borrowed rate", got.Corrected.Point, want)

	crashing := batches(append(rows, batch{n: 100, verdict: fail, status: evidence.Crashed})...)
	got = reportOn(t, NewLabelledStore(st, nil), putRun(t, st, manifest("crashing", judged("correct", "")), crashing)).Criteria[0]
	near(t, "borrowed rate with half the traces crashed", got.Corrected.Point, want/2)

	otherJudge, otherQuestion, check := judged("correct", ""), judged("correct", ""), judged("correct", "")
	otherJudge.JudgeID, otherQuestion.Criterion.Question, check.Exact = evidence.Hash("judge", "other"), "Is it right?", true
	for arm, c := range map[string]evidence.GradedCriterion{"judge": otherJudge, "question": otherQuestion, "check": check} {
		if got := reportOn(t, NewLabelledStore(st, nil), putRun(t, st, manifest(arm, c), batches(rows...))).Criteria[0]; got.Corrected != nil {
			t.Errorf("another %s borrowed a calibration: %+v", arm, got.Rate)
		}
	}
}

func TestBorrowingFromUselessJudgeIsRefused(t *testing.T) {
	st := newStore(t)
	putRun(t, st, manifest("lender", judged("correct", evidence.Random)), batches(useless...))
	got := reportOn(t, NewLabelledStore(st, nil), putRun(t, st, manifest("b", judged("correct", "")), batches(batch{n: 50, verdict: pass}))).Criteria[0]
	if got.Corrected != nil || !got.Refused || !strings.Contains(got.Note, "guessing") {
		t.Errorf("got %+v, want a refusal", got.Rate)
	}
}

func TestStrataAreWeightedBySize(t *testing.T) {
	st := newStore(t)
	run := putRun(t, st, manifest("a", judged("correct", evidence.Random)), batches(
		batch{n: 70, verdict: pass}, batch{n: 20, verdict: pass, label: pass}, batch{n: 10, verdict: pass, label: fail}))
	table, err := NewLabelledStore(st, nil).Whole(t.Context(), run)
	must(t, err)
	c := table.Criteria[0]
	c.Sample.Strata = make([]uint16, len(table.Rows))
	for row, label := range c.Labels {
		if label == fail {
			c.Sample.Strata[row] = 1
		}
	}
	rate, err := table.Rate(t.Context(), c, nil)
	must(t, err)
	near(t, "rate with the ten fails in a stratum of their own", rate.Corrected.Point, 0.9)
}

func TestCoverageOnRealLabels(t *testing.T) {
	content, err := os.ReadFile(testenv.Data(t, "nq301/systems.jsonl"))
	must(t, err)
	var trials []trial
	for line := range strings.Lines(string(content)) {
		var row struct {
			System   string `json:"system"`
			Question string `json:"question"`
			Human    bool   `json:"human"`
			GPT4     *bool  `json:"gpt4"`
		}
		must(t, json.Unmarshal([]byte(line), &row))
		verdict := unknown
		if row.GPT4 != nil {
			verdict = evidence.PassIf(*row.GPT4)
		}
		if row.System == "text-davinci-003_zeroshot" {
			trials = append(trials, trial{input: row.Question, verdicts: outcomes(verdict), label: evidence.PassIf(row.Human)})
		}
	}
	st := newStore(t)
	table, err := NewLabelledStore(st, nil).Whole(t.Context(), putRun(t, st, manifest("a", judged("correct", evidence.Random)), slices.Values(trials)))
	must(t, err)

	const draws, labels, truth = 200, 100, 214.0 / 301
	c, random := table.Criteria[0], rand.New(rand.NewPCG(1, 2))
	covered, width := 0, 0.0
	for range draws {
		c.Sample.Labels = make([]evidence.Outcome, len(trials))
		for _, row := range random.Perm(len(trials))[:labels] {
			c.Sample.Labels[row] = c.Labels[row]
		}
		rate, err := table.Rate(t.Context(), c, nil)
		must(t, err)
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
