package subprocess

import "github.com/assay-eval/assay/evidence"

// Shown are the parts of a view that a judge's or a metric's function gets
// unless it asks for more. Metadata is left out because it may hold the labels,
// and latency and cost because they would keep equal outputs from being judged once.
const Shown = evidence.FieldInput | evidence.FieldHistory | evidence.FieldContexts | evidence.FieldFixtures |
	evidence.FieldOutput | evidence.FieldSteps | evidence.FieldRetrieved | evidence.FieldObservations |
	evidence.FieldReference | evidence.FieldRelevant | evidence.FieldTags | evidence.FieldCapture

// Evidence returns a view as a function's argument. What is absent is null or
// empty rather than left out, so that looking it up raises no exception.
func Evidence(view evidence.View) any {
	// The fields are those of a View: the conversion fails to compile otherwise.
	type parts struct {
		Input        evidence.Value            `json:"input"`
		History      []evidence.Step           `json:"history"`
		Contexts     []evidence.Document       `json:"contexts"`
		Fixtures     evidence.Value            `json:"fixtures"`
		Output       string                    `json:"output"`
		Steps        []evidence.Step           `json:"steps"`
		Retrieved    []evidence.Document       `json:"retrieved"`
		Observations []evidence.Observation    `json:"observations"`
		Reference    evidence.Value            `json:"reference"`
		Relevant     map[string]float64        `json:"relevant"`
		Expect       []evidence.Value          `json:"expect,omitempty"`
		Tags         []string                  `json:"tags"`
		Metadata     map[string]evidence.Value `json:"metadata,omitempty"`
		LatencyMS    *float64                  `json:"latency_ms,omitempty"`
		CostUSD      *float64                  `json:"cost_usd,omitempty"`
		Gaps         []string                  `json:"gaps"`
		Recorded     bool                      `json:"-"`
		Attachments  []evidence.Attachment     `json:"-"`
		Facts        evidence.Facts            `json:"-"`
		Offered      []string                  `json:"-"`
	}
	argument := struct {
		parts
		Files []file `json:"attachments"`
	}{parts: parts(view)}
	for _, attached := range view.Files() {
		shown := file{Name: attached.Name, MediaType: attached.MediaType, Data: attached.Content}
		if attached.IsText() {
			shown.Text = new(string(attached.Content))
		}
		argument.Files = append(argument.Files, shown)
	}
	return argument
}

// file is an attachment as a function gets it. Data is written in base64.
type file struct {
	Name      string  `json:"name"`
	MediaType string  `json:"media_type"`
	Data      []byte  `json:"data"`
	Text      *string `json:"text"`
}
