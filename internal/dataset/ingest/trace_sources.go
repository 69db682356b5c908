package ingest

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

// Traces streams what files hold, as traces to import. The sources need their
// Format. Spans are pooled, so one trace may be spread over several files, and
// are filtered by the first source's Where.
func Traces(dir string, sources []Source) iter.Seq2[traces.Trace, error] {
	return stream(func(emit func(traces.Trace) error) error { return readSources(dir, sources, emit) })
}

func readSources(dir string, sources []Source, emit func(traces.Trace) error) error {
	spool, err := traces.TempSpool()
	if err != nil {
		return err
	}
	defer spool.Remove() //nolint:errcheck // it holds nothing that is still wanted
	for _, source := range sources {
		if spanReaders[source.Format] == nil {
			err = readRows(dir, source, emit)
		} else {
			err = source.withFile(dir, func(file io.Reader, format string) error { return poolSpans(file, format, spool) })
		}
		if err != nil {
			return err
		}
	}
	return each(Filter(Ahead(spool.Traces()), sources[0].Where), emit)
}

func poolSpans(file io.Reader, format string, spool *traces.Spool) error {
	content, err := uncompressed(file)
	if err != nil {
		return err
	}
	spans := stream(func(emit func(traces.Span) error) error { return spanReaders[format](content, emit) })
	found := false
	for span, err := range Ahead(spans) {
		found = true
		if err == nil {
			err = spool.Add(span)
		}
		if err != nil {
			return err
		}
	}
	if !found {
		return errNoTraces(format)
	}
	return nil
}

func readRows(dir string, source Source, emit func(traces.Trace) error) error {
	occurrences := map[int64]int32{}
	for row, err := range Recorded(dir, RecordedSpec{Source: source}) {
		if err != nil {
			return err
		}
		if len(row.Item.Case.Attachments) > 0 {
			return fmt.Errorf("%s: attachments are not imported: declare the file under recorded instead", row.Place)
		}
		t := traces.Trace{Key: row.Key, Spans: row.Spans, Item: row.Item, Execution: row.Execution}
		if !source.HoldsTraces() { // equal rows of a table are separate executions
			occurrences[row.Key.Key()]++
			t.Key = evidence.Hash("import/row", []any{row.Key, occurrences[row.Key.Key()]})
		}
		if err := emit(t); err != nil {
			return err
		}
	}
	return nil
}

// Filter keeps the traces of which an expression over their columns is true.
func Filter(from iter.Seq2[traces.Trace, error], where string) iter.Seq2[traces.Trace, error] {
	if where == "" {
		return from
	}
	return func(yield func(traces.Trace, error) bool) {
		m, err := newMapper(request{RecordedSpec: RecordedSpec{Source: Source{Where: where}}}, Imported)
		if err == nil {
			err = each(from, func(t traces.Trace) error {
				keep, err := m.scan(recordOf(t, m.scanned+1))
				if keep && !yield(t, nil) {
					return errStopped
				}
				return err
			})
		}
		if err == nil && m.scanned > 0 && len(m.unseen) > 0 {
			err = fmt.Errorf("%w: %w", ErrUnknownColumn, m.notFound(m.unseen[0]))
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(traces.Trace{}, err)
		}
	}
}

// ErrUnknownColumn ends a [Filter] whose expression names what no trace had.
var ErrUnknownColumn = errors.New("the filter cannot be applied")
