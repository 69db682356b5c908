package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/release"
	"github.com/assay-eval/assay/internal/testenv"
)

// blocksOf returns a page's code blocks in one language.
func (c checkout) blocksOf(page, language string) (blocks []string) {
	manual, err := os.ReadFile(filepath.Join(testenv.Root(c), "docs", page))
	c.must(err)
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		blocks = append(blocks, block[1])
	}
	return blocks
}

func (c checkout) runExamples(page string) {
	for line := range strings.Lines(strings.Join(c.blocksOf(page, "sh"), "")) {
		if command, quoted, ok := strings.Cut(line, `"`); ok {
			c.run(0, command, strings.Trim(quoted, "\"\n"))
		} else {
			c.run(0, command)
		}
	}
}

func TestGateAndStorageManuals(t *testing.T) {
	t.Parallel()
	c := judgedProject(t, 120, "")
	c.write("product.md", "Answers.")
	c.write("behavior.md", "Correctly.")
	c.write("data/contracts/support.yaml", c.blocksOf("gate.md", "yaml")[0])
	c.edit("assay.yaml", "datasets: {cases: {path: cases.jsonl}}\n", c.blocksOf("storage.md", "yaml")[0])
	c.runExamples("gate.md")
	c.runExamples("storage.md")
}

func TestActionsRecipe(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "actionlint")
	c := newCheckout(t, nil)
	c.write("gate.yml", c.blocksOf("gate.md", "yaml")[1])
	c.run(0, "actionlint gate.yml")
}

func TestWalletContract(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	c := newCheckout(t, nil)
	c.must(os.CopyFS(c.dir, os.DirFS(filepath.Join(testenv.Root(t), "examples", "wallet"))))
	c.must(os.RemoveAll(filepath.Join(c.dir, ".assay")))
	c.run(0, "assay eval --concurrency 2")
	c.says(0, "assay gate wallet --arm good", "meets 9 of 9")

	const path = "data/contracts/wallet.yaml"
	contract := c.read(path)
	c.write(path, contract+"  - {id: replay, statement: It replays., level: trajectory, category: reliability, metric: replay_mismatches.sum, equal: 0, min_cases: 80}\n")
	c.says(1, "assay gate wallet --arm good", "not replayed")
	c.run(0, "assay replay good")
	c.says(0, "assay gate wallet --arm good", "meets 10 of 10")
	c.write(path, contract)

	var d release.Decision
	if c.decode(1, "assay gate wallet --arm bad", &d); !slices.Contains(d.SevereFailures, "confirmed-first") {
		t.Errorf("the bad agent's severe failures are %q", d.SevereFailures)
	}
	c.decode(1, "assay gate wallet --arm unobserved", &d)
	for _, r := range d.Results {
		if r.Fault != "" && r.Fault != release.Instrumentation {
			t.Errorf("with an unreadable ledger, %s blames the %s", r.ID, r.Fault)
		}
	}
}
