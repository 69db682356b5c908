// Package parity_test asks the command line, the pages and the library the same
// questions, and wants the same answers.
package parity_test

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/internal/web"
	"github.com/assay-eval/assay/notice"
)

// config has an arm v1 that fails the cases which end in one of some digits.
func config(digits string) string {
	return fmt.Sprintf(`
datasets:
  one: {path: one.jsonl}
  two: {path: two.jsonl}
models:
  weak: {provider: fake, script: [{regex: '[%s]$', reply: wrong}, {reply: right}]}
  strong: {provider: fake, model: strong, script: [{regex: '0$', reply: wrong}, {reply: right}]}
arms:
  v1: {model: weak, prompt: "{{input}}"}
  v2: {model: strong, prompt: "{{input}}"}
criteria:
  correct: {judge: {equals: right}}
`, digits)
}

const contract = `
{contract_id: ship, product: one.jsonl, behavior: one.jsonl, evaluation: one, requirements: [
  {id: right, statement: It is right., level: outcome, category: correctness, metric: correct.pass_rate, min_cases: 1, at_least: 80%}]}`

func cases(n int, word string) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, `{"input": "%s %d", "tags": ["third=%d"]}`+"\n", word, i, i%3)
	}
	return lines.String()
}

// frontEnds are the three ways into one project.
type frontEnds struct {
	dir     string
	library *assay.Project
	pages   http.Handler
	// earlier has, by ID, the name of each run that is not its arm's latest.
	earlier map[string]string
}

func open(t *testing.T, dir string) frontEnds {
	f := frontEnds{dir: dir, library: testenv.Must(assay.Open(t.Context(), dir))}
	served := app.New(app.Options{Dir: dir, KeepResults: true})
	f.pages = testenv.Must(web.New(t.Context(), web.Options{App: served}))
	t.Cleanup(func() { testenv.Check(t, errors.Join(f.library.Close(), served.Close())) })
	return f
}

// history names the runs of the evaluation "one": v1's first, which is the baseline, its
// second, and v2's only one.
type history struct{ dir, first, second, v2, baseline string }

func newHistory(t *testing.T) history {
	h := history{dir: testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"assay.yaml": config("0-4"), "one.jsonl": cases(100, "question"), "two.jsonl": cases(43, "task"), "data/contracts/ship.yaml": contract,
	})}
	run := func(args ...string) {
		var out bytes.Buffer
		if code := cli.Main(append([]string{"-C", h.dir}, args...), nil, &out, &out); code != 0 {
			t.Fatalf("%v exited with %d: %s", args, code, &out)
		}
	}
	run("eval")
	run("run-promote", "v1", "--evaluation", "one", "--reason", "the first version")
	promoted := testenv.Must(baseline.List(h.dir))[0]
	h.first, h.baseline = promoted.Run, "baseline:"+promoted.Name
	testenv.WriteFile(t, h.dir, "assay.yaml", config("0-2"))
	run("eval", "--arm", "v1")

	project := testenv.Must(assay.Open(t.Context(), h.dir))
	defer project.Close()
	latest := testenv.Must(project.ReportOn(t.Context(), assay.Cases{Evaluation: "one"}, "v1", "v2"))
	h.second, h.v2 = latest.Runs[0].ID, latest.Runs[1].ID
	return h
}

// choice gives the flags and the parameters that choose some cases.
func choice(c assay.Cases) (flags []string, query url.Values) {
	query = url.Values{}
	for name, value := range map[string]string{"evaluation": c.Evaluation, "split": string(c.Split), "tag": strings.Join(c.Tags, "")} {
		if value != "" {
			flags = append(flags, "--"+name, value)
			query.Set(name, value)
		}
	}
	return flags, query
}

// command returns what a command prints under --json.
func (f frontEnds) command(t *testing.T, args ...string) (printed map[string]any) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cli.Main(append([]string{"-C", f.dir}, append(args, "--json")...), nil, &stdout, &stderr)
	if err := json.Unmarshal(stdout.Bytes(), &printed); err != nil {
		t.Fatalf("%v printed %q and %q: %v", args, &stdout, &stderr, err)
	}
	return printed
}

// wantJSON fails unless the library's result is what was printed, but for some members.
func wantJSON(t *testing.T, printed map[string]any, result any, except ...string) {
	t.Helper()
	var got map[string]any
	testenv.Check(t, json.Unmarshal(testenv.Must(json.Marshal(result)), &got))
	for _, name := range except {
		delete(printed, name)
		delete(got, name)
	}
	if diff := cmp.Diff(printed, got); diff != "" {
		t.Errorf("the command (-) and the library (+) differ:\n%s", diff)
	}
}

