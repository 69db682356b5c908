package cli_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// TestComparing runs the scripts in testdata/compare, which generate their data.
func TestComparing(t *testing.T) { runComparing(t, scriptParams(t)) }

func TestComparingOnPostgres(t *testing.T) {
	testenv.Postgres(t)
	runComparing(t, postgresParams(t))
}

func runComparing(t *testing.T, params testscript.Params) {
	params.Dir = "testdata/compare"
	params.Cmds["flips"], params.Cmds["trec"], params.Cmds["obey"] = flipsCommand, trecCommand, obey
	testscript.Run(t, params)
}

// flipCase is a case whose input says which arm is to get it right.
func flipCase(n int, who string, group int) string {
	tag := [...]string{"billing", "returns"}[n%2]
	return fmt.Sprintf(`{"id": "c%d", "input": "Question %[1]d, which %s can answer", "tags": [%q], "group_id": "g%d"}`+"\n", n, who, tag, group)
}

// flips WINS LOSSES TIES [GROUP] writes cases.jsonl, in groups of the given size.
func flipsCommand(ts *testscript.TestScript, _ bool, args []string) {
	numbers := []int{0, 0, 0, 1}
	for i, arg := range args {
		var err error
		numbers[i], err = strconv.Atoi(arg)
		ts.Check(err)
	}
	ts.Check(os.WriteFile(ts.MkAbs("cases.jsonl"), []byte(flipCases(numbers[0], numbers[1], numbers[2], numbers[3])), 0o600))
}

func flipCases(wins, losses, ties, groupSize int) string {
	who := slices.Concat(slices.Repeat([]string{"v2"}, wins), slices.Repeat([]string{"v1"}, losses), slices.Repeat([]string{"anyone"}, ties))
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(who), func(i, j int) { who[i], who[j] = who[j], who[i] })
	var cases strings.Builder
	for n := range who {
		cases.WriteString(flipCase(n, who[n], n/groupSize))
	}
	return cases.String()
}

// obey WORD runs the command that the last output suggested, which begins "assay WORD".
func obey(ts *testscript.TestScript, _ bool, args []string) {
	found := regexp.MustCompile(`(?m)^(?:Next:)? *assay (` + args[0] + `[^#\n]*)`).FindStringSubmatch(ts.ReadFile("stdout") + ts.ReadFile("stderr"))
	if found == nil {
		ts.Fatalf("assay %s was not suggested", args[0])
	}
	ts.Check(ts.Exec("assay", strings.Fields(found[1])...))
}

// trec QRELS RESULTS writes topics.jsonl, with each topic's documents in the order
// that trec_eval gives them: by falling score, and then by falling name.
func trecCommand(ts *testscript.TestScript, _ bool, args []string) {
	type document struct {
		ID    string  `json:"id"`
		Score float64 `json:"score"`
	}
	type topic struct {
		Input     string             `json:"input"`
		Output    string             `json:"output"`
		Relevant  map[string]float64 `json:"relevant"`
		Retrieved []document         `json:"retrieved"`
	}
	topics := map[string]*topic{}
	each := func(file string, column int, add func(t *topic, document string, number float64)) {
		for line := range strings.Lines(ts.ReadFile(file)) {
			cells := strings.Fields(line)
			number, err := strconv.ParseFloat(cells[column], 64)
			ts.Check(err)
			if topics[cells[0]] == nil {
				topics[cells[0]] = &topic{Input: cells[0], Relevant: map[string]float64{}}
			}
			add(topics[cells[0]], cells[2], number)
		}
	}
	each(args[0], 3, func(t *topic, id string, grade float64) { t.Relevant[id] = max(grade, 0) })
	each(args[1], 4, func(t *topic, id string, score float64) { t.Retrieved = append(t.Retrieved, document{id, score}) })
	var lines []byte
	for _, t := range topics {
		slices.SortFunc(t.Retrieved, func(a, b document) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.ID, a.ID)) })
		line, err := json.Marshal(t)
		ts.Check(err)
		lines = append(append(lines, line...), '\n')
	}
	ts.Check(os.WriteFile(ts.MkAbs("topics.jsonl"), lines, 0o600))
}

// assayIn runs a command in a project, and decodes its JSON into result unless that is nil.
func assayIn(tb testing.TB, dir string, result any, args ...string) string {
	tb.Helper()
	var stdout, stderr bytes.Buffer
	if code := cli.Main(append(args, "-C", dir), nil, &stdout, &stderr); code > 1 {
		tb.Fatalf("assay %s exits %d: %s", args, code, &stderr)
	}
	if result != nil {
		if err := json.Unmarshal(stdout.Bytes(), result); err != nil {
			tb.Fatal(err)
		}
	}
	return stdout.String()
}
