package metric_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/metric"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// fixed is a registered metric that gives the number in its options.
type fixed float64

func (fixed) Needs() evidence.Fields { return evidence.Fields{Requires: evidence.FieldReference} }

func (f fixed) Measure(_ context.Context, view evidence.View) (float64, bool, error) {
	return float64(f) + float64(len(view.Output)), true, nil
}

func TestMain(m *testing.M) {
	metric.Register("fixed", func(options evidence.Value) (evidence.Metric, error) {
		if number, ok := options.Any().(int64); ok {
			return fixed(number), nil
		}
		return fixed(math.NaN()), nil
	})
	m.Run()
}

func fromYAML[T any](t *testing.T, source string) (into T) {
	t.Helper()
	if _, err := yamlfile.Parse("test.yaml", []byte(source), &into); err != nil {
		t.Fatal(err)
	}
	return into
}

func build(t *testing.T, source, dir string) *metric.Adapter {
	t.Helper()
	a, err := metric.New(fromYAML[metric.Spec](t, source), metric.Env{Dir: dir, Concurrency: 1})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	t.Cleanup(func() {
		if err := a.Close(); err != nil {
			t.Error(err)
		}
	})
	return a
}

// check compares with a number to four places, "none", or part of an error.
func check(t *testing.T, a *metric.Adapter, view, want string) {
	t.Helper()
	value, ok, err := a.Measure(t.Context(), fromYAML[evidence.View](t, view))
	got := "none"
	if ok {
		got = fmt.Sprintf("%.4f", value)
	}
	if err != nil && !strings.Contains(err.Error(), want) || err == nil && got != want {
		t.Errorf("%s: got %s and the error %v, want %s", view, got, err, want)
	}
}

func TestMeasure(t *testing.T) {
	const search = `{retrieved: [{id: x}, {id: b}, {id: a}], relevant: {a: 2, b: 1, c: 1, x: 0}}`
	for _, c := range []struct{ metric, view, want string }{
		{`recall: 2`, search, "0.3333"},
		{`recall: 0`, search, "0.6667"},
		{`precision: 4`, search, "0.5000"},
		{`mrr: 10`, search, "0.5000"},
		{`ndcg: 3`, search, "0.5209"}, // (1/log2(3) + 2/2) / (2 + 1/log2(3) + 1/2)
		{`ndcg: 3`, `relevant: {a: 1}`, "0.0000"},
		{`ndcg: 3`, `{relevant: {a: 1}, gaps: [spans]}`, "none"},
		{`ndcg: 3`, `retrieved: [{id: a}]`, "none"},
		{`ndcg: 3`, `{retrieved: [{text: a}], relevant: {a: 1}}`, "needs an id on every retrieved document"},
		{`expr: len(output)`, `output: abc`, "3.0000"},
		{`expr: output == "a"`, `output: a`, "1.0000"},
		{`expr: latency_ms / 1000`, `output: a`, "none"},
		{`expr: metadata.score`, `metadata: {score: "0.5"}`, "0.5000"},
		{`expr: metadata.score`, `metadata: {score: ""}`, "none"},
		{`expr: count(steps, .kind == "user")`, `{steps: [{kind: user}], gaps: [spans]}`, "none"},
		{`expr: 1 / len(output)`, `output: ""`, "give a finite number"},
		{`expr: output`, `output: many`, "not a number"},
		{`{adapter: fixed, options: 3}`, `{reference: r, output: unasked for}`, "3.0000"},
		{`{adapter: fixed, options: 3}`, `output: a`, "none"},
		{`adapter: fixed`, `reference: r`, "gave NaN"},
	} {
		t.Run(c.metric, func(t *testing.T) { check(t, build(t, c.metric, ""), c.view, c.want) })
	}
}

func TestFunctions(t *testing.T) {
	for program, c := range map[string]struct{ metric, file, code, nan string }{
		"python3": {`python: "m.py:measure"`, "m.py", "def measure(view):\n    return eval(view['output'])\n", "float('nan')"},
		"node":    {`javascript: "m.mjs:measure"`, "m.mjs", "export const measure = (view) => eval(view.output);", "NaN"},
	} {
		t.Run(program, func(t *testing.T) {
			testenv.Program(t, program)
			dir := t.TempDir()
			testenv.WriteFile(t, dir, c.file, c.code)
			a := build(t, c.metric, dir)
			check(t, a, `{output: "view['metadata']['n'] / 4", metadata: {n: 1}}`, "0.2500")
			check(t, a, `output: "view['reference']"`, "none")
			check(t, a, `output: undefined_name`, "undefined_name")
			check(t, a, `output: "[1]"`, "not a number")
			check(t, a, `output: "`+c.nan+`"`, "metric")
		})
	}
}

func TestFaultsInASpec(t *testing.T) {
	for source, want := range map[string]string{
		`{}`:                       "give exactly one of",
		`{ndcg: 10, mrr: 10}`:      "give exactly one of",
		`ndcg: -1`:                 "ndcg: give the number of documents",
		`{ndcg: 1, better: less}`:  `better: "less" is not a direction`,
		`{ndcg: 1, version: "2"}`:  "apply only to a function",
		`expr: len(outputt)`:       `expr: unknown variable "outputt" (did you mean "output"?)`,
		`python: no_function_here`: "python: ",
	} {
		if err := fromYAML[metric.Spec](t, source).Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %v, want %q", source, err, want)
		}
	}
}

func TestIDsAreStable(t *testing.T) {
	for _, c := range []struct{ metric, want string }{
		{`ndcg: 10`, "5a26a77f40a4"},
		{`ndcg: 5`, "f77c3f4ec645"},
		{`expr: len(output)`, "bd7104fcd088"},
		{`{expr: len(output), better: lower}`, "bd7104fcd088"},
		{`{command: [measure], version: "1"}`, "2b0ea8b70619"},
		{`{adapter: fixed, options: 3, version: "1"}`, "947575a4065b"},
	} {
		a := build(t, c.metric, "")
		if got := a.ID.Short(); got != c.want || !a.Versioned || a.LowerIsBetter != strings.Contains(c.metric, "lower") {
			t.Errorf("%s has the ID %s, want %s; it is %+v", c.metric, got, c.want, a)
		}
	}
}
