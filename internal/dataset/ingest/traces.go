package ingest

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/inspect"
	"github.com/assay-eval/assay/internal/dataset/ingest/langfuse"
	"github.com/assay-eval/assay/internal/dataset/ingest/otlp"
	"github.com/assay-eval/assay/internal/dataset/ingest/promptfoo"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/dataset/tabular"
)

// Imported is the format of the file in which assay import keeps an arm's traces.
const Imported = "traces"

var traceFormats = []string{Imported, "otlp", "langfuse", "inspect", "promptfoo"}

// spanReaders are the formats whose traces must be put together from spans.
var spanReaders = map[string]func(io.Reader, func(traces.Span) error) error{"otlp": otlp.Read, "langfuse": langfuse.Read}

// HoldsTraces reports whether the source is another tool's record or an import,
// which has its own cases.
func (s Source) HoldsTraces() bool {
	return slices.Contains(traceFormats, strings.ToLower(s.Format))
}

// signatures tell the formats apart by what only they have near their start.
var signatures = []struct {
	format string
	// mark is in every match. Looking for it first spares most files the far slower pattern.
	mark    string
	pattern *regexp.Regexp
}{
	{Imported, `"trace"`, regexp.MustCompile(`^\{"trace":\{"key":"sha256:`)},
	{"inspect", "PK", regexp.MustCompile(`^PK\x03\x04(?s:.){26}(_journal/|header\.json|samples/)`)},
	{"inspect", `"eval"`, regexp.MustCompile(`^\s*\{(?s:.*)"eval"\s*:\s*\{(?s:.*)"task_id"\s*:`)},
	{"otlp", "{", regexp.MustCompile(`^[\s\[]*\{\s*("(trace|result)":\s*\{\s*)?"(resourceSpans|resource_spans|resourceLogs|batches)"\s*:`)},
	{"promptfoo", `"evalId"`, regexp.MustCompile(`^\s*\{\s*"evalId"\s*:`)},
	{"promptfoo", `"promptIdx"`, regexp.MustCompile(`^[\s\[]*\{(?s:.*)[^\\]"promptIdx"\s*:`)},
	{"langfuse", `"parent`, regexp.MustCompile(`^[\s\[]*\{(?s:.*)[^\\]"(parentObservationId|parent_observation_id)"\s*:`)},
	{"langfuse", `"htmlPath"`, regexp.MustCompile(`^[\s\[]*\{(?s:.*)[^\\]"htmlPath"\s*:`)},
	{"langfuse", `"projectId"`, regexp.MustCompile(`^[\s\[]*\{(?s:.*)"projectId"(?s:.*)"(bookmarked|observations)"\s*:`)},
}

// Recognise returns the format of a file, by its content or else its extension.
func (s Source) Recognise(dir string) (format string, err error) {
	if s.Format != "" {
		return s.format()
	}
	// A Parquet file holds its rows' text as it is, which could pass for a signature.
	if format, _ := tabular.FormatOf(s.Path); tabular.IsBinary(format) {
		return format, nil
	}
	s.Format = Imported // any will do to open it
	err = s.withFile(dir, func(file io.Reader, _ string) error {
		content, err := uncompressed(file)
		if err != nil {
			return err
		}
		head, err := io.ReadAll(io.LimitReader(content, 256<<10))
		for _, signature := range signatures {
			if format == "" && bytes.Contains(head, []byte(signature.mark)) && signature.pattern.Match(head) {
				format = signature.format
			}
		}
		if format != "" || err != nil {
			return err
		}
		if format, err = tabular.FormatOf(s.Path); err != nil && otlp.IsProtobuf(head) {
			format, err = "otlp", nil
		}
		return err
	})
	return format, err
}

// uncompressed undoes gzip and a byte-order mark.
func uncompressed(file io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(file)
	if magic, _ := buffered.Peek(2); string(magic) != "\x1f\x8b" {
		return tabular.Text(buffered, "")
	}
	content, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, err
	}
	return tabular.Text(content, "")
}

