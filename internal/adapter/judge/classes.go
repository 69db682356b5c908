package judge

import (
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// ClassKey returns, for the check that the output equals the reference, the function
// that gives one key to all the texts that it takes for equal. It returns nil for the ID
// of any other judge.
func ClassKey(id evidence.ID) func(text string) string {
	reference := evidence.Text("{{reference}}")
	ignoresCase := id == identify("check", Inline{IEquals: reference})
	if !ignoresCase && id != identify("check", Inline{Equals: reference}) {
		return nil
	}
	return func(text string) string { return normal(strings.TrimSpace(text), ignoresCase) }
}
