package main

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

const threeCriteria = `datasets: {cases: {path: cases.jsonl}}
arms: {v1: {recorded: {path: cases.jsonl}}}
judges: {logged: {recorded: {field: judged}}}
criteria:
  correct: {question: Is it right?, judge: logged}
  polite: {question: Is it polite?, judge: logged}
  brief: {question: Is it brief?, judge: logged}`

// labelThree times the labelling of one trace after another on three criteria. The first
// reading counts too, though it draws the sample.
func (b *bench) labelThree(t *table) error {
	n := b.scaled(100_000)
	dir, err := b.projectWith(config(threeCriteria), n, func(w writer, i int) row { return w.answered(shortQuestion(w, i), 300, 0) })
	if err == nil {
		_, err = b.once(dir, "assay eval")
	}
	if err != nil {
		return err
	}
	site, err := b.serve(dir)
	if err != nil {
		return err
	}
	waits := make([]time.Duration, min(200, n/2))
	for i := 0; i < len(waits) && err == nil; i++ {
		began := time.Now()
		err = site.label("v1", "correct", "polite", "brief")
		waits[i] = time.Since(began)
	}
	u, stopErr := site.stop()
	if err := cmp.Or(err, stopErr); err != nil {
		return err
	}
	slices.Sort(waits)
	fmt.Fprintln(b.log, "median", waits[len(waits)/2], "longest", waits[len(waits)-1])
	t.atMost("Labelling one of "+count(n)+" traces on three criteria, p95",
		millisecondsEach(waits[len(waits)*95/100], 1), millisecondsEach(labellingLimit, 1), "ms", u)
	return nil
}

// label asks for items as the page does, and answers every question about the first.
// Each answer is on disk before the next is sent.
func (s *server) label(run string, criteria ...string) error {
	var next struct {
		Items []struct {
			Tokens []string `json:"tokens"`
		} `json:"items"`
	}
	queue := s.url + "/label/" + run
	body, err := bodyOf(s.client.PostForm(queue+"/next", url.Values{"criterion": criteria}))
	if err != nil {
		return err
	}
	if json.Unmarshal(body, &next) != nil || len(next.Items) == 0 {
		return fmt.Errorf("no item to label in %.200s", body)
	}
	for _, token := range next.Items[0].Tokens {
		if _, err := bodyOf(s.client.PostForm(queue+"/answer", url.Values{"criterion": criteria, "token": {token}, "outcome": {"pass"}})); err != nil {
			return err
		}
	}
	return nil
}
