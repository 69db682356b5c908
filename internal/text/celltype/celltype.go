// Package celltype says what the text of a cell stands for: a number, a truth value,
// a list, an object or nothing. Whatever reads a CSV file's cells asks here, so that
// a dataset, an expression, a recorded verdict and a check agree about each.
package celltype

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/assay-eval/assay/evidence"
)

// firstByte returns the first byte of text after any white space, or 0. Most
// text need not be unescaped for that.
func firstByte(text evidence.Value) byte {
	if b := text.JSON()[1]; b > ' ' && b < utf8.RuneSelf && b != '\\' && b != '"' {
		return b
	}
	if trimmed := strings.TrimSpace(text.String()); trimmed != "" {
		return trimmed[0]
	}
	return 0
}

// IsEmpty reports whether the value is absent or blank.
func IsEmpty(v evidence.Value) bool { return v.IsZero() || v.IsText() && firstByte(v) == 0 }

// IsBracketed reports whether v is text that starts as a list or an object does.
func IsBracketed(v evidence.Value) bool {
	return v.IsText() && (firstByte(v) == '[' || firstByte(v) == '{')
}

// Structured returns the list or object that text spells in JSON, and any
// other value as it is.
func Structured(v evidence.Value) evidence.Value {
	if IsBracketed(v) {
		if parsed, err := ParseJSON(v.String()); err == nil {
			return parsed
		}
	}
	return v
}

// LongestNumber is the most characters that a cell may have and be taken for a number.
const LongestNumber = 32

// scientific is how a spreadsheet writes a small or a large number.
var scientific = regexp.MustCompile(`^-?\d(\.\d+)?[eE][-+]\d\d$`)

// Typed gives a text cell the type that it spells. A number that would not be
// written back with the same digits, such as 007 or 1.10, stays text.
func Typed(cell evidence.Value, commaForPoint bool) evidence.Value {
	if len(cell.JSON()) > LongestNumber {
		return Structured(cell)
	}
	text := cell.String()
	if commaForPoint && !MaybeThousands.MatchString(text) {
		text = strings.Replace(text, ",", ".", 1)
	}
	if SpellsTruth(text) {
		text = strings.ToLower(text)
	} else if text == "" || strings.Trim(text, "0123456789.-+eE") != "" {
		return Structured(cell)
	}
	if parsed, err := evidence.ParseValue([]byte(text)); err == nil && (parsed.String() == text || scientific.MatchString(text)) {
		return parsed
	}
	return cell
}

// Spells reports whether a cell is a value, or is text that spells it in JSON, as a
// CSV file leaves 42.
func Spells(cell, value evidence.Value) bool {
	if cell == value || value.IsText() || !cell.IsText() {
		return cell == value
	}
	parsed, err := evidence.ParseValue([]byte(cell.String()))
	return err == nil && parsed == value
}
