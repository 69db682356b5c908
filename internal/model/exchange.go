package model

import (
	"bytes"
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

// Format is a wire format in which an application may call a model.
type Format string

// The formats that are read.
const (
	FormatChat      Format = "chat"
	FormatResponses Format = "responses"
	FormatAnthropic Format = "anthropic"
	FormatGemini    Format = "gemini"
)

// exchangeFormat reads the calls that others make in one format.
type exchangeFormat interface {
	readAsked(asked *Asked, body []byte) error
	// readWhole reads a reply that is one JSON object.
	readWhole(e *Exchange, body []byte) error
	// readStream reads the data of a stream's events, up to any that is an error.
	// Closed says that the stream had a closing mark after them.
	readStream(e *Exchange, events []field, closed bool) error
}

var exchangeFormats = map[Format]exchangeFormat{
	FormatChat: chatExchange{}, FormatResponses: responsesExchange{}, FormatAnthropic: anthropicExchange{}, FormatGemini: geminiExchange{},
}

// FormatOf returns the format of a POST to an address, or "" if it is not that of a model call.
func FormatOf(address *url.URL) Format {
	path := strings.TrimRight(address.Path, "/")
	_, method := modelInPath(path)
	switch {
	case strings.HasSuffix(path, "/chat/completions"):
		return FormatChat
	case strings.HasSuffix(path, "/responses"):
		return FormatResponses
	case strings.HasSuffix(path, "/messages"):
		return FormatAnthropic
	case method == "generateContent", method == "streamGenerateContent":
		return FormatGemini
	case (method == "rawPredict" || method == "streamRawPredict") && strings.Contains(path, "/publishers/anthropic/"):
		return FormatAnthropic
	}
	return ""
}

// modelInPath reads the end of one of Google's paths, as in models/NAME:METHOD.
func modelInPath(path string) (model, method string) {
	last := path[strings.LastIndexByte(path, '/')+1:]
	if colon := strings.LastIndexByte(last, ':'); colon >= 0 {
		return last[:colon], last[colon+1:]
	}
	return "", ""
}

// Asked is what an application's request to a model says.
type Asked struct {
	Format Format
	// Model is named in the body, or else in the address.
	Model string
	// Stream is set if the reply is to be streamed, and StreamsUsage if that stream will count its tokens.
	Stream, StreamsUsage bool
	// InputTokens is an estimate. OutputLimit covers all the answers asked for, and is 0 if there is none.
	InputTokens, OutputLimit int64
	// ServiceTier is the service or speed asked for, in the provider's word.
	ServiceTier string
	// Tools are those offered that the application runs, and HostedTools those that the provider does.
	Tools, HostedTools []string
	// Results are those of the tools called earlier in the conversation, in order.
	Results []ToolResult
	// Stateful means that the request rests on something that the provider keeps, such
	// as a conversation, a prompt or a file.
	Stateful bool
	// Continues is the ID of the reply that the request goes on from, and Refers has those
	// of the items of earlier replies that the provider is to look up.
	Continues string
	Refers    []string
}

// ToolResult is what an application told a model that a tool gave.
type ToolResult struct {
	// Call has as much of the call as the request repeats.
	Call evidence.Step
	Text string
}

// ReadAsked reads a request. It fails for one that is not a model call in the format of its address.
func ReadAsked(address *url.URL, body []byte) (Asked, error) {
	asked := Asked{Format: FormatOf(address)}
	format, known := exchangeFormats[asked.Format]
	if !known {
		return Asked{}, errors.New("its address is not that of a model call")
	}
	model, method := modelInPath(address.Path)
	if _, deployment, ofAzure := strings.Cut(address.Path, "/deployments/"); ofAzure {
		model, _, _ = strings.Cut(deployment, "/")
	}
	asked.Model, asked.Stream, asked.StreamsUsage = model, strings.HasPrefix(method, "stream"), true
	if err := format.readAsked(&asked, body); err != nil {
		return Asked{}, err
	}
	asked.StreamsUsage = asked.StreamsUsage && asked.Stream
	asked.InputTokens = estimateBodyTokens(body)
	asked.Stateful = asked.Stateful || namesKeptFile(body)
	return asked, nil
}

// Exchange is one call that an application made to a model.
type Exchange struct {
	Asked Asked
	// Build is the model that the reply named, and ServiceTier the service that it named.
	Build, ServiceTier string
	// Tokens hold only if Metered is set.
	Tokens  call.Tokens
	Metered bool
	// Text is what the model said, without its reasoning.
	Text string
	// Steps are the tool calls asked for, and the results of those that the provider ran.
	Steps []evidence.Step
	// Hosted means that the provider ran tools of its own, whose fees the tokens leave out.
	Hosted bool
	Stop   StopReason
	// IDs are those under which the provider may keep the reply and its items.
	IDs []string

	// Fault describes an error that took the place of the reply or of its end, and FaultBody is its JSON.
	Fault     string
	FaultBody []byte
	// Unfinished means that the reply stops short of its end, as a stream that broke off does.
	Unfinished bool
	// Unread means that the call was not understood, so that Steps may lack some.
	Unread bool
}

// ReadReply reads the whole body of a reply that had a status of success, streamed or not.
func (a Asked) ReadReply(body []byte) Exchange {
	e := Exchange{Asked: a}
	format, known := exchangeFormats[a.Format]
	if !known {
		e.Unread = true
		return e
	}
	var err error
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if field(body).kind() == '{' {
		e.readFault(body)
		err = format.readWhole(&e, body)
	} else if events, closed := e.events(body); len(events) > 0 || a.Stream {
		err = format.readStream(&e, events, closed)
	} else {
		err = errors.New("it is neither JSON nor a stream")
	}
	e.Unread = e.Unread || err != nil && e.Fault == ""
	e.Tokens.Service = e.ServiceTier
	nameResults(e.Steps)
	switch {
	case e.Fault != "" || e.Unfinished:
		e.Stop = Broken
	case e.Stop == Done && slices.ContainsFunc(e.Steps, isToolCall) && !e.Hosted:
		e.Stop = ToolUse
	}
	return e
}

// Whole reports whether the reply came to its end and was understood.
func (e Exchange) Whole() bool { return e.Fault == "" && !e.Unfinished && !e.Unread }

// Reusable reports whether the request alone decides what the reply may be.
func (a Asked) Reusable() bool { return a.Format != "" && !a.Stateful && len(a.HostedTools) == 0 }

// Reusable reports whether the reply may stand for that to an equal request.
func (e Exchange) Reusable() bool { return e.Asked.Reusable() && e.Whole() && !e.Hosted }

// events returns the data of a stream's events, or the members of a list, as Gemini
// streams unless asked otherwise. It stops at an error, or at one that was cut in two.
func (e *Exchange) events(body []byte) (events []field, closed bool) {
	response := call.Response{Body: body}
	all := field(body).list()
	if all == nil {
		for event := range response.Events() {
			all = append(all, field(event.Data))
		}
	}
	for _, data := range all {
		if data.kind() != '{' {
			continue // a sign of life
		}
		if !e.readFault(data) {
			e.Unfinished = true
			break
		}
		events = append(events, data)
		if e.Fault != "" {
			break
		}
	}
	return events, response.StreamClosed()
}

// readFault notes the error that an object holds, if any, and reports whether it is valid JSON.
func (e *Exchange) readFault(object []byte) (valid bool) {
	var wire struct {
		Type    field `json:"type"`
		Error   field `json:"error"`
		Message field `json:"message"`
	}
	if json.Unmarshal(object, &wire, lenient) != nil {
		return false
	}
	if holdsError := wire.Error.kind() == '{' || wire.Error.kind() == '"'; holdsError && len(wire.Error) > len("{}") {
		e.setFault(wire.Error, object)
	} else if wire.Type.text() == "error" {
		e.setFault(field(object), object)
	}
	return true
}

// setFault takes an error as text or as an object with a message, and the JSON around it.
func (e *Exchange) setFault(fault field, body []byte) {
	var wire struct {
		Message field `json:"message"`
	}
	_ = json.Unmarshal(fault, &wire, lenient) // an error of any other shape is quoted whole
	e.Fault, e.FaultBody = cmp.Or(call.Excerpt(firstOf(wire.Message, fault).text()), "the provider gave an error"), body
}

func (e *Exchange) setCounts(c tokenCounts) {
	c = c.sane()
	e.Metered = c.reported
	e.Tokens = call.Tokens{
		Input: c.input, Cached: c.cached, CacheWrite: c.cacheWrite, Output: c.output, Reasoning: c.reasoning, LongCacheWrite: c.longWrite, Region: c.region,
	}
}

func isToolCall(step evidence.Step) bool { return step.Kind == evidence.StepToolCall }
