package ingest

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/celltype"
)

// execution reads what the application did with the case.
func (m *mapper) execution(r *row, c evidence.Case, transcript []evidence.Step) evidence.Execution {
	execution := evidence.Execution{
		Trace:   evidence.Trace{Execution: evidence.Completed, Capture: evidence.CaptureComplete},
		Repeat:  read(r, fieldRepeat, parseRepeat),
		Latency: evidence.NoLatency,
	}
	if ms := read(r, fieldLatency, parseAmount); ms != nil {
		execution.Latency = time.Duration(math.Round(*ms * float64(time.Millisecond)))
	}
	if usd := read(r, fieldCost, parseAmount); usd != nil {
		execution.Usage = evidence.Usage{Calls: 1, Cost: evidence.Dollars(*usd)}
	}

	if captured := r.capturedTrace(); captured != nil {
		execution.Trace, execution.Facts = captured.Trace, captured.facts()
		return execution
	}

	steps := transcript
	if !c.Input.IsZero() && !slices.ContainsFunc(transcript, isUser) {
		steps = slices.Concat(opening(c), transcript)
	}
	failure := read(r, fieldError, parseFailure)
	steps = m.appendReply(r, steps, failure != "")
	if documents := read(r, fieldRetrieved, parseRetrieved); len(documents) > 0 {
		steps = beforeReply(steps, evidence.Step{Kind: evidence.StepRetrieval, Documents: documents})
	}
	if calls := read(r, fieldToolCalls, parseCalls); !evidence.ActivityIn(steps).ToolCalls {
		steps = beforeReply(steps, calls...)
	}
	execution.Trace.Add(steps...)
	execution.Facts |= r.facts(transcript, steps)
	if failure != "" {
		traces.EndWith(&execution.Trace, failure)
	} else if r.endsInRefusal(transcript, steps) {
		traces.EndInRefusal(&execution.Trace)
	}
	return execution
}

func beforeReply(steps []evidence.Step, more ...evidence.Step) []evidence.Step {
	reply := len(steps)
	for reply > 0 && steps[reply-1].Kind == evidence.StepAssistant {
		reply--
	}
	return slices.Insert(steps, reply, more...)
}

// parseCalls reads a list of tool calls, or of tools' names.
func parseCalls(v evidence.Value) (steps []evidence.Step, _ error) {
	if saysNone(v) {
		return nil, nil
	}
	list, err := members(v)
	if err != nil {
		return nil, err
	}
	for _, member := range list {
		var made model.ReportedCall
		if member.IsText() && toolName.MatchString(member.String()) {
			made.Name = member.String()
		} else if json.Unmarshal(member.JSON(), &made) != nil {
			return nil, fmt.Errorf(`%.60q is not a tool call: write [{"name": "refund", "arguments": {"amount": 5}}]`, member)
		}
		called, err := made.Steps()
		if err != nil {
			return nil, err
		}
		steps = append(steps, called...)
	}
	return steps, nil
}

var toolName = regexp.MustCompile(`^\pL[\pL\d_./:-]*$`)

// opening returns the steps of the case's first message.
func opening(c evidence.Case) []evidence.Step {
	steps := []evidence.Step{{Kind: evidence.StepUser, Text: c.Input.String()}}
	for _, attachment := range c.Attachments {
		steps = append(steps, evidence.Step{Kind: evidence.StepAttachment, Attachment: &attachment})
	}
	return steps
}

// hasReply reports whether the row has an answer, or a failure, outside its messages.
func (r *row) hasReply() bool {
	failure, _ := parseFailure(r.peek(fieldError))
	return failure != "" || !r.peek(fieldOutput).IsZero() || !r.peek(fieldOutputA).IsZero()
}

// appendReply adds the row's output, or its pair of them, unless steps end with it.
func (m *mapper) appendReply(r *row, steps []evidence.Step, failed bool) []evidence.Step {
	output := r.peek(fieldOutput)
	paired := !r.peek(fieldOutputA).IsZero() || !r.peek(fieldOutputB).IsZero()
	if m.Kind == evidence.Pairwise || paired && output.IsZero() {
		for i, f := range []field{fieldOutputA, fieldOutputB} {
			if answer := r.value(f); !answer.IsZero() {
				steps = append(steps, evidence.Step{Kind: evidence.StepAssistant, Name: "ab"[i : i+1], Text: answer.String()})
			} else if !failed {
				m.require(r, f)
			}
		}
		return steps
	}
	r.take(fieldOutput)
	text, answered := output.String(), slices.ContainsFunc(steps, isAnswer)
	if text == "" && (answered && (output.IsZero() || !endsWithUser(steps)) || failed) {
		return steps // an empty cell beside a transcript or an error is no answer
	}
	if output.IsZero() {
		m.require(r, fieldOutput)
	}
	if answered && !endsWithUser(steps) && strings.TrimSpace(text) == strings.TrimSpace(evidence.Trace{Steps: steps}.Output()) {
		return steps
	}
	return append(steps, evidence.Step{Kind: evidence.StepAssistant, Text: text})
}

func parseRepeat(v evidence.Value) (int, error) {
	number, err := parseFloat(v)
	if err != nil || number < 0 || number > math.MaxInt32 || number != math.Trunc(number) {
		return 0, fmt.Errorf("%.60q is not the number of a trial: write 0, 1, 2 and so on", v)
	}
	return int(number), nil
}

// saysNone reports whether a cell is empty, or one of the ways of writing that there was none.
func saysNone(v evidence.Value) bool {
	words := []string{"", "false", "no", "0", "0.0", "nan", "null", "none", "n/a", "-", "{}", "[]"}
	return slices.Contains(words, strings.ToLower(strings.TrimSpace(v.String())))
}

// parseFailure returns "" for the ways of saying that there was none.
func parseFailure(v evidence.Value) (string, error) {
	text := v.String()
	if saysNone(v) {
		return "", nil
	}
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "1", "1.0":
		return "the application failed", nil
	}
	if _, err := celltype.Number(text); err == nil && strings.Contains(text, ".") {
		return "", errors.New(text + " is a measurement, not a failure of the application: set metadata: [error]")
	}
	return text, nil
}

// A labelColumn gives the labels for one criterion.
type labelColumn struct {
	criterion string
	column    Column
	getter    getter
	// count is the number of rows so far that had a label.
	count int
}

// outcome returns the zero Outcome if the row has no label.
func (l *labelColumn) outcome(r *row) (evidence.Outcome, error) {
	if e, computed := l.getter.(*expression); computed && e.lacksInput(r) {
		return 0, nil
	}
	value, err := l.getter.get(r)
	if err != nil || celltype.IsMissing(value.String()) {
		return 0, err
	}
	outcome, err := evidence.ParseOutcome(value.String())
	if err != nil {
		return 0, fmt.Errorf("in %s, %w; or say which values pass, as in {expr: score >= 4}", l.column, err)
	}
	return outcome, nil
}

func (m *mapper) readLabels(r *row) map[string]evidence.Outcome {
	var labels map[string]evidence.Outcome
	for _, label := range m.labels {
		outcome, err := label.outcome(r)
		if err != nil && r.err == nil {
			r.err = fmt.Errorf("labels.%s: %w", label.criterion, err)
		}
		if !outcome.Valid() {
			continue
		}
		if labels == nil {
			labels = make(map[string]evidence.Outcome, len(m.labels))
		}
		labels[label.criterion] = outcome
		label.count++
	}
	return labels
}
