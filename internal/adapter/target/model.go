package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// modelTarget is a model with a prompt, and perhaps tools.
type modelTarget struct {
	model      *model.Model
	prompt     *script
	params     map[string]evidence.Value
	tools      *toolbox
	toolRounds int
}

func (s Spec) validateModel() error {
	if !s.Prompt.IsZero() && s.PromptFile != "" {
		return yamlfile.At(errors.New("give prompt or prompt_file, not both"), "prompt_file")
	}
	if s.MaxToolRounds < 0 {
		return yamlfile.At(errors.New("this must be at least 1"), "max_tool_rounds")
	}
	_, promptErr := compilePrompt(s.System, s.Prompt, "prompt")
	_, toolsErr := compileTools(s.Tools)
	return errors.Join(promptErr, toolsErr, yamlfile.At(model.ValidateParams(s.Params), "params"))
}

func newModel(spec Spec, env Env) (*Adapter, error) {
	t := &modelTarget{params: spec.Params}
	var err error
	if t.model, err = env.Models.Get(spec.Model); err != nil {
		return nil, yamlfile.At(err, "model")
	}
	prompt, key := spec.Prompt, "prompt"
	if spec.PromptFile != "" {
		key = "prompt_file"
		if prompt, err = readPrompt(env.Dir, spec.PromptFile); err != nil {
			return nil, yamlfile.At(err, key)
		}
	}
	if t.prompt, err = compilePrompt(spec.System, prompt, key); err != nil {
		return nil, err
	}
	if t.tools, err = compileTools(spec.Tools); err != nil {
		return nil, err
	}
	if len(spec.Tools) > 0 {
		t.toolRounds = cmp.Or(spec.MaxToolRounds, defaultToolRounds)
	}
	revision, err := spec.Revision(env.Dir)
	if err != nil {
		return nil, err
	}
	return &Adapter{
		Target: t,
		Behaviour: evidence.Hash("behaviour", struct {
			Kind       string                    `json:"kind"`
			Model      evidence.ID               `json:"model"`
			Settings   map[string]evidence.Value `json:"settings,omitempty"`
			Prompt     []PromptMessage           `json:"prompt"`
			Tools      []Tool                    `json:"tools,omitempty"`
			ToolRounds int                       `json:"tool_rounds,omitzero"`
			Revision   subprocess.Revision       `json:"revision,omitzero"`
			Redactor   evidence.ID               `json:"redactor,omitzero"`
		}{"model", t.model.ID(), t.model.Identity(spec.Params), t.prompt.messages, spec.Tools, t.toolRounds, revision, env.Calls.RedactorID()}),
		Versioned: true,
		Sheet: evidence.TargetSheet{
			Adapter: "model", Version: revision.String(), ModelRecord: spec.Model, Model: t.model.Spec().Model,
			Settings: t.model.Settings(spec.Params), Prompt: t.prompt.String(),
		},
		Check: func(c evidence.Case) error {
			_, err := t.prompt.render(opening(c))
			return err
		},
	}, nil
}

func (t *modelTarget) ready() error { return t.model.Ready() }

func (t *modelTarget) request(steps []evidence.Step) model.Request {
	request := model.Request{Steps: steps, Params: t.params, Tools: t.tools.offered}
	if steps[0].Kind == evidence.StepSystem {
		request.System, request.Steps = steps[0].Text, steps[1:]
	}
	return request
}

func (t *modelTarget) forecast(c evidence.Case) (total evidence.Usage) {
	steps, err := t.prompt.render(opening(c))
	if err != nil {
		return total // Check reports it, and no call is made
	}
	for turn := range turns(c) {
		if turn > 0 {
			text := c.Input.String()
			if turn <= len(c.Participant.Turns) {
				text = c.Participant.Turns[turn-1]
			}
			steps = append(steps, evidence.Step{Kind: evidence.StepUser, Text: text})
		}
		total = total.Plus(t.model.Forecast(t.request(steps)))
	}
	return total
}

// Open implements [evidence.Target].
func (t *modelTarget) Open(_ context.Context, setup evidence.Setup) (evidence.Session, error) {
	return &modelSession{target: t, talk: newConversation(setup)}, nil
}

type modelSession struct {
	target *modelTarget
	talk   conversation
	// sent is the conversation as the model sees it, with the prompt filled in.
	sent []evidence.Step
}

// Send implements [evidence.Session]. The prompt is filled from the first
// message, and later ones are sent as they are.
func (s *modelSession) Send(ctx context.Context, message evidence.Message) ([]evidence.Step, error) {
	s.talk.hear(message)
	if s.talk.turn == 1 || s.target.prompt.showsHistory() {
		var err error
		if s.sent, err = s.target.prompt.render(&s.talk); err != nil {
			return nil, setupError(err, false)
		}
	} else {
		s.sent = append(s.sent, s.talk.steps[s.talk.earlier:]...)
	}
	steps, err := s.respond(ctx)
	s.talk.record(steps)
	return steps, err
}

// respond calls the model until it stops asking for tools.
func (s *modelSession) respond(ctx context.Context) ([]evidence.Step, error) {
	var steps []evidence.Step
	var reasoning []model.Reasoning // providers ask for that of the present turn alone
	for round := 0; ; round++ {
		request := s.target.request(s.sent)
		request.Reasoning = reasoning
		reply, err := s.target.model.Chat(ctx, request)
		if err != nil {
			return steps, err
		}
		if reply.Stop == model.Refusal {
			return steps, &evidence.Failure{Status: evidence.Refused, Message: cmp.Or(reply.Text, "the model refused to answer")}
		}
		if reply.Stop == model.Length {
			call.RecordCut(ctx)
		}
		if len(reply.Steps) == 0 {
			reply.Steps = []evidence.Step{{Kind: evidence.StepAssistant, Text: reply.Text}}
		}
		steps = append(steps, reply.Steps...)
		results, err := s.target.tools.answer(reply.Steps, &s.talk)
		if len(results) == 0 || len(s.target.tools.offered) == 0 {
			// Providers refuse a conversation that holds a call with no result.
			s.sent = append(s.sent, slices.DeleteFunc(reply.Steps, isToolCall)...)
			return steps, err
		}
		if round == s.target.toolRounds {
			message := fmt.Sprintf("the model was still calling tools after %d rounds, the limit in max_tool_rounds", round)
			return steps, &evidence.Failure{Status: evidence.TimedOut, Message: message}
		}
		steps, reasoning = append(steps, results...), append(reasoning, reply.Reasoning...)
		s.sent = append(append(s.sent, reply.Steps...), results...)
	}
}

func isToolCall(step evidence.Step) bool { return step.Kind == evidence.StepToolCall }

// Close implements [evidence.Session].
func (*modelSession) Close() error { return nil }
