package otlp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// resourceSpansTag leads each member of a request's only field.
const resourceSpansTag = 1<<3 | 2

// readProtobuf reads requests that follow each other directly, or after the
// four-byte lengths of the collector's file exporter, one resource at a time.
func (s *sink) readProtobuf(file io.Reader) error {
	r := bufio.NewReader(file)
	var message bytes.Buffer
	for {
		head, err := r.Peek(1 + binary.MaxVarintLen64)
		if len(head) == 0 && errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		var length uint64
		if size, n := binary.Uvarint(head[1:]); head[0] == resourceSpansTag && n > 0 {
			length = min(size, MaxRequest) + uint64(1+n)
		} else if len(head) >= 4 {
			length = uint64(binary.BigEndian.Uint32(head))
			_, _ = r.Discard(4) // they were peeked
		} else {
			return errCutShort
		}
		if length > MaxRequest {
			return errors.New("not OTLP protobuf, or one batch is over the limit of 64 MiB")
		}
		message.Reset()
		if _, err := io.CopyN(&message, r, int64(length)); errors.Is(err, io.EOF) {
			return errCutShort
		} else if err != nil {
			return err
		}
		if err := s.protobufSpans(message.Bytes()); err != nil {
			return err
		}
	}
}

var errCutShort = errors.New("the protobuf breaks off: export or copy it again")

func (s *sink) protobufSpans(message []byte) error {
	request, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(message)
	if err != nil {
		return fmt.Errorf("not OTLP protobuf: %w", err)
	}
	for _, group := range request.ResourceSpans().All() {
		resource := attributesOf(group.Resource().Attributes())
		for _, scope := range group.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				if err := s.span(recordOf(span, resource)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func recordOf(span ptrace.Span, resource attributes) record {
	r := record{
		trace: span.TraceID().String(), id: span.SpanID().String(), parent: span.ParentSpanID().String(),
		name: span.Name(), start: int64(span.StartTimestamp()), end: int64(span.EndTimestamp()),
		failed: span.Status().Code() == ptrace.StatusCodeError, message: span.Status().Message(),
		attributes: attributesOf(span.Attributes()), resource: resource,
		droppedAttributes: span.DroppedAttributesCount() > 0, droppedEvents: span.DroppedEventsCount() > 0,
	}
	for _, e := range span.Events().All() {
		r.events = append(r.events, event{name: e.Name(), at: int64(e.Timestamp()), attributes: attributesOf(e.Attributes()), dropped: e.DroppedAttributesCount() > 0})
	}
	return r
}

func (s *sink) protobufLogs(message []byte) error {
	request, err := new(plog.ProtoUnmarshaler).UnmarshalLogs(message)
	if err != nil {
		return fmt.Errorf("not OTLP protobuf: %w", err)
	}
	for _, group := range request.ResourceLogs().All() {
		for _, scope := range group.ScopeLogs().All() {
			for _, log := range scope.LogRecords().All() {
				e := event{
					log.EventName(), int64(cmp.Or(log.Timestamp(), log.ObservedTimestamp())), log.Body().AsString(),
					attributesOf(log.Attributes()), log.DroppedAttributesCount() > 0,
				}
				if err := s.log(log.TraceID().String(), log.SpanID().String(), e); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func attributesOf(m pcommon.Map) attributes {
	a := make(attributes, m.Len())
	for key, value := range m.All() {
		a[key] = value.AsString()
	}
	return a
}
