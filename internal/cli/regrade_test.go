package cli_test

import (
	"bytes"
	"database/sql"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestAGateRefusesVerdictsThatThisReleaseWouldNotGive(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"p.md":       "p",
		"r.jsonl":    testenv.Lines(20, `{"input": "q%d", "output": "a"}`),
		"assay.yaml": "arms: {a: {recorded: {path: r.jsonl}}}\ncriteria: {c: {judge: {contains: a}}}",
		"k.yaml": `{contract_id: k, product: p.md, behavior: p.md, evaluation: r, requirements: [{id: r, statement: Answers are right.,
  level: outcome, category: correctness, metric: c.pass_rate, at_least: 95%, min_cases: 10}]}`,
	})
	runIn(t, dir, "eval")
	db := testenv.Must(sql.Open("sqlite", filepath.Join(dir, ".assay", "assay.db")))
	defer db.Close()

	// The run is given the key that another release would have made.
	earlier := evidence.Hash("test", "earlier")
	testenv.Must(db.ExecContext(t.Context(), `UPDATE runs SET manifest =
		CAST(replace(CAST(manifest AS TEXT), (SELECT lower(hex(hash)) FROM gradings), lower(hex($1))) AS BLOB)`, earlier[:]))
	testenv.Must(db.ExecContext(t.Context(), `UPDATE gradings SET hash = $1`, earlier[:]))
	runIn(t, dir, "gate", "k.yaml", "--arm", "a")

	testenv.Must(db.ExecContext(t.Context(), `UPDATE results SET outcome = $1`, int64(evidence.Fail)))
	var stderr bytes.Buffer
	code := cli.Main([]string{"-C", dir, "gate", "k.yaml", "--arm", "a"}, nil, io.Discard, &stderr)
	if said := strings.Join(strings.Fields(stderr.String()), " "); code != 2 || !strings.Contains(said, "an earlier assay gave it verdicts on c") {
		t.Errorf("the gate exited %d: %s", code, said)
	}
	runIn(t, dir, "eval")
	runIn(t, dir, "gate", "k.yaml", "--arm", "a")
}
