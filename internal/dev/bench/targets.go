package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// targets times the jobs that have a target at one stated size.
func (b *bench) targets() {
	targets := newTargets()
	for _, job := range []struct {
		name string
		time func(*table) error
	}{
		{"start-up", b.startUp}, {"import", b.importRows}, {"spans", b.importSpans}, {"python", b.python},
		{"conversations", b.conversations}, {"reading", b.reading}, {"leaderboard", b.leaderboard},
		{"goals", b.goals}, {"suggestions", b.suggestions}, {"labelling", b.labelThree},
	} {
		if b.only.MatchString(job.name) {
			fmt.Fprintln(b.log, job.name)
			b.failed(job.name, job.time(&targets))
		}
	}
	targets.print(b.out, "Targets for other jobs")
}

func config(text string) map[string]string { return map[string]string{"assay.yaml": text} }

func shortQuestion(w writer, i int) row { return w.question(i, 100) }

func (b *bench) startUp(t *table) error {
	u, err := b.median(".", "assay --version")
	t.within("Start-up", 25*time.Millisecond, u)
	return err
}

const recordedProject = `datasets: {cases: {path: cases.jsonl}}
arms: {v1: {recorded: {path: cases.jsonl, labels: {correct: human}, sampling: random}}}
criteria: {correct: {question: Is it right?, judge: {recorded: {field: judged}}}}`

func (b *bench) importRows(t *table) error {
	n := b.scaled(100_000)
	dir, err := b.projectWith(config(recordedProject), n, func(w writer, i int) row { return w.answered(w.question(i, 300), 1100, 1) })
	if err != nil {
		return err
	}
	// One import is too much at the mercy of the disk.
	imports := make([]usage, 5)
	for i := range imports {
		if err = os.RemoveAll(filepath.Join(dir, ".assay")); err == nil {
			imports[i], err = b.once(dir, "assay run")
		}
		if err != nil {
			return err
		}
		fmt.Fprintln(b.log, imports[i])
	}
	u := middle(imports)
	t.within("Import "+count(n)+" labelled rows of 1.5 KB (`run`)", 4*time.Second, u)
	u, err = b.median(dir, "assay run")
	t.within("The same again", 2*time.Second, u)
	return err
}

func (b *bench) importSpans(t *table) error {
	n := b.scaled(100_000)
	dir, err := b.project(nil)
	if err == nil {
		err = writeLines(filepath.Join(dir, "spans.json"), n/spansInTrace, 1, otlpTrace)
	}
	if err != nil {
		return err
	}
	imported, err := b.once(dir, "assay import spans.json --arm prod")
	if err != nil {
		return err
	}
	stored, err := b.once(dir, "assay run")
	t.within("`import` "+count(n)+" OTLP spans, then `run`", 5*time.Second,
		usage{imported.wall + stored.wall, imported.cpu + stored.cpu, max(imported.mib, stored.mib)})
	return err
}

func (b *bench) python(t *table) error {
	// A version manager's stand-in for python3 can take longer to start than Python does.
	interpreter, missing := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if missing != nil {
		t.add("Python targets", "", "not run: there is no python3", "", "")
		return nil //nolint:nilerr // the row says so
	}
	evaluate := func(n int, body string) (usage, error) {
		files := config(fmt.Sprintf(`datasets: {cases: {path: cases.jsonl}}
arms: {v1: {python: "app.py:answer", interpreter: %q}}
criteria: {polite: {judge: {not: {icontains: sorry}}}}
run: {concurrency: %d}`, interpreter, concurrency))
		files["app.py"] = "import time\n\ndef answer(question):\n    " + body + "\n    return question\n"
		dir, err := b.projectWith(files, n, shortQuestion)
		if err != nil {
			return usage{}, err
		}
		return b.once(dir, "assay eval")
	}
	n := b.scaled(10_000)
	u, err := evaluate(n, "pass")
	if err != nil {
		return err
	}
	t.atMost("A trivial Python target, a case of "+count(n), millisecondsEach(max(u.wall, u.cpu), n), 0.5, "ms", u)
	n, delay := b.scaled(640), 200*time.Millisecond/time.Duration(b.shrink)
	u, err = evaluate(n, fmt.Sprintf("time.sleep(%g)", delay.Seconds()))
	ideal := delay * time.Duration((n+concurrency-1)/concurrency)
	t.add(fmt.Sprintf("%d Python cases of %s", n, delay), "none; ideal "+seconds(ideal)+" s", seconds(u.wall)+" s", "", u.String())
	return err
}

func (b *bench) conversations(t *table) error {
	n := b.scaled(10_000)
	dir, err := b.projectWith(config(`datasets: {cases: {path: cases.jsonl, kind: agent}}
models: {app: {provider: fake}}
arms: {v1: {model: app}}
criteria: {pays_nobody: {judge: {never: pay}}}`), n, func(w writer, i int) row {
		r := shortQuestion(w, i)
		r.Participant = []string{w.varied(40), w.varied(40), w.varied(40), w.varied(40)}
		return r
	})
	if err != nil {
		return err
	}
	u, err := b.once(dir, "assay eval")
	t.atMost("CPU for each of "+count(n)+" five-turn executions", millisecondsEach(u.cpu, n), 1.5, "ms", u)
	return err
}

// manyArms makes and evaluates a project of recorded arms, each with some more
// keys. The commands given run first.
func (b *bench) manyArms(files map[string]string, arms, cases int, keys string, before ...string) (string, error) {
	return b.manyArmsOn("{correct: {question: Is it right?, judge: {recorded: {field: judged}}}}", files, arms, cases, keys, before...)
}

