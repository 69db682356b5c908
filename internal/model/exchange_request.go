package model

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

var errNoMessages = errors.New("it has no messages for a model")

// limitOfAll returns the limit on all of a request's answers.
func limitOfAll(each, answers float64) int64 {
	const most = 1 << 32
	return int64(min(max(each, 0)*max(answers, 1), most))
}

// estimateBodyTokens counts a request's text by its length, and a file in base64 as a file.
func estimateBodyTokens(body []byte) int64 {
	const shortestFile = 2000
	size, tokens := int64(len(body)), int64(0)
	for text := range bytes.SplitSeq(body, []byte{'"'}) {
		if len(text) < shortestFile {
			continue
		}
		if _, data, isAddress := bytes.Cut(text[:shortestFile], []byte(";base64,")); isAddress {
			text = text[shortestFile-len(data):]
		}
		content, err := base64.StdEncoding.AppendDecode(nil, text)
		if err != nil {
			continue
		}
		size -= int64(len(text))
		if bytes.HasPrefix(content, []byte("%PDF")) {
			tokens += pdfPages(content) * tokensPerPage
		} else {
			tokens += tokensPerFile
		}
	}
	return tokens + size/bytesPerToken
}

var keptFile = regexp.MustCompile(`"file_id"\s*:\s*"file[-_]|"file(_u|U)ri"\s*:\s*"`)

// namesKeptFile reports whether a request names a file that the provider is to supply.
// Quotes within a string are escaped, so a message's text cannot match.
func namesKeptFile(body []byte) bool {
	return bytes.Contains(body, []byte(`"file`)) && keptFile.Match(body)
}

// toolParts returns the calls and results among a message's parts.
func toolParts(content field) (steps []evidence.Step) {
	if !bytes.Contains(content, []byte(`"tool_`)) && !bytes.Contains(content, []byte(`"function`)) {
		return nil
	}
	for _, part := range content.list() {
		steps = append(steps, part.block().ToolSteps()...)
	}
	return steps
}

// pairResults gives each result in a conversation the call that it answers: the first
// of the latest calls that has its ID, or its name where there are no IDs.
func pairResults(steps []evidence.Step) (results []ToolResult) {
	var open []evidence.Step
	for i, step := range steps {
		if isToolCall(step) {
			if i > 0 && !isToolCall(steps[i-1]) {
				open = nil
			}
			open = append(open, step)
			continue
		}
		answered := evidence.Step{Kind: evidence.StepToolCall, Name: step.Name, CallID: step.CallID}
		at := slices.IndexFunc(open, func(c evidence.Step) bool {
			return c.CallID == step.CallID && (step.Name == "" || c.Name == step.Name) || step.CallID == "" && c.Name == step.Name
		})
		if at >= 0 {
			answered = open[at]
			open = slices.Delete(open, at, at+1)
		}
		results = append(results, ToolResult{answered, step.Text})
	}
	return results
}

// offeredTool is a member of a request's tools, in OpenAI's formats and Anthropic's.
type offeredTool struct {
	Type     string    `json:"type"`
	Name     string    `json:"name"`
	Function namedTool `json:"function"`
	Custom   namedTool `json:"custom"`
	// Tools are those of a namespace.
	Tools []offeredTool `json:"tools"`
}

type namedTool struct {
	Name string `json:"name"`
}

// ownTypes are the types of tool that the application runs, although the provider may define them.
var ownTypes = []string{"", "function", "custom", "computer", "local_shell", "apply_patch", "bash", "text_editor", "memory"}

// typeVersion is what follows the name in the type of one of a provider's tools.
var typeVersion = regexp.MustCompile(`(_use)?(_preview)?(_[\d_]+)?$`)

func (a *Asked) offer(tools []offeredTool) {
	for _, tool := range tools {
		kind := tool.Type
		if kind != "function" {
			kind = typeVersion.ReplaceAllString(kind, "")
		}
		name := cmp.Or(tool.Function.Name, tool.Custom.Name, tool.Name, kind)
		switch {
		case kind == "namespace":
			a.offer(tool.Tools)
		case slices.Contains(ownTypes, kind):
			a.Tools = append(a.Tools, name)
		default:
			a.HostedTools = append(a.HostedTools, name)
		}
	}
}

// textArguments reads a call's arguments from the text that a stream spelled out.
func textArguments(text string) evidence.Value {
	if strings.TrimSpace(text) == "" {
		return noArguments
	}
	return parseArguments(jsontext.Value(text))
}
