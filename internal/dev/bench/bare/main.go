// Command bare is the benchmarks' floor. It makes a target call and a judge call
// for each line of cases.jsonl, and stores nothing.
//
//	bare BASE_URL CONCURRENCY
package main

import (
	"bytes"
	"errors"
	"log"
	"net/http"
	"os"
	"strconv"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Println(err)
		os.Exit(2)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: bare BASE_URL CONCURRENCY")
	}
	concurrency, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	cases, err := os.ReadFile("cases.jsonl")
	if err != nil {
		return err
	}
	c := client{args[0] + "/chat/completions", &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: concurrency}}}
	var group errgroup.Group
	group.SetLimit(concurrency)
	for line := range bytes.Lines(cases) {
		group.Go(func() error { return c.evaluate(line) })
	}
	return group.Wait()
}

type client struct {
	url  string
	http *http.Client
}

func (c client) evaluate(line []byte) error {
	var row struct {
		Input string `json:"input"`
	}
	if err := json.Unmarshal(line, &row); err != nil {
		return err
	}
	answer, err := c.chat("app", "Answer briefly: "+row.Input)
	if err == nil {
		_, err = c.chat("grader", "Does the answer address the question?\n"+row.Input+"\n"+answer)
	}
	return err
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func (c client) chat(model, prompt string) (string, error) {
	body, err := json.Marshal(struct {
		Model    string    `json:"model"`
		Messages []message `json:"messages"`
	}{model, []message{{"user", prompt}}})
	if err != nil {
		return "", err
	}
	response, err := c.http.Post(c.url, "application/json", bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var reply struct {
		Choices [1]struct {
			Message message `json:"message"`
		} `json:"choices"`
	}
	err = json.UnmarshalRead(response.Body, &reply)
	return reply.Choices[0].Message.Content, err
}
