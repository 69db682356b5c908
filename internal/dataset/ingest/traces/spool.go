package traces

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
)

// A Spool gathers spans by trace on disk, since they come in any order and a
// trace is known to be whole only at the end. It holds a few words of memory
// for each span, and is safe for concurrent use.
type Spool struct {
	mu     sync.Mutex
	file   *os.File
	buffer bytes.Buffer
	// size counts the bytes in the file, without those in buffer.
	size int64

	seed    maphash.Seed
	byTrace map[[2]uint64]int32
	traces  []spooledTrace
	spans   []spooledSpan
}

type spooledTrace struct {
	// last is the trace's latest span, from which the others are chained.
	last int32
	// changed is when that came, or 0 once the trace has been handed on.
	changed int64
	rooted  bool
}

type spooledSpan struct {
	offset           int64
	length, previous int32
}

const spoolBuffer = 256 << 10

func newSpool(file *os.File) *Spool {
	return &Spool{file: file, seed: maphash.MakeSeed(), byTrace: map[[2]uint64]int32{}}
}

// TempSpool returns a spool for one reading. End it with [Spool.Remove].
func TempSpool() (*Spool, error) {
	file, err := os.CreateTemp("", "assay-spans-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // where the system allows it, a crash then leaves nothing
	return newSpool(file), nil
}

// OpenSpool opens a spool that outlasts the process, with the spans that an
// earlier one left in it. A span that was cut short was never acknowledged, and is dropped.
func OpenSpool(path string) (*Spool, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Clean(path), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	s := newSpool(file)
	for lines := bufio.NewReaderSize(file, spoolBuffer); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return s, file.Truncate(s.size)
		}
		var span Span
		if err == nil {
			err = json.Unmarshal(line, &span)
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%s is damaged: move it away to start afresh: %w", path, err), file.Close())
		}
		s.index(span, s.size, len(line))
		s.size += int64(len(line))
	}
}

// Add takes a span. It is not on disk before [Spool.Sync].
func (s *Spool) Add(span Span) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	start := s.buffer.Len()
	if err := json.MarshalWrite(&s.buffer, &span, Lenient); err != nil {
		s.buffer.Truncate(start)
		return err
	}
	s.buffer.WriteByte('\n')
	s.index(span, s.size+int64(start), s.buffer.Len()-start)
	if s.buffer.Len() < spoolBuffer {
		return nil
	}
	return s.flush()
}

func (s *Spool) index(span Span, offset int64, length int) {
	key := [2]uint64{maphash.String(s.seed, span.Trace), maphash.String(s.seed, span.Trace+"\x00")}
	at, known := s.byTrace[key]
	if !known {
		at = int32(len(s.traces))
		s.byTrace[key], s.traces = at, append(s.traces, spooledTrace{last: -1})
	}
	trace := &s.traces[at]
	s.spans = append(s.spans, spooledSpan{offset, int32(length), trace.last})
	trace.last, trace.changed = int32(len(s.spans)-1), time.Now().UnixNano()
	trace.rooted = trace.rooted || span.Parent == "" && span.Kind != Note
}

// flush keeps the buffer after a failed write, so that the next one repairs the file.
func (s *Spool) flush() error {
	if _, err := s.file.WriteAt(s.buffer.Bytes(), s.size); err != nil {
		return err
	}
	s.size += int64(s.buffer.Len())
	s.buffer.Reset()
	return nil
}

// Sync returns once every span added so far would survive a crash.
func (s *Spool) Sync() error {
	s.mu.Lock()
	err := s.flush()
	s.mu.Unlock()
	return errors.Join(err, s.file.Sync())
}

// Traces assembles every trace, in the order of their first spans.
func (s *Spool) Traces() iter.Seq2[Trace, error] {
	return s.assemble(func(spooledTrace) bool { return true })
}

// Settled assembles the traces that have changed since they were last handed on,
// and look finished: they have had no span for the quiet time, or for ten times
// that if their root is still to come.
func (s *Spool) Settled(quiet time.Duration) iter.Seq2[Trace, error] {
	return s.assemble(settled(quiet))
}

// HasSettled reports whether [Spool.Settled] has anything to give.
func (s *Spool) HasSettled(quiet time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.traces, settled(quiet))
}

func settled(quiet time.Duration) func(spooledTrace) bool {
	now := time.Now().UnixNano()
	return func(trace spooledTrace) bool {
		idle := time.Duration(now - trace.changed)
		return trace.changed != 0 && (quiet == 0 || trace.rooted && idle >= quiet || idle >= 10*quiet)
	}
}

func (s *Spool) assemble(wanted func(spooledTrace) bool) iter.Seq2[Trace, error] {
	return func(yield func(Trace, error) bool) {
		var line []byte
		for at := 0; ; at++ {
			places, more, err := s.locate(at, wanted)
			spans := make([]Span, len(places))
			for i := 0; i < len(places) && err == nil; i++ {
				line = append(line[:0], make([]byte, places[i].length)...)
				if _, err = s.file.ReadAt(line, places[i].offset); err == nil {
					err = json.Unmarshal(line, &spans[len(spans)-1-i])
				}
			}
			if err != nil {
				yield(Trace{}, err)
			}
			if err != nil || !more {
				return
			}
			if trace, ok := Assemble(spans); ok && !yield(trace, nil) {
				return
			}
		}
	}
}

// locate returns where a trace's spans are, the latest first.
func (s *Spool) locate(at int, wanted func(spooledTrace) bool) (places []spooledSpan, exists bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at >= len(s.traces) || !wanted(s.traces[at]) {
		return nil, at < len(s.traces), nil
	}
	s.traces[at].changed = 0
	for i := s.traces[at].last; i >= 0; i = s.spans[i].previous {
		places = append(places, s.spans[i])
	}
	if s.buffer.Len() > 0 {
		err = s.flush()
	}
	return places, true, err
}

// Close leaves the file for [OpenSpool] to find.
func (s *Spool) Close() error { return s.file.Close() }

// Remove closes the spool and deletes its file.
func (s *Spool) Remove() error {
	err := s.Close()
	if removal := os.Remove(s.file.Name()); !errors.Is(removal, os.ErrNotExist) {
		err = errors.Join(err, removal)
	}
	return err
}
