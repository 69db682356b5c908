package cli_test

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

func TestObservationsMustMatchTheContract(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, nil)
	c.must(os.CopyFS(c.dir, os.DirFS(filepath.Join(testenv.Root(t), "examples", "forge"))))
	good := c.read("good.json")
	lines := strings.SplitAfter(good, "\n")
	with := func(middle ...string) string { return strings.Join(slices.Concat(lines[:1], middle, lines[3:]), "") }
	for want, observations := range map[string]string{
		"missing":                   with(lines[1]),
		"no such requirement":       with(lines[1], strings.Replace(lines[2], "cost-p95", "cost-p50", 1), lines[2]),
		"given twice":               with(lines[1], lines[2], lines[2]),
		"out of order":              with(lines[2], lines[1]),
		"but the requirement is on": strings.Replace(good, "latency.p95", "latency.p50", 1),
		"cannot be compared":        strings.Replace(good, "1850ms", "1500microunits", 1),
	} {
		c.write("bad.json", observations)
		c.says(2, "assay gate contract.yaml --observations bad.json --out report.json", want)
		if _, err := os.Stat(filepath.Join(c.dir, "report.json")); err == nil {
			t.Errorf("%s: a report was written", want)
		}
	}
}

// judgedProject has n cases in groups of two. A quarter of the answers are
// wrong, and the judge is fooled by a fifth of those.
func judgedProject(t testing.TB, n int, contract string) checkout {
	return newCheckout(t, map[string]string{
		"contract.yaml": contract,
		"cases.jsonl": linesOf(n, func(i int) string {
			answer := "right"
			if i%4 == 0 {
				answer = map[bool]string{true: "tricky", false: "wrong"}[i%20 == 0]
			}
			return fmt.Sprintf(`{"id":"c%d","input":"%s %d","group_id":"g%d","tags":["language=%s"]}`, i, answer, i, i/2, []string{"en", "fr", "de"}[i%3])
		}),
		"assay.yaml": `
datasets: {cases: {path: cases.jsonl}}
models:
  echo: {provider: fake, price: {input: 1, output: 2}}
  judge: {provider: fake, script: [{regex: 'wrong \d', verdict: FAIL}, {verdict: PASS}]}
arms:
  app: {model: echo, prompt: "{{input}}"}
criteria:
  correct: {question: "Is it correct?", judge: {model: judge}}
  plain: {judge: {not: {contains: tricky}}}
`})
}

func TestReportIsReproducible(t *testing.T) {
	t.Parallel()
	contract := contractOf("metric: correct.pass_rate, correction: none, at_least: 70%, worst_slice: language, min_cases: 20",
		"metric: plain.fail_count, at_most: 9, min_cases: 20", "metric: cost.p95, at_most: $0.01, min_cases: 20")
	gated := func(c checkout) string {
		c.run(0, "assay gate contract.yaml --arm app --out bundle.json --bundle")
		c.run(0, "assay gate contract.yaml --arm app --out report.json")
		return c.read("report.json") + c.read("bundle.json")
	}
	first := judgedProject(t, 120, contract)
	first.run(0, "assay eval --concurrency 1")
	want := gated(first)

	moved := newCheckout(t, nil)
	moved.must(os.CopyFS(moved.dir, os.DirFS(first.dir)))
	moved.env = []string{"TZ=Asia/Kathmandu", "LC_ALL=de_DE.UTF-8", "LANG=de_DE.UTF-8"}
	fresh := judgedProject(t, 120, contract)
	fresh.run(0, "assay eval --concurrency 64")
	for name, c := range map[string]checkout{"on a rerun": first, "in another folder, zone and locale": moved, "at concurrency 64": fresh} {
		if gated(c) != want {
			t.Errorf("the report differs %s", name)
		}
	}
}

