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

// A step is a command line, run in order in one project for each size.
type step struct {
	line string
	kind stepKind
	// arms is the number of whole arms that it reads, if that is more than one.
	arms int
	// then prepares for the steps that follow, and is not timed.
	then func(dir string) error
}

type stepKind int

const (
	// reads can be repeated, and left out.
	reads stepKind = iota
	// writes runs once.
	writes
	// needed runs once, even when it was not asked for.
	needed
)

var steps = []step{
	{line: openRound, kind: needed},
	{line: "assay validate", arms: 2},
	{line: "assay run --arm v1", kind: needed},
	{line: "assay judge --arm v1", kind: needed},
	{line: "assay eval --arm v2", kind: needed},
	{line: "assay eval --arm v1"},
	{line: "assay eval --arm v1 --dry-run"},
	{line: "assay report --arm v1"},
	{line: "assay runs"},
	{line: "assay show v1"},
	{line: "assay show v1 q7"},
	{line: "assay export --arm v1"},
	{line: "assay splits"},
	{line: "assay labels draw --arm v1 -n 20 --out sheet.csv", kind: needed, then: fillSheet},
	{line: "assay labels read sheet.csv --labeller bench --source rule", kind: writes},
	{line: "assay labels agreement"},
	{line: "assay labels needed --arm v1"},
	{line: "assay judges status", arms: 2},
	{line: "assay compare v1 v2", arms: 2},
	{line: "assay pair-test v1 v2 --measure correct", arms: 2},
	{line: "assay leaderboard v1 v2", arms: 2},
	{line: "assay family-test v1 v2", arms: 2},
	{line: "assay rank-stability v1 v2", arms: 2},
	{line: "assay inspect v1 v2", arms: 2},
	{line: "assay review next v1"},
	{line: "assay review add v1 q7 fail --step 2 --note It+is+wrong", kind: needed},
	{line: "assay review list v1"},
	{line: "assay failures code wrong q7", kind: needed},
	{line: "assay failures define wrong-answer --code wrong --title Wrong --definition The+answer+is+wrong", kind: needed},
	{line: "assay failures", arms: 2},
	{line: "assay failures incidents", arms: 2},
	{line: "assay failures suggest", arms: 2},
	{line: "assay findings", arms: 2},
	{line: "assay goals", arms: 2},
	{line: "assay rounds --goal answers", arms: 2},
	{line: "assay contract init draft", kind: writes},
	{line: "assay contract freeze release", kind: needed},
	{line: "assay keygen signer", kind: needed},
	{line: "assay gate release --arm v1"},
	{line: "assay gate release --arm v1 --out report.json --bundle --sign signer.key", kind: needed},
	{line: "assay verify report.json --key signer.pub"},
	{line: "assay catalog --out site", kind: writes, arms: 2},
	{line: "library report v1"},
	{line: servePages, arms: 2},
	{line: "assay run-promote v1 --reason It+is+in+production", kind: writes},
	{line: "assay round-retire --goal answers --round r1 --arm v2 --reason It+is+no+better", kind: writes},
	{line: "assay round-close --goal answers --round r1 --conclusion The+first+one+stays", kind: writes, arms: 2},
	{line: "assay label-sets add teacher --from-run v2", kind: writes},
	{line: "assay captures add logs v2.jsonl", kind: writes},
	{line: "assay labels save", kind: writes},
	{line: "assay check", arms: 2},
	{line: "library evaluate inline", kind: writes},
	{line: "assay eval --arm live --sample 100", kind: needed},
	{line: "assay deploy-sheet --config live"},
	{line: "assay replay live", kind: writes},
	{line: "assay forget q9 --reason They+asked", kind: writes},
	{line: "assay import cases.jsonl --arm imported", kind: writes},
	{line: "assay -C fresh init --from cases.jsonl --sampling random", kind: writes},
	{line: "assay demo", kind: writes},
	{line: "assay schema"},
}

// servePages is the step at which the pages are timed.
const servePages = "assay ui"

// mibAMillion is the memory that a command may take for each million traces.
const mibAMillion = 300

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

func (b *bench) takeStep(dir string, s step, pages pageTimes) (u usage, err error) {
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
criteria:
  correct: {question: Is it right?, judge: {recorded: {field: judged}}}
  polite: {judge: {not: {icontains: sorry}}}`
	dir, err := b.projectWith(files, n, func(w writer, i int) row {
		return w.answered(w.question(i, 100), 300, min(200/float64(n), 0.5))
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
	return dir, writeOutputs(filepath.Join(dir, "v2.jsonl"), n, 2, 300)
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
var noise = regexp.MustCompile(`^assay | -C \S+|-C \S+ | --(reason|note|step|labeller|source|out|sign|key|sampling|measure|goal|round|hypothesis|conclusion|code|title|definition) \S+`)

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
			if growth = fmt.Sprintf("%.1f", times); times > 12 {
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
