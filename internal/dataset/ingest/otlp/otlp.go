// Package otlp reads OpenTelemetry traces, from files and over OTLP/HTTP, under
// the GenAI conventions of every age, OpenLLMetry's and OpenInference's.
package otlp

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

// MaxRequest is the size in bytes, after decompression, past which a request is refused.
const MaxRequest = 64 << 20

// attributes hold text as it is, and other values as JSON.
type attributes map[string]string

// get returns the value of the first of the keys that has one.
func (a attributes) get(keys ...string) string {
	for _, key := range keys {
		if value := a[key]; value != "" {
			return value
		}
	}
	return ""
}

// record is a span, whichever encoding it came in.
type record struct {
	trace, id, parent, name string
	start, end              int64
	failed                  bool
	message                 string
	attributes, resource    attributes
	events                  []event
	// droppedAttributes and droppedEvents mean that the span was over its SDK's limits.
	droppedAttributes, droppedEvents bool
}

// event is a span's event or a log record.
type event struct {
	name       string
	at         int64
	body       string
	attributes attributes
	// dropped means that it had more attributes than its SDK keeps.
	dropped bool
}

// A sink converts records and passes them on.
type sink struct {
	emit func(traces.Span) error
	// rejected counts the spans that had no usable ID.
	rejected int64
}

func (s *sink) span(r record) error {
	if r.trace == "" || r.id == "" {
		s.rejected++
		return nil
	}
	return s.emit(convert(r))
}

// log passes on a log record that holds a span's message or score.
func (s *sink) log(trace, span string, e event) error {
	note := traces.Span{Kind: traces.Note, Trace: trace, ID: span, Start: e.at}
	if readEvent(&note, e); trace == "" || note.In.IsEmpty() && note.Out.IsEmpty() && !note.Out.Refused && len(note.Scores) == 0 {
		return nil
	}
	return s.emit(note)
}

// Read passes each span of a file, in JSON or protobuf, to emit.
func Read(file io.Reader, emit func(traces.Span) error) error {
	buffered := bufio.NewReaderSize(file, 64<<10)
	head, _ := buffered.Peek(512) // a shorter file is all head
	s, read := &sink{emit: emit}, (*sink).readJSON
	if IsProtobuf(head) {
		read = (*sink).readProtobuf
	}
	if err := read(s, buffered); err != nil || s.rejected == 0 {
		return err
	}
	return errors.New("some spans have no trace ID or span ID: export the file again, as OTLP")
}

// IsProtobuf reports whether a file that starts with head may be OTLP in protobuf.
func IsProtobuf(head []byte) bool {
	binary := bytes.ContainsFunc(head, func(r rune) bool { return r < ' ' && r != '\n' && r != '\r' && r != '\t' })
	return binary && (head[0] == resourceSpansTag || head[0] <= MaxRequest>>24)
}