func TestChangingAnyValueFailsVerify(t *testing.T) {
	t.Parallel()
	c := judgedProject(t, 40, "")
	c.run(0, "assay eval")
	c.label("ana", "-n 32")
	c.run(0, "assay run-promote app --reason", "the first version")
	c.write("contract.yaml", contractOf("metric: correct.pass_rate, at_least: 40%, min_cases: 20",
		"metric: correct.pass_rate, correction: borrowed, no_worse_than: {margin: 5%}, min_cases: 20", "metric: latency.mean, at_most: 1min, slice: language=fr, min_cases: 5"))
	c.run(0, "assay gate contract.yaml --arm app --out bundle.json --bundle")
	c.run(0, "assay gate contract.yaml --arm app --out report.json")

	// A value is a string, number or boolean that no colon follows.
	tokens := regexp.MustCompile(`"(?:[^"\\]|\\.)*":?|-?\d+|true|false`)
	for _, name := range []string{"report.json", "bundle.json"} {
		c.run(0, "assay verify "+name)
		content, changed := c.read(name), 0
		for _, at := range tokens.FindAllStringIndex(content, -1) {
			value := content[at[0]:at[1]]
			if strings.HasSuffix(value, ":") {
				continue
			}
			changed++
			c.write("edited.json", content[:at[0]]+another(value)+content[at[1]:])
			code := cli.Main([]string{"verify", filepath.Join(c.dir, "edited.json")}, nil, io.Discard, io.Discard)
			if wantOne := !strings.HasPrefix(value, `"assay.gate.`); code == 0 || wantOne && code != 1 {
				t.Errorf("%s with %s changed at byte %d: exit code %d", name, value, at[0], code)
			}
		}
		if changed < 50 {
			t.Errorf("%s has only %d values", name, changed)
		}
	}
}

// another returns a different value, and where it can one that is still well formed.
func another(value string) string {
	if other, ok := map[string]string{"true": "false", "false": "true", `"accept"`: `"reject"`, `"passed"`: `"failed_threshold"`}[value]; ok {
		return other
	}
	if i := strings.LastIndexAny(value, "0123456789"); i >= 0 {
		return value[:i] + string('1'+(value[i]-'0')%9) + value[i+1:]
	}
	if other := strings.NewReplacer("P", "F", "F", "P").Replace(value); other != value {
		return other
	}
	return value[:len(value)-1] + `x"`
}

func recordedProject(t testing.TB, n int, row func(i int) string, requirements ...string) checkout {
	c := newCheckout(t, map[string]string{
		"cases.jsonl": linesOf(n, row), "contract.yaml": contractOf(requirements...),
		"assay.yaml": "arms: {app: {recorded: {path: cases.jsonl}}}\ncriteria: {ok: {judge: {contains: \"yes\"}}}\n",
	})
	c.run(0, "assay eval")
	return c
}

func TestWhatMustNotPass(t *testing.T) {
	t.Parallel()
	answer := map[bool]string{true: "yes", false: "no"}
	for name, test := range map[string]struct {
		rows        int
		row         func(i int) string
		requirement string
		want        string
	}{
		"99.996% as 100%": {25_000, func(i int) string { return fmt.Sprintf(`{"input":"q%d","output":%q}`, i, answer[i > 0]) },
			"equal: 100%, min_cases: 1", "failed_threshold 99.99% 25000 "},
		"repeats for a floor": {30, func(i int) string { return fmt.Sprintf(`{"input":"q%d","output":"yes","repeat":%d}`, i%10, i/10) },
			"at_least: 90%, min_cases: 11", "insufficient_cases 100% 10 "},
		"one collapsed language": {200, func(i int) string {
			return fmt.Sprintf(`{"input":"q%d","output":%q,"tags":["language=%s"]}`, i, answer[i >= 8], map[bool]string{true: "fi", false: "en"}[i < 10])
		}, "at_least: 90%, worst_slice: language, min_cases: 10", "failed_threshold 20% 10 language=fi"},
	} {
		t.Run(name, func(t *testing.T) {
			c := recordedProject(t, test.rows, test.row, "metric: ok.pass_rate, at_least: 90%, min_cases: 10", "metric: ok.pass_rate, "+test.requirement)
			var d summary.Decision
			c.decode(1, "assay gate contract.yaml --arm app", &d)
			total, r := d.Results[0], d.Results[1]
			if got := fmt.Sprint(r.Outcome, " ", r.Observation.Value, " ", r.Observation.Cases, " ", r.Observation.Slice); got != test.want || total.Outcome != gate.Passed {
				t.Errorf("got %q and a total that %s, want %q", got, total.Outcome, test.want)
			}
		})
	}
}

