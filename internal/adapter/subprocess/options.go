package subprocess

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// Options are the settings that a project gives to a function or an adapter. Unlike
// a bare [evidence.Value], their JSON keeps 1.0 apart from 1, as Python does.
type Options struct {
	evidence.Value
	// withFloats is the value's JSON with a point in each whole number that was
	// written as a float. It is empty if there is no such number.
	withFloats string
}

// MarshalJSON implements [json.Marshaler].
func (o Options) MarshalJSON() ([]byte, error) {
	if o.withFloats != "" {
		return []byte(o.withFloats), nil
	}
	return o.JSON(), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (o *Options) UnmarshalJSON(data []byte) error {
	value, err := evidence.ParseValue(data)
	if err != nil {
		return err
	}
	withFloats, err := canonicalWithFloats(data)
	if err != nil {
		return err
	}
	*o = Options{Value: value}
	if !bytes.Equal(withFloats, value.JSON()) {
		o.withFloats = string(withFloats)
	}
	return nil
}

// canonicalWithFloats returns canonical JSON, except that a float which is whole ends in ".0".
func canonicalWithFloats(data []byte) ([]byte, error) {
	sorted := jsontext.Value(bytes.Clone(data))
	err := sorted.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.CanonicalizeRawFloats(false), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	var out []byte
	copied := 0
	for dec := jsontext.NewDecoder(bytes.NewReader(sorted)); ; {
		token, err := dec.ReadToken()
		if errors.Is(err, io.EOF) {
			return append(out, sorted[copied:]...), nil
		}
		if err != nil {
			return nil, err
		}
		if token.Kind() != '0' {
			continue
		}
		written, end := []byte(token.String()), int(dec.InputOffset())
		number, err := evidence.ParseValue(written)
		if err != nil {
			return nil, err
		}
		out = append(append(out, sorted[copied:end-len(written)]...), number.JSON()...)
		if isFloat(written) && !isFloat(number.JSON()) {
			out = append(out, ".0"...)
		}
		copied = end
	}
}

func isFloat(number []byte) bool { return bytes.ContainsAny(number, ".eE") }

// pythonFloats returns what a function's identity needs beside its options' value. Only
// Python tells the two kinds of number apart.
func (s Spec) pythonFloats() string {
	if !s.isPython() {
		return ""
	}
	return s.Options.withFloats
}
