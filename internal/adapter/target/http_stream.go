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
	"github.com/assay-eval/assay/internal/model"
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
		failure := errorInEvent(event.Name, part)
		if i == len(events)-1 {
			failure = cmp.Or(failure, r.errorAtEnd(event.Name, part, decoded.parts, response.IsStream()))
		}
		if !failure.IsZero() {
			decoded.failure = cmp.Or(decoded.failure, failure)
			continue
		}
		progress.see(part)
		// An agent may go on after one of its model calls was refused.
		if stop := model.StopIn(part); stop != "" || beginsReply(part) {
			decoded.stop = stop
		}
		decoded.parts = append(decoded.parts, part)
		if r.event == "" || !response.IsStream() || event.Name == r.event || event.Name == "" && r.event == "message" {
			decoded.answerParts = append(decoded.answerParts, part)
		}
	}
	for _, name := range response.EventsWithoutData() {
		decoded.failure = cmp.Or(decoded.failure, errorInEvent(name, nil))
	}
	if progress.open && decoded.stop == "" && !response.StreamClosed() {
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

var errorEvent = regexp.MustCompile(`(?i)(^|[._-])(error|failed|exception|abort|aborted|cancell?ed)$`)

var (
	errorMarker = regexp.MustCompile(`(?i)^\s*\[error\]`)
	errorWords  = regexp.MustCompile(`(?i)error|exception|traceback|failed|timed? ?out|bad gateway|unavailable`)
	endWords    = regexp.MustCompile(`(?i)^\W*(done|end|eof|ok)\W*$`)
)

// errorAtEnd returns the failure that a stream's last part reports by its status or as
// plain text. In a stream of text only a marker does so, since the answer itself may speak of an error.
func (r *replyReader) errorAtEnd(name string, last any, before []any, isEvents bool) evidence.Value {
	members, _ := last.(map[string]any)
	isFailed := members["status"] == "error" || members["status"] == "failed" && isOnlyReport(members)
	if isFailed && !isAboutTool(name, members) {
		return errorOf(members)
	}
	text, isText := last.(string)
	if !isText {
		return evidence.Value{}
	}
	// Events may mix objects with pieces of text, while lines are JSON throughout.
	ofObjects := len(before) > 0 && isObject(before[0]) && (!isEvents || !slices.ContainsFunc(before, func(part any) bool { return !isObject(part) }))
	if errorMarker.MatchString(text) || ofObjects && r.paths.answer != nil && (errorWords.MatchString(text) || !isEvents && !endWords.MatchString(text)) {
		return evidence.Text(strings.TrimSpace(text))
	}
	return evidence.Value{}
}

func isObject(part any) bool {
	_, is := part.(map[string]any)
	return is
}

func kindsOf(name string, members map[string]any) []string {
	return []string{name, valueOf(members["type"]).String(), valueOf(members["event"]).String()}
}

func isAboutTool(name string, members map[string]any) bool {
	ofTool := func(kind string) bool {
		return strings.Contains(strings.ToLower(kind), "tool") || strings.Contains(kind, "_call")
	}
	return slices.ContainsFunc(kindsOf(name, members), ofTool) || isSet(members["tool"]) || isSet(members["tool_call_id"])
}

// errorInEvent returns the failure that an event reports. A tool's error is no
// failure of the stream, since the application may go on without the tool.
func errorInEvent(name string, part any) evidence.Value {
	members, _ := part.(map[string]any)
	if isAboutTool(name, members) {
		return evidence.Value{}
	}
	named := slices.ContainsFunc(kindsOf(name, members), errorEvent.MatchString)
	switch {
	case named && members == nil && isSet(part):
		return valueOf(part)
	case named:
		if inner, ok := cmp.Or(valueOf(members["response"]), valueOf(members["data"])).Any().(map[string]any); ok {
			members = inner
		}
		return errorOf(members)
	case firstChoice(members)["finish_reason"] == "error":
		return errorOf(firstChoice(members))
	}
	return errorAmong(members)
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

// beginsReply reports whether a part starts, or carries on, a model's reply.
func beginsReply(part any) bool {
	members, _ := part.(map[string]any)
	delta, _ := firstChoice(members)["delta"].(map[string]any)
	return isSet(delta["content"]) || members["type"] == "message_start" || members["type"] == "start-step" || members["type"] == "response.created"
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
