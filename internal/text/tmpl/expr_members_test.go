package tmpl_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/text/tmpl"
)

func TestFieldsAndKindsThatNoStepHas(t *testing.T) {
	for source, want := range map[string]string{
		`none(steps, .tool == "refund")`:                                                            `no field "tool"`,
		`last(filter(history, .kind == "user")).content != ""`:                                      `no field "content"`,
		`let s = steps[0]; s.args != nil`:                                                           `no field "args"`,
		`all(steps, all(.documents, .title != ""))`:                                                 `a document has no field "title"`,
		`none(steps, .kind in ["tool_call", "tool"])`:                                               `kind "tool"`,
		`"toolcall" not in map(steps, .kind)`:                                                       `kind "toolcall"`,
		`none(steps, .kind == "tool_call" and any(.arguments.items, .tool == "x" or .kind == "y"))`: "",
		`all(retrieved, .score > 0) and all(metadata.steps, .tool != "")`:                           "",
	} {
		_, err := tmpl.CompileViewExpr(source)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}
