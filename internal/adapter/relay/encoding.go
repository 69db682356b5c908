package relay

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net/http"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// decoded returns a reply's body without its compression, and takes that out of its
// headers. An encoding that is not known is left for the application.
func decoded(reply *http.Response, body io.Reader) (plain io.ReadCloser, err error) {
	switch strings.ToLower(reply.Header.Get("Content-Encoding")) {
	case "gzip", "x-gzip":
		plain, err = gzip.NewReader(body)
	case "deflate":
		plain, err = inflated(body)
	case "br":
		plain = io.NopCloser(brotli.NewReader(body))
	case "zstd":
		var decoder *zstd.Decoder
		decoder, err = zstd.NewReader(body, zstd.WithDecoderConcurrency(1))
		if err == nil {
			plain = decoder.IOReadCloser()
		}
	default:
		return io.NopCloser(body), nil
	}
	reply.Header.Del("Content-Encoding")
	return plain, err
}

// inflated reads deflate with zlib's wrapping or without, as servers send both.
func inflated(body io.Reader) (io.ReadCloser, error) {
	const deflateMethod = 8
	buffered := bufio.NewReader(body)
	if first, _ := buffered.Peek(1); len(first) == 1 && first[0]&0x0f == deflateMethod {
		return zlib.NewReader(buffered)
	}
	return flate.NewReader(buffered), nil
}
