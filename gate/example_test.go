package gate_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
)

// A 98% total hides a language in which every answer is wrong.
func Example() {
	policy := evidence.HashBytes([]byte("cases, graders and prices"))
	contract := gate.Contract{
		ID:       "support",
		Product:  evidence.HashBytes([]byte("what users are promised")),
		Behavior: evidence.HashBytes([]byte("how the assistant behaves")),
		Policy:   policy,
		Requirements: []gate.Requirement{{
			ID:         "correct-everywhere",
			Statement:  "In every language, at least 95% of answers are correct.",
			Level:      gate.LevelOutcome,
			Category:   gate.CategoryCorrectness,
			Metric:     "correct.pass_rate",
			Comparator: gate.Comparator{AtLeast: gate.BasisPoints(9500)},
			WorstSlice: "language",
			MinCases:   20,
		}},
	}
	var rows []gate.Row
	for i := range 1000 {
		tag, verdict := "language=en", gate.Pass
		if i < 20 {
			tag, verdict = "language=fr", gate.Fail
		}
		rows = append(rows, gate.Row{
			Case: evidence.Hash("example", i), Tags: []string{tag}, Cells: gate.Cells{{State: verdict}},
		})
	}

	results, err := gate.NewTable(policy, []gate.Column{{Name: "correct"}}, gate.Sorted(rows))
	if err != nil {
		log.Fatal(err)
	}
	bundle, err := gate.Build(contract, results, nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := bundle.Write(&file, nil); err != nil {
		log.Fatal(err)
	}

	// Anyone with the file and the digest can make the decision again.
	verified, err := gate.Verify(&file, gate.VerifyOptions{Digest: bundle.Report.Digest()})
	if err != nil {
		log.Fatal(err)
	}
	worst := verified.Report.Observations[0]
	fmt.Printf("%s: %s on %d cases with %s\n", verified.Report.Decision, worst.Value, worst.Cases, worst.Slice)
	// Output: reject: 0% on 20 cases with language=fr
}
