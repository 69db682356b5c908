package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/assay-eval/assay/internal/text/celltype"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

var (
	firstMember = regexp.MustCompile(`(?m)^( *-)\s`)
	anchor      = regexp.MustCompile(`(?:[:-]\s+|[\[{,]\s*)&[^\s;]+\s`)
)

// textKeys hold what is shown or matched as text, so an unquoted 5.00 under one
// of them must not become 5.
var textKeys = []string{
	"id", "input", "output", "reference", "group_id", "tags",
	"contains", "icontains", "any", "all", "starts_with", "ends_with", "no_leak",
}

// readYAML parses a list some members at a time, because the parser holds all
// that it is given.
func readYAML(text io.Reader, _ Options, emit func(Record) bool) error {
	w, err := newWindow(text)
	if err != nil {
		return err
	}
	var objects objectParser
	for len(w.data) > 0 || !w.atEOF {
		size := len(w.data)
		if !w.atEOF {
			size = wholeMembers(w.data)
		}
		if size == 0 {
			if err := w.grow(); err != nil {
				return &Error{Position{Line: w.line}, fmt.Errorf("%w (from its first anchor on, a YAML list is one record)", err)}
			}
			continue
		}
		if err := checkText(w.data[:size], w.line); err != nil {
			return err
		}
		for element, err := range yamlfile.Elements(bytes.NewReader(w.data[:size]), textKeys...) {
			if placed, ok := errors.AsType[*yamlfile.Error](err); ok && placed.Line > 0 {
				return &Error{Position{Line: w.line + placed.Line - 1}, placed.Err}
			} else if err != nil {
				return err
			}
			record, err := objects.parseWithinLimits(element.JSON)
			record.Position = Position{Line: w.line + element.Line - 1}
			if err != nil {
				return &Error{record.Position, err}
			}
			if !emit(record) {
				return nil
			}
		}
		w.advance(size)
	}
	return nil
}

// wholeMembers returns the size of the start of data that can be parsed without
// the rest: all but its last member, or nothing if a later alias may refer to it.
func wholeMembers(data []byte) int {
	first := firstMember.FindSubmatchIndex(data)
	if first == nil || bytes.Contains(data, []byte("&")) && anchor.Match(data) {
		return 0
	}
	dash := "\n" + string(data[first[2]:first[3]])
	last := max(bytes.LastIndex(data, []byte(dash+" ")), bytes.LastIndex(data, []byte(dash+"\n")), bytes.LastIndex(data, []byte(dash+"\r")))
	if last < first[0] {
		return 0
	}
	return last + 1
}

func (p *objectParser) parseWithinLimits(object []byte) (Record, error) {
	if len(object) > MaxRecord {
		return Record{}, errTooLarge
	}
	if _, _, err := celltype.ScanJSON(object); err != nil {
		return Record{}, err
	}
	return p.parse(object)
}
