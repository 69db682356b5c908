package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/celltype"
)

var (
	errNotObject = errors.New(`a row must be an object with named fields, such as {"input": "Hello"}`)
)

// readJSON reads objects that follow one another or stand in an array, so it
// does not matter which of .json and .jsonl a file was given.
func readJSON(text io.Reader, options Options, emit func(Record) bool) error {
	w, err := newWindow(text)
	if err != nil {
		return err
	}
	if options.RowsUnder != "" {
		if err := seekList(w, options.RowsUnder); err != nil {
			return err
		}
	}
	var objects objectParser
	member, inArray := 0, false
	for {
		next, err := w.peek()
		here := Position{Line: w.line}
		switch {
		case errors.Is(err, io.EOF) && inArray:
			return &Error{here, errors.New("the array is never closed: the file may have been cut short")}
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case next == ']' && options.RowsUnder != "":
			return nil
		case next == '[' && !inArray && member == 0, next == ']' && inArray:
			inArray = !inArray
			w.advance(1)
		case next == ',':
			w.advance(1)
		case next == '#' || next == '/':
			return &Error{here, errors.New("JSON has no comments: remove this one")}
		case next != '{':
			return &Error{here, fmt.Errorf("found %.20q, but %w", w.data[:lineEnd(w.data)], errNotObject)}
		default:
			member++
			if inArray {
				here.Row = member
			}
			record, err := objects.next(w, here)
			if err != nil && !inArray && options.OnBadRow != nil {
				if following := bytes.Index(w.data, []byte("\n{")); following >= 0 && options.OnBadRow(err) {
					w.advance(following + 1)
					continue
				}
			}
			if err != nil || !emit(record) {
				return err
			}
		}
	}
}

// An objectParser turns JSON objects into records.
type objectParser struct {
	dec   jsontext.Decoder
	names []string // of the last record, which the next one usually shares
}

// next reads the object at the start of w.
func (p *objectParser) next(w *window, here Position) (Record, error) {
	size, object, err := celltype.ScanJSON(w.data)
	for err == nil && size == 0 && !w.atEOF {
		if err = w.grow(); err == nil {
			size, object, err = celltype.ScanJSON(w.data)
		}
	}
	// A missing quote or bracket makes a record run on to a limit, so the syntax
	// error, if there is one, is the cause to name.
	record, syntax := p.parse(object)
	var at *jsontext.SyntacticError
	switch cutShort := errors.Is(syntax, io.ErrUnexpectedEOF); {
	case err != nil && (syntax == nil || cutShort):
		return Record{}, &Error{here, err}
	case cutShort:
		return Record{}, &Error{here, errors.New("the record is never closed: the file may have been cut short")}
	case errors.As(syntax, &at):
		return Record{}, &Error{here, describeSyntax(at, object, here.Line)}
	case syntax != nil:
		return Record{}, &Error{here, syntax}
	}
	if err := checkText(object, here.Line); err != nil {
		return Record{}, err
	}
	w.advance(size)
	record.Position = here
	return record, nil
}

func describeSyntax(at *jsontext.SyntacticError, object []byte, firstLine int) error {
	if errors.Is(at, jsontext.ErrDuplicateName) {
		return fmt.Errorf("the field %q is there twice: keep one", at.JSONPointer.LastToken())
	}
	before := object[:min(int(at.ByteOffset), len(object))]
	where := fmt.Sprintf("column %d", len(bytes.Runes(before[bytes.LastIndexAny(before, "\r\n")+1:]))+1)
	if lines := countLines(before); lines > 0 {
		where = fmt.Sprintf("line %d, %s", firstLine+lines, where)
	}
	return fmt.Errorf("not valid JSON at %s: %w; check the quotes, commas and brackets there", where, at.Err)
}

func (p *objectParser) parse(object []byte) (Record, error) {
	// Half of an escaped surrogate pair, as in text that was cut, becomes U+FFFD.
	p.dec.Reset(bytes.NewBuffer(object), jsontext.AllowInvalidUTF8(true))
	if open, err := p.dec.ReadToken(); err != nil || open.Kind() != '{' {
		return Record{}, errNotObject
	}
	record := Record{Values: make([]evidence.Value, 0, len(p.names))}
	for p.dec.PeekKind() != '}' {
		if len(record.Values) == maxColumns {
			return Record{}, errTooWide
		}
		name, err := p.dec.ReadValue()
		if err != nil {
			return Record{}, err
		}
		p.setName(len(record.Values), name)
		raw, err := p.dec.ReadValue()
		if err != nil {
			return Record{}, err
		}
		value, err := evidence.ParseValue(raw)
		if err != nil {
			return Record{}, err
		}
		record.Values = append(record.Values, value)
	}
	record.Names = slices.Clip(p.names[:len(record.Values)])
	_, err := p.dec.ReadToken()
	return record, err
}

// setName makes names[i] the quoted name, without changing earlier records.
func (p *objectParser) setName(i int, quoted []byte) {
	name := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(name, '\\') >= 0 {
		name, _ = jsontext.AppendUnquote(nil, quoted) // the decoder has checked it
	}
	switch {
	case i == len(p.names):
		p.names = append(p.names, string(name))
	case p.names[i] != string(name):
		p.names = append(slices.Clip(p.names[:i]), string(name))
	}
}
