package traces

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The limits on one record, as for any other file.
const (
	MaxRecord  = 32 << 20
	maxNesting = 200
)

// ErrTooLarge is the fault of a record past [MaxRecord].
var ErrTooLarge = errors.New("one record is over the limit of 32 MiB")

// A Stream walks a large JSON document, holding one record of it at a time.
type Stream struct {
	dec    *jsontext.Decoder
	source io.Reader
	// read counts the bytes taken from source, and mark those before the present record.
	read, mark int64
}

// NewStream returns a stream over one JSON value, or several in a row.
func NewStream(r io.Reader) *Stream {
	s := &Stream{source: r}
	s.dec = jsontext.NewDecoder((*boundedSource)(s), Lenient)
	return s
}

type boundedSource Stream

func (s *boundedSource) Read(p []byte) (int, error) {
	if s.read-s.mark > MaxRecord {
		return 0, ErrTooLarge
	}
	n, err := s.source.Read(p[:min(len(p), 1<<20)])
	s.read += int64(n)
	return n, err
}

// Documents calls visit for each value at the top, and for each member of a list
// there. It gives an error the place where reading stopped.
func (s *Stream) Documents(visit func() error) error {
	for {
		var err error
		switch s.dec.PeekKind() {
		case '[':
			err = s.List(visit)
		case 0:
			if _, err = s.dec.ReadToken(); errors.Is(err, io.EOF) {
				return nil
			}
		default:
			err = visit()
		}
		if err != nil {
			return s.explain(err)
		}
	}
}

func (s *Stream) explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the JSON breaks off at byte %d: export or copy it again", s.read)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("not valid JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	if shape, ok := errors.AsType[*json.SemanticError](err); ok {
		if shape.Err != nil {
			return fmt.Errorf("at %s: %w", shape.JSONPointer, shape.Err)
		}
		return fmt.Errorf("at %s: the value is not of the kind that this format has there", shape.JSONPointer)
	}
	return err
}

// Peek returns the kind of the next value.
func (s *Stream) Peek() jsontext.Kind { return s.dec.PeekKind() }

// Place names the value last read, as a JSON pointer.
func (s *Stream) Place() string { return string(s.dec.StackPointer()) }

// List calls visit for each member of the next value, which it must consume.
// A value that is not a list is skipped.
func (s *Stream) List(visit func() error) error { return s.each('[', ']', visit) }

// Object is List for an object's members.
func (s *Stream) Object(visit func(name string) error) error {
	return s.each('{', '}', func() error {
		name, err := s.dec.ReadToken()
		if err != nil {
			return err
		}
		return visit(name.String())
	})
}

func (s *Stream) each(opening, closing jsontext.Kind, visit func() error) error {
	if s.dec.PeekKind() != opening {
		return s.Skip()
	}
	if s.dec.StackDepth() > maxNesting {
		return errors.New("the JSON is nested past the limit of 200")
	}
	_, err := s.dec.ReadToken()
	for err == nil && s.dec.PeekKind() != closing {
		s.mark = s.dec.InputOffset()
		err = visit()
	}
	if err == nil {
		_, err = s.dec.ReadToken()
	}
	return err
}

// Decode reads the next value as one record.
func (s *Stream) Decode(into any) error {
	s.mark = s.dec.InputOffset()
	return json.UnmarshalDecode(s.dec, into)
}

// Members decodes those members of the next object that have a place in into.
func (s *Stream) Members(into map[string]any) error {
	return s.Object(func(name string) error { return s.Member(into, name) })
}

// Member decodes the next value into the place for its name, or skips it if there is none.
func (s *Stream) Member(into map[string]any, name string) error {
	if place := into[name]; place != nil {
		return s.Decode(place)
	}
	return s.Skip()
}

// Skip passes over the next value, whatever its size.
func (s *Stream) Skip() error {
	for depth := s.dec.StackDepth(); ; {
		s.mark = s.dec.InputOffset()
		if _, err := s.dec.ReadToken(); err != nil || s.dec.StackDepth() <= depth {
			return err
		}
	}
}
