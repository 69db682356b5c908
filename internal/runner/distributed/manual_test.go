package distributed_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/manual"
)

// TestManual runs the examples of docs/teams.md, on this test's server and a free port.
func TestManual(t *testing.T) {
	t.Parallel()
	c := conformanceCheckout(t)
	for _, block := range manual.Read(t, "docs/teams.md").Blocks {
		switch text := block.Text; block.Language {
		case "yaml":
			config, err := os.ReadFile(filepath.Join(c.dir, "assay.yaml"))
			c.check(err)
			c.write("assay.yaml", text+string(config))
		case "sh":
			for line := range strings.Lines(strings.ReplaceAll(text, ":9464", ":0")) {
				command, _, _ := strings.Cut(line, "#")
				if args := strings.Fields(command)[1:]; args[0] == "worker" {
					c.worker(args[1:]...)
				} else {
					c.run(0, args...)
				}
			}
		}
	}
}
