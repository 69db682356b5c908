package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/celltype"
)

// List is a list of objects inside the one object that a JSON file holds.
type List struct {
	// Key leads to it, with dots between the keys of nested objects.
	Key  string
	Rows int
	// Columns are those of its first member.
	Columns []string
}

// Lists returns the lists that [Options.RowsUnder] could name. A file that is not one
// well-formed JSON object has none.
func Lists(r io.Reader, encoding string) []List {
	text, err := Text(r, encoding)
	if err != nil {
		return nil
	}
	w, err := newWindow(text)
	if err != nil {
		return nil
	}
	var lists []List
	_, err = walkObject(w, "", func(key string) (bool, error) {
		list, err := countRows(w)
		list.Key = key
		if list.Rows > 0 {
			lists = append(lists, list)
		}
		return false, err
	})
	if _, end := w.peek(); err != nil || !errors.Is(end, io.EOF) {
		return nil
	}
	return lists
}

// countRows reads the array at the start of w.
func countRows(w *window) (list List, _ error) {
	w.advance(len("["))
	for {
		next, err := w.peek()
		switch {
		case err != nil:
		case next == ']':
			w.advance(1)
			return list, nil
		case next == ',':
			w.advance(1)
		case next == '{' && list.Rows == 0:
			var first Record
			first, err = new(objectParser).next(w, Position{Line: w.line})
			list.Rows, list.Columns = 1, first.Names
		default:
			if next == '{' {
				list.Rows++
			}
			_, err = nextValue(w)
		}
		if err != nil {
			return list, err
		}
	}
}

// seekList moves w to the start of the list under the key.
func seekList(w *window, wanted string) error {
	var others []string
	found, err := walkObject(w, "", func(key string) (bool, error) {
		if key == wanted {
			return true, nil
		}
		list, err := countRows(w)
		if list.Rows > 0 {
			others = append(others, key)
		}
		return false, err
	})
	switch {
	case errors.Is(err, io.EOF):
		return &Error{Position{Line: w.line}, errors.New("the object is never closed: the file may have been cut short")}
	case err != nil:
		return &Error{Position{Line: w.line}, err}
	case !found && len(others) > 0:
		return fmt.Errorf("rows_under: there is no list under %q: use one of %.300s", wanted, strings.Join(others, ", "))
	case !found:
		return fmt.Errorf("rows_under: there is no list under %q, or under any other key", wanted)
	}
	return nil
}

// walkObject reads the object at the start of w, and those in it. At each array it calls
// atList, which must either read the array or stop the walk.
func walkObject(w *window, prefix string, atList func(key string) (stop bool, err error)) (stopped bool, _ error) {
	const deepest = 8
	if next, err := w.peek(); err != nil || next != '{' {
		return false, errors.New("rows_under is for a file that is one JSON object, and this is not: remove it")
	}
	w.advance(1)
	for {
		key, closed, err := nextKey(w)
		if err != nil || closed {
			return false, err
		}
		switch next, _ := w.peek(); {
		case next == '[':
			stopped, err = atList(prefix + key)
		case next == '{' && strings.Count(prefix, ".") < deepest:
			stopped, err = walkObject(w, prefix+key+".", atList)
		default:
			_, err = nextValue(w)
		}
		if err != nil || stopped {
			return stopped, err
		}
	}
}

// nextKey reads up to the value of an object's next member, or else past the object's end.
func nextKey(w *window) (key string, closed bool, _ error) {
	next, err := w.peek()
	if err == nil && next == ',' {
		w.advance(1)
		next, err = w.peek()
	}
	if err != nil {
		return "", false, err
	}
	if next == '}' {
		w.advance(1)
		return "", true, nil
	}
	quoted, err := nextValue(w)
	if err != nil {
		return "", false, err
	}
	name, err := evidence.ParseValue(bytes.Clone(quoted))
	if colon, _ := w.peek(); err != nil || !name.IsText() || colon != ':' {
		return "", false, errNotJSON
	}
	w.advance(1)
	return name.String(), false, nil
}

var errNotJSON = errors.New("not valid JSON: check the quotes, commas and brackets there")

// nextValue moves past the JSON value at the start of w, without checking its syntax.
// The bytes hold until w is next used.
func nextValue(w *window) ([]byte, error) {
	for len(w.data) > 0 {
		size, err := celltype.ValueSize(w.data)
		switch {
		case err != nil:
			return nil, err
		case size > 0:
			value := w.data[:size]
			w.advance(size)
			return value, nil
		case w.atEOF:
			return nil, io.EOF
		}
		if err := w.grow(); err != nil {
			return nil, err
		}
	}
	return nil, io.EOF
}
