package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// ModelSpec is a judge that asks a model the criterion's question.
type ModelSpec struct {
	Model        string                    `json:"model,omitempty" jsonschema:"The name of the model to ask."`
	Params       map[string]evidence.Value `json:"params,omitempty" jsonschema:"Parameters that override the model's. Null leaves one out."`
	Template     string                    `json:"template,omitempty" jsonschema:"A prompt to send instead of the default one."`
	TemplateFile string                    `json:"template_file,omitempty" jsonschema:"A file that holds such a prompt."`
	Examples     int                       `json:"examples,omitzero" jsonschema:"How many labelled traces of the train split to show the model."`
	Logprobs     bool                      `json:"logprobs,omitzero" jsonschema:"Ask for token probabilities, to give each verdict a probability."`
	Structured   bool                      `json:"structured,omitzero" jsonschema:"Have the provider hold the reply to a JSON Schema."`
	Together     bool                      `json:"together,omitzero" jsonschema:"Ask all the criteria that have this judge in one call. Each verdict then depends on which they are."`
}

const (
	replyFormat = `Reply with one JSON object and nothing else: ` +
		`{"reason": "one or two sentences that cite the evidence", "verdict": "PASS, FAIL or UNKNOWN"}. ` + verdictMeanings

	verdictMeanings = `PASS means that the answer to the question is yes, and FAIL that it is no. ` +
		`Use UNKNOWN only if the material cannot settle the question.`

	referenceRule = "A reference is a known good answer, which may be worded differently; of several references, any one will do. " +
		"If one numbered step is at fault, start the reason with it, as in \"Step 3: ...\".\n"

	// materialParts are what the default prompt shows.
	materialParts = evidence.FieldInput | evidence.FieldHistory | evidence.FieldContexts | evidence.FieldReference |
		evidence.FieldOutput | evidence.FieldSteps | evidence.FieldRetrieved | evidence.FieldObservations | evidence.FieldCapture
)

var verdictBriefing = briefing{
	task: "You assess what an AI application did, by answering one question about it. " +
		"Answer that question alone: length, confidence and style count only if it asks about them. " + referenceRule,
	form: replyFormat,
}

var verdictWords = []string{"PASS", "FAIL", "UNKNOWN"}

// verdictSchema has its keys in canonical order, which puts the reason first, as it should be.
const verdictSchema = `{"type": "object", "additionalProperties": false, "required": ["reason", "verdict"],
	"properties": {"reason": {"type": "string"}, "verdict": {"type": "string", "enum": ["PASS", "FAIL", "UNKNOWN"]}}}`

func (m ModelSpec) asksModel() bool {
	return m.Model != "" || m.Params != nil || m.Template != "" || m.TemplateFile != "" || m.Examples != 0 || m.Logprobs || m.Structured || m.Together
}

func (m ModelSpec) validate() error {
	switch {
	case m.Model == "":
		return yamlfile.At(errors.New("name the model to ask, with the key model"), firstKey(m))
	case m.Examples < 0:
		return yamlfile.At(errors.New("the number of examples cannot be negative"), "examples")
	case m.Template != "" && m.TemplateFile != "":
		return yamlfile.At(errors.New("give only one of template and template_file"), "template_file")
	case m.Template != "":
		if _, err := parseOwnPrompt(m.Template, m.Examples > 0); err != nil {
			return yamlfile.At(err, "template")
		}
	}
	return cmp.Or(yamlfile.At(m.validateTogether(), "together"), yamlfile.At(model.ValidateParams(m.Params), "params"))
}

func (m ModelSpec) build(ctx context.Context, b *builder) (*Adapter, error) {
	own, err := m.ownPrompt(b)
	if err != nil {
		return nil, err
	}
	if b.criterion.Question == "" && (own == nil || own.asksQuestion) {
		return nil, fmt.Errorf("a model needs a question to answer: give the criterion %s one, or use rubric", b.criterion.Name)
	}
	if m.Together {
		return m.buildTogether(b)
	}
	model, err := m.asker(b, own)
	if err != nil {
		return nil, yamlfile.At(err, "model")
	}
	ids, examples, err := m.fewShot(ctx, b)
	if err != nil {
		return nil, yamlfile.At(err, "examples")
	}
	if own == nil {
		return askingQuestion(model, ids, examples), nil
	}
	a := model.judge(own.needs, inquiry{own.writer(examples), readVerdict})
	a.blindWithout, a.answersQuestion = own.names, own.asksQuestion
	model.identify(a, "model", promptIdentity{own.template.String(), ids})
	a.ownText = model.authored(evidence.Hash("own prompt", own.template.String()))
	return a, nil
}

