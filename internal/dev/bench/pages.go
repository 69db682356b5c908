package main

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
)

// pagePaths are asked for in this order, so a page may find what an earlier one read.
var pagePaths = []string{
	"/", "/runs", "/runs/v1", "/runs/v1/trend", "/runs/v1/cases", "/runs/v1/cases?state=failed", "/runs/v1/cases/7", "/arms/v1",
	"/compare?a=v1&b=v2", "/leaderboard", "/judges", "/judges/correct", "/label", "/label/{run}", "/review", "/review/v1",
	"/failures", "/failures/incidents", "/failures/codes/wrong", "/failures/modes/wrong-answer", "/failures/suggestions", "/failures/gaps",
	"/findings", "/goals", "/goals/answers", "/goals/answers/r1", "/gates", "/gates/release", labelling,
}

// labelling stands for what a key press sends: an answer, and a request for more items.
const labelling = "a label, and the next items"

// pageTime is how long a page took when it was first asked for, and the median afterwards.
type pageTime struct{ first, again time.Duration }

// pageTimes holds each page's time at each size.
type pageTimes map[string][]pageTime

// The targets, with 100,000 traces in an arm.
const (
	pageLimit      = 150 * time.Millisecond
	labellingLimit = 50 * time.Millisecond
)

// timePages asks one server for every page, and returns what the server took.
func (b *bench) timePages(dir string, times pageTimes) (usage, error) {
	// Labelling is blind, so its pages take a run's ID and no arm.
	listed, err := b.command(dir, "assay runs --arm v1 --json").Output()
	run := regexp.MustCompile(`"id": ?"([^"]+)"`).FindSubmatch(listed)
	if run == nil {
		return usage{}, errors.Join(errors.New("assay runs listed no run of v1"), err)
	}
	site, err := b.serve(dir)
	if err != nil {
		return usage{}, err
	}
	for _, path := range pagePaths {
		var took [4]time.Duration
		var err error
		for i := 0; i < len(took) && err == nil; i++ {
			took[i], err = site.visit(path, string(run[1]))
		}
		if b.failed("page "+path, err) {
			continue
		}
		slices.Sort(took[1:])
		times[path] = append(times[path], pageTime{took[0], took[2]})
	}
	return site.stop()
}

func (s *server) visit(path, run string) (_ time.Duration, err error) {
	began := time.Now()
	if path == labelling {
		err = s.label(run)
	} else {
		_, err = bodyOf(s.client.Get(s.url + strings.ReplaceAll(path, "{run}", run)))
	}
	return time.Since(began), err
}

func (b *bench) printPages(times pageTimes) {
	results := table{slices.Concat([]string{"Page"}, b.sizeNames(), []string{"Met at 100,000"})}
	for _, path := range pagePaths {
		if len(times[path]) != len(b.sizes) {
			continue
		}
		cells, verdict := []string{"`" + path + "`"}, ""
		limit := pageLimit
		if path == labelling {
			cells[0], limit = path, labellingLimit
		}
		for i, took := range times[path] {
			cells = append(cells, count(int(took.first.Milliseconds()))+" / "+count(int(took.again.Milliseconds())))
			if b.sizes[i] == 100_000 {
				verdict = met(took.first <= limit) + " / " + met(took.again <= limit)
			}
		}
		results.add(append(cells, verdict)...)
	}
	results.print(b.out, "Pages, by traces in an arm: ms at first / again")
}
