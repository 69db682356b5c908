// Package traces is what the importers of other tools' records share: a neutral
// form of a span, the step that turns a tree of spans into a conversation, and
// the row in which an imported trace is kept.
package traces

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/outage"
)

// Trace is one imported execution, with the item that it is an execution of.
type Trace struct {
	// Key is the same whenever the same record is imported, and else differs.
	Key evidence.ID
	// Spans counts the spans that it was made from, if any.
	Spans     int
	Item      evidence.Item
	Execution evidence.Execution
}

// New returns a completed, untimed trace.
func New(key evidence.ID) Trace {
	return Trace{Key: key, Execution: evidence.Execution{
		Latency: evidence.NoLatency,
		Trace:   evidence.Trace{Execution: evidence.Completed, Capture: evidence.CaptureComplete},
	}}
}

// Set adds a metadata column, unless the value is absent or empty text.
func (t *Trace) Set(column string, value evidence.Value) {
	if value.String() == "" || value.String() == "{}" {
		return
	}
	if t.Item.Metadata == nil {
		t.Item.Metadata = map[string]evidence.Value{}
	}
	t.Item.Metadata[column] = value
}

// SetScores adds another tool's scores as the column "scores".
func (t *Trace) SetScores(scores map[string]evidence.Value) { t.Set("scores", valueOf(scores)) }

// Gap records something that the capture lacks.
func (t *Trace) Gap(what string) { t.Execution.Trace.AddGap(what) }

// Gaps records each of several things that the capture lacks.
func (t *Trace) Gaps(all []string) {
	for _, what := range all {
		t.Gap(what)
	}
}

// Fail records the error that ended the execution, as [EndWith] does.
func (t *Trace) Fail(message string) { EndWith(&t.Execution.Trace, message) }

// Refuse records that the model's provider marked the reply as a refusal.
func (t *Trace) Refuse() { EndInRefusal(&t.Execution.Trace) }

// Lose records that the other tool got no answer through no fault of the
// application's, as when its call did not get through.
func (t *Trace) Lose(message string) { lose(&t.Execution.Trace, message) }

// EndWith ends a trace with an error that another tool recorded. An outage says
// nothing of the application, so it leaves the trace with no answer and no failure.
func EndWith(trace *evidence.Trace, message string) {
	switch {
	case outage.OfMessage(message).Found():
		lose(trace, message)
	case outage.Refused(0, message):
		end(trace, evidence.Refused, message)
	default:
		end(trace, evidence.Crashed, message)
	}
}

func lose(trace *evidence.Trace, message string) {
	end(trace, evidence.Interrupted, message)
	trace.AddGap(evidence.GapAnswer)
}

func end(trace *evidence.Trace, status evidence.ExecutionStatus, message string) {
	trace.Execution = status
	trace.Steps = append(trace.Steps, evidence.Step{Kind: evidence.StepError, Text: message})
}

// Column is the name of the column that holds a row's [Detail].
const Column = "trace"

// Detail is the part of a row that filters and labels have no use for. Its
// first two members lead the row, so that [Head] need not parse the rest.
type Detail struct {
	Key   evidence.ID `json:"key"`
	Spans int         `json:"spans"`
	// Case leaves out the input, which has a column.
	Case     evidence.Case            `json:"case,omitzero"`
	Relevant map[string]float64       `json:"relevant,omitempty"`
	Expect   []evidence.Value         `json:"expect,omitempty"`
	Steps    []evidence.Step          `json:"steps,omitempty"`
	Ended    evidence.ExecutionStatus `json:"ended"`
	Gaps     []string                 `json:"gaps,omitempty"`
	Usage    evidence.Usage           `json:"usage,omitzero"`
	Build    string                   `json:"build,omitempty"`
}