func (f frontEnds) page(t *testing.T, path string, query url.Values) (status int, text string) {
	response := httptest.NewRecorder()
	f.pages.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://localhost"+path+"?"+query.Encode(), nil))
	return response.Code, html.UnescapeString(response.Body.String())
}

func (f frontEnds) wantOnPage(t *testing.T, path string, query url.Values, wanted ...string) {
	t.Helper()
	status, text := f.page(t, path, query)
	for _, want := range wanted {
		if status != http.StatusOK || !strings.Contains(text, want) {
			t.Errorf("%s?%s has status %d, and should say %q", path, query.Encode(), status, want)
		}
	}
}

// sameReport returns the report on a name, once all three have given it.
func (f frontEnds) sameReport(t *testing.T, name string, c assay.Cases) assay.Report {
	t.Helper()
	report, err := f.library.ReportOn(t.Context(), c, name)
	testenv.Check(t, err)
	flags, query := choice(c)
	wantJSON(t, f.command(t, append([]string{"report", name}, flags...)...), report)
	wanted := []string{"Run " + report.Runs[0].ID, view.ReportHeadline(f.earlier, report.Runs[0])}
	for _, outdated := range report.OutOfDate {
		wanted = append(wanted, outdated.Why())
	}
	f.wantOnPage(t, "/runs/"+name, query, wanted...)
	return report
}

// sameComparison returns b against a, once all three have given it.
func (f frontEnds) sameComparison(t *testing.T, a, b string, c assay.Cases) assay.Comparison {
	t.Helper()
	comparison, err := f.library.Compare(t.Context(), a, b, assay.CompareOptions{Cases: c, Flipped: 2})
	testenv.Check(t, err)
	flags, query := choice(c)
	wantJSON(t, f.command(t, append([]string{"compare", a, b, "--flipped", "2"}, flags...)...), comparison)
	// A page calls a run by its arm, so the headline is the same only after the names.
	_, finding, _ := strings.Cut(view.ComparisonHeadline(&comparison.Comparison), " on ")
	wanted := []string{string(comparison.Verdict), "on " + finding, "/runs/" + comparison.B.Run}
	for _, outdated := range comparison.OutOfDate {
		wanted = append(wanted, outdated.Why())
	}
	query.Set("a", a)
	query.Set("b", b)
	f.wantOnPage(t, "/compare", query, wanted...)
	return comparison
}

func TestEveryNameOfARunGivesOneAnswer(t *testing.T) {
	h := newHistory(t)
	f := open(t, h.dir)
	f.earlier = map[string]string{h.first: "v1~1"}
	for kind, test := range map[string]struct {
		name, evaluation, run string
		rate                  float64
	}{
		"an arm":             {"v1", "one", h.second, 0.7},
		"its latest run":     {h.second, "", h.second, 0.7},
		"an earlier run":     {h.first, "", h.first, 0.5},
		"the baseline":       {"baseline", "", h.first, 0.5},
		"a baseline by name": {h.baseline, "", h.first, 0.5},
	} {
		for part, c := range map[string]assay.Cases{"all": {}, "a split": {Split: "dev"}, "a Split": {Split: "Dev"}, "a tag": {Tags: []string{"third=1"}}} {
			t.Run(kind+", "+part, func(t *testing.T) {
				c.Evaluation = test.evaluation
				run := f.sameReport(t, test.name, c).Runs[0]
				comparison := f.sameComparison(t, test.name, h.v2, c)
				if run.ID != test.run || comparison.A.Run != test.run || comparison.Cases != run.Cases || (run.Cases == 100) != (part == "all") {
					t.Errorf("reported on %d cases of %s and compared %d of %s, want run %s", run.Cases, run.ID, comparison.Cases, comparison.A.Run, test.run)
				}
				if rate := run.Criterion("correct").Judged.Point; part == "all" && rate != test.rate {
					t.Errorf("the rate is %v, want %v", rate, test.rate)
				}
			})
		}
	}
	if c := f.sameComparison(t, "v1", "v2", assay.Cases{Evaluation: "two"}); c.Cases != 43 {
		t.Errorf("the other evaluation has %d cases", c.Cases)
	}
	if c := f.sameComparison(t, "baseline", "v2", assay.Cases{Evaluation: "one"}); c.A.Run != h.first || c.B.Run != h.v2 {
		t.Errorf("compared %s with %s", c.B.Run, c.A.Run)
	}
}

