package web

import (
	"errors"
	"net/http"
	"testing"

	"github.com/assay-eval/assay/notice"
)

func TestActionLeadsToThePageThatDoesIt(t *testing.T) {
	for _, c := range []struct {
		action notice.Action
		want   string
	}{
		{notice.Runs.On(), "/runs"},
		{notice.Report.With(notice.Arm, "a/b").With(notice.Split, "dev"), "/runs/a%2Fb?split=dev"},
		{notice.Show.On("v1").Set(notice.OnlyFailed), "/runs/v1/cases?state=failed"},
		{notice.Show.On("v1", "0a1b2c"), "/runs/v1/traces/0a1b2c"},
		{notice.Compare.On("baseline", "v2"), "/compare?a=baseline&b=v2"},
		{notice.LabelsDraw.With(notice.Arm, "v1").With(notice.Versus, "v2").With(notice.Out, "pairs.csv"), "/label/v1?versus=v2"},
		{notice.Goals.With(notice.Goal, "tone"), "/goals/tone"},

		// No page does these, or not all that they ask.
		{notice.Eval.On(), ""},
		{notice.Compare.On("baseline", "ARM"), ""},
		{notice.Compare.On("v1", "v2").Set(notice.AsJudged), ""},
		{notice.Report.On("v1").With(notice.Tag, "a", "b"), ""},
		{notice.LabelsDraw.With(notice.Arm, "v1").Set(notice.Reissue), ""},
	} {
		if got := pathOf(c.action); got != c.want {
			t.Errorf("%s leads to %q, want %q", commandOf(c.action), got, c.want)
		}
	}
}

func TestAdviceKeepsUsersTextAsText(t *testing.T) {
	const name = `<b>&"`
	err := notice.Errorf(notice.NotFound, "no run of %s", name).Advise("see %s, or run %s for <%q>", notice.Report.On(name), notice.Eval, name)
	const want = `No run of &lt;b&gt;&amp;&#34;: see <a href="/runs/%3Cb%3E&amp;%22"><code>assay report &#39;&lt;b&gt;&amp;&#34;&#39;</code></a>, ` +
		`or run <code>assay eval</code> for &lt;&#34;&lt;b&gt;&amp;\&#34;&#34;&gt;.`
	if got := string(spellError(err)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := string(spell(notice.New(notice.OutOfDate, name, "%s", name))); got != "&lt;b&gt;&amp;&#34;" {
		t.Errorf("a notice is written as %s", got)
	}
}

func TestStatusFollowsFromTheCode(t *testing.T) {
	for code, want := range map[notice.Code]int{
		notice.NotFound:       http.StatusNotFound,
		notice.InvalidRequest: http.StatusUnprocessableEntity,
		notice.Mismatch:       http.StatusUnprocessableEntity,
		notice.Locked:         http.StatusServiceUnavailable,
		notice.InvalidFile:    http.StatusConflict,
	} {
		if got := statusOf(notice.Errorf(code, "no")); got != want {
			t.Errorf("%s has the status %d, want %d", code, got, want)
		}
	}
	if got := statusOf(errors.New("disk full")); got != http.StatusInternalServerError {
		t.Errorf("an error with no code has the status %d", got)
	}
}
