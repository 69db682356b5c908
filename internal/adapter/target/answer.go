package target

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
)

// answer is what a function or a service gave back for one message.
type answer struct {
	Output      evidence.Value       `json:"output"`
	Messages    evidence.Value       `json:"messages"`
	ToolCalls   []model.ReportedCall `json:"tool_calls"`
	Retrieved   evidence.Value       `json:"retrieved"`
	Attachments []file               `json:"attachments"`
	Usage       *call.Reported       `json:"usage"`
	State       evidence.Value       `json:"state"`
	Error       evidence.Value       `json:"error"`
	Meta        evidence.Value       `json:"_meta"`
	// stop is what a service's reply is marked with, if that is a refusal or an error.
	stop model.StopReason
	// asked holds the tool calls in a model's reply. Unlike ToolCalls, they may not be all that were made.
	asked []evidence.Step
}

var errNoAnswer = &evidence.Failure{Status: evidence.Crashed, Message: "the application returned no answer"}

// steps returns what the application did, in the order: retrieval, messages,
// tool calls, output, attachments. With an error of its own, they are what came before.
func (a answer) steps(talk *conversation) ([]evidence.Step, error) {
	talk.meta = cmp.Or(a.meta(), talk.meta)
	var steps, transcript []evidence.Step
	if !a.Retrieved.IsZero() {
		documents, err := documentsOf(a.Retrieved)
		if err != nil {
			return nil, setupError(fmt.Errorf("cannot read the retrieved documents: %w", err), false)
		}
		steps = append(steps, evidence.Step{Kind: evidence.StepRetrieval, Documents: documents})
	}
	if !a.Messages.IsZero() && a.Messages.String() != "[]" {
		all, err := model.Steps(a.Messages)
		if err != nil {
			return nil, setupError(fmt.Errorf("cannot read the messages that the application returned: %w", err), false)
		}
		transcript = talk.withoutEcho(all)
		steps = append(steps, transcript...)
	}
	for _, made := range a.ToolCalls {
		called, err := made.Steps()
		if err != nil {
			return nil, setupError(err, false)
		}
		steps = append(steps, called...)
	}
	for _, asked := range a.asked {
		asked.CallID = "" // the provider's would make the same answer look new each time
		steps = append(steps, asked)
	}
	if output := a.Output.String(); !a.Output.IsZero() && (output == "" || output != (evidence.Trace{Steps: steps}).Output()) {
		steps = append(steps, evidence.Step{Kind: evidence.StepAssistant, Text: output})
	}
	for _, attached := range a.Attachments {
		content, err := base64.StdEncoding.DecodeString(attached.Data)
		if err != nil || len(content) == 0 || attached.MediaType == "" {
			return nil, setupError(errors.New("an attachment needs a media_type, and its data in base64"), false)
		}
		steps = append(steps, evidence.Step{Kind: evidence.StepAttachment, Attachment: &evidence.Attachment{
			Name: attached.Name, MediaType: attached.MediaType, Digest: evidence.HashBytes(content), Content: content,
		}})
	}
	if err := cmp.Or(a.unfinished(), a.stopped(transcript)); err != nil {
		return steps, err
	}
	if len(steps) == 0 {
		return nil, errNoAnswer
	}
	return steps, nil
}

// documentsOf reads a list of documents, or a single one.
func documentsOf(list evidence.Value) ([]evidence.Document, error) {
	var members []evidence.Value
	if json.Unmarshal(list.JSON(), &members) != nil {
		members = []evidence.Value{list}
	}
	documents, err := model.Documents(slices.DeleteFunc(members, evidence.Value.IsZero))
	return model.Identified(documents), err
}