// manyArmsOn is manyArms with other criteria, given as YAML.
func (b *bench) manyArmsOn(criteria string, files map[string]string, arms, cases int, keys string, before ...string) (string, error) {
	var text strings.Builder
	text.WriteString("datasets: {cases: {path: cases.jsonl}}\ncriteria: " + criteria + "\narms:\n")
	for arm := range arms {
		fmt.Fprintf(&text, "  v%d: {recorded: {path: v%[1]d.jsonl}%s}\n", arm+1, keys)
	}
	files["assay.yaml"] = text.String()
	dir, err := b.projectWith(files, cases, shortQuestion)
	for arm := 1; arm <= arms && err == nil; arm++ {
		err = writeOutputs(filepath.Join(dir, fmt.Sprintf("v%d.jsonl", arm)), cases, uint64(arm), 50)
	}
	if err == nil {
		_, err = b.once(dir, append(before, "assay eval")...)
	}
	return dir, err
}

// writeOutputs writes a recorded arm that is joined to its cases by id.
func writeOutputs(path string, n int, seed uint64, size int) error {
	return writeLines(path, n, seed, func(w writer, i int) row { return w.answered(row{ID: fmt.Sprint("q", i)}, size, 0) })
}

func (b *bench) reading(t *table) error {
	n := b.scaled(100_000)
	dir, err := b.manyArms(decisionFiles(), 2, n, "")
	if err == nil {
		_, err = b.once(dir, "assay gate release --arm v1 --out report.json --bundle")
	}
	for _, target := range []struct {
		what, line string
		limit      time.Duration
	}{
		{"`report` on %s verdicts", "assay report --arm v1", 500 * time.Millisecond},
		{"`compare` on %s pairs", "assay compare v1 v2", time.Second},
		{"`gate` on %s cases", "assay gate release --arm v1", time.Second},
		{"`verify` a bundle of %s cases", "assay verify report.json", time.Second},
	} {
		if err == nil {
			var u usage
			u, err = b.median(dir, target.line)
			t.within(fmt.Sprintf(target.what, count(n)), target.limit, u)
		}
	}
	return err
}

func (b *bench) leaderboard(t *table) error {
	n := b.scaled(10_000)
	dir, err := b.manyArms(map[string]string{}, 20, n, "")
	if err != nil {
		return err
	}
	u, err := b.median(dir, "assay leaderboard")
	t.within("`leaderboard` of 20 arms by "+count(n)+" cases", 2*time.Second, u)
	if err != nil {
		return err
	}
	return b.wideLeaderboard(t)
}

func (b *bench) wideLeaderboard(t *table) error {
	var criteria strings.Builder
	for i := range 30 {
		fmt.Fprintf(&criteria, "\n  part%d: {question: Is part %[1]d right?, judge: {recorded: {field: judged}}}", i+1)
	}
	n := b.scaled(300)
	dir, err := b.manyArmsOn(criteria.String(), map[string]string{}, 50, n, "")
	if err != nil {
		return err
	}
	u, err := b.median(dir, "assay leaderboard")
	t.within("`leaderboard` of 50 arms by 30 criteria and "+count(n)+" cases", time.Second, u)
	return err
}

func (b *bench) goals(t *table) error {
	n := b.scaled(2000)
	dir, err := b.manyArms(decisionFiles(), 50, n, ", goal: answers, round: r1", openRound)
	if err != nil {
		return err
	}
	for _, command := range []string{"goals", "rounds"} {
		u, err := b.median(dir, "assay "+command+" --goal answers")
		if err != nil {
			return err
		}
		t.within("`"+command+"` with 50 arms of "+count(n)+" cases", time.Second, u)
	}
	return nil
}

func (b *bench) suggestions(t *table) error {
	m := newMock(0)
	defer m.Close()
	// Only the train and dev splits, three fifths of the cases, give notes.
	n := b.scaled(20_000)
	dir, err := b.projectWith(config(mockModels(m.baseURL())+recordedProject+"\nbases: {product: {text: It answers questions.}}"), n*5/3,
		func(w writer, i int) row { return w.answered(shortQuestion(w, i), 100, 1) })
	if err == nil {
		_, err = b.once(dir, "assay eval", "assay review v1 --model reviewer")
	}
	if err != nil {
		return err
	}
	u, err := b.median(dir, "assay failures suggest")
	t.within("`failures suggest` over about "+count(n)+" notes", 3*time.Second, u)
	return err
}

const openRound = "assay round-open --goal answers --hypothesis One+is+better"

// decisionFiles are a goal and a contract.
func decisionFiles() map[string]string {
	var contract strings.Builder
	contract.WriteString("contract_id: release\nproduct: product.md\nbehavior: product.md\nevaluation: cases\nrequirements:\n")
	for i, requirement := range []string{
		"metric: correct.pass_rate, correction: none, at_least: 50%",
		"metric: correct.pass_rate, correction: none, at_least: 10%, worst_slice: language",
		"metric: completed.pass_rate, at_least: 95%",
		"metric: latency.p95, at_most: 5s",
	} {
		fmt.Fprintf(&contract, "  - {id: r%d, statement: It holds., level: outcome, category: reliability, min_cases: 1, %s}\n", i, requirement)
	}
	return map[string]string{
		"data/contracts/release.yaml": contract.String(), "product.md": "It answers questions.\n",
		"data/goals/answers.yaml": `{goal_id: answers, title: Answers, statement: Answers are right., decision: Which arm to serve.,
  success_criteria: {measure: correct, direction: higher}, datasets: [cases]}`,
	}
}
