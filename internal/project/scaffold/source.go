package scaffold

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/notice"
)

// guessFile finds the rows of a file, and the part that each column plays.
func guessFile(path string, options Options) (*layout, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err) // the caller names the file
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, ingest.ErrFolder
	}
	// A file that cannot be recognised is left for the reader to explain.
	if format, err := (ingest.Source{Path: path}).Recognise("."); err == nil && (ingest.Source{Format: format}).HoldsTraces() {
		return nil, notice.Errorf(notice.InvalidRequest, "this is a log in the %s format, and not a table", format).
			Advise("bring it in with %s", notice.Import.On(path))
	}
	format, err := tabular.FormatOf(path)
	if err != nil {
		return nil, err
	}
	reading := tabular.Options{Format: format, Encoding: options.Encoding, Sheet: options.Sheet, Expected: slices.Concat(inputNames, outputNames)}
	// The project names the sheet, so that later edits to the others cannot change which is read.
	if reading.Sheet, err = tabular.ChosenSheet(file, reading); err != nil {
		return nil, err
	}
	guessUnder := func(key string) (*layout, error) {
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
		reading.RowsUnder = key
		surveyed, err := surveyRows(file, reading)
		if err != nil {
			return nil, err
		}
		l := newLayout(surveyed, ingest.Source{Encoding: options.Encoding, Sheet: reading.Sheet, RowsUnder: key})
		if options.Input == "" && l.find(func(c *column) bool { return c.key() == "parent_span_id" }) != nil {
			return nil, notice.Errorf(notice.InvalidRequest, "its rows are the spans of traces, and not cases").
				Advise("export them as OTLP for %s, or else name the column of questions with %s", notice.Import.On("FILE"), notice.Input)
		}
		l.namedAsResults = slices.ContainsFunc(words(filepath.Base(path)+" "+key), func(w string) bool { return slices.Contains(resultWords, w) })
		return l, l.guess(options)
	}
	if !strings.HasPrefix(format, "json") {
		return guessUnder("")
	}
	return guessAmong(tabular.Lists(file, options.Encoding), guessUnder)
}

// guessAmong chooses the rows of a JSON file: the longest list that has outputs, or else
// the longest that has cases, or else the file's own objects.
func guessAmong(lists []tabular.List, guessUnder func(key string) (*layout, error)) (*layout, error) {
	const mostTried = 20
	slices.SortStableFunc(lists, func(a, b tabular.List) int { return b.Rows - a.Rows })
	lists = slices.DeleteFunc(lists, func(list tabular.List) bool { return slices.Contains(list.Columns, "role") }) // a transcript
	// A list of the failures alone would report a pass rate of zero.
	lists = slices.DeleteFunc(lists, func(list tabular.List) bool {
		return slices.ContainsFunc(words(list.Key), func(w string) bool { return slices.Contains(selectionWords, w) })
	})
	var results, cases []*layout
	var firstFault error
	for _, list := range lists[:min(len(lists), mostTried)] {
		switch l, err := guessUnder(list.Key); {
		case err != nil && firstFault == nil:
			firstFault = fmt.Errorf("under %q: %w", list.Key, err)
		case err != nil:
		case l.recorded():
			results = append(results, l)
		default:
			cases = append(cases, l)
		}
	}
	if len(results) == 0 {
		whole, err := guessUnder("")
		switch {
		case err == nil && (whole.recorded() || len(cases) == 0):
			return whole, nil
		case len(cases) == 0 && firstFault != nil:
			return nil, firstFault
		case len(cases) == 0:
			return nil, err
		}
	}
	found := slices.Concat(results, cases)
	for _, other := range found[1:] {
		found[0].otherLists = append(found[0].otherLists, other.source.RowsUnder)
	}
	return found[0], nil
}
