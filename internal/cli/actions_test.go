package cli_test

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// constantsIn returns the values of the constants in a file of package notice.
func constantsIn(t *testing.T, name string) (values []string) {
	file := testenv.Must(parser.ParseFile(token.NewFileSet(), filepath.Join(testenv.Root(t), "notice", name), nil, 0))
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok {
			values = append(values, testenv.Must(strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)))
		}
	}
	if len(values) == 0 {
		t.Fatalf("%s has no constants", name)
	}
	return values
}

// commandsBelow lists the commands below one, at any depth.
func commandsBelow(cmd *cobra.Command) (all []*cobra.Command) {
	for _, sub := range cmd.Commands() {
		all = append(append(all, sub), commandsBelow(sub)...)
	}
	return all
}

func TestEveryOperationIsACommand(t *testing.T) {
	root := cli.Commands()
	root.InitDefaultHelpCmd()
	commands := commandsBelow(root)
	for _, operation := range constantsIn(t, "operation.go") {
		path := "assay " + strings.ReplaceAll(operation, ".", " ")
		if !slices.ContainsFunc(commands, func(cmd *cobra.Command) bool { return cmd.CommandPath() == path }) {
			t.Errorf("the operation %s is no command", operation)
		}
	}
}

func TestEveryOptionIsAFlag(t *testing.T) {
	commands := commandsBelow(cli.Commands())
	for _, option := range constantsIn(t, "option.go") {
		name := strings.TrimPrefix(view.Commands{}.Option(notice.Option(option)), "--")
		if !slices.ContainsFunc(commands, func(cmd *cobra.Command) bool { return cmd.Flag(name) != nil }) {
			t.Errorf("the option %s is no flag", option)
		}
	}
}

func TestEveryCodeIsDocumented(t *testing.T) {
	page := string(testenv.Must(os.ReadFile(filepath.Join(testenv.Root(t), "docs", "errors.md"))))
	for _, code := range constantsIn(t, "code.go") {
		if !strings.Contains(page, "| `"+code+"` |") {
			t.Errorf("docs/errors.md has no row for the code %s", code)
		}
	}
}

func TestEveryCommandGivesAUsageErrorAsJSON(t *testing.T) {
	for _, cmd := range commandsBelow(cli.Commands()) {
		if cmd.Flags().Lookup("json") == nil {
			continue
		}
		words := strings.Fields(cmd.CommandPath())[1:]
		var stdout, stderr bytes.Buffer
		code := cli.Main(append(words, "--no-such-flag", "--json"), nil, &stdout, &stderr)
		var printed struct {
			Error view.Problem `json:"error"`
		}
		if err := json.Unmarshal(stdout.Bytes(), &printed); err != nil || code != 2 {
			t.Errorf("%s exits with %d and prints %q: %v", cmd.CommandPath(), code, &stdout, err)
			continue
		}
		problem := printed.Error
		if problem.Code != notice.InvalidRequest || problem.Next == nil || problem.Next.Command != cmd.CommandPath()+" --help" {
			t.Errorf("%s prints %s", cmd.CommandPath(), &stdout)
		}
	}
}
