package web_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheTrendPageFlagsADrop(t *testing.T) {
	var log strings.Builder
	log.WriteString("started,input,output\n")
	for day, failing := range []int{2, 2, 16} {
		for n := range 40 {
			fmt.Fprintf(&log, "2026-03-0%d,q%d-%d,%t\n", day+1, day, n, n >= failing)
		}
	}
	s := newSite(t, map[string]string{
		"assay.yaml": `
arms: {prod: {recorded: {path: log.csv}}, undated: {recorded: {path: other.csv}}}
criteria: {good: {judge: {contains: "true"}}}`,
		"log.csv":   log.String(),
		"other.csv": "input,output\nq,true\n",
	})
	s.assay("eval")
	holds(t, s.get("/runs/prod"), ">Trend<")
	lacks(t, s.get("/runs/undated"), ">Trend<")
	holds(t, s.get("/runs/prod/trend"), "DROP on 2026-03-03", "2026-03-01", "60.0%", "--by day")
	holds(t, s.get("/runs/prod/trend?by=week"), "Week from", "2026-02-23", "77.5%")
}
