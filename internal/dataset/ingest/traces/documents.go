package traces

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// Documents reads a retriever's output: a list of texts or of objects.
func Documents(text string) Content {
	text = Unquote(text)
	if text == "" || masked(text) {
		return Content{Hidden: text != ""}
	}
	var wrapper struct{ Documents, Output jsontext.Value }
	_ = json.Unmarshal([]byte(text), &wrapper, Lenient) // any other shape is the list itself, or one document
	body := first(wrapper.Documents, wrapper.Output, jsontext.Value(text))
	step, hidden := evidence.Step{Kind: evidence.StepRetrieval}, false
	if body.Kind() != '[' || !body.IsValid(Lenient) {
		step.Documents = []evidence.Document{{Text: text}}
	}
	for _, member := range asList(body) {
		var d struct {
			ID, Content, PageContent, Text Text
			Score                          *float64
		}
		if json.Unmarshal(member, &d, Lenient) != nil || d.ID+d.Content+d.PageContent+d.Text == "" {
			d.Text = Text(asText(member))
		}
		document := evidence.Document{ID: string(d.ID), Text: string(cmp.Or(d.Content, d.PageContent, d.Text)), Score: d.Score}
		if masked(document.Text) {
			document.Text, hidden = "", true
		}
		step.Documents = append(step.Documents, document)
	}
	return Content{Steps: []evidence.Step{step}, Hidden: hidden}
}
