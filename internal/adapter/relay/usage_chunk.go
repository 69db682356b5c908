package relay

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/internal/model"
)

// A streamed chat says what it used only if the request asks with include_usage. That
// is the one thing that the relay adds, and it keeps the extra chunk from the application.

// refusesUsage holds the hosts and models that took a request only without the option.
var refusesUsage sync.Map

func (r request) server() string { return r.url.Host + " " + r.asked.Model }

// askingForUsage returns the body with include_usage set, or nil if it is to stay as it is.
func (r request) askingForUsage() []byte {
	if r.asked.Format != model.FormatChat || !r.asked.Stream || r.asked.StreamsUsage {
		return nil
	}
	_, refuses := refusesUsage.Load(r.server())
	isSigned := strings.HasPrefix(r.header.Get("Authorization"), "AWS4-")
	if refuses || isSigned {
		return nil
	}
	return withMember(r.body, "stream_options", func(options []byte) []byte {
		if !bytes.HasPrefix(options, []byte("{")) {
			options = []byte("{}")
		}
		return withMember(options, "include_usage", func([]byte) []byte { return []byte("true") })
	})
}

// withMember changes or adds one member of a JSON object, and leaves every other byte.
// It returns nil if the object cannot be read.
func withMember(object []byte, name string, change func(old []byte) []byte) []byte {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object), jsontext.AllowInvalidUTF8(true))
	if opening, err := decoder.ReadToken(); err != nil || opening.Kind() != '{' {
		return nil
	}
	separator := ""
	for decoder.PeekKind() != '}' {
		key, err := decoder.ReadToken()
		if err != nil {
			return nil
		}
		isWanted := key.String() == name
		value, err := decoder.ReadValue()
		if err != nil {
			return nil
		}
		if end := int(decoder.InputOffset()); isWanted {
			return slices.Concat(object[:end-len(value)], change(value), object[end:])
		}
		separator = ","
	}
	end := int(decoder.InputOffset())
	return slices.Concat(object[:end], []byte(separator+`"`+name+`":`), change(nil), object[end:])
}

// mayBlameOption reports whether a status can mean that the server knows no include_usage.
func mayBlameOption(status int) bool {
	return status == http.StatusBadRequest || status == http.StatusUnprocessableEntity
}

// withoutUsageChunk returns the whole events at the start of a stream's text, but for a
// chunk that holds only usage, and the number of bytes that it has dealt with.
func withoutUsageChunk(text []byte) (kept []byte, used int) {
	start := 0
	for line := range bytes.Lines(text) {
		start += len(line)
		if string(line) != "\n" && string(line) != "\r\n" {
			continue
		}
		if event := text[used:start]; !isUsageChunk(event) {
			kept = append(kept, event...)
		}
		used = start
	}
	return kept, used
}

func isUsageChunk(event []byte) bool {
	if !bytes.Contains(event, []byte(`_tokens"`)) {
		return false
	}
	var chunk struct {
		Choices []struct{} `json:"choices"`
		Usage   *struct{}  `json:"usage"`
	}
	_, data, _ := bytes.Cut(event, []byte("data:"))
	return json.Unmarshal(data, &chunk) == nil && chunk.Usage != nil && len(chunk.Choices) == 0
}
