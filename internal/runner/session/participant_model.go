package session

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
)

const (
	doneMark = "[DONE]"

	playerInstructions = "You are playing a person who is using an application. The other side of this chat is the application. " +
		"Write only that person's next message, as they would type it, in the language that they have used so far. " +
		"Stay in character, give information as it is asked for, and invent nothing that contradicts your goal. " +
		"When the goal is reached, or plainly cannot be, write " + doneMark + " and nothing else."
	// playerOpening comes first because some providers want the other side to begin.
	playerOpening = "(The application is waiting for your first message.)"
)

// modelPlayer has a model play the user, from a persona and a goal.
type modelPlayer struct {
	model    *model.Model
	params   map[string]evidence.Value
	redactor evidence.ID
}

func (p *modelPlayer) id() evidence.ID {
	return evidence.Hash("participant", []any{p.model.ID(), p.model.Identity(p.params), playerInstructions, playerOpening, p.redactor})
}

func (p *modelPlayer) ready() error { return p.model.Ready() }

// request turns the conversation round: the model speaks as the assistant of its own chat.
func (p *modelPlayer) request(seen participantView) model.Request {
	system := playerInstructions
	if seen.Persona != "" {
		system += "\n\nWho you are: " + seen.Persona
	}
	steps := append(make([]evidence.Step, 0, len(seen.Messages)+2), evidence.Step{Kind: evidence.StepUser, Text: playerOpening})
	add := func(kind evidence.StepKind, text string) {
		if last := &steps[len(steps)-1]; last.Kind == kind {
			last.Text += "\n\n" + text
		} else {
			steps = append(steps, evidence.Step{Kind: kind, Text: text})
		}
	}
	for _, message := range seen.Messages {
		switch {
		case strings.TrimSpace(message.Content) == "":
		case message.Role == string(evidence.StepUser):
			add(evidence.StepAssistant, message.Content)
		default:
			add(evidence.StepUser, message.Content)
		}
	}
	if steps[len(steps)-1].Kind != evidence.StepUser {
		add(evidence.StepUser, "(The application said nothing.)")
	}
	for _, r := range seen.Readings {
		add(evidence.StepUser, fmt.Sprintf("(After %d of your messages you saw %s: %s)", r.Turn, r.Subject, r.Value))
	}
	return model.Request{System: system + "\n\nYour goal: " + seen.Goal, Steps: steps, Params: p.params}
}

func (p *modelPlayer) choose(ctx context.Context, seen participantView) (move, error) {
	reply, err := p.model.Chat(ctx, p.request(seen))
	switch {
	case err != nil:
		return move{}, err
	case reply.Stop == model.Length:
		return move{}, errors.New("its reply was truncated at the output limit: raise max_tokens in its params")
	case reply.Stop == model.Refusal:
		return move{}, errors.New("its model refused: " + call.Excerpt(reply.Text))
	}
	text := strings.TrimSpace(reply.Text)
	// A reasoning model's thoughts are not something that the user types.
	if _, answer, closed := strings.Cut(text, "</think>"); closed && strings.HasPrefix(text, "<think>") {
		text = answer
	}
	message, _, done := strings.Cut(text, doneMark)
	message = strings.TrimSpace(message)
	if message == "" && !done {
		return move{}, errors.New("its reply is empty")
	}
	return move{Message: message, Done: done}, nil
}

// usualTurn stands for a message and its reply that are still to come: about 175 tokens.
var usualTurn = strings.Repeat("word ", 140)

func (p *modelPlayer) forecast(seen participantView) evidence.Usage {
	seen.Messages = []said{{string(evidence.StepAssistant), strings.Repeat(usualTurn, seen.Turn)}}
	return p.model.Forecast(p.request(seen))
}