func sameRate(t *testing.T, what string, want stats.Estimate, point, low, high int64) {
	t.Helper()
	for i, got := range []int64{point, low, high} {
		if exact := []float64{want.Point, want.Low, want.High}[i] * 1e4; !(math.Abs(float64(got)-exact) < 1) {
			t.Errorf("%s: the gate has %d bps where the other has %.2f", what, got, exact)
		}
	}
}

func (c checkout) agreesWithReport(t *testing.T, what string, o gate.Observation) {
	t.Helper()
	var report summary.Report
	c.decode(0, "assay report app", &report)
	sameRate(t, what, *report.Runs[0].Criteria[0].Corrected, o.Value.Amount(), o.Interval.Low.Amount(), o.Interval.High.Amount())
}

func TestGateAgreesWithReportAndCompare(t *testing.T) {
	t.Parallel()
	c := judgedProject(t, 300, contractOf("metric: correct.pass_rate, at_least: 50%, min_cases: 200"))
	// Failures of the application are never corrected.
	c.edit("assay.yaml", "echo: {provider: fake,", "echo: {provider: fake, script: [{regex: ' 1.7$', refusal: Never.}],")
	c.run(0, "assay eval")
	c.label("ana", "-n 10")
	c.says(2, "assay gate contract.yaml --arm app", "more labels")
	c.label("ana", "-n 50")
	var d summary.Decision
	c.decode(0, "assay gate contract.yaml --arm app --out bundle.json --bundle", &d)
	c.agreesWithReport(t, "own labels", d.Results[0].Observation)
	c.run(0, "assay verify bundle.json")

	c.run(0, "assay run-promote app --reason", "the first version")
	c.edit("assay.yaml", "arms:\n", "arms:\n  next: {model: echo, prompt: \"So: {{input}}\"}\n")
	c.run(0, "assay eval --arm next")
	c.write("contract.yaml", contractOf("metric: correct.pass_rate, no_worse_than: {margin: 30%}, min_cases: 200"))
	c.says(2, "assay gate contract.yaml --arm next", "pairs need both outputs labelled")
	c.label("ana", "--arm app --versus next -n 80")
	c.decode(0, "assay gate contract.yaml --arm next --out bundle.json --bundle", &d)
	c.run(0, "assay verify bundle.json")
	var compared struct {
		Criteria []struct {
			Difference stats.Estimate `json:"difference"`
		} `json:"criteria"`
	}
	c.decode(0, "assay compare app next --measure correct", &compared)
	want, got := compared.Criteria[0].Difference, d.Results[0].Observation.Difference
	// "No worse" rests on a limit that may lie below the interval's.
	sameRate(t, "labelled pairs", want, got.Value.Amount(), max(got.Low.Amount(), int64(math.Floor(want.Low*1e4))), got.High.Amount())
}

