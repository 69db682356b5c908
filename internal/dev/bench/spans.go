package main

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const spansInTrace = 4

// otlpTrace returns an OTLP request with one conversation. Each span is a model
// call that repeats the history, as instrumented applications send it.
func otlpTrace(w writer, trace int) jsontext.Value {
	const span = `{"traceId":"%032x","spanId":"%016x","name":"chat","startTimeUnixNano":"%d","endTimeUnixNano":"%d","attributes":[` +
		`{"key":"gen_ai.operation.name","value":{"stringValue":"chat"}},` +
		`{"key":"gen_ai.input.messages","value":{"stringValue":%s}},{"key":"gen_ai.output.messages","value":{"stringValue":%s}}]}`
	quoted := func(text string) []byte {
		encoded, _ := json.Marshal(text) // the text is valid UTF-8
		return encoded
	}
	message := func(role string, size int) string {
		return fmt.Sprintf(`{"role":%q,"parts":[{"type":"text","content":%s}]}`, role, quoted(w.varied(size)))
	}
	var history, spans []string
	for turn := range spansInTrace {
		history = append(history, message("user", 60))
		answer := message("assistant", 140)
		at := int64(1.7e18) + int64(trace*spansInTrace+turn)*1e9
		spans = append(spans, fmt.Sprintf(span, trace+1, turn+1, at, at+5e8, quoted("["+strings.Join(history, ",")+"]"), quoted("["+answer+"]")))
		history = append(history, answer)
	}
	return jsontext.Value(`{"resourceSpans":[{"scopeSpans":[{"spans":[` + strings.Join(spans, ",") + `]}]}]}`)
}
