package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// mibAMillion is the memory that a command may take for each million traces.
const mibAMillion = 700

// commands times every command, page and library call at each size.
func (b *bench) commands() {
	m := newMock(0)
	defer m.Close()
	timed, pages := make([][]usage, len(steps)), pageTimes{}
	for _, size := range b.sizes {
		dir, err := b.sizedProject(size, m.baseURL())
		if b.failed("making the project", err) {
			return
		}
		for i, s := range steps {
			asked := b.only.MatchString(s.line)
			if !asked && s.kind != needed {
				continue
			}
			u, err := b.takeStep(dir, s, pages)
			if !b.failed(count(size)+" traces", err) && asked {
				fmt.Fprintln(b.log, count(size), s.line, u)
				timed[i] = append(timed[i], u)
			}
		}
	}
	b.printCommands(timed)
	b.printPages(pages)
}

var suggestionID = regexp.MustCompile(`\bs[0-9a-f]{6}\b`)

func (b *bench) takeStep(dir string, s step, pages pageTimes) (u usage, err error) {
	if strings.Contains(s.line, "{suggestion}") {
		suggested, err := b.command(dir, "assay failures suggest").Output()
		if err != nil {
			return u, err
		}
		s.line = strings.Replace(s.line, "{suggestion}", string(suggestionID.Find(suggested)), 1)
	}
	switch {
	case s.line == servePages:
		return b.timePages(dir, pages)
	case s.kind == reads:
		return b.median(dir, s.line)
	}
	if u, err = b.once(dir, s.line); err == nil && s.then != nil {
		err = s.then(dir)
	}
	return u, err
}

// sizedProject has two recorded arms of n traces each. The first is its own
// dataset and has about 200 labels; the second is joined to it by id.
func (b *bench) sizedProject(n int, baseURL string) (string, error) {
	files := decisionFiles()
	files["assay.yaml"] = mockModels(baseURL) + `datasets: {cases: {path: cases.jsonl}}
arms:
  v1: {recorded: {path: cases.jsonl, labels: {correct: human}, sampling: random}, goal: answers, round: r1}
  v2: {recorded: {path: v2.jsonl}, goal: answers, round: r1}
  live: {model: app}
  inline: {adapter: echo}
judges:
  rough: {recorded: {field: judged, probability: chance}}
  careful: {recorded: {field: judged}}
  exact: {not: {icontains: list}}
criteria:
  correct: {question: Is it right?, judge: careful}
  polite: {judge: {not: {icontains: sorry}}}`
	dir, err := b.projectWith(files, n, func(w writer, i int) row {
		r := w.answered(w.question(i, 100), 300, min(200/float64(n), 0.5))
		r.Chance = float64(1+r.LatencyMS%50) / 100
		if *r.Judged {
			r.Chance = float64(99-r.LatencyMS%50) / 100
		}
		r.Started = time.Date(2026, 1, 1+90*i/n, 12, 0, 0, 0, time.UTC).Unix()
		return r
	})
	if err != nil {
		return "", err
	}
	if err := os.Mkdir(filepath.Join(dir, "fresh"), 0o750); err != nil {
		return "", err
	}
	if err := os.Link(filepath.Join(dir, "cases.jsonl"), filepath.Join(dir, "fresh", "cases.jsonl")); err != nil {
		return "", err
	}
	if err := writeLenientProject(filepath.Join(dir, "lenient")); err != nil {
		return "", err
	}
	return dir, writeOutputs(filepath.Join(dir, "v2.jsonl"), n, 2, 300)
}

// writeLenientProject has 200 labels, and a model judge that a hint cures. Its size is
// fixed, since only labelled traces are judged again.
func writeLenientProject(dir string) error {
	const config = `models:
  grader: {provider: fake, script: [{regex: '(?s)is rude.*Rudeness fails', verdict: FAIL}, {verdict: PASS}]}
  writer: {provider: fake, script: [{reply: Rudeness fails.}]}
arms: {v1: {recorded: {path: answers.csv, labels: {polite: human}, sampling: random}}}
criteria: {polite: {question: Is it polite?, judge: {model: grader}}}
`
	answers := []byte("input,output,human\n")
	for i := range 100 {
		answers = fmt.Appendf(answers, "first %d,this is kind,pass\nsecond %[1]d,this is rude,fail\n", i)
	}
	if err := os.Mkdir(dir, 0o750); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "answers.csv"), answers, 0o600); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "assay.yaml"), []byte(config), 0o600)
}

// fillSheet answers every row of the label sheet.
func fillSheet(dir string) error {
	path := filepath.Join(dir, "sheet.csv")
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(content, []byte("\ufeff")))).ReadAll()
	if err != nil {
		return err
	}
	column := slices.Index(rows[0], "label")
	if column < 0 {
		return fmt.Errorf("the sheet has no label column among %q", rows[0])
	}
	for _, cells := range rows[1:] {
		cells[column] = "pass"
	}
	var filled bytes.Buffer
	if err := csv.NewWriter(&filled).WriteAll(rows); err != nil {
		return err
	}
	return os.WriteFile(path, filled.Bytes(), 0o600)
}

// noise matches the flags that say nothing about what is timed.
var noise = regexp.MustCompile(`^assay | -C \S+|-C \S+ | --(reason|note|step|labeller|source|out|sign|key|sampling|measure|goal|round|hypothesis|conclusion|code|title|definition|claim|evidence|mode|judge|tier|as) \S+| \S*[+{]\S*`)

func (b *bench) printCommands(timed [][]usage) {
	results, last := table{slices.Concat([]string{"Command"}, b.sizeNames(), []string{"Growth", "Missed"})}, len(b.sizes)-1
	for i, s := range steps {
		if len(timed[i]) != len(b.sizes) {
			continue
		}
		cells, growth := []string{"`" + noise.ReplaceAllString(s.line, "") + "`"}, ""
		for _, u := range timed[i] {
			cells = append(cells, u.String())
		}
		var missed []string
		if last > 0 && b.sizes[last] == 10*b.sizes[last-1] {
			times := float64(timed[i][last].wall) / float64(timed[i][last-1].wall)
			growth = fmt.Sprintf("%.1f", times)
			if times > 12 {
				missed = append(missed, "growth")
			}
		}
		if largest := timed[i][last]; b.sizes[last] == 1e6 {
			if largest.mib > float64(mibAMillion*max(s.arms, 1)) {
				missed = append(missed, "memory")
			}
			if strings.HasPrefix(s.line, "assay report") && largest.wall > 4*time.Second {
				missed = append(missed, "4 s")
			}
		}
		results.add(append(cells, growth, strings.Join(missed, ", "))...)
	}
	results.print(b.out, "Commands, by traces in an arm: "+usageHeader)
}

func (b *bench) sizeNames() (names []string) {
	for _, size := range b.sizes {
		names = append(names, count(size))
	}
	return names
}
