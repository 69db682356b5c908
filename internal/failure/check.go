package failure

import (
	"regexp"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// SimpleCheck is a check that takes one piece of text. The project's file offers many more.
type SimpleCheck struct {
	// Kind is the name of one of [CheckKinds].
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// CheckKind is a kind of [SimpleCheck].
type CheckKind struct {
	Name string
	// Passes says when a trace passes, in words that the text completes.
	Passes string

	build func(text string) judge.Inline
}

// CheckKinds lists the kinds.
var CheckKinds = []CheckKind{
	{"never-says", "the reply never says", func(text string) judge.Inline { return not(says(text)) }},
	{"says", "the reply says", says},
	{"never-matches", "the reply never matches the pattern", func(text string) judge.Inline { return not(judge.Inline{Regex: &text}) }},
	{"never-calls", "the application never calls the tool", func(text string) judge.Inline {
		return judge.Inline{Never: &judge.Matcher{MatcherKeys: judge.MatcherKeys{ToolCall: judge.ToolCall{Tool: text}}}}
	}},
	{"calls", "the application calls the tool", func(text string) judge.Inline {
		return judge.Inline{Called: &judge.Called{CalledKeys: judge.CalledKeys{ToolCall: judge.ToolCall{Tool: text}}}}
	}},
}

func says(text string) judge.Inline {
	if strings.Contains(text, "{") { // icontains could take it for a template
		return judge.Inline{Regex: new("(?i)" + regexp.QuoteMeta(text))}
	}
	return judge.Inline{IContains: &judge.Needles{One: evidence.Text(text)}}
}

func not(check judge.Inline) judge.Inline { return judge.Inline{Not: &judge.Spec{Inline: check}} }

func (c SimpleCheck) kind() (CheckKind, error) {
	var names []string
	for _, kind := range CheckKinds {
		if kind.Name != c.Kind {
			names = append(names, kind.Name)
			continue
		}
		if strings.TrimSpace(c.Text) == "" {
			return kind, notice.Errorf(notice.InvalidRequest, "the check needs some text to complete %q", kind.Passes)
		}
		return kind, nil
	}
	return CheckKind{}, notice.Errorf(notice.InvalidRequest, "%q is not a kind of check%s", c.Kind, yamlfile.Choices(c.Kind, names))
}

// Passes says when a trace passes the check.
func (c SimpleCheck) Passes() string {
	kind, _ := c.kind() // a drafted check has been validated
	return kind.Passes + " “" + c.Text + "”"
}
