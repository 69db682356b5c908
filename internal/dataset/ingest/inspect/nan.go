package inspect

import (
	"bytes"
	"io"

	"golang.org/x/text/transform"

	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

func newStream(r io.Reader) *traces.Stream {
	return traces.NewStream(transform.NewReader(r, new(nullConstants)))
}

// nullConstants rewrites as null the bare NaN and Infinity that Inspect writes for
// an unscored sample, and that JSON does not allow.
type nullConstants struct{ inString, escaped bool }

var constants = [][]byte{[]byte("NaN"), []byte("Infinity"), []byte("-Infinity")}

// Reset implements [transform.Transformer].
func (n *nullConstants) Reset() { *n = nullConstants{} }

// Transform implements [transform.Transformer].
func (n *nullConstants) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if len(dst)-written < len("null") {
			return written, read, transform.ErrShortDst
		}
		c, rest := src[read], src[read:]
		from, to := rest[:1], rest[:1]
		switch {
		case n.escaped:
			n.escaped = false
		case n.inString:
			n.escaped, n.inString = c == '\\', c != '"'
		case c == '"':
			n.inString = true
		case c == 'N' || c == 'I' || c == '-':
			if len(rest) < len("-Infinity") && !atEOF {
				return written, read, transform.ErrShortSrc
			}
			for _, constant := range constants {
				if bytes.HasPrefix(rest, constant) {
					from, to = constant, []byte("null")
				}
			}
		}
		read, written = read+len(from), written+copy(dst[written:], to)
	}
	return written, read, nil
}
