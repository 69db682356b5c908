package manual_test

import (
	"bytes"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/dev/manual"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/project"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"assay": func() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

// TestFollow does what a reader of a page would, in an empty folder. The archive
// testdata/PAGE.txtar holds the files that the page takes for granted, and its
// comment is a script to run first, with the repository's folder in $REPO.
//
//   - A block that follows "in `FILE`:", or starts with "# FILE", is that file.
//   - A block that follows "to the end of `FILE`:" is added to it.
//   - Any other YAML that is part of a project replaces those sections of assay.yaml.
//   - Each command of an sh block must exit 0, or as its comment "# exits N" says.
//   - A text block must be part of what the last sh block printed. "…" skips some.
func TestFollow(t *testing.T) {
	fixtures, err := filepath.Glob("testdata/*.txtar")
	testenv.Check(t, err)
	for _, fixture := range fixtures {
		name := strings.TrimSuffix(filepath.Base(fixture), ".txtar")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := name + ".md"
			if name != "README" {
				file = path.Join("docs", file)
			}
			page := manual.Read(t, file)
			if len(page.Code("python")) > 0 || name == "failures" { // which runs the wallet example
				testenv.Program(t, "python3")
			}
			r := newReader(t, fixture)
			for _, block := range page.Blocks {
				r.follow(block)
			}
		})
	}
}

// reader is a person at a shell.
type reader struct {
	*testing.T
	shell   *interp.Runner
	printed bytes.Buffer
	stderr  bytes.Buffer
}

func newReader(t *testing.T, fixture string) *reader {
	r, dir := &reader{T: t}, t.TempDir()
	archive, err := txtar.ParseFile(fixture)
	testenv.Check(t, err)
	testenv.Check(t, txtar.Write(archive, dir))
	env := append(os.Environ(), "COLUMNS=80", "ASSAY_DATABASE_URL=", "REPO="+testenv.Root(t))
	r.shell, err = interp.New(interp.Dir(dir), interp.Env(expand.ListEnviron(env...)), interp.StdIO(nil, &r.printed, &r.stderr))
	testenv.Check(t, err)
	r.run(fixture, string(archive.Comment))
	return r
}

var (
	fileAbove  = regexp.MustCompile("(?i)\\b(in|to the end of) `([\\w./-]+\\.\\w+)`:$")
	fileWithin = regexp.MustCompile(`^# ([\w./-]+\.\w+)\n`)
	exitCode   = regexp.MustCompile(`^ exits (\d)`)
	runName    = regexp.MustCompile(`\br[a-z2-7]{7}\b`)
)

func (r *reader) follow(block manual.Block) {
	above, within := fileAbove.FindStringSubmatch(block.Lead), fileWithin.FindStringSubmatch(block.Text)
	switch {
	case block.Language == "sh":
		r.run(block.Where, block.Text)
	case block.Language == "text":
		r.expect(block)
	case above != nil && strings.EqualFold(above[1], "in"):
		r.write(above[2], block.Text)
	case above != nil:
		r.write(above[2], r.read(above[2])+block.Text)
	case within != nil:
		r.write(within[1], block.Text)
	case block.Language == "yaml" && isProject(block.Text):
		r.write(project.FileName, withSections(r.read(project.FileName), block.Text))
	}
}

func (r *reader) read(name string) string {
	content, err := os.ReadFile(filepath.Join(r.shell.Dir, name))
	testenv.Check(r.T, err)
	return string(content)
}

func (r *reader) write(name, content string) {
	testenv.WriteFiles(r, r.shell.Dir, map[string]string{name: content})
}

func (r *reader) run(where, script string) {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(script), where)
	testenv.Check(r.T, err)
	r.printed.Reset()
	for _, statement := range file.Stmts {
		want := 0
		for _, comment := range statement.Comments {
			if code := exitCode.FindStringSubmatch(comment.Text); code != nil {
				want, _ = strconv.Atoi(code[1]) // it is a digit
			}
		}
		r.stderr.Reset()
		err := r.shell.Run(r.Context(), statement)
		if status, exited := errors.AsType[interp.ExitStatus](err); int(status) != want || err != nil && !exited {
			command := script[statement.Pos().Offset():statement.End().Offset()]
			r.Fatalf("%s: %s: %v, want exit status %d\n%s%s", where, command, err, want, &r.printed, &r.stderr)
		}
	}
}

// expect ignores the names of runs, which are random.
func (r *reader) expect(block manual.Block) {
	rest := runName.ReplaceAllString(r.printed.String(), "RUN")
	for excerpt := range strings.SplitSeq(runName.ReplaceAllString(block.Text, "RUN"), "…") {
		var found bool
		if _, rest, found = strings.Cut(rest, strings.Trim(excerpt, "\n")); !found {
			r.Errorf("%s shows\n%s\nbut the commands printed\n%s", block.Where, excerpt, &r.printed)
			return
		}
	}
}