func TestABadNameIsRefusedAlike(t *testing.T) {
	h := newHistory(t)
	f := open(t, h.dir)
	for _, test := range []struct {
		name  string
		cases assay.Cases
		code  notice.Code
		says  string
	}{
		{"v3", assay.Cases{}, notice.NotFound, `run of "v3" was not found`},
		{"baseline:none", assay.Cases{}, notice.NotFound, "none"},
		{"v1", assay.Cases{}, notice.Ambiguous, "several evaluations"},
		{"v1", assay.Cases{Evaluation: "three"}, notice.NotFound, `"three"`},
		{h.first, assay.Cases{Split: "holdout"}, notice.InvalidRequest, "holdout"},
	} {
		t.Run(test.says, func(t *testing.T) {
			_, err := f.library.Compare(t.Context(), test.name, h.v2, assay.CompareOptions{Cases: test.cases})
			if refusal, ok := errors.AsType[*assay.Error](err); !ok || refusal.Code != test.code || !strings.Contains(refusal.Message, test.says) {
				t.Errorf("the library gave %#v", err)
			}
			flags, query := choice(test.cases)
			printed, _ := f.command(t, append([]string{"compare", test.name, h.v2}, flags...)...)["error"].(map[string]any)
			if printed["code"] != string(test.code) || !strings.Contains(fmt.Sprint(printed["message"]), test.says) {
				t.Errorf("the command gave %v", printed)
			}
			query.Set("a", test.name)
			query.Set("b", h.v2)
			if status, text := f.page(t, "/compare", query); status/100 != 4 || !strings.Contains(text, test.says) {
				t.Errorf("the page has status %d, and should say %q", status, test.says)
			}
		})
	}
}

func TestARunIsOutOfDateForAll(t *testing.T) {
	h := newHistory(t)
	testenv.WriteFile(t, h.dir, "assay.yaml", config("0-1"))
	f, one := open(t, h.dir), assay.Cases{Evaluation: "one"}
	report, comparison := f.sameReport(t, "v1", one), f.sameComparison(t, "v1", "v2", one)
	if len(report.OutOfDate) != 1 || report.OutOfDate[0].Run != h.second || !cmp.Equal(report.OutOfDate, comparison.OutOfDate) {
		t.Errorf("out of date: %v and %v, want run %s", report.OutOfDate, comparison.OutOfDate, h.second)
	}
}

func TestABaselineIsComparedFromItsFileAlone(t *testing.T) {
	h := newHistory(t)
	testenv.Check(t, os.RemoveAll(filepath.Join(h.dir, store.Folder)))
	f := open(t, h.dir)
	testenv.Must(f.library.Evaluate(t.Context(), assay.Options{Arms: []string{"v2"}, Evaluations: []string{"one"}}))
	for _, name := range []string{"baseline", h.baseline} {
		if c := f.sameComparison(t, name, "v2", assay.Cases{}); c.A.Run != h.first || c.Criteria[0].Wins != 40 {
			t.Errorf("%s is run %s, which loses %d cases", name, c.A.Run, c.Criteria[0].Wins)
		}
	}
}

func TestAGateDecidesAlike(t *testing.T) {
	h := newHistory(t)
	f := open(t, h.dir)
	for name, want := range map[string]string{"v1": "reject", h.second: "reject", "v2": "accept", h.v2: "accept"} {
		printed := f.command(t, "gate", "ship", "--arm", name)
		d, err := f.library.Gate(t.Context(), "ship", name, assay.GateOptions{})
		testenv.Check(t, err)
		wantJSON(t, printed, d, "tries", "dataset") // each gate is one more try and read
		f.wantOnPage(t, "/gates/ship", url.Values{"arm": {d.Arm}}, view.GateAnswer(&d), d.ReportDigest.String())
		if string(d.Decision) != want {
			t.Errorf("%s: got %s, want %s", name, d.Decision, want)
		}
	}
	// The baseline's run is of v1 as it was.
	for _, name := range []string{h.first, "baseline", h.baseline} {
		printed, _ := f.command(t, "gate", "ship", "--arm", name)["error"].(map[string]any)
		if _, err := f.library.Gate(t.Context(), "ship", name, assay.GateOptions{}); notice.CodeOf(err) != notice.OutOfDate || printed["code"] != string(notice.OutOfDate) {
			t.Errorf("%s: the library gave %v, and the command %v", name, err, printed)
		}
	}
}
