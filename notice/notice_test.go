package notice_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/notice"
)

type brackets struct{}

func (brackets) Action(a notice.Action) string {
	return fmt.Sprint("<", a.Code, a.Subject, a.Arguments, ">")
}
func (brackets) Option(o notice.Option) string { return "<" + string(o) + ">" }

func TestExplainPutsAdviceAfterTheWholeMessage(t *testing.T) {
	eval := notice.Eval.With(notice.Arm, "v1", "")
	missing := notice.Errorf(notice.NotFound, "no run: %w", fs.ErrNotExist).Advise("make one with %s", eval)
	stopped := notice.Wrap(fmt.Errorf("arm v1: %w", missing)).Advise("Or give %s", notice.Fresh)
	err := errors.Join(stopped, nil)

	want := "arm v1: no run: file does not exist: make one with <eval[] [{arm v1}]>\nOr give <fresh>"
	if got := notice.Explain(err, brackets{}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if code := notice.CodeOf(err); code != notice.NotFound || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the code is %q, and the cause may be lost", code)
	}
	if diff := cmp.Diff(&eval, notice.NextAfter(err)); diff != "" {
		t.Error(diff)
	}
}

func TestEqualAdviceIsGivenOnce(t *testing.T) {
	fault := func(name string) error {
		return notice.Errorf(notice.NotFound, "no %s", name).Advise("see %s", notice.Runs)
	}
	want := "no a\nno b: see <runs[] []>"
	if got := notice.Explain(errors.Join(fault("a"), fault("b")), brackets{}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPlainErrorHasNoAction(t *testing.T) {
	err := errors.New("disk full")
	if notice.CodeOf(err) != notice.Failed || notice.NextAfter(err) != nil || notice.Explain(err, brackets{}) != "disk full" {
		t.Errorf("got %q, %v and %q", notice.CodeOf(err), notice.NextAfter(err), notice.Explain(err, brackets{}))
	}
}

func TestNoticeKeepsUsersTextAsText(t *testing.T) {
	n := notice.New(notice.OutOfDate, "100%s", "Arm %s changed.", "100%s").Advise("Run %s", notice.Gate.On("a %d"))
	if got, want := n.Spell(brackets{}), "Arm 100%s changed. Run <gate[a %d] []>"; got != want || n.Next.Code != notice.Gate {
		t.Errorf("got %q and %v, want %q", got, n.Next, want)
	}
}

func TestActionsMadeFromOneDoNotShareArguments(t *testing.T) {
	base := notice.Eval.With(notice.Arm, "a", "b", "c")
	dev, test := base.With(notice.Split, "dev"), base.With(notice.Split, "test")
	if dev.Value(notice.Split) != "dev" || test.Value(notice.Split) != "test" || base.Set(notice.Resume).Value(notice.Split) != "" {
		t.Errorf("got %v and %v", dev, test)
	}
}
