package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

const windowSize = 256 << 10

var errTooLarge = fmt.Errorf("the record is over the limit of %d MiB: shorten it, or look for a quote or bracket that is never closed", MaxRecord>>20)

// A window holds the unread start of a stream. It doubles when one record
// fills it, so parsing a record again after each growth stays linear.
type window struct {
	r      io.Reader
	buffer []byte
	data   []byte // the unread part of buffer
	atEOF  bool
	line   int // of data[0]
}

func newWindow(r io.Reader) (*window, error) {
	w := &window{r: r, buffer: make([]byte, windowSize), line: 1}
	if err := w.grow(); err != nil {
		return nil, err
	}
	if bytes.IndexByte(w.data[:min(len(w.data), 8)], 0) >= 0 {
		return nil, errors.New("the file is not UTF-8 text: save it as UTF-8, or name its encoding, as in encoding: utf-16le")
	}
	return w, nil
}

// grow reads more, and moves data.
func (w *window) grow() error {
	const slack = 2 // a record's CRLF
	if len(w.data) >= MaxRecord+slack {
		return errTooLarge
	}
	if len(w.data) == len(w.buffer) {
		w.buffer = make([]byte, min(2*len(w.buffer), MaxRecord+slack))
	}
	kept := copy(w.buffer, w.data)
	n, err := io.ReadFull(w.r, w.buffer[kept:])
	w.data = w.buffer[:kept+n]
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		w.atEOF = true
		return nil
	}
	return err
}

// advance drops n bytes, which must not end between a CR and its LF.
func (w *window) advance(n int) {
	w.line += countLines(w.data[:n])
	w.data = w.data[n:]
}

// peek skips white space and returns the next byte, or io.EOF.
func (w *window) peek() (byte, error) {
	for {
		rest := bytes.TrimLeft(w.data, " \t\r\n\x1a\ufeff") // joined files keep their marks
		switch {
		case len(rest) >= len("\ufeff") || len(rest) > 0 && w.atEOF:
			w.advance(len(w.data) - len(rest))
			return rest[0], nil
		case w.atEOF:
			return 0, io.EOF
		}
		w.advance(len(bytes.TrimSuffix(w.data[:len(w.data)-len(rest)], []byte("\r"))))
		if err := w.grow(); err != nil {
			return 0, err
		}
	}
}
