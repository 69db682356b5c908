package cases

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// exported returns the rows that one case gives.
func exported(t *results.Table, c *Case, content Content, included inclusions) [][]field {
	if content == Results {
		return [][]field{resultRow(t, c)}
	}
	var rows [][]field
	for _, v := range c.Verdicts {
		row := slices.Concat(origin(c), []field{{"id", text(c.Item.Name)}, {"repeat", value(c.Repeat)}, {"criterion", text(v.Criterion)}})
		switch {
		case content == Labels && v.Label != 0:
			row = append(row, labelFields(t.Criterion(v.Criterion), c.row, v, included[v.Criterion])...)
		case content == Verdicts && v.Judge != "" && v.Outcome != 0:
			row = append(row, field{"judge", text(v.Judge)})
			row = append(row, verdictFields("", v)...)
		default:
			continue
		}
		rows = append(rows, append(row, field{"input", c.Item.Case.Input}, field{"reference", c.Item.Reference}, field{"output", evidence.Text(c.Trace.Output())}))
	}
	return rows
}

func origin(c *Case) []field {
	return []field{{"arm", text(c.Arm)}, {"run", text(c.Run)}, {"trace", text(c.TraceID.Short())}, {"split", text(string(c.Split))}}
}

func verdictFields(prefix string, v CaseVerdict) []field {
	if v.Judge == "" {
		v.Verdict = evidence.Verdict{}
	}
	if v.Undrawn != "" {
		v.Label = 0 // read back as a sample, it would bias the rate
	}
	return []field{
		{prefix + "verdict", text(v.Outcome.String())}, {prefix + "reason", text(v.Reason)},
		{prefix + "probability", value(v.Probability)}, {prefix + "label", text(v.Label.String())},
	}
}

// resultRow names the case and the execution as a recorded arm's file does.
func resultRow(t *results.Table, c *Case) []field {
	item := &c.Item
	const usualFields = 48
	row := append(make([]field, 0, usualFields), field{"id", text(item.Name)}, field{"input", item.Case.Input}, field{"reference", item.Reference})
	row = append(row, replyFields(c)...)
	for _, v := range c.Verdicts {
		row = append(row, verdictFields(v.Criterion+"_", v)...)
	}
	measured := func(name string) evidence.Value {
		if number, ok := c.Metric(name); ok {
			return value(number)
		}
		return evidence.Value{}
	}
	for _, m := range t.Run.Manifest.Metrics {
		row = append(row, field{m.Name + "_metric", measured(m.Name)})
	}
	row = append(row, []field{
		{"latency_ms", measured(results.Latency)}, {"cost_usd", measured(results.Cost)}, {"tokens", measured(results.Tokens)},
		{"repeat", value(c.Repeat)}, {"group_id", text(item.Group)}, {"tags", list(item.Tags)},
		{"history", list(model.Messages(item.Case.History))}, {"contexts", list(item.Case.Contexts)},
		{"relevant", value(item.Relevant)}, {"expect", list(item.Expect)},
		{"fixtures", item.Case.Fixtures}, {"participant", value(item.Case.Participant)},
		{"attachments", list(ingest.Embed(item.Case.Attachments))}, {"captured", captured(c, t.Run.Manifest.AsksAbout())},
	}...)
	return appendMetadata(append(row, origin(c)...), c)
}

// captured is the whole trace, unless it is one question and its answer,
// which the other columns give exactly. They do not say that there was no tool
// call or no retrieval, which matters if the run asked about those, nor that a
// secret was scrubbed.
func captured(c *Case, asked evidence.Activity) evidence.Value {
	t := c.Trace
	shown := t.Shows().Facts().Unseen()
	plain := evidence.Trace{Case: t.Case, Execution: evidence.Completed, Capture: evidence.CaptureComplete}
	plain.Steps = []evidence.Step{{Kind: evidence.StepUser, Text: c.Item.Case.Input.String()}, {Kind: evidence.StepAssistant, Text: t.Output()}}
	isPlain := c.Item.Case.Source == "" && reflect.DeepEqual(t, &plain)
	if isPlain && shown.And(asked) == c.Unseen.And(asked) && c.Leaked == (evidence.Leaked{}) {
		return evidence.Value{}
	}
	whole := ingest.Capture(c.Item.Case, *t)
	whole.Leaked = c.Leaked
	if shown != c.Unseen {
		whole.Unseen = &c.Unseen
	}
	return value(whole)
}

