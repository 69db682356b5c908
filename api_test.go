package assay_test

import (
	"context"
	"errors"
	"go/token"
	"reflect"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

const module = "github.com/assay-eval/assay"

// typeWalk visits the types that a program outside the module can reach.
type typeWalk struct {
	seen map[reflect.Type]bool
	// hidden says how each type that it could not name is reached.
	hidden []string
}

func (w *typeWalk) visit(t reflect.Type, path string) {
	if w.seen[t] || t.PkgPath() != "" && !strings.HasPrefix(t.PkgPath(), module) {
		return
	}
	w.seen[t] = true
	if t.PkgPath() != "" && (strings.Contains(t.PkgPath(), "/internal/") || !token.IsExported(t.Name())) {
		w.hidden = append(w.hidden, path+" is "+t.String())
		return
	}
	withMethods := t
	if t.Kind() != reflect.Interface && t.Name() != "" {
		withMethods = reflect.PointerTo(t)
	}
	for method := range withMethods.Methods() {
		w.visit(method.Type, path+"."+method.Name)
	}
	switch t.Kind() {
	case reflect.Map:
		w.visit(t.Key(), path)
		w.visit(t.Elem(), path)
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		w.visit(t.Elem(), path)
	case reflect.Func:
		for in := range t.Ins() {
			w.visit(in, path)
		}
		for out := range t.Outs() {
			w.visit(out, path)
		}
	case reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() || field.Anonymous {
				w.visit(field.Type, path+"."+field.Name)
			}
		}
	default:
	}
}

func walkTypes(values ...any) *typeWalk {
	w := &typeWalk{seen: map[reflect.Type]bool{}}
	for _, value := range values {
		w.visit(reflect.TypeOf(value), reflect.TypeOf(value).String())
	}
	return w
}

func TestEveryTypeInTheAPICanBeNamed(t *testing.T) {
	w := walkTypes(assay.Open, assay.Verify, assay.Error{}, assay.RegisterTarget, assay.RegisterJudge, assay.RegisterMetric, assay.ReportUsage)
	for _, hidden := range w.hidden {
		t.Error(hidden)
	}
	if !w.seen[reflect.TypeFor[summary.Offender]()] || len(walkTypes(struct{ Calls []testenv.ModelCall }{}).hidden) != 1 {
		t.Error("the walk misses a decision's cases, or an internal type")
	}
}

func TestCloseMayBeCalledTwice(t *testing.T) {
	w := newWorkbench(t, 1, answerAndJudge)
	project := testenv.Must(assay.Open(t.Context(), w.dir))
	testenv.Check(t, project.Close())
	testenv.Check(t, project.Close())
	_, err := project.Evaluate(t.Context(), assay.Options{})
	testenv.WantError(t, err, "closed")
}

func TestALaterRegistrationReplacesAnEarlier(t *testing.T) {
	replaced := errors.New("the first factory was used")
	assay.RegisterTarget("twice", func(evidence.Value) (evidence.Target, error) { return nil, replaced })
	assay.RegisterJudge("twice", func(evidence.Value) (evidence.Judge, error) { return nil, replaced })
	assay.RegisterMetric("twice", func(evidence.Value) (evidence.Metric, error) { return nil, replaced })
	assay.RegisterFunc("twice", func(context.Context, string) (string, error) { return "four", nil })
	assay.RegisterJudge("twice", func(evidence.Value) (evidence.Judge, error) { return paidJudge{}, nil })
	assay.RegisterMetric("twice", func(evidence.Value) (evidence.Metric, error) { return length{}, nil })
	w := newWorkbench(t, 3, answerAndJudge)
	w.configure(`
datasets: {qa: {path: cases.jsonl}}
arms: {v1: {adapter: twice}}
criteria: {fine: {judge: {adapter: twice}}}
metrics: {size: {adapter: twice}}
`)
	run := w.evaluate(assay.Options{})
	if passes, size := run.Criterion("fine").Verdicts.Pass, run.Metric("size").Mean.Point; passes != 3 || size != 4 {
		t.Errorf("%d passes and a size of %v", passes, size)
	}
}

func TestASplitIsTakenInAnyLetterCase(t *testing.T) {
	w := newWorkbench(t, 20, answerAndJudge)
	if run := w.evaluate(assay.Options{Split: "Dev"}); run.Split != evidence.Dev || run.Cases == 0 || run.Cases == 20 {
		t.Errorf("%d cases of the split %q", run.Cases, run.Split)
	}
	w.refuses(assay.Options{Split: "holdout"}, "holdout")
}

func TestAnErrorHasACodeAnActionAndItsAdvice(t *testing.T) {
	w := newWorkbench(t, 1, answerAndJudge)
	project := testenv.Must(assay.Open(t.Context(), w.dir))
	defer project.Close()
	_, err := project.Report(t.Context())
	e, ok := errors.AsType[*assay.Error](err)
	if !ok || e.Code != notice.NotFound || e.Next == nil || e.Next.Code != notice.Eval || !strings.HasSuffix(e.Error(), "make one with assay eval") {
		t.Errorf("got %#v", err)
	}
}
