package celltype

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// Unpacked is [Structured], and also reads a list or a dict as Python prints it, which
// is how pandas saves one in a CSV file.
func Unpacked(v evidence.Value) evidence.Value {
	v = Structured(v)
	if !IsBracketed(v) {
		return v
	}
	text, ok := pythonToJSON(v.String())
	if !ok {
		return v
	}
	parsed, err := ParseJSON(text)
	if err != nil {
		return v
	}
	return parsed
}

var (
	pythonWord  = regexp.MustCompile(`^[\w.+-]+`)
	pythonWords = map[string]string{"True": "true", "False": "false", "None": "null", "nan": "null", "inf": "null", "-inf": "null"}
)

// pythonToJSON respells each token, and leaves the grammar for the JSON parser to check.
func pythonToJSON(source string) (string, bool) {
	var out strings.Builder
	afterText := false
	for rest := strings.TrimSpace(source); rest != ""; rest = strings.TrimLeft(rest, " \t\r\n") {
		isText := rest[0] == '\'' || rest[0] == '"'
		switch {
		case isText:
			text, size := pythonText(rest)
			if size == 0 {
				return "", false
			}
			if afterText { // NumPy prints no commas
				out.WriteByte(',')
			}
			out.Write(evidence.Text(text).JSON())
			rest = rest[size:]
		case strings.IndexByte("[]{},:", rest[0]) >= 0:
			out.WriteByte(rest[0])
			rest = rest[1:]
		default:
			word := pythonWord.FindString(rest)
			if word == "" {
				return "", false
			}
			rest = rest[len(word):]
			if inJSON, known := pythonWords[word]; known {
				word = inJSON
			}
			out.WriteString(word + " ")
		}
		afterText = isText
	}
	return out.String(), true
}

// pythonText reads the quoted text that starts source. Its size is 0 if it is never closed.
func pythonText(source string) (text string, size int) {
	var out strings.Builder
	quote := source[0]
	for rest := source[1:]; rest != ""; {
		if rest[0] == quote {
			return out.String(), len(source) - len(rest) + 1
		}
		r, _, tail, err := strconv.UnquoteChar(rest, quote)
		if err != nil { // Python keeps a backslash that escapes nothing
			r, tail = rune(rest[0]), rest[1:]
		}
		out.WriteRune(r)
		rest = tail
	}
	return "", 0
}
