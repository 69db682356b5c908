package main

import (
	"bytes"
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/internal/dev/billing"
	"github.com/assay-eval/assay/summary"
)

// A billedJob is one way to have assay judge the answers.
type billedJob struct {
	name     string
	criteria int
	// short leaves out the passages.
	short bool
	// judge holds further keys of the judge, and flags further flags of eval.
	judge, flags string
	// most is the target in dollars under the prefix rule, if there is one.
	most float64
}

const (
	questionFirst = "prompt_order: question_first"
	together      = "together: true"
)

var billedJobs = []billedJob{
	{name: "Five criteria, default settings", criteria: 5, most: 0.70},
	{name: "Five criteria, question first", criteria: 5, judge: questionFirst},
	{name: "Five criteria, together", criteria: 5, judge: together, most: 0.50},
	{name: "Five criteria, together, in a batch", criteria: 5, judge: together, flags: "--batch", most: 0.25},
	{name: "Five criteria, in a batch", criteria: 5, flags: "--batch"},
	{name: "One criterion, default settings", criteria: 1},
	{name: "One criterion, question first", criteria: 1, judge: questionFirst},
	{name: "Five criteria, no passages, default settings", criteria: 5, short: true},
	{name: "Five criteria, no passages, question first", criteria: 5, short: true, judge: questionFirst},
}

var cacheRules = []billing.Rule{billing.Prefix, billing.Anthropic, billing.OpenAI}

// bill measures what a provider would charge for judging recorded RAG answers.
func (b *bench) bill() {
	answers, err := ragAnswers(b.mtrag, max(billedAnswers/b.shrink, 4))
	if b.failed("bill", err) {
		return
	}
	results := table{{"Work", "Calls", "Prefix rule", "Anthropic's rule", "OpenAI's rule", "Target", "Met"}}
	for _, job := range billedJobs {
		if !b.only.MatchString(job.name) {
			continue
		}
		var bills [3]billing.Bill
		for i, rule := range cacheRules {
			bills[i], err = b.billAssay(job, rule, answers)
			b.failed(fmt.Sprintf("%s, %s rule", job.name, rule), err)
		}
		target, reached := "", ""
		if most := job.most * float64(len(answers)) / billedAnswers; most > 0 {
			target, reached = "≤ "+dollars(most), met(bills[0].USD <= most)
		}
		results.add(job.name, count(int(bills[0].Calls)), dollars(bills[0].USD), dollars(bills[1].USD), dollars(bills[2].USD), target, reached)
	}
	results.print(b.out, fmt.Sprintf("The bill for judging %d answers", len(answers)))
	if b.peers {
		b.billPeers(answers)
	}
}

func dollars(usd float64) string { return fmt.Sprintf("$%.3f", usd) }

// billed runs some work against a new provider, and returns its bill.
func billed(rule billing.Rule, work func(address string) error) (billing.Bill, error) {
	mock := billing.New(rule, judgeReply)
	mock.Delay = 20 * time.Millisecond
	server := httptest.NewServer(mock.WithBatches())
	defer server.Close()
	err := work(server.URL)
	return mock.Bill(), err
}

// billAssay fails unless every answer got every verdict, and assay's own account equals the bill.
func (b *bench) billAssay(job billedJob, rule billing.Rule, answers []ragAnswer) (billing.Bill, error) {
	if job.short {
		answers = withoutPassages(answers)
	}
	var report summary.Report
	bill, err := billed(rule, func(address string) error {
		dir, err := b.project(map[string]string{"assay.yaml": job.project(rule.Record(address)), "answers.jsonl": answersFile(answers)})
		if err != nil {
			return err
		}
		var out bytes.Buffer
		cmd := b.command(dir, "assay eval --json "+job.flags)
		cmd.Stdout = &out
		if _, err := measure(cmd); err != nil {
			return err
		}
		return json.Unmarshal(out.Bytes(), &report)
	})
	if err != nil {
		return bill, err
	}
	run := report.Runs[0]
	for _, criterion := range billedCriteria[:job.criteria] {
		if passed := run.Criterion(criterion.name).Verdicts.Pass; passed != len(answers) {
			err = errors.Join(err, fmt.Errorf("%d of %d answers passed %s", passed, len(answers), criterion.name))
		}
	}
	if !bill.Matches(run.SpentUSD) {
		err = errors.Join(err, fmt.Errorf("assay says that it spent $%.6f, and the bill is $%.6f", run.SpentUSD, bill.USD))
	}
	return bill, err
}

func (job billedJob) project(model string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "models: {grader: %s}\narms: {v1: {recorded: {path: answers.jsonl}}}\njudges: {grader: {model: grader, %s}}\ncriteria:\n", model, job.judge)
	for _, criterion := range billedCriteria[:job.criteria] {
		fmt.Fprintf(&text, "  %s: {question: %q, judge: grader}\n", criterion.name, criterion.question)
	}
	return text.String()
}
