package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/text/tmpl"
)

// player chooses the user's turns. It is given a [participantView] and nothing else.
type player interface {
	choose(context.Context, participantView) (move, error)
	forecast(participantView) evidence.Usage
	id() evidence.ID
	ready() error
}

// participantView is all that a participant knows. It is made of plain copies, and has no
// field that could hold a tool call, a fixture or a judge-only observation.
type participantView struct {
	Persona  string    `json:"persona"`
	Goal     string    `json:"goal"`
	Messages []said    `json:"messages"`
	Readings []reading `json:"observations"`
	// Turn counts the user's messages so far.
	Turn int   `json:"turn"`
	Seed int64 `json:"seed"`
}

// said is a message that the user sent or was shown.
type said struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// reading is a visible observation.
type reading struct {
	Subject string         `json:"subject"`
	Value   evidence.Value `json:"value"`
	// Turn counts the user's messages before it was taken.
	Turn int `json:"turn"`
}

// move is a participant's choice. With both Message and Done, the message is its last.
type move struct {
	Message string `json:"message"`
	Reason  string `json:"reason"`
	Done    bool   `json:"done"`
}

// visible is the one place where evidence crosses to a participant. It returns
// the participantView, and the positions of all that went into it.
func (e *execution) visible(plan plan) (participantView, *evidence.Choice) {
	seen := participantView{Persona: plan.persona, Goal: plan.goal, Turn: e.turn, Seed: seedOf("participant", e.trace.Case, e.repeat)}
	choice := &evidence.Choice{}
	for _, step := range e.c.History {
		seen.hear(step)
	}
	for i, step := range e.trace.Steps {
		if seen.hear(step) {
			choice.Steps = append(choice.Steps, i+1)
		}
	}
	for i, o := range e.trace.Observations {
		if o.Visible && o.Lost == "" {
			turn := evidence.Trace{Steps: e.trace.Steps[:o.After]}.Count(evidence.StepUser)
			seen.Readings = append(seen.Readings, reading{o.Subject, o.Value, turn})
			choice.Observations = append(choice.Observations, i+1)
		}
	}
	return seen, choice
}

// hear adds a step if a user would have seen it.
func (s *participantView) hear(step evidence.Step) bool {
	switch {
	case step.Kind == evidence.StepUser, step.Kind == evidence.StepAssistant:
		s.Messages = append(s.Messages, said{string(step.Kind), step.Text})
	case step.Kind == evidence.StepError:
		s.Messages = append(s.Messages, said{string(evidence.StepAssistant), "[error] " + step.Text})
	case step.Attachment != nil && len(s.Messages) > 0:
		last := &s.Messages[len(s.Messages)-1]
		last.Content += fmt.Sprintf("\n[attached: %s]", cmp.Or(step.Attachment.Name, step.Attachment.MediaType))
	default:
		return false
	}
	return true
}

// plan is how the user's side of a case goes on after its input: by the fixed
// turns, and then by the player if there is one.
type plan struct {
	fixed         []string
	player        player
	persona, goal string
	// turns is the most messages of the user, the first included.
	turns int
}

func (ex *Executor) plan(c evidence.Case) (plan, error) {
	p := c.Participant
	if p == nil {
		return plan{turns: 1}, nil
	}
	if tmpl.RefuseJinja(p.Persona+"\n"+p.Goal) != nil {
		return plan{}, errors.New("the participant's persona and goal are sent as they are, Jinja tags and all: write out the words that are meant")
	}
	if err := tmpl.RefuseJinjaAboutCase(strings.Join(p.Turns, "\n")); err != nil {
		return plan{}, fmt.Errorf("the participant's turns: %w", err)
	}
	made := plan{fixed: p.Turns, persona: p.Persona, goal: p.Goal, turns: 1 + len(p.Turns)}
	if p.MaxTurns != 0 && (p.MaxTurns < made.turns || p.MaxTurns > mostTurns) {
		return plan{}, fmt.Errorf("the participant's max_turns counts the input and the fixed turns, so it must be from %d to %d", made.turns, mostTurns)
	}
	if p.Model+p.Persona+p.Goal == "" && len(p.Turns) > 0 {
		return made, nil
	}
	made.player = ex.players[p.Model]
	made.turns = cmp.Or(p.MaxTurns, max(cmp.Or(ex.spec.Participant.MaxTurns, defaultTurns), made.turns))
	switch _, isModel := made.player.(*modelPlayer); {
	case made.player == nil:
		return plan{}, errors.New("nobody plays this participant: give it a model, or name a model or a function under participant in the arm's environment")
	case isModel && p.Goal == "":
		return plan{}, errors.New("a participant that is a model needs a goal")
	}
	return made, nil
}

func (ex *Executor) newPlayer(spec ParticipantSpec) (player, error) {
	if spec.Model == "" {
		pool, err := ex.newPool(spec.function(), subprocess.Participant)
		return &functionPlayer{pool, ex.env.Calls.Spender("participant " + spec.function().Address()), ex.redactor}, err
	}
	model, err := ex.env.Models.Get(spec.Model)
	return &modelPlayer{model, spec.Params, ex.env.Calls.RedactorID()}, err
}
