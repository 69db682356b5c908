package otlp

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/model/call"
)

const (
	protobufType = "application/x-protobuf"
	jsonType     = "application/json"
	// inFlight bounds the requests held in memory at once.
	inFlight = 4
)

// Listen opens a loopback address, such as localhost:4318 or :4318. The receiver
// asks for no key, so it refuses any address that another machine could reach.
func Listen(address string) (net.Listener, error) {
	if _, err := strconv.Atoi(address); err == nil {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("%q is not an address: write one like localhost:4318", address)
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if !call.IsLoopback(host) {
		return nil, fmt.Errorf("%s is not a loopback address: listen on localhost:%s, and forward to it from a collector or a tunnel", host, port)
	}
	return net.Listen("tcp", net.JoinHostPort(host, port))
}

// Receiver returns an OTLP/HTTP handler for traces, and for the logs in which some
// instrumentations send messages. A request is acknowledged once keep has
// returned, so keep must have put its spans on disk.
func Receiver(keep func(context.Context, []traces.Span) error) http.Handler {
	slots := make(chan struct{}, inFlight)
	serve := func(w http.ResponseWriter, r *http.Request) {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-r.Context().Done():
			return
		}
		media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // a bad one is refused as none
		reply := reply{w, media}
		spans, rejected, status, err := decode(r, media)
		if err != nil {
			reply.failure(status, err)
		} else if err := keep(r.Context(), spans); err != nil {
			reply.failure(http.StatusServiceUnavailable, err) // the client sends it again
		} else {
			reply.success(rejected)
		}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/traces", serve)
	mux.HandleFunc("POST /v1/logs", serve)
	return mux
}

// decode reads a whole request before any of it is kept.
func decode(r *http.Request, media string) (spans []traces.Span, rejected int64, status int, err error) {
	// No exporter sends Origin, and every web page that posts here does.
	if r.Header.Get("Origin") != "" {
		return nil, 0, http.StatusForbidden, errors.New("requests from web pages are refused")
	}
	if media != protobufType && media != jsonType {
		return nil, 0, http.StatusUnsupportedMediaType, errors.New("send " + protobufType + " or " + jsonType)
	}
	var body io.Reader = r.Body
	switch strings.ToLower(r.Header.Get("Content-Encoding")) {
	case "", "identity":
	case "gzip":
		if body, err = gzip.NewReader(body); err != nil {
			return nil, 0, http.StatusBadRequest, err
		}
	default:
		return nil, 0, http.StatusUnsupportedMediaType, errors.New("compress with gzip, or not at all")
	}
	message, err := io.ReadAll(io.LimitReader(body, MaxRequest+1))
	if len(message) > MaxRequest {
		return nil, 0, http.StatusRequestEntityTooLarge, errors.New("the request is over the limit of 64 MiB after decompression: send smaller batches")
	}
	s := sink{emit: func(span traces.Span) error {
		spans = append(spans, span)
		return nil
	}}
	switch {
	case err != nil:
	case media == jsonType:
		err = s.readJSON(bytes.NewReader(message))
	case r.URL.Path == "/v1/logs":
		err = s.protobufLogs(message)
	default:
		err = s.protobufSpans(message)
	}
	return spans, s.rejected, http.StatusBadRequest, err
}

// A reply is written in the request's own encoding.
type reply struct {
	http.ResponseWriter
	media string
}

func (r reply) send(status int, protobuf []byte, json any) {
	if r.media != protobufType {
		r.media, protobuf = jsonType, []byte(encode(json))
	}
	r.Header().Set("Content-Type", r.media)
	r.WriteHeader(status)
	_, _ = r.Write(protobuf) // a client that has gone sends the request again
}

func (r reply) success(rejected int64) {
	if rejected == 0 {
		r.send(http.StatusOK, nil, struct{}{})
		return
	}
	const why = "spans need a trace ID and a span ID"
	partial := appendField(binary.AppendUvarint([]byte{1 << 3}, uint64(rejected)), 2, why)
	r.send(http.StatusOK, appendField(nil, 1, string(partial)), map[string]map[string]string{
		"partialSuccess": {"rejectedSpans": strconv.FormatInt(rejected, 10), "errorMessage": why},
	})
}

// failure sends a google.rpc.Status.
func (r reply) failure(status int, err error) {
	message := strings.ToValidUTF8(err.Error(), "")
	r.send(status, appendField(nil, 2, message), map[string]string{"message": message})
}

func appendField(message []byte, number byte, content string) []byte {
	return append(binary.AppendUvarint(append(message, number<<3|2), uint64(len(content))), content...)
}
