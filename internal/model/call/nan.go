package call

import "regexp"

// stringOrNaN matches strings too, so that the words within them are left alone.
var stringOrNaN = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// NaNAsNull turns the NaN and Infinity that Python writes in its JSON into null.
func NaNAsNull(data []byte) []byte {
	return stringOrNaN.ReplaceAllFunc(data, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return []byte("null")
	})
}