// Detail returns what the trace's other columns leave out.
func (t Trace) Detail() Detail {
	e := t.Execution
	d := Detail{
		Key: t.Key, Spans: t.Spans, Case: t.Item.Case, Relevant: t.Item.Relevant, Expect: t.Item.Expect,
		Steps: e.Trace.Steps, Ended: e.Trace.Execution, Gaps: e.Trace.Gaps, Usage: e.Usage, Build: e.Build,
	}
	d.Case.Input = evidence.Value{}
	return d
}

var ownColumns = []string{Column, "id", "input", "output", "reference", "group_id", "tags", "repeat", "latency_ms", "cost_usd"}

// Columns returns the row that filters, labels and mappings see.
func (t Trace) Columns() (names []string, values []evidence.Value) {
	add := func(name string, value evidence.Value, present bool) {
		if present {
			names, values = append(names, name), append(values, value)
		}
	}
	item, e := t.Item, t.Execution
	add("id", evidence.Text(item.Name), item.Name != "")
	add("input", item.Case.Input, true)
	add("output", evidence.Text(e.Trace.Output()), !slices.Contains(e.Trace.Gaps, evidence.GapAnswer))
	add("reference", item.Reference, !item.Reference.IsZero())
	add("group_id", evidence.Text(item.Group), item.Group != "")
	if len(item.Tags) > 0 {
		add("tags", valueOf(item.Tags), true)
	}
	add("repeat", Number(float64(e.Repeat)), e.Repeat > 0)
	add("latency_ms", Number(float64(e.Latency)/float64(time.Millisecond)), e.Latency >= 0)
	add("cost_usd", Number(e.Usage.Cost.USD()), e.Usage.Calls > 0 && e.Usage.Unmetered == 0)
	for _, name := range slices.Sorted(maps.Keys(item.Metadata)) {
		column := name
		if slices.Contains(ownColumns, name) {
			column = "source_" + name
		}
		add(column, item.Metadata[name], true)
	}
	return names, values
}

// AppendRow appends the trace as one line of JSON.
func (t Trace) AppendRow(line []byte) ([]byte, error) {
	detail, err := json.Marshal(t.Detail(), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	line = append(append(line, `{"`+Column+`":`...), detail...)
	names, values := t.Columns()
	for i, name := range names {
		line, _ = jsontext.AppendQuote(append(line, ','), name) // invalid UTF-8 is replaced
		line = append(append(line, ':'), values[i].JSON()...)
	}
	return append(line, "}\n"...), nil
}

// Head returns the key and the span count of a line that [Trace.AppendRow] wrote.
func Head(line []byte) (key evidence.ID, spans int, err error) {
	rest, led := bytes.CutPrefix(line, []byte(`{"`+Column+`":{"key":"`))
	digits, rest, keyed := bytes.Cut(rest, []byte(`","spans":`))
	count, _, _ := bytes.Cut(rest, []byte(","))
	if led && keyed {
		if key, err = evidence.ParseID(string(digits)); err == nil {
			spans, err = strconv.Atoi(string(count))
		}
		return key, spans, err
	}
	var row struct { // another program has rewritten the file
		Detail Detail `json:"trace"`
	}
	if err = json.Unmarshal(line, &row); err == nil && row.Detail.Key.IsZero() {
		err = ErrNotImported
	}
	return row.Detail.Key, row.Detail.Spans, err
}

// ErrNotImported is the fault of a row that has no [Detail].
var ErrNotImported = errors.New("this is not a row that an import wrote")

// Number returns a number as a Value. One that is not finite is absent.
func Number(n float64) evidence.Value { return Value(strconv.AppendFloat(nil, n, 'f', -1, 64)) }

// Value returns JSON as a Value, which is absent if the JSON is not valid.
func Value(raw []byte) evidence.Value {
	value, _ := evidence.ParseValue(raw)
	return value
}

// valueOf is for lists and maps of text and of Values, which always have a JSON form.
func valueOf(v any) evidence.Value {
	value, _ := evidence.ValueOf(v)
	return value
}
