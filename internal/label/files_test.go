package label_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

func (w *workbench) save(withText bool) (files map[string]string) {
	w.t.Helper()
	_, err := label.Save(w.t.Context(), sampling.NewStore(w.store, nil), w.dir, withText)
	testenv.Check(w.t, err)
	paths, err := filepath.Glob(filepath.Join(w.dir, label.Folder, "*.jsonl"))
	testenv.Check(w.t, err)
	files = map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		testenv.Check(w.t, err)
		files[filepath.Base(path)] = string(content)
	}
	return files
}

func checkout(t *testing.T, files map[string]string) *workbench {
	w := newWorkbench(t)
	for name, content := range files {
		w.write(label.Folder+"/"+name, content)
	}
	testenv.Check(t, label.Load(t.Context(), w.store, w.dir))
	return w
}

// Neither labeller's own store ever has enough labels.
func TestMergedFilesCountTogether(t *testing.T) {
	lead := newWorkbench(t)
	q := lead.open(lead.eval("alpha", 200, usual))
	hers, his := lead.next(q, label.Request{By: ana, N: 20}), lead.next(q, label.Request{By: bo, N: 20})
	drawn := lead.save(false)
	lead.answer(ana, hers)
	merged := lead.save(false)

	other := checkout(t, drawn)
	other.next(other.open(other.eval("alpha", 200, usual)), label.Request{By: bo, N: 40})
	other.answer(bo, his)
	merged["bo.jsonl"] = strings.ReplaceAll(other.save(false)["bo.jsonl"], "\n", "\r\n")

	ci := checkout(t, merged)
	changed := ci.eval("alpha", 200, func(i int) row { r := usual(i); r.wording = " now"; return r })
	ci.wantRate(changed, estimate.Borrowed, 40)
	ci.wantRate(ci.eval("alpha", 200, usual), estimate.OwnLabels, 40)
}

func TestARejudgedSampleIsLentFromItsSavedCalibration(t *testing.T) {
	w := newWorkbench(t)
	w.label(w.eval("alpha", 200, usual), 40)
	second := strings.Replace(config, "judge: first", "judge: second", 1)
	w.write("assay.yaml", second)
	rejudged := w.run("alpha")
	reworded := func(i int) row { r := usual(i); r.wording = " now"; return r }
	beta := w.eval("beta", 200, reworded)

	// The new judge may have been fitted to the labels, except those of the test split.
	agreement := w.wantRate(rejudged, estimate.OwnLabels, 40).Agreement
	if agreement.TunedOn < 20 || agreement.TunedOn+agreement.Labels.Count != 40 {
		t.Fatalf("%d labels measure the judge, and %d are left out", agreement.Labels.Count, agreement.TunedOn)
	}
	w.wantRate(beta, estimate.AsJudged, 0)
	w.label(rejudged, 60)
	lent := agreement.Labels.Count + 60
	want := w.wantRate(beta, estimate.Borrowed, lent)

	ci := checkout(t, w.save(false))
	ci.write("assay.yaml", second)
	if got := ci.wantRate(ci.eval("beta", 200, reworded), estimate.Borrowed, lent); *got.Corrected != *want.Corrected {
		t.Errorf("the saved calibration gave %v, and the run's own %v", got.Corrected, want.Corrected)
	}
}

func TestTextIsSavedOnlyWhenAskedFor(t *testing.T) {
	w := newWorkbench(t)
	run := w.eval("alpha", 20, usual)
	items := w.next(w.open(run), label.Request{By: ana, N: 20})
	w.answer(ana, items)
	testenv.Check(t, label.Answer(t.Context(), w.store, ana, items[0].Token, evidence.Unknown, "too vague"))
	plain := w.save(false)["ana.jsonl"]
	if strings.Contains(plain, "question") || strings.Contains(plain, "vague") || w.save(false)["ana.jsonl"] != plain {
		t.Error("the file holds text, or grew when nothing was new")
	}
	testenv.Check(t, label.Undo(t.Context(), w.store, ana, items[1].Token))
	files := w.save(true)
	if !strings.Contains(files["ana.jsonl"], "question 7") || !strings.Contains(files["ana.jsonl"], "too vague") {
		t.Error("the file lacks the text")
	}
	ci := checkout(t, files)
	if left := ci.next(ci.open(ci.eval("alpha", 20, usual)), label.Request{By: bo, N: 20}); len(left) != 1 || left[0].Token != items[1].Token {
		t.Errorf("another store hands out %v, want only the withdrawn item", tokens(left))
	}
}

func TestDamagedFilesAreRefusedByLine(t *testing.T) {
	for content, want := range map[string]string{
		"\n<<<<<<< HEAD\n":                     "line 2: a merge was left unfinished",
		`{"kind":"label","labeller":"ana"}`:    "line 1: a label needs",
		`{"kind":"frame","members":"AAAA"}`:    "line 1: the frame is damaged",
		`{"kind":"draw","stratum":9}`:          "line 1: the draw is damaged",
		`{"kind":"calibration"}`:               "do not add up",
		`{"kind":"newer"}` + "\n" + `{"kind":`: "line 2: this is not a JSON object",
	} {
		w := newWorkbench(t)
		w.write(label.Folder+"/ana.jsonl", content)
		if err := label.Load(t.Context(), w.store, w.dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", content, err, want)
		}
	}
}

func TestAJudgeWithExamplesIsTheSameInAFreshCheckout(t *testing.T) {
	withExamples := strings.Replace(config, "judge: first", "judge: {model: m, examples: 4}", 1) +
		"models: {m: {provider: fake, script: [{verdict: PASS}]}}\n"
	w := newWorkbench(t)
	w.label(w.eval("alpha", 200, usual), 80)
	w.write("assay.yaml", withExamples)
	want := w.run("alpha").Manifest.Criteria[0]
	if saved, err := label.Save(t.Context(), sampling.NewStore(w.store, nil), w.dir, false); err != nil || saved.UnsavedExamples != 4 {
		t.Errorf("without text: %+v, %v", saved, err)
	}
	fresh := checkout(t, w.save(true))
	fresh.write("assay.yaml", withExamples)
	testenv.Check(t, label.Load(t.Context(), w.store, w.dir))
	for name, run := range map[string]store.Run{"fresh": fresh.eval("alpha", 10, usual), "first": w.run("alpha")} {
		if got := run.Manifest.Criteria[0]; got.JudgeID != want.JudgeID || len(got.Examples) != 4 {
			t.Errorf("the %s checkout has the examples %v, want %v", name, got.Examples, want.Examples)
		}
	}
}
