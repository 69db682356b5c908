package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/summary"
)

func TestWalletContract(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	c := newCheckout(t, nil)
	c.must(os.CopyFS(c.dir, os.DirFS(filepath.Join(testenv.Root(t), "examples", "wallet"))))
	c.must(os.RemoveAll(filepath.Join(c.dir, ".assay")))
	c.run(0, "assay eval --concurrency 2")
	c.says(0, "assay gate wallet --arm good", "meets 9 of 9")

	const path = "data/contracts/wallet.yaml"
	frozen := c.read(path)
	c.write(path, frozen+"  - {id: replay, statement: It replays., level: trajectory, category: reliability, metric: replay_mismatches.sum, equal: 0, min_cases: 80}\n")
	c.says(2, "assay gate wallet --arm good", "not replayed")
	c.run(0, "assay replay good")
	c.says(0, "assay gate wallet --arm good", "meets 10 of 10")
	c.write(path, frozen)

	var d summary.Decision
	if c.decode(1, "assay gate wallet --arm bad", &d); !slices.Contains(d.SevereFailures, "confirmed-first") {
		t.Errorf("the bad agent's severe failures are %q", d.SevereFailures)
	}
	c.says(2, "assay gate wallet --arm unobserved", "never_overdrawn.fail_count has no value. At fault: the instrumentation")
}
