package evidence

import (
	"maps"
	"slices"
	"time"
)

// Field is a set of the parts of a [View].
type Field uint32

// The parts of a View.
const (
	FieldInput Field = 1 << iota
	FieldHistory
	FieldContexts
	FieldFixtures
	FieldOutput
	FieldSteps
	FieldRetrieved
	FieldObservations
	FieldReference
	FieldRelevant
	FieldExpect
	FieldTags
	// FieldMetadata is all the metadata; [Fields.Metadata] names single columns.
	FieldMetadata
	FieldLatency
	FieldCost
	// FieldCapture is the list of gaps. To require it is to require a complete capture.
	FieldCapture
	// FieldRecorded is present when the output was imported with its row, so that
	// a verdict in that row is about this output.
	FieldRecorded
)

var fieldNames = [...]string{
	"input", "history", "contexts", "fixtures", "output", "steps", "retrieved", "observations",
	"reference", "relevant", "expect", "tags", "metadata", "latency_ms", "cost_usd", "capture", "recorded",
}

// FieldNamed returns the part that templates and expressions call name, or 0.
func FieldNamed(name string) Field {
	if i := slices.Index(fieldNames[:], name); i >= 0 {
		return 1 << i
	}
	return 0
}

// Names lists the parts in f as templates and expressions call them.
func (f Field) Names() []string {
	var names []string
	for i, name := range fieldNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Fields declares the evidence that a judge or a metric needs.
type Fields struct {
	// Reads are shown when present.
	Reads Field
	// Requires are shown, and must be present.
	Requires Field
	// Metadata names the columns that are shown when present.
	Metadata []string
	// Observed names the subjects that are shown, and must have a value.
	Observed []string
}

// Union returns what two judges read between them. Nothing is required: each
// decides for itself what it can do without.
func (f Fields) Union(g Fields) Fields {
	reads := f.Reads | f.Requires | g.Reads | g.Requires
	if len(f.Observed)+len(g.Observed) > 0 {
		reads |= FieldObservations
	}
	return Fields{Reads: reads, Metadata: slices.Concat(f.Metadata, g.Metadata)}
}

// View is the evidence that a judge or a metric is shown.
type View struct {
	Input        Value              `json:"input,omitzero"`
	History      []Step             `json:"history,omitempty"`
	Contexts     []Document         `json:"contexts,omitempty"`
	Fixtures     Value              `json:"fixtures,omitzero"`
	Output       string             `json:"output,omitempty"`
	Steps        []Step             `json:"steps,omitempty"`
	Retrieved    []Document         `json:"retrieved,omitempty"`
	Observations []Observation      `json:"observations,omitempty"`
	Reference    Value              `json:"reference,omitzero"`
	Relevant     map[string]float64 `json:"relevant,omitempty"`
	Expect       []Value            `json:"expect,omitempty"`
	Tags         []string           `json:"tags,omitempty"`
	Metadata     map[string]Value   `json:"metadata,omitempty"`
	LatencyMS    *float64           `json:"latency_ms,omitempty"`
	CostUSD      *float64           `json:"cost_usd,omitempty"`
	Gaps         []string           `json:"gaps,omitempty"`
	Recorded     bool               `json:"recorded,omitzero"`
	// Attachments are the files that a judge is shown. They may repeat those in
	// History and Steps: [View.Files] lists each once. [View.Select] drops them.
	Attachments []Attachment `json:"attachments,omitempty"`
	// Facts are for deciding whether a judge can be asked. [View.Select] drops them.
	Facts Facts `json:"-"`
	// Offered is [Relayed.Offered], and is dropped with Facts.
	Offered []string `json:"-"`
}

// NewView returns all the evidence about one execution of an item's case.
func NewView(item Item, execution Execution) View {
	trace := execution.Trace
	view := View{
		Input: item.Case.Input, History: item.Case.History, Contexts: item.Case.Contexts, Fixtures: item.Case.Fixtures,
		Output: trace.Output(), Steps: trace.Steps, Retrieved: trace.Retrieved(), Observations: trace.Observations,
		Reference: item.Reference, Relevant: item.Relevant, Expect: item.Expect, Tags: item.Tags,
		Metadata: item.Metadata, Gaps: trace.Gaps, Facts: execution.Facts, Offered: execution.Relayed.Offered,
	}
	if LacksCall(trace.Steps) && LacksCall(slices.Concat(item.Case.History, trace.Steps)) {
		view.Facts |= FactCallLost
	}
	if len(execution.Record) > 0 {
		view.Metadata = make(map[string]Value, len(item.Metadata)+len(execution.Record))
		maps.Copy(view.Metadata, item.Metadata)
		maps.Copy(view.Metadata, execution.Record)
	}
	if execution.Latency >= 0 {
		view.LatencyMS = new(float64(execution.Latency) / float64(time.Millisecond))
	}
	if usage := execution.Usage; usage.Calls > 0 && usage.Unmetered == 0 {
		view.CostUSD = new(usage.Cost.USD())
	}
	return view
}

// Select returns the view with nothing but what needs names.
func (v View) Select(needs Fields) View {
	shown := needs.Reads | needs.Requires
	selected := View{
		Input:        keep(shown&FieldInput, v.Input),
		History:      keep(shown&FieldHistory, v.History),
		Contexts:     keep(shown&FieldContexts, v.Contexts),
		Fixtures:     keep(shown&FieldFixtures, v.Fixtures),
		Output:       keep(shown&FieldOutput, v.Output),
		Steps:        keep(shown&FieldSteps, v.Steps),
		Retrieved:    keep(shown&FieldRetrieved, v.Retrieved),
		Observations: keep(shown&FieldObservations, v.Observations),
		Reference:    keep(shown&FieldReference, v.Reference),
		Relevant:     keep(shown&FieldRelevant, v.Relevant),
		Expect:       keep(shown&FieldExpect, v.Expect),
		Tags:         keep(shown&FieldTags, v.Tags),
		Metadata:     keep(shown&FieldMetadata, v.Metadata),
		LatencyMS:    keep(shown&FieldLatency, v.LatencyMS),
		CostUSD:      keep(shown&FieldCost, v.CostUSD),
		Gaps:         keep(shown&FieldCapture, v.Gaps),
		Recorded:     keep(shown&FieldRecorded, v.Recorded),
	}
	if shown&FieldMetadata == 0 && len(needs.Metadata) > 0 {
		selected.Metadata = make(map[string]Value, len(needs.Metadata))
		for _, column := range needs.Metadata {
			if value, ok := v.Metadata[column]; ok {
				selected.Metadata[column] = value
			}
		}
	}
	if shown&FieldObservations == 0 {
		for _, observation := range v.Observations {
			if slices.Contains(needs.Observed, observation.Subject) {
				selected.Observations = append(selected.Observations, observation)
			}
		}
	}
	return selected
}

func keep[T any](shown Field, part T) (kept T) {
	if shown != 0 {
		return part
	}
	return kept
}

// Present returns the parts that the view holds. An empty output is present:
// it is what the application said.
func (v View) Present() Field {
	var present Field
	for i, has := range [len(fieldNames)]bool{
		!v.Input.IsZero(), len(v.History) > 0, len(v.Contexts) > 0, !v.Fixtures.IsZero(),
		true, len(v.Steps) > 0, len(v.Retrieved) > 0, len(v.Observations) > 0,
		!v.Reference.IsZero(), len(v.Relevant) > 0, len(v.Expect) > 0, len(v.Tags) > 0,
		len(v.Metadata) > 0, v.LatencyMS != nil, v.CostUSD != nil, len(v.Gaps) == 0, v.Recorded,
	} {
		if has {
			present |= 1 << i
		}
	}
	return present
}

// Lacks names the required evidence that the view does not hold.
func (v View) Lacks(needs Fields) []string {
	missing := needs.Requires &^ v.Present()
	lacking := (missing &^ (FieldCapture | FieldRecorded)).Names()
	if missing&FieldCapture != 0 {
		lacking = append(lacking, "a complete capture")
	}
	if missing&FieldRecorded != 0 {
		lacking = append(lacking, "a recorded row for this output")
	}
	if (needs.Reads|needs.Requires)&(FieldOutput|FieldSteps) != 0 && slices.Contains(v.Gaps, GapAnswer) {
		lacking = append(lacking, "the answer, which was not captured")
	}
	for _, subject := range needs.Observed {
		seen := slices.ContainsFunc(v.Observations, func(o Observation) bool { return o.Subject == subject })
		lost := slices.ContainsFunc(v.Observations, func(o Observation) bool { return o.Subject == subject && o.Lost != "" })
		if !seen || lost {
			lacking = append(lacking, "the observation "+subject)
		}
	}
	return lacking
}
