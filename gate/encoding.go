package gate

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func encode(v any, options ...json.Options) ([]byte, error) {
	data, err := json.Marshal(v, options...)
	if err != nil {
		return nil, err
	}
	return append(data, '\n'), nil
}

// asUTF8 honours a byte order mark, which Windows tools add when they save a file.
func asUTF8(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// unreadable words a JSON error by line and place, without Go's type names.
func unreadable(what string, data []byte, err error) error {
	offset, place, problem := int64(0), jsontext.Pointer(""), err
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, place, problem = e.ByteOffset, e.JSONPointer, e.Err
	} else if e, ok := errors.AsType[*json.SemanticError](err); ok {
		offset, place, problem = e.ByteOffset, e.JSONPointer, e.Err
		if problem == nil {
			problem = errors.New("the wrong type of JSON value")
		}
	}
	line := 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
	if place == "" {
		return fmt.Errorf("cannot read the %s: line %d is not the JSON expected: %w", what, line, problem)
	}
	return fmt.Errorf("cannot read the %s: line %d, at %.200q: %w", what, line, place, problem)
}
