package celltype

import (
	"bytes"
	"fmt"

	"github.com/assay-eval/assay/evidence"
)

// MaxDepth is the limit on how deeply JSON may be nested.
const MaxDepth = 200

var errTooDeep = fmt.Errorf("the record is nested deeper than the limit of %d levels: flatten it", MaxDepth)

var nonFinite = [][]byte{[]byte("NaN"), []byte("Infinity"), []byte("-Infinity")}

// ScanJSON finds the end of the JSON object or array that starts data,
// without checking its syntax. The size is 0 if data ends first. The object is
// what was scanned, with null for the NaN and Infinity that Python writes.
func ScanJSON(data []byte) (size int, object []byte, err error) {
	copied := 0
	upTo := func(end int) []byte {
		if object == nil {
			return data[:end]
		}
		return append(object, data[copied:end]...)
	}
	for i, depth := 0, 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = closingQuote(data, i)
		case '{', '[':
			depth++
			if depth > MaxDepth {
				return 0, upTo(i), errTooDeep
			}
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1, upTo(i + 1), nil
			}
		case 'N', 'I', '-':
			for _, word := range nonFinite {
				if bytes.HasPrefix(data[i:], word) {
					object = append(append(object, data[copied:i]...), "null"...)
					copied = i + len(word)
					i = copied - 1
					break
				}
			}
		}
	}
	return 0, upTo(len(data)), nil
}

// closingQuote returns where the JSON string that opens at data[open] ends, or len(data).
func closingQuote(data []byte, open int) int {
	for i := open + 1; ; i++ {
		next := bytes.IndexByte(data[i:], '"')
		if next < 0 {
			return len(data)
		}
		i += next
		backslashes := 0
		for data[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i
		}
	}
}

// ParseJSON reads the object or array that a cell spells, as a record is read.
func ParseJSON(cell string) (evidence.Value, error) {
	data := bytes.TrimSpace([]byte(cell))
	size, object, err := ScanJSON(data)
	if err != nil {
		return evidence.Value{}, err
	}
	if size != len(data) {
		object = data
	}
	return evidence.ParseValue(object)
}

// ValueSize is the size of the JSON value of any kind that starts data, or 0 if data
// may end before it does. It does not check the syntax.
func ValueSize(data []byte) (int, error) {
	switch data[0] {
	case '{', '[':
		size, _, err := ScanJSON(data)
		return size, err
	case '"':
		if end := closingQuote(data, 0); end < len(data) {
			return end + 1, nil
		}
		return 0, nil
	}
	if end := bytes.IndexAny(data[1:], ",]} \t\r\n"); end >= 0 {
		return end + 1, nil
	}
	return 0, nil
}
