package evidence

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Value is a piece of user data: text, or any other JSON value. It is held in
// canonical form, so == compares content. The zero Value is absent, and JSON
// null reads as absent.
type Value struct{ canonical string }

// Text returns the Value that holds s.
func Text(s string) Value {
	// The only error is invalid UTF-8, which has then been replaced.
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(s)+8), s)
	return Value{string(quoted)}
}

// ParseValue reads one JSON value.
func ParseValue(data []byte) (Value, error) {
	if isCanonicalText(data) {
		return Value{string(data)}, nil
	}
	raw := jsontext.Value(bytes.Clone(data))
	if err := canonicalize(&raw); err != nil {
		return Value{}, fmt.Errorf("not valid JSON: %w", err)
	}
	if raw.Kind() == 'n' {
		return Value{}, nil
	}
	return Value{string(raw)}, nil
}

// isCanonicalText reports whether data is a JSON string that canonicalize would
// leave as it is. Most of a file's bytes are, and this is several times faster.
func isCanonicalText(data []byte) bool {
	if len(data) < 2 || data[0] != '"' || data[len(data)-1] != '"' {
		return false
	}
	text := data[1 : len(data)-1]
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
			if i == len(text) || strings.IndexByte(`"\bfnrt`, text[i]) < 0 {
				return false
			}
		case c < ' ' || c == '"':
			return false
		}
	}
	return utf8.Valid(text)
}

// ValueOf returns the Value that holds v's JSON form.
func ValueOf(v any) (Value, error) {
	data, err := json.Marshal(v, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return Value{}, err
	}
	return ParseValue(data)
}

// IsZero reports whether the value is absent.
func (v Value) IsZero() bool { return v.canonical == "" }

// IsText reports whether the value is a JSON string.
func (v Value) IsText() bool { return strings.HasPrefix(v.canonical, `"`) }

// String returns text as it is, any other value as JSON, and "" if absent.
func (v Value) String() string {
	if !v.IsText() {
		return v.canonical
	}
	if !strings.Contains(v.canonical, `\`) {
		return v.canonical[1 : len(v.canonical)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, v.canonical) // valid by construction
	return string(text)
}

// JSON returns the value's canonical JSON, which is null if it is absent.
func (v Value) JSON() []byte {
	if v.IsZero() {
		return []byte("null")
	}
	return []byte(v.canonical)
}

// Any decodes the value for a template, a path or an expression: nil, bool,
// string, int64, float64, []any or map[string]any. Integers that fit are int64,
// so they keep their digits.
func (v Value) Any() any {
	if v.IsText() {
		return v.String()
	}
	var decoded any
	_ = json.Unmarshal(v.JSON(), &decoded, exactIntegers) // valid by construction
	return decoded
}

var exactIntegers = json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, out *any) error {
	if dec.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	number, err := dec.ReadValue()
	if err != nil {
		return err
	}
	if whole, err := strconv.ParseInt(string(number), 10, 64); err == nil {
		*out = whole
		return nil
	}
	*out, err = strconv.ParseFloat(string(number), 64)
	return err
}))

// MarshalJSON implements [json.Marshaler].
func (v Value) MarshalJSON() ([]byte, error) { return v.JSON(), nil }

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = ParseValue(data)
	return err
}
