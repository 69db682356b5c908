package report

import (
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// ReusedNotices say how many of a run's model calls were answered from recordings. The
// sentence starts with whose, such as "This run".
func ReusedNotices(whose string, reused evidence.ReusedCalls) []notice.Notice {
	if reused.Calls == 0 {
		return nil
	}
	saved := ""
	if reused.Cost > 0 {
		saved = ", which saved " + prose.Money(reused.Cost.USD())
	}
	n := notice.New(notice.RunNote, "", "%s reused %d of the application's %s%s. Its cost and latency count them as they were recorded.",
		whose, reused.Calls, prose.Plural(int(reused.Of), "model call"), saved)
	return []notice.Notice{n.Advise("To ask them again: %s", notice.Eval.On().Set(notice.Fresh))}
}
