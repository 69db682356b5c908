package web_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/web"
)

func TestCaseFilters(t *testing.T) {
	t.Parallel()
	s := newShop(t, 90)
	for parameters, want := range map[string]string{
		"":                               "90 of 90 traces",
		"state=failed":                   "27 of 90 traces",
		"state=unknown":                  "9 of 90 traces",
		"state=errored":                  "No case matches",
		"state=failed&tag=north":         "9 of 30 traces",
		"q=SLY+4":                        "2 of 90 traces",
		"q=parcel+89%3F":                 "1 of 90 traces",
		"q=order-7&state=failed":         "3 of 90 traces",
		"q=depot+7":                      "No case matches", // the reference is not searched
		"with=zebra-new&state=different": "18 of 90 cases",
		"with=zebra-new&state=passed":    "72 of 90 traces",
		"with=zebra-new&state=different&q=fine+11": "1 of 90 cases",
		"page=3":                 "81–90 of 90",
		"page=99":                "81–90 of 90",
		"with=zebra-new&diff=on": "The <del>wrong</del><ins>fine</ins> 1 answer",
	} {
		if page := s.get("/runs/zebra-old/cases?" + parameters); !strings.Contains(page, want) {
			t.Errorf("%s: %q is missing", parameters, want)
		}
	}
	for path, want := range map[string]int{
		"/runs/nonesuch": http.StatusNotFound, "/runs/zebra-old/cases/91": http.StatusNotFound, "/runs/zebra-old/traces/zz": http.StatusNotFound,
		"/runs/zebra-old/cases?criterion=x": http.StatusNotFound, "/runs/zebra-old?split=x": http.StatusUnprocessableEntity,
		"/runs/zebra-old/cases?page=-1": http.StatusUnprocessableEntity, "/gates/x": http.StatusNotFound, "/judges/x": http.StatusNotFound,
	} {
		if status, _, _ := s.send(path, nil); status != want {
			t.Errorf("%s has status %d, want %d", path, status, want)
		}
	}
}

func TestBrowseByKeyboard(t *testing.T) {
	t.Parallel()
	b := newBrowser(newShop(t, 90))
	b.open("/")
	b.follow("Leaderboard")
	holds(t, b.text("main"), "zebra-new leads", "Mean cost of a trace")
	b.shoot("shop-leaderboard")
	b.follow("Compare")
	b.follow("Read the cases that differ")
	b.leave(func() { b.press("d") })
	holds(t, b.text("ins"), "fine")
	b.leave(func() { b.press("/parcel 2" + kb.Enter) })
	b.leave(func() { b.press("jj" + kb.Enter) })
	holds(t, b.text("main"), "Case order-21", "2 of 3", "JUDGE-WHY it is wrong")
	b.leave(func() { b.press(kb.ArrowRight) })
	holds(t, b.text("h1"), "order-22")
}

var (
	leadOfPage    = regexp.MustCompile(`<p class="lead[^>]*>([^<]*)<`)
	commandOfPage = regexp.MustCompile(`<code>assay ([^<]*)<`)
)

const shopContract = `
contract_id: ship
product: assay.yaml
behavior: assay.yaml
evaluation: orders
requirements:
  - {id: right, statement: Most answers are right., level: outcome, category: reliability, criticality: severe,
     metric: correct.pass_rate, correction: none, at_least: 75%, min_cases: 20}
  - {id: quick, statement: Answers come within two seconds., level: resource, category: reliability,
     metric: latency.p95, at_most: 2000ms, min_cases: 20}
`

func TestPagesAgreeWithTheirCommands(t *testing.T) {
	t.Parallel()
	s := newShop(t, 90)
	testenv.WriteFiles(t, s.dir, map[string]string{"data/contracts/ship.yaml": shopContract})
	holds(t, s.get("/gates"), "has not been gated")
	s.assay("gate", "ship", "--arm", "zebra-new")
	s.assay("gate", "ship", "--arm", "zebra-old")
	for _, path := range []string{"/", "/runs/zebra-old", "/runs/zebra-new?split=dev&tag=north", "/compare", "/leaderboard?split=test", "/gates/ship", "/gates/ship?arm=zebra-new"} {
		page := s.get(path)
		printed := s.assay(strings.Fields(commandOfPage.FindStringSubmatch(page)[1])...)
		holds(t, strings.Join(strings.Fields(printed), " "), html.UnescapeString(leadOfPage.FindStringSubmatch(page)[1]))
	}
	b := newBrowser(s)
	b.open("/gates")
	b.shoot("shop-gates")
	b.follow("ship")
	b.follow("zebra-old")
	holds(t, b.text("main"), "REJECT: zebra-old", "At fault: the product")
	b.shoot("shop-gate")
}

func TestHomeFollowsRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t, shopFiles(20))
	b := newBrowser(s)
	b.open("/")
	b.see("Nothing has been run yet")
	s.assay("eval")
	b.see("zebra-new is highest")
	holds(t, b.text("main"), "Judges to measure", "too few labels")
	b.shoot("shop-home")
}

func TestReadsOfTestCasesAreLoggedOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t, 90)
	reads := func() map[string][]int {
		all, err := s.store.TestReads(t.Context())
		check(t, err)
		byPurpose := map[string][]int{}
		for _, read := range all {
			if read.Reader == "ada" {
				byPurpose[read.Purpose] = append(byPurpose[read.Purpose], read.Cases)
			}
		}
		return byPurpose
	}
	s.get("/review/zebra-old")
	s.get("/runs/zebra-old/cases?split=train")
	if got := reads(); len(got) > 0 {
		t.Fatalf("pages without test cases logged %v", got)
	}
	for range 3 {
		s.get("/runs/zebra-old")
		s.get("/runs/zebra-old/cases/1?split=test")
	}
	test := decode[struct{ Datasets []struct{ Test int } }](t, s.assay("splits", "--json")).Datasets[0].Test
	if diff := cmp.Diff(map[string][]int{"web: results": {test}, "web: cases": {3}}, reads()); diff != "" {
		t.Error(diff)
	}
}

func TestKeptPagesAreNeverStale(t *testing.T) {
	t.Parallel()
	s := newShop(t, 90)
	paths := []string{"/", "/runs/zebra-old", "/runs/zebra-new", "/runs/zebra-old/cases?q=parcel+1&tag=north", "/compare", "/leaderboard", "/judges", "/judges/correct"}
	label := "/label/" + s.runID("zebra-old")
	var last string
	for _, change := range []func(){
		func() {},
		func() {
			for range 8 {
				for _, item := range decode[drawn](t, s.act(label+"/next", url.Values{})).Items {
					_, outcome := truth(item.HTML)
					s.act(label+"/answer", url.Values{"token": {item.Token}, "outcome": {outcome.String()}})
					last = item.Token
				}
			}
		},
		func() { s.act(label+"/answer", url.Values{"token": {last}}) },
		func() { s.assay("review", "add", "zebra-old", "order-1", "pass") },
		func() { s.assay("forget", "order-12", "--reason", "Asked for.", "--yes") },
		func() {
			testenv.WriteFiles(t, s.dir, map[string]string{"assay.yaml": strings.Replace(shopConfig, "murky", "wrong", 1)})
		},
		func() { s.assay("judge") },
	} {
		var before, kept, fresh []string
		for _, path := range paths {
			before = append(before, s.get(path))
		}
		change()
		other := serve(t, s.dir, web.Options{Actor: "ada"})
		for _, path := range paths {
			kept, fresh = append(kept, s.get(path)), append(fresh, other.get(path))
		}
		if diff := cmp.Diff(fresh, kept); diff != "" {
			t.Fatal(diff)
		}
		if last != "" && cmp.Equal(before, kept) {
			t.Fatal("a change showed on no page")
		}
	}
}

func TestIncompleteRun(t *testing.T) {
	t.Parallel()
	files := shopFiles(20)
	files["assay.yaml"] = strings.NewReplacer(
		"arms:\n", "run: {retries: 0}\narms:\n  flaky: {model: shaky, prompt: '{{input}}'}\n",
		"models:\n", "models:\n  shaky: {provider: fake, script: [{contains: parcel 7, status: 503}, {contains: parcel 8, refusal: I will not.}]}\n",
	).Replace(shopConfig)
	s := newSite(t, files)
	if code, _, stderr := runAssay(s.dir, "eval"); code != 2 {
		t.Fatalf("eval exits %d: %s", code, stderr)
	}
	b := newBrowser(s)
	b.open("/runs/flaky")
	holds(t, b.text("main"), "Incomplete.", "503", "1 refused")
	b.shoot("flaky-run")
	b.follow("1 execution")
	b.follow("Where is parcel 7?")
	holds(t, b.text("main"), "503", "has not run")
	b.open("/runs/zebra-old/cases?with=flaky&with=zebra-new&diff=on")
	holds(t, b.text("main"), "Not run.", "refused")
	b.shoot("flaky-beside")
	holds(t, s.get("/compare?a=zebra-old&b=flaky"), "No verdict")
	holds(t, s.get("/leaderboard"), "is incomplete")
	holds(t, s.get("/"), "incomplete")
}
