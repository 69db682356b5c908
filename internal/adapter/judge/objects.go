package judge

import (
	"iter"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// Object is a stretch of a model's reply that opens as a JSON object does.
type Object struct {
	// Start and End are byte offsets in the reply.
	Start, End int
	// JSON is nil if the object is cut off or malformed. Control characters in
	// its strings, such as a raw line break, have become spaces, so that offsets
	// within it still hold.
	JSON jsontext.Value
}

// Objects yields the outermost objects in a reply, whatever prose or code
// fences surround them. It takes time linear in the reply.
func Objects(reply string) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for at := 0; ; {
			next := strings.IndexByte(reply[at:], '{')
			if next < 0 {
				return
			}
			at += next + 1
			if !strings.HasPrefix(strings.TrimLeft(reply[at:], " \t\r\n"), `"`) {
				continue
			}
			mended := throughClosingBrace(reply[at-1:])
			object := Object{Start: at - 1, End: at - 1 + len(mended)}
			if mended.IsValid(jsontext.AllowInvalidUTF8(true)) {
				object.JSON = mended
			}
			at = object.End
			if !yield(object) {
				return
			}
		}
	}
}

// throughClosingBrace copies text up to the brace that closes its first, or to its end.
func throughClosingBrace(text string) (mended jsontext.Value) {
	depth, inString, escaped := 0, false, false
	for i := range len(text) {
		c := text[i]
		switch {
		case escaped:
			escaped = false
		case inString && c == '\\':
			escaped = true
		case c == '"':
			inString = !inString
		case inString && c < ' ':
			c = ' '
		case !inString && c == '{':
			depth++
		case !inString && c == '}':
			depth--
		}
		mended = append(mended, c)
		if depth == 0 {
			break
		}
	}
	return mended
}

// Quotes reports whether material holds a part of a reply, whatever the spacing,
// escaping and letter case. Such a part may have been planted there, and must
// not be taken for the model's own answer.
func Quotes(material, part string) bool {
	return strings.Contains(squashed(material), squashed(part))
}

func squashed(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r == '\\' || r == '*' || r == '_' || r == '`' {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// afterThinking returns the offset of the answer in a reply that starts with a
// reasoning model's thoughts. It is the reply's end if they never close.
func afterThinking(reply string) int {
	const opening, closing = "<think>", "</think>"
	if !strings.HasPrefix(strings.TrimSpace(reply), opening) {
		return 0
	}
	if end := strings.LastIndex(reply, closing); end >= 0 && strings.Count(reply, closing) == 1 {
		return end + len(closing)
	} else if end >= 0 {
		return 0 // one is quoted, so nothing may be set aside
	}
	return len(reply)
}