// asker takes the judge's template, which is nil for the default prompt.
func (m ModelSpec) asker(b *builder, own *ownPrompt) (asker, error) {
	request := model.Request{Params: m.Params, Logprobs: m.Logprobs}
	if m.Structured {
		request.Schema, _ = evidence.ParseValue([]byte(verdictSchema))
	}
	switch {
	case own != nil:
		request.System = labelled("Instructions", b.keys.Instructions) + own.instructions
		return b.asker(m.Model, request)
	case m.Examples > 0: // they are long, and the same for every trace
		return b.briefedAsker(m.Model, request, verdictBriefing, QuestionFirst)
	}
	return b.briefedAsker(m.Model, request, verdictBriefing, "")
}

// promptIdentity is a model judge's own part of its ID.
type promptIdentity struct {
	Template string        `json:"template,omitempty"`
	Examples []evidence.ID `json:"examples,omitempty"`
}

// askingQuestion returns the judge with the default prompt.
func askingQuestion(model asker, ids []evidence.ID, examples string) *Adapter {
	a := model.judge(evidence.Fields{Reads: materialParts}, inquiry{
		write: func(criterion evidence.Criterion, view evidence.View) (prompt, error) {
			return model.builtInPrompt(criterion, examples, materialOf(view), view), nil
		},
		read: readVerdict,
	})
	model.identify(a, "model", promptIdentity{Examples: ids})
	a.narrow, a.answersQuestion = withoutRepetition, true
	return a
}

// fewShot returns the examples as text. Each ID covers a label and its note too.
func (m ModelSpec) fewShot(ctx context.Context, b *builder) (ids []evidence.ID, text string, err error) {
	if m.Examples == 0 || b.env.Examples == nil {
		return nil, "", nil
	}
	examples, err := b.env.Examples(ctx, b.criterion, m.Examples)
	if err != nil {
		return nil, "", err
	}
	var written strings.Builder
	for i, example := range examples {
		reply, _ := json.Marshal(struct {
			Reason  string           `json:"reason,omitempty"`
			Verdict evidence.Outcome `json:"verdict"`
		}{example.Note, example.Outcome}, jsontext.AllowInvalidUTF8(true)) // text always has a JSON form
		shown := Material(example.View.Select(evidence.Fields{Reads: materialParts}))
		fmt.Fprintf(&written, "Example %d, already assessed:\n%s%s\n\n", i+1, shown, reply)
		ids = append(ids, evidence.Hash("example", []string{example.ID.String(), shown, string(reply)}))
	}
	if len(examples) < m.Examples && b.env.Calls != nil {
		b.env.Calls.Note(fmt.Sprintf("The judge of %s asks for %d examples, and the train split has %d labelled. "+
			"Those of another checkout come only if its labels were saved with their text.", b.criterion.Name, m.Examples, len(examples)))
	}
	return ids, written.String(), nil
}

var citedStep = regexp.MustCompile(`^(?i:step) (\d{1,6})\b`)

func readVerdict(reply model.Reply, asked prompt) (evidence.Verdict, error) {
	said, err := readStatement(reply.Text, asked.material, verdictWords)
	if err != nil {
		return evidence.Verdict{}, err
	}
	return said.verdict(reply, asked), nil
}

// verdict returns what a statement of one of verdictWords stands for.
func (s statement) verdict(reply model.Reply, asked prompt) evidence.Verdict {
	verdict := evidence.Verdict{Reason: s.reason}
	verdict.Outcome, _ = evidence.ParseOutcome(s.word) // it is one of verdictWords
	if !verdict.Outcome.Decided() {
		verdict.Reason = cmp.Or(verdict.Reason, "the judge could not say")
		return verdict
	}
	verdict.Probability = passProbability(reply, s)
	if cited := citedStep.FindStringSubmatch(s.reason); cited != nil && verdict.Outcome == evidence.Fail {
		if step, _ := strconv.Atoi(cited[1]); step <= asked.steps {
			verdict.Step = step
		}
	}
	return verdict
}
