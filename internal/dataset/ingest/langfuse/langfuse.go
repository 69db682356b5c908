// Package langfuse reads Langfuse's traces, from its downloads and from both
// generations of its public API.
package langfuse

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

// object is a trace, an observation, or a download or reply that holds some.
// They share most of their members.
type object struct {
	ID, TraceID, ParentObservationID, Type, Name, Level, StatusMessage string
	TraceName, UserID, SessionID, Release, Environment                 string
	Model, ProvidedModelName, PromptName                               string
	PromptVersion, Input, Output, Metadata                             traces.Text
	Timestamp, StartTime, EndTime                                      string
	IsRootObservation                                                  bool
	Tags                                                               []string
	UsageDetails, CostDetails                                          traces.Details
	TotalCost, CalculatedTotalCost                                     *float64
	// Usage is all that older servers give.
	Usage struct {
		Input, Output float64
		Unit          string
	}

	Trace *object
	// Observations and Scores hold only IDs in a list of traces.
	Observations, Scores, Data []jsontext.Value
}

type score struct {
	Name, TraceID, DataType, StringValue, Timestamp string
	Value                                           evidence.Value
	Subject                                         struct{ Kind, ID, TraceID string }
}

// Read passes each span of a download, or of saved replies of the API, to emit.
func Read(file io.Reader, emit func(traces.Span) error) error {
	stream := traces.NewStream(file)
	return stream.Documents(func() error {
		var o object
		if err := stream.Decode(&o); err != nil {
			return err
		}
		return o.spans(emit)
	})
}

func (o *object) spans(emit func(traces.Span) error) error {
	var err error
	switch {
	case o.Trace != nil:
		if len(o.Observations) > 0 {
			o.Trace.Observations = nil // a download lists them twice
		}
		err = o.Trace.spans(emit)
	case o.TraceID != "" && o.ID != "":
		err = emit(o.observation())
	case o.ID != "" && o.Type == "":
		err = emit(o.header())
	case o.Data == nil && o.Type == "":
		err = errors.New("this is neither a Langfuse trace nor an observation: it has no id")
	}
	for _, raw := range slices.Concat(o.Observations, o.Data) {
		if member := new(object); err == nil && raw.Kind() == '{' {
			if err = json.Unmarshal(raw, member, traces.Lenient); err == nil {
				err = member.spans(emit)
			}
		}
	}
	for _, raw := range o.Scores {
		if err == nil && raw.Kind() == '{' {
			err = emitScore(raw, emit)
		}
	}
	return err
}

func (o *object) common() traces.Span {
	s := traces.Span{Name: o.Name, TraceName: o.TraceName, Tags: o.Tags, Facts: traces.Facts{
		Model: cmp.Or(o.Model, o.ProvidedModelName), PromptName: o.PromptName, PromptVersion: string(o.PromptVersion),
		Conversation: o.SessionID, User: o.UserID, Release: o.Release, Environment: o.Environment,
	}}
	var metadata map[string]evidence.Value
	if json.Unmarshal([]byte(traces.Unquote(string(o.Metadata))), &metadata, traces.Lenient) == nil {
		// These repeat the OpenTelemetry span, with the project's public key.
		maps.DeleteFunc(metadata, func(key string, _ evidence.Value) bool {
			return key == "attributes" || key == "resourceAttributes" || key == "scope"
		})
		s.Facts.PromptHash = metadata["prompt_hash"].String()
		if len(metadata) > 0 {
			s.Metadata, _ = evidence.ValueOf(metadata) // it was JSON
		}
	}
	return s
}

func (o *object) header() traces.Span {
	s := o.common()
	s.Kind, s.Trace, s.Start = traces.Header, o.ID, parseTime(o.Timestamp)
	s.SetIO(string(o.Input), string(o.Output))
	return s
}

var kinds = map[string]traces.Kind{
	"GENERATION": traces.Model, "TOOL": traces.Tool, "RETRIEVER": traces.Retrieval,
	"EMBEDDING": traces.Aside, "EVALUATOR": traces.Aside, "GUARDRAIL": traces.Aside,
}

func (o *object) observation() traces.Span {
	s := o.common()
	s.Kind, s.Trace, s.ID = kinds[o.Type], o.TraceID, o.ID
	s.Start, s.End = parseTime(o.StartTime), parseTime(o.EndTime)
	if !o.IsRootObservation {
		s.Parent = o.ParentObservationID
	}
	if o.Level == "ERROR" {
		s.Error = cmp.Or(o.StatusMessage, "the observation ended with an error")
	}
	if o.Type != "EVENT" {
		s.SetIO(string(o.Input), string(o.Output))
	}
	s.Out.Refused = s.Out.Refused || s.Kind == traces.Model && o.stoppedByRefusal()
	s.Usage = o.usage()
	return s
}

// stoppedByRefusal looks in the metadata, where Langfuse keeps a span's other attributes.
func (o *object) stoppedByRefusal() bool {
	var metadata, attributes map[string]traces.Text
	_ = json.Unmarshal([]byte(traces.Unquote(string(o.Metadata))), &metadata, traces.Lenient) // any other shape has none
	_ = json.Unmarshal([]byte(metadata["attributes"]), &attributes, traces.Lenient)
	return slices.ContainsFunc(traces.ReasonKeys, func(key string) bool {
		return traces.IsRefusal(string(cmp.Or(attributes[key], metadata["attributes."+key], metadata[key])))
	})
}

func (o *object) usage() evidence.Usage {
	tokens := o.UsageDetails.Tokens()
	if len(o.UsageDetails) == 0 && cmp.Or(o.Usage.Unit, "TOKENS") == "TOKENS" {
		tokens = evidence.Usage{InputTokens: traces.Count(o.Usage.Input), OutputTokens: traces.Count(o.Usage.Output)}
	}
	// A model with no price has a total of 0, and no details.
	total := cmp.Or(o.TotalCost, o.CalculatedTotalCost)
	if total != nil && *total == 0 {
		total = nil
	}
	return traces.Priced(tokens, cmp.Or(o.CostDetails.Cost(), total))
}

func emitScore(raw jsontext.Value, emit func(traces.Span) error) error {
	var s score
	if err := json.Unmarshal(raw, &s, traces.Lenient); err != nil {
		return err
	}
	trace := cmp.Or(s.TraceID, s.Subject.TraceID)
	if s.Subject.Kind == "trace" {
		trace = s.Subject.ID
	}
	if s.DataType == "BOOLEAN" {
		s.Value, _ = evidence.ValueOf(s.Value.String() == "1" || s.Value.String() == "true") // a truth has a JSON form
	} else if s.StringValue != "" {
		s.Value = evidence.Text(s.StringValue)
	}
	if trace == "" {
		return nil // it is about a session or an experiment
	}
	return emit(traces.Span{Kind: traces.Note, Trace: trace, Start: parseTime(s.Timestamp), Scores: map[string]evidence.Value{s.Name: s.Value}})
}

// parseTime returns 0 for a time that is missing. Batch exports write no T or zone.
func parseTime(text string) int64 {
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UnixNano()
		}
	}
	return 0
}
