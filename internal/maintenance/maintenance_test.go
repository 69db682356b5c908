package maintenance

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

// places names where the case c7 has text. Each is marked SENTINEL-<place>.
var places = strings.Fields("input reference tag metadata attachment output column reason error")

func evaluated(t *testing.T) (*project.Project, *store.Store) {
	dir := t.TempDir()
	var cases, outputs strings.Builder
	for i := range 200 {
		mark := fmt.Sprint("other", i)
		if i == 7 {
			mark = "SENTINEL"
		}
		attached := ""
		if i == 7 || i == 8 {
			testenv.WriteFile(t, dir, mark+".txt", mark+"-attachment")
			attached = fmt.Sprintf(`,"attachments":[%q]`, mark+".txt")
		}
		fmt.Fprintf(&cases, `{"id":"c%d","input":"%s-input%s","reference":"%[2]s-reference","tags":["%[2]s-tag"],"who":"%[2]s-metadata"%[4]s}`+"\n",
			i, mark, strings.Repeat(" long", i*i%3000), attached)
		fmt.Fprintf(&outputs, `{"id":"c%d","output":"%s-output","more":"%[2]s-column"}`+"\n", i, mark)
	}
	testenv.WriteFile(t, dir, "cases.jsonl", cases.String())
	testenv.WriteFile(t, dir, "outputs.jsonl", outputs.String())
	testenv.WriteFile(t, dir, "assay.yaml", `
datasets: {d: {path: cases.jsonl}}
models:
  app: {provider: fake, script: [{regex: 'SENTINEL-inpu.', status: 503, reply: SENTINEL-error}, {reply: fine}]}
  judge: {provider: fake, script: [{regex: 'SENTINEL-inpu.', verdict: FAIL, reason: SENTINEL-reason}, {verdict: PASS}]}
arms:
  live: {model: app, prompt: "{{input}}"}
  old: {recorded: {path: outputs.jsonl}}
criteria:
  good: {question: "Good?", judge: {model: judge}}
run: {retries: 0}
`)
	p, st := testenv.Must(project.Load(dir)), testenv.Must(store.OpenSQLite(t.Context(), dir))
	t.Cleanup(func() { st.Close() })
	evaluate(t, p, st)
	return p, st
}

func evaluate(t *testing.T, p *project.Project, st *store.Store) []store.Run {
	r := testenv.Must(runner.New(p, st, runner.Options{}))
	defer r.Close()
	return testenv.Must(r.Run(t.Context()))
}

// kept returns the bytes of every file that assay keeps for a project.
func kept(p *project.Project) (all []byte) {
	for _, folder := range []string{store.Folder, "data"} {
		testenv.Must(0, filepath.WalkDir(filepath.Join(p.Dir, folder), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				all = append(all, testenv.Must(os.ReadFile(path))...)
			}
			return err
		}))
	}
	return all
}

func TestForgetLeavesNoText(t *testing.T) {
	p, st := evaluated(t)
	chosen := testenv.Must(Choose(t.Context(), p, st, Choice{Names: []string{"c7"}}))
	id, key := chosen[0].ID, evidence.Hash("test", 1)
	reviewed := evidence.Review{Case: id, Note: "SENTINEL-review"}
	kinds := append([]label.Kind{failure.Saved}, review.SavedKinds...)
	testenv.Must(0, st.Write(func(tx *store.Tx) error {
		testenv.Must(tx.PutReview(reviewed))
		return nil
	}))
	testenv.WriteFile(t, p.Dir, "data/labels/ana.jsonl", fmt.Sprintf(
		`{"kind":"label","criterion":"%s","key":"%[1]s","outcome":"FAIL","source":"person","labeller":"ana","at":"2020-01-01T00:00:00Z"}`+"\n", key))
	note := fmt.Sprintf(`{"kind":"note","key":"%s","labeller":"ana","at":"2020-01-01T00:00:00Z","case":"%d","text":"SENTINEL-note"}`+"\n", key, id.Key())
	note += fmt.Sprintf(`{"kind":"review_note","review":"%s","note":"SENTINEL-review"}`+"\n", reviewed.ID())
	note += fmt.Sprintf(`{"kind":"analysis","action":"memo","case":"%s","text":"SENTINEL-memo","by":"ana","at":"2020-01-01T00:00:00Z"}`+"\n", id)
	testenv.WriteFile(t, p.Dir, "data/labels/notes.jsonl", note)
	testenv.Must(0, label.Load(t.Context(), st, p.Dir, kinds...))
	before := kept(p)
	for _, place := range append(places, "review", "note", "memo") {
		if !bytes.Contains(before, []byte("SENTINEL-"+place)) {
			t.Errorf("the %s was never stored, so this shows nothing", place)
		}
	}

	testenv.Must(Forget(t.Context(), p, st, chosen, ""))
	search := func(when string) {
		all := kept(p)
		if at := bytes.Index(all, []byte("SENTINEL")); at >= 0 {
			t.Errorf("%s, the files hold %q", when, all[at:at+20])
		}
		if !bytes.Contains(all, []byte("other8-attachment")) {
			t.Errorf("%s, another case's attachment is gone", when)
		}
		if checked := testenv.Must(Check(t.Context(), p, st)); !checked.OK {
			t.Errorf("%s: %+v", when, checked.Findings)
		}
	}
	search("after forgetting")

	for _, run := range evaluate(t, p, st) {
		if run.State != store.RunComplete {
			t.Errorf("a later run of %s is %s", run.Manifest.Arm, run.State)
		}
	}
	testenv.WriteFile(t, p.Dir, "data/labels/merged.jsonl", strings.ReplaceAll(note, "2020-", "2021-"))
	testenv.Must(0, label.Load(t.Context(), st, p.Dir, kinds...))
	testenv.Must(0, os.Remove(filepath.Join(p.Dir, "data/labels/merged.jsonl")))
	search("after importing again")
}

