package web_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// datedLog has three days of 40 traces, with a drop on the last, and a row with no time.
// The judge cannot say on four traces a day.
func datedLog(t *testing.T) *site {
	t.Helper()
	var log strings.Builder
	log.WriteString("started,input,output,verdict,plan\n,undated,a,pass,free\n")
	for day, failing := range []int{1, 1, 24} {
		for n := range 40 {
			verdict := fmt.Sprint(n >= failing)
			if n >= 36 {
				verdict = ""
			}
			fmt.Fprintf(&log, "2026-03-0%d 12:00,q%d-%d,a,%s,%s\n", day+1, day, n, verdict, []string{"free", "pro"}[n%2])
		}
	}
	s := newSite(t, map[string]string{
		"assay.yaml": `
arms: {prod: {recorded: {path: log.csv}}, undated: {recorded: {path: other.csv}}}
criteria: {good: {judge: {recorded: {field: verdict}}}, said: {judge: {contains: a}}}`,
		"log.csv":   log.String(),
		"other.csv": "input,output,verdict\nq,a,pass\n",
	})
	s.assay("eval")
	return s
}

func TestTheTrendPageFlagsADrop(t *testing.T) {
	t.Parallel()
	s := datedLog(t)
	holds(t, s.get("/runs/prod"), ">Trend<")
	lacks(t, s.get("/runs/undated"), ">Trend<")
	holds(t, s.get("/runs/prod/trend"), "DROP on 2026-03-03", "2026-03-01", "33.3%", "--by day")
	holds(t, s.get("/runs/prod/trend?by=week"), "Week from", "2026-02-23", "65.3%")
	for _, path := range []string{"/runs/prod", "/runs/prod/trend"} {
		holds(t, s.get(path+"?since=2026-04-01"), "no case in that split, tag or period")
	}
}

var shownRate = regexp.MustCompile(`<b>([\d.]+%)</b> <small>([^<]+)</small>`)

func TestPagesOfADatedRunGiveTheRatesOfTheirCommands(t *testing.T) {
	t.Parallel()
	s := datedLog(t)
	for path, flags := range map[string]string{
		"": "", "?since=2026-03-03": "--since 2026-03-03",
		"/trend": "--by day", "/trend?by=plan": "--by plan",
		"/trend?by=week&since=2026-03-02&until=2026-03-02": "--by week --since 2026-03-02 --until 2026-03-02",
	} {
		args := append([]string{"report", s.runID("prod")}, strings.Fields(flags)...)
		page := s.get("/runs/prod" + path)
		holds(t, page, "<code>assay "+strings.Join(args, " ")+"</code>")
		rates := shownRate.FindAllStringSubmatch(page, -1)
		if len(rates) == 0 {
			t.Errorf("%s shows no rate", path)
		}
		brief, detailed := s.assay(args...), s.assay(append(args, "--details")...)
		for _, rate := range rates {
			holds(t, brief, rate[1]+" ("+rate[2]+")")
			holds(t, detailed, rate[1]+" ("+rate[2]+")")
		}
	}
	if cells := strings.Count(s.get("/runs/prod"), "needs labels"); cells != 1 {
		t.Errorf("%d criteria need labels, want one: all is never corrected", cells)
	}
}

func TestAPeriodLeadsToItsCases(t *testing.T) {
	t.Parallel()
	b := newBrowser(datedLog(t))
	b.open("/runs/prod/trend?by=week")
	b.fill("input[name=since]", "2026-03-03")
	b.leave(func() { b.click(".period button") })
	b.see("started on or after 2026-03-03 (leaving out 1 row with no time)")
	b.shoot("trend")
	b.leave(func() { b.click("td.num a") })
	b.see("24 of 40 traces failed")
	holds(t, b.text(".command"), "--since 2026-03-03 --until 2026-03-08")
	b.follow("Summary")
	b.see("33.3%")
	b.follow("clear")
	b.see("76.1%")
}
