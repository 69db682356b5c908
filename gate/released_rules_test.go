package gate_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/gate"
)

func unzipped(file string) []byte {
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(released(file))))))
}

// The first release also wrote the compressed bundles, one for each kind of evidence in
// three made-up projects. One is plain. One has duplicate rows, UNKNOWN verdicts, unknown
// labels and crashes. One has repeats and groups besides.
func TestFirstRulesAreKept(t *testing.T) {
	for _, project := range []string{"plain", "duplicates", "repeats"} {
		for _, kind := range []string{"borrowed", "same", "own_rates", "pairs", "all_labelled"} {
			t.Run(filepath.Join(project, kind), func(t *testing.T) {
				v, err := verify(unzipped(project+"_"+kind+".json.gz"), gate.VerifyOptions{})
				if err != nil {
					t.Fatal(err)
				}
				if v.Bundle == nil || v.Report.Rules != 0 {
					t.Errorf("got %+v", v.Report)
				}
			})
		}
	}
}

func TestNewReportsNameTheirRules(t *testing.T) {
	old := must(verify(released("measured.json"), gate.VerifyOptions{})).Bundle
	report := must(gate.Build(old.Report.Contract, old.Table, old.Baselines, gate.StandardEstimator)).Report
	if report.Rules != estimate.CurrentRules {
		t.Fatalf("the report names the rules %d", report.Rules)
	}
	if _, err := verify(must(report.Encode()), gate.VerifyOptions{}); err != nil {
		t.Error(err)
	}

	report.Rules++
	_, err := verify(must(report.Encode()), gate.VerifyOptions{})
	if !isRefusal(err) || !strings.Contains(err.Error(), "a later assay") {
		t.Errorf("with later rules: %v", err)
	}
}