// fillFiles reads the content of a case's attachments.
func (c *Case) fillFiles(ctx context.Context, st *store.Store) error {
	var files []*evidence.Attachment
	for i := range c.Item.Case.Attachments {
		files = append(files, &c.Item.Case.Attachments[i])
	}
	for _, step := range slices.Concat(c.Item.Case.History, c.Trace.Steps) {
		if step.Attachment != nil {
			files = append(files, step.Attachment)
		}
	}
	for _, file := range files {
		// An imported trace may name a file that was never captured.
		if err := st.FillAttachment(ctx, file); err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return nil
}

// replyFields gives the transcript only where it holds more than the input and the output.
func replyFields(c *Case) []field {
	var output, a, b, messages, failure evidence.Value
	var spoken []evidence.Step
	for _, step := range c.Trace.Steps {
		switch {
		case step.Kind == evidence.StepError && c.Trace.Execution.Failed():
			failure = text(step.Text)
		case step.Kind == evidence.StepAssistant && step.Name == "a":
			a = evidence.Text(step.Text)
		case step.Kind == evidence.StepAssistant && step.Name == "b":
			b = evidence.Text(step.Text)
		case isSpoken(step):
			spoken = append(spoken, step)
		}
	}
	if c.Trace.Execution.Failed() && failure.IsZero() {
		failure = text("the application " + strings.ReplaceAll(string(c.Trace.Execution), "_", " "))
	}
	rest := spoken
	if len(rest) > 0 && rest[0].Kind == evidence.StepUser && rest[0].Text == c.Item.Case.Input.String() {
		rest = rest[1:]
	}
	if last := len(rest) - 1; last >= 0 && rest[last].Kind == evidence.StepAssistant {
		output, rest = evidence.Text(rest[last].Text), rest[:last]
	}
	if len(rest) > 0 {
		messages = list(chat(spoken))
	}
	return []field{
		{"output", output}, {"output_a", a}, {"output_b", b}, {"error", failure},
		{"messages", messages}, {"retrieved", list(c.Trace.Retrieved())},
	}
}

func isSpoken(step evidence.Step) bool {
	return step.Kind != evidence.StepError && step.Kind != evidence.StepRetrieval && step.Kind != evidence.StepAttachment
}

func chat(steps []evidence.Step) []model.Message {
	return model.Messages(slices.DeleteFunc(slices.Clone(steps), func(step evidence.Step) bool { return !isSpoken(step) }))
}

// appendMetadata adds the source row's other columns. One whose name is taken
// gets a prefix, so that it is not read back as something else, unless it only
// repeats that column.
func appendMetadata(row []field, c *Case) []field {
	if len(c.Item.Metadata)+len(c.Record) == 0 {
		return row
	}
	columns := map[string]evidence.Value{}
	maps.Copy(columns, c.Item.Metadata)
	maps.Copy(columns, c.Record)
	taken := make(map[string]int, len(row)+len(columns))
	for i, f := range row {
		taken[tabular.Fold(f.name)] = i
	}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		cell := columns[name]
		holder, isTaken := taken[tabular.Fold(name)]
		if isTaken && row[holder].value.String() == cell.String() {
			continue
		}
		for isTaken {
			name = "metadata_" + name
			_, isTaken = taken[tabular.Fold(name)]
		}
		taken[tabular.Fold(name)] = len(row)
		row = append(row, field{name, cell})
	}
	return row
}

// text is absent for the empty string.
func text(s string) evidence.Value {
	if s == "" {
		return evidence.Value{}
	}
	return evidence.Text(s)
}

// list is absent for an empty list.
func list[T any](members []T) evidence.Value {
	if len(members) == 0 {
		return evidence.Value{}
	}
	return value(members)
}

// value is absent for nil and for an empty map.
func value(v any) evidence.Value {
	if r := reflect.ValueOf(v); (r.Kind() == reflect.Pointer || r.Kind() == reflect.Map) && r.IsNil() {
		return evidence.Value{} // as below, without encoding it
	}
	// What was stored as JSON has a JSON form.
	if encoded, _ := evidence.ValueOf(v); encoded.String() != "{}" {
		return encoded
	}
	return evidence.Value{}
}
