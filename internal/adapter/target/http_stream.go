package target

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

var cutShort = evidence.Text("the reply was cut short")

// linesType matches the media types of a stream with one JSON value on each line.
var linesType = regexp.MustCompile(`(?i)ndjson|jsonl|json-lines`)

func isStreamed(response call.Response) bool {
	return response.IsStream() || linesType.MatchString(response.Header.Get("Content-Type"))
}

// eventsOf yields server-sent events, or each line as an event.
func eventsOf(response call.Response) iter.Seq[call.Event] {
	if response.IsStream() {
		return response.Events()
	}
	return func(yield func(call.Event) bool) {
		for line := range strings.Lines(string(response.Body)) {
			if strings.TrimSpace(line) != "" && !yield(call.Event{Data: line}) {
				return
			}
		}
	}
}

func (r *replyReader) decodeStream(response call.Response) reply {
	decoded := reply{streamed: true}
	var progress streamProgress
	events := slices.Collect(eventsOf(response))
	for i, event := range events {
		if i == len(events)-1 && endsInsideEvent(response, event) {
			decoded.failure = cmp.Or(decoded.failure, cutShort)
			if isUnfinishedJSON(event.Data) {
				break
			}
		}
		part := decodePart(event.Data)
		if failure := errorInEvent(event.Name, part); !failure.IsZero() {
			decoded.failure = cmp.Or(decoded.failure, failure)
			continue
		}
		progress.see(part)
		decoded.parts = append(decoded.parts, part)
		if r.event == "" || !response.IsStream() || event.Name == r.event || event.Name == "" && r.event == "message" {
			decoded.answerParts = append(decoded.answerParts, part)
		}
	}
	if progress.open && !response.StreamClosed() {
		decoded.failure = cmp.Or(decoded.failure, cutShort)
	}
	return decoded
}

// endsInsideEvent reports whether the body stops in the middle of its last event,
// or of the one after it. Whole JSON needs no line end to show that it is whole.
func endsInsideEvent(response call.Response, last call.Event) bool {
	body := string(response.Body)
	lastLine := body[strings.LastIndexAny(body, "\r\n")+1:]
	switch {
	case response.StreamClosed():
		return false
	case isUnfinishedJSON(last.Data) && strings.Contains(last.Data, `"`):
		return true
	case !response.IsStream(), strings.TrimSpace(lastLine) == "", strings.HasPrefix(lastLine, ":"):
		return false
	}
	return !strings.HasPrefix(lastLine, "data:") || !jsontext.Value(last.Data).IsValid()
}

// isUnfinishedJSON reports whether a text begins an object or a list and never ends it.
func isUnfinishedJSON(text string) bool {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return false
	}
	err := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowInvalidUTF8(true)).SkipValue()
	return errors.Is(err, io.ErrUnexpectedEOF)
}

var errorEvent = regexp.MustCompile(`(?i)(^|[._-])(error|failed|exception)$`)

// errorInEvent returns the failure that an event reports. A tool's error is no
// failure of the stream, since the application may go on without the tool.
func errorInEvent(name string, part any) evidence.Value {
	members, isObject := part.(map[string]any)
	kinds := []string{name, valueOf(members["type"]).String(), valueOf(members["event"]).String()}
	ofTool := func(kind string) bool {
		return strings.Contains(strings.ToLower(kind), "tool") || strings.Contains(kind, "_call")
	}
	if slices.ContainsFunc(kinds, ofTool) || isSet(members["tool"]) || isSet(members["tool_call_id"]) {
		return evidence.Value{}
	}
	named := slices.ContainsFunc(kinds, errorEvent.MatchString)
	switch {
	case named && !isObject && isSet(part):
		return valueOf(part)
	case named:
		if inner, ok := cmp.Or(valueOf(members["response"]), valueOf(members["data"])).Any().(map[string]any); ok {
			members = inner
		}
		return errorOf(members)
	case isSet(members["error"]):
		return errorOf(members)
	case firstChoice(members)["finish_reason"] == "error":
		return errorOf(firstChoice(members))
	}
	return evidence.Value{}
}

func firstChoice(members map[string]any) map[string]any {
	choices, _ := members["choices"].([]any)
	if len(choices) == 0 {
		return nil
	}
	choice, _ := choices[0].(map[string]any)
	return choice
}

// streamProgress follows the formats that announce their own end: those of OpenAI,
// Anthropic, Ollama, the AI SDK and AG-UI. In others, an end between events cannot
// be told from a cut.
type streamProgress struct {
	// open is true while the end is still to come.
	open bool
}

func (p *streamProgress) see(part any) {
	members, _ := part.(map[string]any)
	switch valueOf(members["type"]).String() {
	case "message_start", "response.created", "start-step", "text-start", "RUN_STARTED":
		p.open = true
	case "message_stop", "message_end", "response.completed", "response.incomplete", "finish", "RUN_FINISHED", "done", "end":
		p.open = false
	}
	if done, ok := members["done"].(bool); ok {
		p.open = !done
	}
	if reason, ok := firstChoice(members)["finish_reason"]; ok && (isSet(reason) || members["usage"] == nil) {
		p.open = !isSet(reason)
	}
}