func TestPullRequest(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git")
	main := judgedProject(t, 300, contractOf("metric: correct.pass_rate, correction: borrowed, at_least: 50%, min_cases: 200",
		"metric: correct.pass_rate, correction: borrowed, no_worse_than: {margin: 5%}, min_cases: 200"))
	const git = "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false "
	clone := func() checkout {
		c := newCheckout(t, nil)
		c.run(0, git+"clone -q", main.dir, ".")
		return c
	}
	commit := func(c checkout) {
		c.run(0, git+"add -A")
		c.run(0, git+"commit -qm change")
	}
	main.run(0, git+"init -q")
	main.run(0, "assay eval")
	main.run(0, "assay run-promote app --reason", "the first version")
	main.run(0, "assay contract freeze contract.yaml")
	commit(main)
	labellers := map[string]checkout{"ana": clone(), "ben": clone()}
	for name, c := range labellers {
		c.run(0, "assay eval")
		c.label(name, map[string]string{"ana": "-n 60", "ben": "-n 90"}[name])
		c.run(0, "assay labels save")
		commit(c)
		main.run(0, git+"pull -q --no-rebase --no-edit", c.dir)
	}

	pr := clone()
	pr.edit("assay.yaml", `"{{input}}"`, `"Well: {{input}}"`)
	pr.run(0, "assay eval")
	var d summary.Decision
	pr.decode(0, "assay gate contract.yaml --arm app --out bundle.json --bundle", &d)
	if o := d.Results[0].Observation; o.Correction != gate.Borrowed || !d.Frozen {
		t.Errorf("the correction is %q, and frozen is %t", o.Correction, d.Frozen)
	}
	pr.agreesWithReport(t, "borrowed", d.Results[0].Observation)
	newCheckout(t, nil).run(0, "assay verify", filepath.Join(pr.dir, "bundle.json"))

	pr.edit("assay.yaml", "echo: {provider: fake,", "echo: {provider: fake, script: [{regex: '3$', reply: wrong 0}],")
	pr.says(2, "assay gate contract.yaml --arm app", "older code")
	pr.run(0, "assay eval --sample 250")
	pr.says(2, "assay gate contract.yaml --arm app", "is a sample")
	pr.run(0, "assay eval")
	pr.decode(1, "assay gate contract.yaml --arm app", &d)
	// The judge sees a fall of 10 points, and being fallible it understates it.
	if r := d.Results[1]; r.Outcome != gate.FailedThreshold || r.Against != 30 || r.Observation.Difference.Value.Amount() >= -1000 {
		t.Errorf("got %s on %d cases, with a difference of %s", r.Outcome, r.Against, r.Observation.Difference.Value)
	}
}

func TestUnversionedCodeThatChangedIsRefused(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	c := newCheckout(t, map[string]string{
		"app.py": "def answer(q):\n    return 'yes'\n", "cases.jsonl": `{"input":"q"}`,
		"contract.yaml": contractOf("metric: ok.pass_rate, at_least: 90%, min_cases: 1"),
		"assay.yaml":    "datasets: {cases: {path: cases.jsonl}}\narms: {app: {python: \"app.py:answer\"}}\ncriteria: {ok: {judge: {contains: \"yes\"}}}\n",
	})
	c.run(0, "assay eval")
	c.says(0, "assay gate contract.yaml --arm app", "declares no version")
	c.edit("app.py", "yes", "no")
	c.says(2, "assay gate contract.yaml --arm app", "older code")
}

// BenchmarkGate times the whole commands on 100,000 cases.
func BenchmarkGate(b *testing.B) {
	c := recordedProject(b, 100_000, func(i int) string {
		return fmt.Sprintf(`{"input":"question %d","output":"yes %[1]d","latency_ms":%d,"tags":["language=l%d"]}`, i, 100+i%977, i%8)
	}, "metric: ok.pass_rate, at_least: 95%, min_cases: 500", "metric: ok.pass_rate, at_least: 90%, worst_slice: language, min_cases: 500",
		"metric: ok.fail_count, equal: 0, min_cases: 500", "metric: completed.pass_rate, at_least: 95%, min_cases: 500",
		"metric: latency.p95, at_most: 2s, min_cases: 500", "metric: tool_calls.max, at_most: 2, min_cases: 500")
	const bundle = "assay gate contract.yaml --arm app --out bundle.json --bundle"
	c.run(0, bundle)
	for _, command := range [][2]string{{"gate", "assay gate contract.yaml --arm app"}, {"bundle", bundle}, {"verify", "assay verify bundle.json"}} {
		b.Run(command[0], func(b *testing.B) {
			for b.Loop() {
				c.run(0, command[1])
			}
		})
	}
}