// readTraces passes on each trace of a file in a format that holds traces.
func readTraces(file io.Reader, format string, emit func(traces.Trace) error) error {
	if opened, ok := file.(*os.File); ok && format == "inspect" {
		var magic [2]byte
		if _, err := opened.ReadAt(magic[:], 0); err == nil && string(magic[:]) == "PK" {
			info, err := opened.Stat()
			if err != nil {
				return err
			}
			return inspect.ReadArchive(opened, info.Size(), emit)
		}
	}
	content, err := uncompressed(file)
	switch {
	case err != nil:
		return err
	case format == "inspect":
		return inspect.ReadJSON(content, emit)
	case format == "promptfoo":
		return promptfoo.Read(content, emit)
	}
	spool, err := traces.TempSpool()
	if err != nil {
		return err
	}
	defer spool.Remove() //nolint:errcheck // it holds nothing that is still wanted
	err = spanReaders[format](content, spool.Add)
	if err != nil {
		return err
	}
	return each(spool.Traces(), emit)
}

func each(from iter.Seq2[traces.Trace, error], emit func(traces.Trace) error) error {
	for trace, err := range from {
		if err == nil {
			err = emit(trace)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkVariant refuses promptfoo's results for a second prompt or provider.
func (m *mapper) checkVariant() error {
	this, _ := m.row.Get(promptfoo.Variant)
	if m.variant == nil {
		m.variant = &this
	}
	if m.Format == "promptfoo" && this != *m.variant {
		return errors.New("the results are of several prompts or providers, and an arm is one: choose it with where, as in variant == 0 (the first column of promptfoo's table)")
	}
	return nil
}

func errNoTraces(format string) error {
	return fmt.Errorf("it holds no traces in the format %s: check the file, or name another format", format)
}

func recordOf(t traces.Trace, n int) tabular.Record {
	names, values := t.Columns()
	return tabular.Record{Position: tabular.Position{Row: n, Line: n}, Names: names, Values: values}
}

func readImported(file io.Reader, withSteps bool, visit func(tabular.Record, traces.Detail) error) error {
	for record, err := range tabular.Read(file, tabular.Options{Format: "jsonl"}) {
		if err != nil {
			return err
		}
		var row struct {
			traces.Detail
			Unread jsontext.Value `json:"steps"` // a dataset has no use for them
		}
		var into any = &row
		if withSteps {
			into = &row.Detail
		}
		at := slices.Index(record.Names, traces.Column)
		if at < 0 || json.Unmarshal(record.Values[at].JSON(), into) != nil || row.Key.IsZero() {
			return &tabular.Error{Position: record.Position, Err: traces.ErrNotImported}
		}
		record.Names, record.Values = slices.Concat(record.Names[:at], record.Names[at+1:]), slices.Delete(record.Values, at, at+1)
		if err := visit(record, row.Detail); err != nil {
			return err
		}
	}
	return nil
}

func (m *mapper) mapTrace(r *row, d traces.Detail) Row {
	item := evidence.Item{
		Name: read(r, fieldID, parseName), Case: d.Case, Reference: r.value(fieldReference), Relevant: d.Relevant, Expect: d.Expect,
		Group: read(r, fieldGroupID, parseName), Tags: read(r, fieldTags, parseNames),
	}
	item.Case.Input = r.value(fieldInput)
	execution := evidence.Execution{
		Trace:  evidence.Trace{Steps: d.Steps, Execution: d.Ended, Capture: evidence.CaptureComplete, Gaps: d.Gaps},
		Repeat: read(r, fieldRepeat, parseRepeat), Latency: evidence.NoLatency, Usage: d.Usage, Build: d.Build,
	}
	execution.Facts = importedFacts(d)
	if len(d.Gaps) > 0 {
		execution.Trace.Capture = evidence.CaptureIncomplete
	}
	if ms := read(r, fieldLatency, parseAmount); ms != nil {
		execution.Latency = time.Duration(*ms*float64(time.Millisecond) + 0.5)
	}
	r.take(fieldOutput)
	r.take(fieldCost)
	item.Metadata = r.metadata()
	mapped := Row{Place: m.Path + ", trace " + strconv.Itoa(m.scanned), Item: item, Key: d.Key, Spans: d.Spans}
	mapped.HasCase = !item.Case.Input.IsZero() || item.Case.Source != ""
	if m.executions {
		mapped.Execution, mapped.Labels = execution, m.readLabels(r)
	}
	return mapped
}
