package queue_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/testenv"
)

// TestManual runs the examples of docs/teams.md, on this test's server and a free port.
func TestManual(t *testing.T) {
	t.Parallel()
	c := conformanceCheckout(t)
	manual, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "teams.md"))
	c.check(err)
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		switch language, text := block[1], block[2]; language {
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
