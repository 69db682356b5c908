package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Grader chooses the model of a built-in judge. Written as text, it is the model's name.
type Grader struct{ GraderKeys }

// GraderKeys is the long form of a [Grader].
type GraderKeys struct {
	Model  string                    `json:"model,omitempty" jsonschema:"The name of a model. By default, the one that judges rubrics."`
	Params map[string]evidence.Value `json:"params,omitempty" jsonschema:"Parameters that override the model's. Null leaves one out."`
}

// Alternatives returns a zero value of each shape that a Grader accepts.
func (Grader) Alternatives() []any { return []any{"", GraderKeys{}} }

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (g *Grader) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return decodeShorthand(dec, &g.Model, &g.GraderKeys)
}

func (g *Grader) validate() error { return yamlfile.At(model.ValidateParams(g.Params), "params") }

// asker is a model with all that a judge sends it on every call.
type asker struct {
	model *model.Model
	// request has no steps.
	request  model.Request
	redactor evidence.ID
}

// asker uses the default model if name is empty.
func (b *builder) asker(name string, request model.Request) (asker, error) {
	if name = cmp.Or(name, b.env.DefaultModel); name == "" || b.env.Models == nil {
		return asker{}, errors.New("there is no model to ask: define one under models, and name it in run.rubric_model")
	}
	model, err := b.env.Models.Get(name)
	if err != nil {
		return asker{}, err
	}
	a := asker{model, request, b.redactor()}
	b.uses(a.identify("model", nil), model.Ready)
	return a, nil
}

// identify returns the ID of a judge that asks the model, and has settings of its own.
func (a asker) identify(kind string, own any) evidence.ID {
	return identify(kind, struct {
		Model        evidence.ID               `json:"model"`
		Settings     map[string]evidence.Value `json:"settings,omitempty"`
		Instructions string                    `json:"instructions,omitempty"`
		Logprobs     bool                      `json:"logprobs,omitzero"`
		Schema       evidence.Value            `json:"schema,omitzero"`
		Redactor     evidence.ID               `json:"redactor,omitzero"`
		Own          any                       `json:"own,omitzero"`
	}{a.model.ID(), a.model.Identity(a.request.Params), a.request.System, a.request.Logprobs, a.request.Schema, a.redactor, own})
}

// prompt is what a judge asks about one view.
type prompt struct {
	text string
	// material is the judged text, in which a verdict may have been planted.
	material string
	// files are sent after the text.
	files []evidence.Step
	// steps counts those that a reason may cite.
	steps int
	// citable are the steps themselves, where a citation is checked against them.
	citable []evidence.Step
}

// inquiry is one way to question a model.
type inquiry struct {
	// write returns an error if the view gives nothing to ask, which is UNKNOWN.
	write func(evidence.Criterion, evidence.View) (prompt, error)
	// read returns an error if a whole reply cannot be read, which is UNKNOWN too.
	read func(model.Reply, prompt) (evidence.Verdict, error)
}

// judge returns a judge that makes one call for each view. The caller identifies it.
func (a asker) judge(needs evidence.Fields, q inquiry) *Adapter {
	request := func(p prompt, view evidence.View) model.Request {
		p = p.withFiles(view)
		request := a.request
		request.FilesMayBeRefused = true
		request.Steps = append([]evidence.Step{{Kind: evidence.StepUser, Text: p.text}}, p.files...)
		return request
	}
	return &Adapter{
		Name: a.model.Name(), Versioned: true, needs: needs, cached: true, asksModel: true, ready: a.model.Ready, outdated: a.shapedByOldLimit,
		decide: func(ctx context.Context, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
			p, err := q.write(criterion, view)
			if err != nil {
				return unknown("%v", err), nil
			}
			reply, err := a.model.Chat(ctx, request(p, view))
			if err != nil {
				return evidence.Verdict{}, err
			}
			var verdict evidence.Verdict
			if err = Unfinished(reply); err == nil {
				verdict, err = q.read(reply, p)
			}
			if errors.Is(err, errEmptyReply) {
				return evidence.Verdict{}, fmt.Errorf("model %s: %w", a.model.Name(), err)
			}
			if err != nil {
				verdict = evidence.Verdict{Outcome: evidence.Unknown, Reason: err.Error(), Raw: reply.Text}
			}
			return verdict, nil
		},
		forecast: func(_ context.Context, criterion evidence.Criterion, view evidence.View) evidence.Usage {
			p, err := q.write(criterion, view)
			if err != nil {
				return evidence.Usage{}
			}
			return a.model.Forecast(request(p, view))
		},
	}
}

// Unfinished says why a reply cannot be taken as a model's answer, whatever its
// text holds, or returns nil.
func Unfinished(reply model.Reply) error {
	switch {
	case reply.FileRefused:
		return errors.New(refused + quote(reply.Text) + ": attach the file as text, or choose a model that reads it")
	case reply.Stop == model.Length && reply.ModelsLimit:
		return errors.New(truncated + " at the most that its model can write")
	case reply.Stop == model.Length:
		return errors.New(truncatedAtLimit)
	case reply.Stop == model.Refusal && reply.ModelsLimit:
		return errors.New("the prompt is too long for the judge's model, which refused: " + quote(reply.Text))
	case reply.Stop == model.Refusal:
		return errors.New(refused + quote(reply.Text))
	case strings.TrimSpace(reply.Text) == "":
		return errEmptyReply
	}
	return nil
}
