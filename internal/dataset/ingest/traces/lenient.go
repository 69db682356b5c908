package traces

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lenient are the options for other tools' JSON, which is taken as it comes.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true))

// Text is any JSON value as text: a string's content, nothing for null, and
// else the JSON itself. Tools write one field in all of these ways.
type Text string

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (t *Text) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '"' {
		token, err := dec.ReadToken()
		if err == nil {
			*t = Text(token.String())
		}
		return err
	}
	raw, err := dec.ReadValue()
	*t = Text(raw)
	if raw.Kind() == 'n' {
		*t = ""
	}
	return err
}

// Unquote undoes the extra rounds of JSON encoding that exports add to text.
func Unquote(text string) string {
	for strings.HasPrefix(text, `"`) {
		var inner string
		if json.Unmarshal([]byte(text), &inner, Lenient) != nil {
			break
		}
		text = inner
	}
	return text
}

func opensJSON(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return text != "" && (text[0] == '{' || text[0] == '[')
}

func present(v jsontext.Value) bool { return len(v) > 0 && v.Kind() != 'n' }

func first(values ...jsontext.Value) jsontext.Value {
	if i := slices.IndexFunc(values, present); i >= 0 {
		return values[i]
	}
	return nil
}

// The decoders below give the zero value for JSON of another shape.

func asText(v jsontext.Value) string {
	var text Text
	_ = json.Unmarshal(v, &text, Lenient)
	return string(text)
}

func asList(v jsontext.Value) (list []jsontext.Value) {
	if v.Kind() == '[' {
		_ = json.Unmarshal(v, &list, Lenient)
	}
	return list
}

func onlyMember(v jsontext.Value) jsontext.Value {
	var members map[string]jsontext.Value
	if json.Unmarshal(v, &members, Lenient) != nil || len(members) != 1 {
		return nil
	}
	return slices.Collect(maps.Values(members))[0]
}
