package gate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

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
func asUTF8(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// formatOf reads just far enough to tell a file's format, or an envelope's payload
// type. It also returns the whole file as UTF-8.
func formatOf(file io.Reader) (format string, whole io.Reader, err error) {
	var seen bytes.Buffer
	rest := asUTF8(file)
	dec := jsontext.NewDecoder(io.TeeReader(rest, &seen))
	open, err := dec.ReadToken()
	isObject := err == nil && open.Kind() == '{'
	for err == nil && isObject && format == "" && dec.PeekKind() != '}' {
		var name string
		switch err = json.UnmarshalDecode(dec, &name); {
		case err != nil:
		case name == "format" || name == "payloadType":
			err = json.UnmarshalDecode(dec, &format)
		default:
			err = dec.SkipValue()
		}
	}
	if err != nil {
		return "", nil, unreadable("report", seen.Bytes(), err)
	}
	return format, io.MultiReader(&seen, rest), nil
}

// unreadable words a JSON error by place, and by line if it has the data.
func unreadable(what string, data []byte, err error) error {
	offset, place := int64(0), jsontext.Pointer("")
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, place, err = e.ByteOffset, e.JSONPointer, e.Err
	} else if e, ok := errors.AsType[*json.SemanticError](err); ok {
		offset, place, err = e.ByteOffset, e.JSONPointer, withoutGoTypes(e)
	}
	where := "it"
	if data != nil {
		where = fmt.Sprintf("line %d", 1+bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")))
	}
	switch {
	case place == "":
		where += " is not the JSON expected"
	case data == nil:
		where = fmt.Sprintf("at %.200q", place)
	default:
		where += fmt.Sprintf(", at %.200q", place)
	}
	return fmt.Errorf("cannot read the %s: %s: %w", what, where, err)
}

// withoutGoTypes returns the cause of an error from package json.
func withoutGoTypes(err error) error {
	if e, ok := errors.AsType[*json.SemanticError](err); ok {
		return cmp.Or(e.Err, errors.New("the wrong type of JSON value"))
	}
	return err
}
