package yamlfile

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The encoder keeps comments but not empty lines, so an empty line travels
// through it as this comment.
const emptyLineComment = "#assay:empty-line"

var emptyLineMark = regexp.MustCompile(`\n\n? *` + emptyLineComment + `\n`)

// keepEmptyLines marks each key that has an empty line above it or its comment.
func keepEmptyLines(node *yaml.Node, lines []string) {
	if node.Style&yaml.FlowStyle != 0 {
		return
	}
	for i, member := range node.Content {
		keepEmptyLines(member, lines)
		if node.Kind != yaml.MappingNode || i == 0 || i%2 == 1 || strings.HasSuffix(lastText(node.Content[i-1]), "\n\n") {
			continue
		}
		above := member.Line - 2
		if member.HeadComment != "" {
			above -= 1 + strings.Count(member.HeadComment, "\n")
		}
		if above >= 0 && above < len(lines) && strings.TrimSpace(lines[above]) == "" {
			member.HeadComment = strings.TrimSuffix(emptyLineComment+"\n"+member.HeadComment, "\n")
		}
	}
}

// lastText returns the text that a node ends with. A block of text may own the
// empty lines that follow it.
func lastText(node *yaml.Node) string {
	for len(node.Content) > 0 {
		node = node.Content[len(node.Content)-1]
	}
	return node.Value
}

func commentLines(data []byte) []string {
	var comments []string
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") {
			comments = append(comments, line)
		}
	}
	return comments
}
