package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/assay-eval/assay/internal/testenv"
)

// followManual runs a page's commands in a script's project. Each block of YAML
// goes to configure, and each block of text must be what the last command printed.
func followManual(t *testing.T, page, script string, files map[string]string, configure func(project, block string) string) {
	manual, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", page))
	if err != nil {
		t.Fatal(err)
	}
	archive, err := txtar.ParseFile(filepath.Join("testdata", "compare", script))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	t.Chdir(testenv.WriteFiles(t, t.TempDir(), files))
	t.Setenv("COLUMNS", "80")
	printed := assayIn(t, ".", nil, "eval")
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		switch language, text := block[1], block[2]; language {
		case "text":
			if diff := cmp.Diff(text, printed); diff != "" {
				t.Errorf("the manual's output is out of date:\n%s\n%s", diff, printed)
			}
		case "yaml":
			files["assay.yaml"] = configure(files["assay.yaml"], text)
			testenv.WriteFiles(t, ".", files)
		case "sh":
			for line := range strings.Lines(text) {
				command, _, _ := strings.Cut(line, "#")
				args := regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(command, -1)
				printed = assayIn(t, ".", nil, args[1:]...)
			}
		}
	}
}

func TestCompareManual(t *testing.T) {
	followManual(t, "compare.md", "compare.txtar", map[string]string{"cases.jsonl": flipCases(40, 12, 148, 1)}, nil)
}

func TestRetrievalManual(t *testing.T) {
	const pairs = "input,output_a,output_b,pick,pick_reversed,human\nHi,Go away,Hello,pass,pass,pass\nBye,See you,No,fail,pass,fail\n"
	const models = `models: {small: {provider: fake, script: [{contains: first_answer, reply: '{"verdict": "FIRST"}'}, {verdict: PASS}]}}` + "\n"
	followManual(t, "retrieval.md", "rag.txtar", map[string]string{"pairs.csv": pairs}, func(project, block string) string {
		if strings.HasPrefix(block, "datasets:") {
			return models + block
		}
		return project + block
	})
}
