package web_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

const notedShop = `
arms:
  v1: {recorded: {path: replies.jsonl}}
models:
  grader: {provider: fake, script: [{regex: 'Reply \d?0\b', verdict: FAIL, reason: It is curt.}, {verdict: PASS}]}
criteria:
  right: {question: Is it right?, judge: {model: grader}}
`

// newNotedShop has 100 replies, of which the judge fails ten, and 40 FAIL labels whose notes name their cases.
func newNotedShop(t *testing.T) *site {
	t.Helper()
	var replies strings.Builder
	for i := range 100 {
		fmt.Fprintf(&replies, `{"id": "q%d", "input": "Question %d", "output": "Reply %d"}`+"\n", i, i, i)
	}
	s := newSite(t, map[string]string{"assay.yaml": notedShop, "replies.jsonl": replies.String()})
	s.assay("eval")
	s.assay("labels", "draw", "v1", "-n", "40", "-o", filepath.Join(s.dir, "sheet.csv"))
	s.labelSheet("fail", "Quoted the wrong <b>refund</b> price")
	return s
}

// labelSheet gives every row of the sheet one answer, and reads it.
func (s *site) labelSheet(label, note string) {
	t, path := s.tb, filepath.Join(s.dir, "sheet.csv")
	t.Helper()
	sheet := strings.TrimPrefix(s.read("sheet.csv"), "\ufeff")
	rows := testenv.Must(csv.NewReader(strings.NewReader(sheet)).ReadAll())
	for _, row := range rows[1:] {
		for i, column := range rows[0] {
			switch column {
			case "label":
				row[i] = label
			case "note":
				row[i] = note
			}
		}
	}
	var filled strings.Builder
	check(t, csv.NewWriter(&filled).WriteAll(rows))
	testenv.WriteFiles(t, s.dir, map[string]string{"sheet.csv": filled.String()})
	s.assay("labels", "read", path, "--labeller", "ana")
}

type exportedLabel struct {
	ID          string  `json:"id"`
	Split       string  `json:"split"`
	Labeller    string  `json:"labeller"`
	Sampling    string  `json:"sampling"`
	Note        string  `json:"note"`
	Version     int     `json:"criterion_version"`
	Probability float64 `json:"inclusion_probability"`
}

func (s *site) exportedLabels(args ...string) map[string]exportedLabel {
	s.tb.Helper()
	labels := map[string]exportedLabel{}
	for line := range strings.Lines(s.assay(append([]string{"export", "--what", "labels", "--format", "jsonl"}, args...)...)) {
		var l exportedLabel
		check(s.tb, json.Unmarshal([]byte(line), &l))
		labels[l.ID] = l
	}
	return labels
}

func TestExportedLabelsWeighUpToTheRun(t *testing.T) {
	s := newNotedShop(t)
	all := s.exportedLabels()
	var rows, judgedFail float64
	for _, l := range all {
		if l.Sampling != "stratified" || l.Version != 1 || l.Labeller != "ana" || !strings.Contains(l.Note, "refund") {
			t.Fatalf("a label is exported as %+v", l)
		}
		rows += 1 / l.Probability
		if strings.HasSuffix(l.ID, "0") {
			judgedFail += 1 / l.Probability
		}
	}
	if len(all) != 40 || math.Abs(rows-100) > 1e-9 || math.Abs(judgedFail-10) > 1e-9 {
		t.Errorf("%d labels stand for %v rows, of which the judge failed %v", len(all), rows, judgedFail)
	}
	for id, l := range s.exportedLabels("--split", "dev") {
		if l != all[id] {
			t.Errorf("in a part of the run, %+v becomes %+v", all[id], l)
		}
	}
}

func TestNotesOnLabelsAreIncidentsInAnyStore(t *testing.T) {
	s := newNotedShop(t)
	open := 0
	for _, l := range s.exportedLabels() {
		if l.Split != "test" {
			open++
		}
	}
	want := fmt.Sprintf("%d incidents, in the order found", open)
	holds(t, s.assay("failures", "incidents", "--limit", "0"), want)

	other := s.checkOut(notedShop)
	runAssay(other, "eval")
	_, listed, _ := runAssay(other, "failures", "incidents", "--limit", "0")
	holds(t, listed, want)
}

func TestALabelThatPassesATraceEndsItsIncident(t *testing.T) {
	s := newNotedShop(t)
	var names []string
	for id, l := range s.exportedLabels() {
		if l.Split != "test" {
			names = append(names, id)
		}
	}
	s.assay(append([]string{"failures", "code", "price"}, names...)...)
	s.assay("failures", "define", "price", "--code", "price", "--title", "Wrong price", "--definition", "It quotes a wrong price.")
	s.assay("failures", "confirm", "price")
	s.labelSheet("pass", "")
	holds(t, s.assay("failures", "show", "price", "--json"), `"confirmed": false`, "its labels no longer say that it fails")
	listed := s.assay("failures", "incidents", "--judged", "--limit", "0")
	for _, name := range names {
		lacks(t, listed, ", "+name+",")
	}
}

func TestEvalSaysWhenAnEditLeavesLabelsBehind(t *testing.T) {
	s := newNotedShop(t)
	evalWith := func(old, edited string) string {
		testenv.WriteFiles(t, s.dir, map[string]string{"assay.yaml": strings.Replace(notedShop, old, edited, 1)})
		_, _, said := runAssay(s.dir, "eval")
		return strings.Join(strings.Fields(said), " ")
	}
	_, _, cold := runAssay(s.checkOut(strings.Replace(notedShop, "judge:", "guidance: Be strict., judge:", 1)), "eval")
	holds(t, cold, "leaves 40 labels")
	for range 2 {
		holds(t, evalWith("judge:", "guidance: Be strict., judge:"), "guidance of right leaves 40 labels with the old wording", "take the guidance out", "instructions:")
	}
	holds(t, evalWith("Is it right?", "Is it correct?"), "leaves 40 labels", `put the question back to "Is it right?"`)
	lacks(t, evalWith("{model: grader}", "{model: grader, instructions: Be strict.}"), "old wording")
	if kept := len(s.exportedLabels()); kept != 40 {
		t.Errorf("instructions keep %d of 40 labels", kept)
	}
}

// checkOut copies the project with its saved labels and another project file, and without its store.
func (s *site) checkOut(config string) (dir string) {
	s.assay("labels", "save", "--with-text")
	dir = testenv.WriteFiles(s.tb, s.tb.TempDir(), map[string]string{"assay.yaml": config, "replies.jsonl": s.read("replies.jsonl")})
	check(s.tb, os.CopyFS(filepath.Join(dir, "data"), os.DirFS(filepath.Join(s.dir, "data"))))
	return dir
}

// read returns one of the project's files.
func (s *site) read(path string) string {
	return string(testenv.Must(os.ReadFile(filepath.Join(s.dir, path))))
}
