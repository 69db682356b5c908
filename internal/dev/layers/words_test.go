package layers

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// maySpell holds the front ends, the development tools, and the packages that write
// the files of a new project.
var maySpell = map[string]bool{"cli": true, "web": true, "view": true, "cmd": true, "dev": true}

// commandLineWords matches one of assay's flags, or "assay" and one of its commands.
func commandLineWords() *regexp.Regexp {
	var commands, flags []string
	var addFlags func(*cobra.Command)
	addFlags = func(cmd *cobra.Command) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, flag.Name) })
		for _, sub := range cmd.Commands() {
			addFlags(sub)
		}
	}
	root := cli.Commands()
	addFlags(root)
	for _, cmd := range root.Commands() {
		commands = append(commands, cmd.Name())
	}
	slices.Sort(flags)
	return regexp.MustCompile(`(^|[^\w-])(--(` + strings.Join(slices.Compact(flags), "|") + `)|assay (` + strings.Join(commands, "|") + `))($|[^\w-])`)
}

// literals calls found with each string literal of a file, except its struct tags.
func literals(file *ast.File, found func(token.Pos, string)) {
	tags := map[*ast.BasicLit]bool{}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.Field:
			tags[node.Tag] = true
		case *ast.BasicLit:
			if node.Kind == token.STRING && !tags[node] {
				found(node.Pos(), testenv.Must(strconv.Unquote(node.Value)))
			}
		}
	}
}

func TestOnlyFrontEndsSpellFlagsAndCommands(t *testing.T) {
	words, files := commandLineWords(), token.NewFileSet()
	for name, p := range readPackages(t) {
		if listedAs(maySpell, name) != "" {
			continue
		}
		for _, source := range p.GoFiles {
			file := testenv.Must(parser.ParseFile(files, filepath.Join(p.Dir, source), nil, parser.SkipObjectResolution))
			literals(file, func(at token.Pos, text string) {
				if match := words.FindStringSubmatch(text); match != nil {
					t.Errorf("%s spells %q: advise a notice.Action or a notice.Option", files.Position(at), match[2])
				}
			})
		}
	}
}

func TestCommandLineWordsAreRecognised(t *testing.T) {
	words := commandLineWords()
	for text, want := range map[string]bool{
		"--arm": true, "give --dry-run=true": true, "run assay eval.": true, "(assay labels draw)": true,
		"--armour": false, "a--arm": false, "assay cannot see it": false, "assay evaluates": false,
	} {
		if got := words.MatchString(text); got != want {
			t.Errorf("%q matches: %v, want %v", text, got, want)
		}
	}
}
