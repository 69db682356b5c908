package promptfoo

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/dataset/tabular"
)

// readTable reads a test from each row of a spreadsheet.
func (c *converter) readTable(path string) (tests []*node, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for record, err := range tabular.Read(file, tabular.Options{Format: filepath.Ext(path)[1:], Separator: ",", HeaderRow: 1}) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.relative(path), err)
		}
		row := objectNode(Place{c.relative(path), max(record.Position.Line, record.Position.Row)})
		for i, name := range record.Names {
			row.set(strings.TrimSpace(name), textNode(row.Place, record.Values[i].String()))
		}
		tests = append(tests, testOfRow(row))
	}
	return tests, nil
}

func testOfRow(row *node) *node {
	test, vars, options, metadata := objectNode(row.Place), objectNode(row.Place), objectNode(row.Place), objectNode(row.Place)
	assertions := &node{Place: row.Place, kind: kindList}
	for name, cell := range row.members {
		special, isSpecial := strings.CutPrefix(name, "__")
		switch {
		case !isSpecial:
			vars.set(name, cell)
		case strings.TrimSpace(cell.text) == "":
		case strings.HasPrefix(special, "expected"):
			assertions.items = append(assertions.items, assertionOfCell(textNode(cell.Place, strings.TrimSpace(cell.text))))
		case special == "prefix" || special == "suffix" || strings.HasPrefix(special, "config:"):
			options.set(special, cell)
		case strings.HasPrefix(special, "metadata:"):
			metadata.set(strings.TrimPrefix(special, "metadata:"), cell)
		case special == "metric":
			metadata.set(special, cell)
		case slices.Contains([]string{"description", "threshold", "providerOutput"}, special):
			test.set(special, cell)
		default:
			vars.set(name, cell)
		}
	}
	test.set("vars", vars)
	test.set("options", options)
	test.set("metadata", metadata)
	test.set("assert", assertions)
	return test
}

// assertionTypes are all that promptfoo has. A cell that starts with any other word is text to equal.
var assertionTypes = strings.Fields(`agent-rubric answer-relevance bleu classifier contains contains-all contains-any contains-html
	contains-json contains-sql contains-xml context-faithfulness context-recall context-relevance conversation-relevance cost equals
	factuality finish-reason g-eval gleu guardrails icontains icontains-all icontains-any is-html is-json is-refusal is-sql
	is-valid-function-call is-valid-openai-function-call is-valid-openai-tools-call is-xml javascript latency levenshtein llm-rubric
	meteor model-graded-closedqa model-graded-factuality moderation perplexity perplexity-score pi python regex rouge-l rouge-n rouge-s
	ruby search-rubric similar similar:cosine similar:dot similar:euclidean skill-used starts-with tool-call-f1 trace-error-spans
	trace-span-count trace-span-duration trajectory:goal-success trajectory:step-count trajectory:tool-args-match
	trajectory:tool-sequence trajectory:tool-used webhook word-count`)

var cellAssertion = regexp.MustCompile(`(?s)^((?:not-)?(similar:(?:cosine|dot|euclidean)|(?:trajectory:)?[a-z0-9-]+))(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?$`)

// assertionOfCell reads a cell such as "contains: Paris" or "similar(0.8): Hello".
func assertionOfCell(cell *node) *node {
	kind, value, threshold := "equals", cell.text, ""
	parts := cellAssertion.FindStringSubmatch(cell.text)
	path := functionSuffix.ReplaceAllString(cell.text, "$1")
	switch {
	case isFileReference(cell) && isJavaScript(path):
		kind = "javascript"
	case isFileReference(cell) && isPython(path):
		kind = "python"
	case parts == nil:
	case parts[1] == "fn" || parts[1] == "eval":
		kind, value = "javascript", strings.TrimSpace(parts[4])
	case parts[1] == "grade":
		kind, value = "llm-rubric", strings.TrimSpace(parts[4])
	case slices.Contains(assertionTypes, parts[2]):
		kind, value, threshold = parts[1], strings.TrimSpace(parts[4]), parts[3]
		// A cell has other defaults than YAML has.
		if threshold == "" && parts[2] == "similar" {
			threshold = "0.8"
		} else if threshold == "" && slices.Contains(strings.Fields("answer-relevance context-faithfulness context-recall context-relevance cost latency levenshtein"), parts[2]) {
			threshold = "0.75"
		}
	}
	assertion := objectNode(cell.Place)
	assertion.set("type", textNode(cell.Place, kind))
	if value != "" {
		assertion.set("value", textNode(cell.Place, value))
	}
	if threshold != "" {
		assertion.set("threshold", textNode(cell.Place, threshold))
	}
	return assertion
}

// splitCommas reads a list that is written as text. A member may be in double quotes.
func splitCommas(text string) (members []string, err error) {
	reader := csv.NewReader(strings.NewReader(strings.ReplaceAll(text, `\"`, `""`)))
	reader.TrimLeadingSpace, reader.LazyQuotes = true, true
	rows, err := reader.ReadAll()
	if err != nil || len(rows) != 1 {
		return nil, fmt.Errorf("%.40q is not one line of texts between commas: write it as a list", text)
	}
	for _, field := range rows[0] {
		if !strings.Contains(text, `"`+field+`"`) {
			field = strings.TrimSpace(field)
		}
		if field != "" {
			members = append(members, field)
		}
	}
	return members, nil
}
