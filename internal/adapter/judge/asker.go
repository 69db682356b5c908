package judge

import (
	"cmp"
	"errors"
	"strings"
	"sync"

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
	// sent identifies the model, the request and the redactor.
	sent evidence.ID

	// order is empty, and so is briefing, if the prompt is not a built-in question.
	order    PromptOrder
	briefing briefing
	// reordered is true if the order is material first only by default.
	reordered bool
	// instructions are the user's.
	instructions string
	// questionVaries is true if the question differs from item to item.
	questionVaries bool
	// firstCall is done by the first call whose head is worth caching.
	firstCall *sync.Once
}

// newAsker uses the default model if name is empty.
func (b *builder) newAsker(name string, request model.Request) (asker, error) {
	name = cmp.Or(name, b.env.DefaultModel)
	if name == "" || b.env.Models == nil {
		return asker{}, errors.New("there is no model to ask: define one under models, and name it in run.rubric_model")
	}
	model, err := b.env.Models.Get(name)
	if err != nil {
		return asker{}, err
	}
	return asker{model: model, request: request, redactor: b.redactor(), instructions: b.keys.Instructions, firstCall: new(sync.Once)}, nil
}

// asker returns the asker of a judge that writes its whole prompt itself.
func (b *builder) asker(name string, request model.Request) (asker, error) {
	a, err := b.newAsker(name, request)
	if err != nil {
		return asker{}, err
	}
	a.sent = a.requestID()
	b.usesModel(a)
	return a, nil
}

// briefedAsker returns the asker of a built-in question. Preferred, if it is not empty,
// is the order that suits the judge, and yields only to the judge's own key.
func (b *builder) briefedAsker(name string, request model.Request, briefing briefing, preferred PromptOrder) (asker, error) {
	a, err := b.newAsker(name, request)
	if err != nil {
		return asker{}, err
	}
	chosen := cmp.Or(b.keys.PromptOrder, preferred)
	a.briefing = briefing
	a = a.inOrder(cmp.Or(chosen, b.env.PromptOrder, MaterialFirst))
	a.reordered = chosen == "" && a.order == MaterialFirst
	b.usesModel(a)
	return a, nil
}

// inOrder returns the asker with its briefing where an order has it. If the material is
// first, the system message is the same for every kind of judge.
func (a asker) inOrder(order PromptOrder) asker {
	a.order, a.request.System = order, FenceRule
	if order == QuestionFirst {
		a.request.System = a.briefing.task + FenceRule + "\n" + a.briefing.form
	}
	a.sent = a.requestID()
	return a
}

// sentSettings is all that an asker sends beside the prompt.
type sentSettings struct {
	Model    evidence.ID               `json:"model"`
	Settings map[string]evidence.Value `json:"settings,omitempty"`
	System   string                    `json:"instructions,omitempty"`
	Logprobs bool                      `json:"logprobs,omitzero"`
	Schema   evidence.Value            `json:"schema,omitzero"`
	Redactor evidence.ID               `json:"redactor,omitzero"`
}

func (a asker) settings() sentSettings {
	return sentSettings{a.model.ID(), a.model.Identity(a.request.Params), a.request.System, a.request.Logprobs, a.request.Schema, a.redactor}
}

func (a asker) requestID() evidence.ID { return evidence.Hash("judge settings", a.settings()) }

// identify sets the IDs of a judge that asks the model, and has settings of its own.
func (a asker) identify(judge *Adapter, kind string, own any) {
	judge.ID = a.judgeID(kind, own)
	if a.reordered {
		judge.questionFirstID = a.inOrder(QuestionFirst).judgeID(kind, own)
	}
}

func (a asker) judgeID(kind string, own any) evidence.ID {
	var briefing string
	if a.order == MaterialFirst {
		briefing = a.briefing.task + a.briefing.form
	}
	return identify(kind, struct {
		sentSettings
		Briefing     string `json:"briefing,omitempty"`
		Instructions string `json:"own_instructions,omitempty"`
		Own          any    `json:"own,omitzero"`
	}{a.settings(), briefing, a.instructions, own})
}

// authored identifies the user's instructions, with any other text that the user wrote.
func (a asker) authored(other evidence.ID) evidence.ID {
	if a.instructions == "" {
		return other
	}
	return evidence.Hash("own instructions", []any{a.instructions, other})
}

// inquiry is one way to question a model.
type inquiry struct {
	// write returns an error if the view gives nothing to ask, which is UNKNOWN.
	write func(evidence.Criterion, evidence.View) (prompt, error)
	// read returns an error if a whole reply cannot be read, which is UNKNOWN too.
	read func(model.Reply, prompt) (evidence.Verdict, error)
}

// adapter returns a judge that asks the model. The caller identifies it, and sets pose.
func (a asker) adapter(needs evidence.Fields) *Adapter {
	judge := &Adapter{
		Name: a.model.Name(), Versioned: true, needs: needs, cached: true, asksModel: true, ready: a.model.Ready,
		instructions: a.instructions, ownText: a.authored(evidence.ID{}),
	}
	if !a.questionVaries {
		judge.activities = new(sync.Map)
	}
	return judge
}

// judge returns a judge that makes one call for each view. The caller identifies it.
func (a asker) judge(needs evidence.Fields, q inquiry) *Adapter {
	judge := a.adapter(needs)
	judge.pose = func(criterion evidence.Criterion, shown, _ evidence.View) (*modelCall, error) {
		p, err := q.write(criterion, shown)
		if err != nil {
			return nil, err
		}
		c := a.newCall(p, shown)
		c.read = func(reply model.Reply) ([]evidence.Verdict, error) { return readSole(reply, p, q.read) }
		return c, nil
	}
	return judge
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
