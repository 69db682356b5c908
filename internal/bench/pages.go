package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"time"
)

// pagePaths are asked for in this order, so a page may find what an earlier one read.
var pagePaths = []string{
	"/",
}

// pageTime is how long a page took when it was first asked for, and the median afterwards.
type pageTime struct{ first, again time.Duration }

// pageTimes holds each page's time at each size.
type pageTimes map[string][]pageTime

const pageLimit = 150 * time.Millisecond

// timePages asks one server for every page, and returns what the server took.
func (b *bench) timePages(dir string, times pageTimes) (usage, error) {
	cmd := b.command(dir, servePages+" --listen 127.0.0.1:0")
	cmd.Stderr = b.log
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return usage{}, err
	}
	forgetOwnPeak()
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return usage{}, err
	}
	greeting, err := bufio.NewReader(stdout).ReadString('\n')
	site := regexp.MustCompile(`http://[\d.:]+`).FindString(greeting)
	for _, path := range pagePaths {
		var took [4]time.Duration
		for i := 0; i < len(took) && err == nil; i++ {
			took[i], err = fetch(site + path)
		}
		slices.Sort(took[1:])
		times[path] = append(times[path], pageTime{took[0], took[2]})
	}
	if killed := cmd.Process.Kill(); !errors.Is(killed, os.ErrProcessDone) {
		err = errors.Join(err, killed)
	}
	_ = cmd.Wait() // it was killed
	return usageOf(cmd.ProcessState, began), err
}

func fetch(url string) (time.Duration, error) {
	began := time.Now()
	response, err := http.Get(url)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if _, err = io.Copy(io.Discard, response.Body); response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", url, response.Status)
	}
	return time.Since(began), err
}

func (b *bench) printPages(times pageTimes) {
	results := table{slices.Concat([]string{"Page"}, b.sizeNames(), []string{"150 ms at 100,000: first, again"})}
	for _, path := range pagePaths {
		if len(times[path]) != len(b.sizes) {
			continue
		}
		cells, verdict := []string{"`" + path + "`"}, ""
		for i, took := range times[path] {
			cells = append(cells, count(int(took.first.Milliseconds()))+" / "+count(int(took.again.Milliseconds())))
			if b.sizes[i] == 100_000 {
				verdict = met(took.first <= pageLimit) + ", " + met(took.again <= pageLimit)
			}
		}
		results.add(append(cells, verdict)...)
	}
	results.print(b.out, "Pages, by traces in an arm: ms at first / again")
}
