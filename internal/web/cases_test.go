package web_test

import (
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/internal/testenv"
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
		"with=zebra-new&state=different": "18 of 90 traces",
		"with=zebra-new&state=passed":    "72 of 90 traces",
		"with=zebra-new&state=different&q=fine+11": "1 of 90 traces",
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
	holds(t, b.text("main"), "Stale judges", "too few labels")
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
