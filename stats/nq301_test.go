package stats

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

// nq301Row is an answer to a Natural Questions item, with the label that the
// data set's annotators gave it and two judges' opinions.
type nq301Row struct {
	System  string   `json:"system"`
	Human   *bool    `json:"human"`
	GPT4    *bool    `json:"gpt4"`
	BEMProb *float64 `json:"bem_prob"`
}

func readNQ301(t *testing.T, name string) []nq301Row {
	t.Helper()
	var rows []nq301Row
	for line := range bytes.Lines(must(os.ReadFile(testenv.Data(t, "nq301/"+name)))) {
		var row nq301Row
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		if row.Human != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

func TestCalibrationOnNQ301(t *testing.T) {
	var forecasts []Forecast
	for _, row := range readNQ301(t, "answers.jsonl") {
		if row.BEMProb != nil {
			forecasts = append(forecasts, Forecast{Probability: *row.BEMProb, Passed: *row.Human})
		}
	}
	c := must(MeasureCalibration(forecasts, DefaultBins))
	if math.Abs(c.Brier.Point-0.1626) > 5e-5 || math.Abs(c.ECE.Point-0.1199) > 5e-5 || c.ECE.Low <= 0 {
		t.Errorf("Brier %v and ECE %v, want 0.1626 and 0.1199", c.Brier, c.ECE)
	}
}

func TestCorrectionOnNQ301(t *testing.T) {
	var rows []nq301Row
	for _, row := range readNQ301(t, "systems.jsonl") {
		if row.System == "text-davinci-003_zeroshot" {
			rows = append(rows, row)
		}
	}
	const draws, labels, truth = 200, 100, 0.711
	rng := rand.New(rand.NewPCG(1, 2))
	held, width := 0, 0.0
	for range draws {
		strata := []Stratum{{Verdict: Pass}, {Verdict: Fail}, {Verdict: Unknown}}
		for position, i := range rng.Perm(len(rows)) {
			h := &strata[2]
			if verdict := rows[i].GPT4; verdict != nil && *verdict {
				h = &strata[0]
			} else if verdict != nil {
				h = &strata[1]
			}
			h.Size++
			if position < labels && *rows[i].Human {
				h.Labels.Pass++
			} else if position < labels {
				h.Labels.Fail++
			}
		}
		e := must(CorrectedRate(Sample{Strata: strata}))
		width += e.Width() / draws
		if e.Contains(truth) {
			held++
		}
	}
	t.Logf("%d of %d intervals hold the truth, at a mean width of %.3f", held, draws, width)
	if held < 190 || width >= 0.16 {
		t.Error("want at least 190, at a width under 0.16")
	}
}
