package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// pagePaths are asked for in this order, so a page may find what an earlier one read.
var pagePaths = []string{
	"/", "/runs", "/runs/v1", "/runs/v1/cases", "/runs/v1/cases?state=failed", "/runs/v1/cases/7", "/arms/v1",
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
	greeting, _ := bufio.NewReader(stdout).ReadString('\n') // without it, every page fails
	site := regexp.MustCompile(`http://[\d.:]+`).FindString(greeting)
	_, key, _ := strings.Cut(regexp.MustCompile(`key=\w+`).FindString(greeting), "=")
	client := &http.Client{Transport: bearer(key)}
	for _, path := range pagePaths {
		var took [4]time.Duration
		var err error
		for i := 0; i < len(took) && err == nil; i++ {
			took[i], err = visit(client, site, path, string(run[1]))
		}
		if b.failed("page "+path, err) {
			continue
		}
		slices.Sort(took[1:])
		times[path] = append(times[path], pageTime{took[0], took[2]})
	}
	err = cmd.Process.Kill()
	_ = cmd.Wait() // it was killed
	return usageOf(cmd.ProcessState, began), err
}

// bearer sends the server's key with every request.
type bearer string

func (key bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(key))
	return http.DefaultTransport.RoundTrip(request)
}

func visit(client *http.Client, site, path, run string) (time.Duration, error) {
	began := time.Now()
	if path != labelling {
		_, err := bodyOf(client.Get(site + strings.ReplaceAll(path, "{run}", run)))
		return time.Since(began), err
	}
	var next struct {
		Items []struct {
			Token string `json:"token"`
		} `json:"items"`
	}
	body, err := bodyOf(client.PostForm(site+"/label/"+run+"/next", nil))
	if err == nil && (json.Unmarshal(body, &next) != nil || len(next.Items) == 0) {
		err = fmt.Errorf("no item to label in %.200s", body)
	}
	if err == nil {
		_, err = bodyOf(client.PostForm(site+"/label/"+run+"/answer", url.Values{"token": {next.Items[0].Token}, "outcome": {"pass"}}))
	}
	return time.Since(began), err
}

func bodyOf(response *http.Response, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", response.Request.URL, response.Status)
	}
	return io.ReadAll(response.Body)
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
