package otlp

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"math/big"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

// The collector's own decoder follows the specification. Real files do not: they
// have base64 IDs, enum names, older key names and several requests each.

type jsonSpan struct {
	TraceID           string      `json:"traceId"`
	SpanID            string      `json:"spanId"`
	ParentSpanID      string      `json:"parentSpanId"`
	Name              string      `json:"name"`
	Start             nanoseconds `json:"startTimeUnixNano"`
	End               nanoseconds `json:"endTimeUnixNano"`
	Attributes        keyValues   `json:"attributes"`
	Events            []jsonEvent `json:"events"`
	DroppedAttributes count       `json:"droppedAttributesCount"`
	DroppedEvents     count       `json:"droppedEventsCount"`
	Status            struct {
		Code    traces.Text `json:"code"`
		Message string      `json:"message"`
	} `json:"status"`
}

type jsonEvent struct {
	Name       string      `json:"name"`
	EventName  string      `json:"eventName"`
	TraceID    string      `json:"traceId"`
	SpanID     string      `json:"spanId"`
	Time       nanoseconds `json:"timeUnixNano"`
	Observed   nanoseconds `json:"observedTimeUnixNano"`
	Body       anyValue    `json:"body"`
	Attributes keyValues   `json:"attributes"`
	Dropped    count       `json:"droppedAttributesCount"`
}

// A count is written as text or as a number.
type count = traces.Text

func isPositive(n count) bool { return n != "" && n != "0" }

func (e jsonEvent) event() event {
	return event{cmp.Or(e.Name, e.EventName), int64(cmp.Or(e.Time, e.Observed)), e.Body.text(), e.Attributes.attributes(), isPositive(e.Dropped)}
}

type keyValues []struct {
	Key   string   `json:"key"`
	Value anyValue `json:"value"`
}

func (list keyValues) attributes() attributes {
	a := make(attributes, len(list))
	for i := range list {
		a[list[i].Key] = list[i].Value.text()
	}
	return a
}

type anyValue struct {
	String *string     `json:"stringValue"`
	Int    traces.Text `json:"intValue"`
	Double traces.Text `json:"doubleValue"`
	Bool   traces.Text `json:"boolValue"`
	Array  *struct {
		Values []anyValue `json:"values"`
	} `json:"arrayValue"`
	Object *struct {
		Values keyValues `json:"values"`
	} `json:"kvlistValue"`
}

func (v *anyValue) text() string {
	switch {
	case v.String != nil:
		return *v.String
	case v.Array == nil && v.Object == nil:
		return string(cmp.Or(v.Int, v.Double, v.Bool))
	}
	return encode(v.plain())
}

func (v *anyValue) plain() any {
	switch {
	case v.String != nil:
		return *v.String
	case v.Array != nil:
		list := make([]any, len(v.Array.Values))
		for i := range list {
			list[i] = v.Array.Values[i].plain()
		}
		return list
	case v.Object != nil:
		object := map[string]any{}
		for _, member := range v.Object.Values {
			object[member.Key] = member.Value.plain()
		}
		return object
	}
	return traces.Value([]byte(v.text()))
}

// encode returns "" for the one value that has no JSON form, which is NaN.
func encode(v any) string {
	encoded, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return ""
	}
	return string(encoded)
}

// nanoseconds are written as text or as a number, and never pass through a float64.
type nanoseconds int64

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (n *nanoseconds) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var text traces.Text
	if err := text.UnmarshalJSONFrom(dec); err != nil || text == "" {
		return err
	}
	whole, err := strconv.ParseInt(string(text), 10, 64)
	if _, fractional := strconv.ParseFloat(string(text), 64); err != nil && fractional == nil && len(text) < 40 {
		if exact, ok := new(big.Float).SetPrec(128).SetString(string(text)); ok {
			whole, _ = exact.Int64()
			err = nil
		}
	}
	*n = nanoseconds(whole)
	if err != nil {
		return fmt.Errorf("%.40q is not a time in nanoseconds", text)
	}
	return nil
}

// parseID returns an ID of the given size in bytes as lower-case hex, or "" if it
// is none. Hex may have lost its leading zeros.
func parseID(text string, size int) string {
	raw, err := hex.DecodeString(strings.Repeat("0", max(0, 2*size-len(text))) + text)
	if err != nil {
		raw, _ = base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(text))
	}
	if id := hex.EncodeToString(raw); len(raw) == size && strings.Trim(id, "0") != "" {
		return id
	}
	return ""
}

func (s *sink) readJSON(r io.Reader) error {
	stream := traces.NewStream(r)
	var resource attributes
	// Requests, resources and scopes nest under names that no other level uses.
	var walk func() error
	walk = func() error {
		return stream.Object(func(name string) error {
			switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
			case "trace", "result": // Tempo's and Jaeger's replies
				return walk()
			case "resourcespans", "batches", "resourcelogs":
				return stream.List(func() error { resource = nil; return walk() })
			case "scopespans", "instrumentationlibraryspans", "scopelogs":
				return stream.List(walk)
			case "resource":
				var decoded struct{ Attributes keyValues }
				err := stream.Decode(&decoded)
				resource = decoded.Attributes.attributes()
				return err
			case "spans":
				return stream.List(func() error { return s.jsonSpan(stream, resource) })
			case "logrecords":
				return stream.List(func() error { return s.jsonLog(stream) })
			}
			return stream.Skip()
		})
	}
	return stream.Documents(walk)
}

func (s *sink) jsonSpan(stream *traces.Stream, resource attributes) error {
	var span jsonSpan
	if err := stream.Decode(&span); err != nil {
		return err
	}
	r := record{
		trace: parseID(span.TraceID, 16), id: parseID(span.SpanID, 8), parent: parseID(span.ParentSpanID, 8),
		name: span.Name, start: int64(span.Start), end: int64(span.End),
		failed: span.Status.Code == "2" || strings.HasSuffix(string(span.Status.Code), "ERROR"), message: span.Status.Message,
		attributes: span.Attributes.attributes(), resource: resource,
		droppedAttributes: isPositive(span.DroppedAttributes), droppedEvents: isPositive(span.DroppedEvents),
	}
	for _, e := range span.Events {
		r.events = append(r.events, e.event())
	}
	return s.span(r)
}

func (s *sink) jsonLog(stream *traces.Stream) error {
	var log jsonEvent
	if err := stream.Decode(&log); err != nil {
		return err
	}
	return s.log(parseID(log.TraceID, 16), parseID(log.SpanID, 8), log.event())
}