// A table that is added later must be erased, or be listed here as holding no case's text.
func TestEveryTableIsAccountedFor(t *testing.T) {
	noText := strings.Fields(`schema_versions cases datasets dataset_items imports import_rows behaviours traces executions criteria gradings
		labels runs run_rows test_reads frames frame_members draws handouts sightings sheets unreturned calibrations saved_files bases reviews replays gates tombstones analysis_events tokens
		set_aside redone_results rejudgings generations loaded_files last_old_execution revisions provider_batches run_spending judge_tries review_holds`)
	st := testenv.Must(store.OpenSQLite(t.Context(), t.TempDir()))
	defer st.Close()
	for _, table := range testenv.Must(store.Collect(st.Query(t.Context(), `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'`), store.ScanOne[string])) {
		if !slices.Contains(noText, table) && !slices.Contains(store.ErasedTables(), table) {
			t.Errorf("table %s: add it to erasures if it can hold a case's text, and else to this test", table)
		}
	}
}

func TestCheckFindsEachKindOfDamage(t *testing.T) {
	p, st := evaluated(t)
	testenv.Must(report.New(t.Context(), sampling.NewStore(st, nil), testenv.Must(st.Runs(t.Context())), report.Options{}))
	for _, damage := range [][2]string{
		{`UPDATE results SET outcome = 3 WHERE execution = 4`, "outcomes or measurements have changed"},
		{`UPDATE item_texts SET body = replace(body, 'other3-', 'edited')`, "items whose content"},
		{`UPDATE trace_texts SET body = replace(body, 'fine', 'fire')`, "traces whose content"},
		{`UPDATE attachments SET content = 'x'`, "attachments whose content"},
		{`UPDATE criteria SET body = '{'`, "criteria whose content"},
		{`DELETE FROM dataset_items WHERE item = 5`, "datasets whose items"},
		{`DELETE FROM executions WHERE id = 5`, "rows of run_rows that refer to executions"},
		{`DELETE FROM verdicts`, "rows of results that refer to verdicts"},
		{`DELETE FROM trace_texts WHERE trace = 9`, "neither their text nor a tombstone"},
		{`INSERT INTO tombstones VALUES (2, 0, 0, '', '')`, "still have their text"},
	} {
		found := func() bool {
			return slices.ContainsFunc(testenv.Must(Check(t.Context(), p, st)).Findings, func(f Finding) bool { return strings.Contains(f.Problem, damage[1]) })
		}
		was := found()
		testenv.Must(0, st.Write(func(tx *store.Tx) error { return tx.NoEvidence().Exec(damage[0]) }))
		if now := found(); was || !now {
			t.Errorf("%s: found before %t, after %t", damage[0], was, now)
		}
	}
}

func TestExpiry(t *testing.T) {
	stored := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	for retention, want := range map[string]string{
		"30 days": "2020-01-31", "30d": "2020-01-31", "2 Weeks": "2020-01-15", "6 months": "2020-07-01", "1 year": "2021-01-01",
		"until 2020-03-05": "2020-03-06", "2020-03-05": "2020-03-06", "while the contract lasts": "", "5m": "", "until 2020-13-05": "",
	} {
		got := ""
		if expires := expiry(retention); expires != nil {
			got = expires(stored).Format(time.DateOnly)
		}
		if got != want {
			t.Errorf("%q expires on %q, want %q", retention, got, want)
		}
	}
}
