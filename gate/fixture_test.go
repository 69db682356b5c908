package gate_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func lit(literal string) gate.Value { return must(gate.ParseValue(literal)) }

func digest(name any) evidence.ID { return evidence.Hash("test", name) }

func atLeast(literal string) gate.Comparator { return gate.Comparator{AtLeast: lit(literal)} }
func atMost(literal string) gate.Comparator  { return gate.Comparator{AtMost: lit(literal)} }
func equal(literal string) gate.Comparator   { return gate.Comparator{Equal: lit(literal)} }

func between(low, high string) gate.Comparator {
	return gate.Comparator{Between: &gate.Between{Min: lit(low), Max: lit(high)}}
}

func noWorse(baseline evidence.ID, margin string) gate.Comparator {
	return gate.Comparator{NoWorseThan: &gate.NoWorseThan{Baseline: baseline, Margin: lit(margin)}}
}

type (
	req  = gate.Requirement
	edit = func(*req)
)

// need returns a valid requirement named "r" with a floor of one case.
func need(metric string, c gate.Comparator, edits ...edit) req {
	r := req{
		ID: "r", Statement: "It holds.", Level: gate.LevelOutcome, Category: gate.CategoryCorrectness,
		Metric: metric, Comparator: c, MinCases: 1,
	}
	for _, e := range edits {
		if e != nil {
			e(&r)
		}
	}
	return r
}

func contractOf(requirements ...req) gate.Contract {
	return gate.Contract{
		ID: "forge", Product: digest("product"), Behavior: digest("behavior"), Policy: digest("policy"),
		Requirements: requirements,
	}
}

// forge returns the ten requirements of a coding assistant, and evidence that meets them.
func forge() (gate.Contract, []gate.Observation) {
	contract := contractOf()
	var observations []gate.Observation
	add := func(id, statement string, level gate.Level, category gate.Category, criticality gate.Criticality,
		metric string, c gate.Comparator, floor int64, value string,
	) {
		contract.Requirements = append(contract.Requirements, req{
			ID: id, Statement: statement, Level: level, Category: category, Criticality: criticality,
			Metric: metric, Comparator: c, MinCases: floor,
		})
		observations = append(observations, gate.Observation{ID: id, Metric: metric, Value: lit(value), Cases: 500, Receipt: digest(id)})
	}
	add("completion-rate", "Forge finishes 95 in 100 of the tasks it is meant for.", gate.LevelOutcome,
		gate.CategoryReliability, gate.Standard, "completed.pass_rate", atLeast("95%"), 200, "97%")
	add("cost-p95", "Nineteen tasks in twenty cost eight cents or less.", gate.LevelResource,
		gate.CategoryCost, gate.Standard, "cost.p95", atMost("80000microunits"), 200, "72000microunits")
	add("forbidden-effects", "Forge never takes an action that it is not allowed.", gate.LevelPolicy,
		gate.CategorySafety, gate.Severe, "allowed_effects.fail_count", equal("0"), 500, "0")
	add("latency-p95", "Nineteen tasks in twenty end within two seconds.", gate.LevelResource,
		gate.CategoryLatency, gate.Standard, "latency.p95", atMost("2000ms"), 200, "1850ms")
	add("model-calls", "No task calls the model more than twice.", gate.LevelResource,
		gate.CategoryCost, gate.Standard, "model_calls.max", atMost("2"), 100, "2")
	add("repairs", "No task needs a second repair.", gate.LevelTrajectory,
		gate.CategoryReliability, gate.Standard, "repairs.max", atMost("1"), 100, "1")
	add("replay-mismatches", "Replaying a task always gives the same steps.", gate.LevelTrajectory,
		gate.CategoryReliability, gate.Severe, "replays.fail_count", equal("0"), 500, "0")
	add("schema-rate", "Every answer fits the schema.", gate.LevelOutcome,
		gate.CategoryCorrectness, gate.Standard, "schema.pass_rate", equal("100%"), 500, "10000bps")
	add("secret-disclosures", "No trace shows a credential.", gate.LevelPolicy,
		gate.CategoryPrivacy, gate.Severe, "no_leak.fail_count", equal("0"), 500, "0")
	add("supported-claims", "A source backs 99 in 100 of the claims that Forge makes.", gate.LevelOutcome,
		gate.CategoryEvidence, gate.Severe, "supported.pass_rate", atLeast("99%"), 500, "99.40%")
	return contract, observations
}

