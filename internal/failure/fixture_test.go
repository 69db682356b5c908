package failure_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// config has an application that repeats its input, and so is rude in every other case.
const config = `# The shop's assistant.
datasets:
  shop: {path: cases.jsonl}
models:
  echo: {provider: fake}
arms:
  v1: {model: echo, prompt: "{{input}}"}
judges:
  civil: {not: {contains: rude}} # good enough for now
criteria:
  polite: {judge: civil}
`

// shop is a project that has been evaluated.
type shop struct {
	t     testing.TB
	dir   string
	store *store.Store
	// failed holds the train and dev cases that are rude, and held those of test.
	failed, held []cases.Case
}

func newShop(t testing.TB, config string) *shop {
	var list strings.Builder
	for i := range 60 {
		fmt.Fprintf(&list, `{"id": "c%d", "input": "%s remark {{%d}}", "group_id": "g%d", "tags": ["a"], "topic": "t", "history": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]}`+"\n",
			i, []string{"rude", "kind"}[i%2], i, i)
	}
	s := &shop{t: t, dir: testenv.WriteFiles(t, t.TempDir(), map[string]string{project.FileName: config, "cases.jsonl": list.String()})}
	s.store = testenv.Must(store.OpenSQLite(t.Context(), s.dir))
	t.Cleanup(func() { testenv.Must(0, s.store.Close()) })
	run := s.evaluate(s.project())[0]
	for _, c := range testenv.Must(cases.List(t.Context(), sampling.NewStore(s.store, nil), run, cases.Query{States: []cases.State{cases.Failed}}, "test")).Cases {
		if c.Split == evidence.Test {
			s.held = append(s.held, c)
		} else {
			s.failed = append(s.failed, c)
		}
	}
	return s
}

func (s *shop) project() *project.Project { return testenv.Must(project.Load(s.dir)) }

func (s *shop) analysis() *failure.Analysis {
	return testenv.Must(failure.Open(s.t.Context(), s.project(), sampling.NewStore(s.store, nil)))
}

func (s *shop) evaluate(p *project.Project) []store.Run {
	r := testenv.Must(runner.New(p, s.store, runner.Options{}))
	defer r.Close()
	return testenv.Must(r.Run(s.t.Context()))
}

// fail reviews a case as a FAIL, and returns its incident's ID.
func (s *shop) fail(c cases.Case, note string) string {
	s.review(c, review.Answer{Verdict: evidence.ReviewFail, Step: 2, Note: note})
	return c.TraceID.Short()
}

func (s *shop) review(c cases.Case, answer review.Answer) {
	added := testenv.Must(review.Add(s.t.Context(), s.store, review.Expertise, *c.Trace, answer))
	// Reviews are ordered by their times, so the next must come in a later millisecond.
	for time.Now().UnixMilli() <= added.At.UnixMilli() {
		runtime.Gosched()
	}
}

// confirmed makes the mode "rudeness" from all the failures, whose notes name their splits.
func (s *shop) confirmed() {
	var ids []string
	for _, c := range s.failed {
		ids = append(ids, s.fail(c, "insults the {{{customer}}} in "+string(c.Split)))
	}
	analysis, ctx := s.analysis(), s.t.Context()
	testenv.Must(analysis.Attach(ctx, "insult", ids))
	testenv.Must(analysis.Define(ctx, failure.Definition{Name: "rudeness", Title: "Rude", Definition: "The reply insults.", Codes: []string{"insult"}}))
	testenv.Must(analysis.Confirm(ctx, "rudeness"))
}

func (s *shop) read(path string) string {
	return string(testenv.Must(os.ReadFile(filepath.Join(s.dir, path))))
}

func (s *shop) replace(path, old, with string) {
	s.t.Helper()
	if !strings.Contains(s.read(path), old) {
		s.t.Fatalf("%s lacks %q:\n%s", path, old, s.read(path))
	}
	testenv.WriteFiles(s.t, s.dir, map[string]string{path: strings.Replace(s.read(path), old, with, 1)})
}

// counts returns each code with its number of incidents, read afresh.
func (s *shop) counts() (counts []string) {
	for _, code := range s.analysis().Codes() {
		counts = append(counts, fmt.Sprint(code.Name, " ", code.Incidents))
	}
	slices.Sort(counts)
	return counts
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func refused(t *testing.T, err error, part string) {
	t.Helper()
	if notice.CodeOf(err) == notice.Failed || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want a refusal with %q", err, part)
	}
}