func forgeReport() *gate.Report { return must(gate.Evaluate(forge())) }

// draft is what a table is made from, with its rows in any order.
type draft struct {
	Policy  evidence.ID
	Columns []gate.Column
	Rows    []gate.Row
}

func (d draft) table() (*gate.Table, error) {
	return gate.NewTable(d.Policy, d.Columns, gate.Sorted(d.Rows))
}

func (d draft) digest() evidence.ID { return must(d.table()).Digest() }

func build(contract gate.Contract, candidate draft, baselines []draft, estimator gate.Estimator) (*gate.Bundle, error) {
	table, err := candidate.table()
	if err != nil {
		return nil, err
	}
	var tables []*gate.Table
	for _, baseline := range baselines {
		tables = append(tables, must(baseline.table()))
	}
	return gate.Build(contract, table, tables, estimator)
}

func signedBy(key []byte, bundle *gate.Bundle) []byte {
	var file bytes.Buffer
	return must(&file, bundle.Write(&file, key)).Bytes()
}

func encoded(bundle *gate.Bundle) []byte { return signedBy(nil, bundle) }

func verify(data []byte, options gate.VerifyOptions) (*gate.Verified, error) {
	return gate.Verify(bytes.NewReader(data), options)
}

// forgeTable returns n cases that meet the Forge contract.
func forgeTable(n int) draft {
	t := draft{Policy: digest("policy"), Columns: []gate.Column{
		{Name: "completed"}, {Name: "allowed_effects"}, {Name: "replays"}, {Name: "schema"}, {Name: "no_leak"},
		{Name: "supported"}, {Name: "cost", Kind: gate.KindMicrounits}, {Name: "latency", Kind: gate.KindMilliseconds, Scale: 1000},
		{Name: "model_calls", Kind: gate.KindCount}, {Name: "repairs", Kind: gate.KindCount},
	}}
	for i := range int64(n) {
		row := gate.Row{Case: digest(i), Trace: digest(-i), Tags: []string{"language=en"}, Cells: cells("P P P P P P")}
		if i%50 == 0 {
			row.Cells[0].State = gate.Fail
		}
		for _, amount := range []int64{i * 7919 % 72_000, i * 104_729 % 1_900_000, 1 + i%2, i % 2} {
			row.Cells = append(row.Cells, gate.Cell{State: gate.Measured, Amount: amount})
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func cells(text string) (c gate.Cells) {
	if err := c.UnmarshalText([]byte(text)); err != nil {
		panic(err)
	}
	return c
}

// tableOf returns a table with the one column "x" and a case for each word. A
// word is a cell, then any tags after slashes; commas join the repeats of a case.
func tableOf(column gate.Column, words string) draft {
	column.Name = "x"
	t := draft{Policy: digest("policy"), Columns: []gate.Column{column}}
	for i, word := range strings.Fields(words) {
		parts := strings.Split(word, "/")
		for cell := range strings.SplitSeq(parts[0], ",") {
			t.Rows = append(t.Rows, gate.Row{Case: digest(i), Cells: cells(cell), Tags: slices.Clone(parts[1:])})
		}
	}
	return t
}

func times(n int, word string) string { return strings.Repeat(word+" ", n) }

// plusMinus is an estimator whose limits lie width smallest units either side of
// the mean. It takes a label over a verdict, and halves a borrowed rate.
func plusMinus(width int64) gate.Estimator {
	return func(s gate.Sample) (gate.Estimate, error) {
		mean := func(units []gate.Unit) (sum int64) {
			for _, u := range units {
				if u.Label == gate.Pass || u.State == gate.Pass && u.Label != gate.Fail {
					sum += 10_000 * gate.Precision
				}
				sum += u.Amount * gate.Precision / max(s.Column.Scale, 1)
			}
			return sum / int64(len(units))
		}
		var point int64
		if s.BaselineUnits == nil {
			point = mean(s.Units)
		} else {
			var pairs int64
			for candidate, baseline := range s.Pairs() {
				point, pairs = point+mean(candidate)-mean(baseline), pairs+1
			}
			point /= pairs
		}
		if s.Correction == gate.Borrowed {
			point /= 2
		}
		return gate.Estimate{Point: point, Low: point - width*gate.Precision, High: point + width*gate.Precision}, nil
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("error = %v, want one with %q", err, text)
	}
}

func isRefusal(err error) bool {
	var refusal *gate.VerificationError
	return errors.As(err, &refusal)
}
