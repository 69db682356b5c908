package session

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// functionPlayer has a user's function or command play the user.
type functionPlayer struct {
	pool     *subprocess.Pool
	spender  *call.Spender
	redactor subprocess.ArgumentRedactor
}

// functionMove is the long form of what the function returns.
type functionMove struct {
	Message string         `json:"message,omitempty"`
	Reason  string         `json:"reason,omitempty"`
	Done    bool           `json:"done,omitzero"`
	CostUSD *float64       `json:"cost_usd,omitzero"`
	Usage   evidence.Value `json:"usage,omitzero"`
	Model   string         `json:"model,omitempty"`
}

// unmetered is one call whose cost assay cannot see.
var unmetered = evidence.Usage{Calls: 1, Unmetered: 1}

func (p *functionPlayer) id() evidence.ID {
	id, _ := p.pool.Identity()
	return id
}

func (p *functionPlayer) ready() error                            { return p.pool.Ready() }
func (p *functionPlayer) forecast(participantView) evidence.Usage { return unmetered }

func (p *functionPlayer) choose(ctx context.Context, seen participantView) (move, error) {
	err := p.redactor.Redact(ctx, func(private *subprocess.Private) {
		private.Text(&seen.Persona, &seen.Goal)
		for _, message := range subprocess.Members(&seen.Messages) {
			private.Text(&message.Content)
		}
		for _, reading := range subprocess.Members(&seen.Readings) {
			private.Value(&reading.Value)
		}
	})
	if err != nil {
		return move{}, err
	}
	var given functionMove
	err = p.spender.Ask(ctx, unmetered, func(ctx context.Context) error {
		result, err := p.pool.Call(ctx, seen)
		if err == nil {
			given, err = readMove(result)
		}
		if given.CostUSD != nil {
			call.ChargeReported(ctx, call.Reported{CostUSD: given.CostUSD})
		} else {
			call.ChargeResult(ctx, result)
		}
		return err
	})
	return move{given.Message, given.Reason, given.Done}, err
}

func readMove(result evidence.Value) (given functionMove, err error) {
	switch {
	case result.IsZero():
		given.Done = true
	case result.IsText():
		given.Message = result.String()
	default:
		err = yamlfile.DecodeValue(result, &given)
	}
	if err == nil && given.Message == "" && !given.Done {
		err = errors.New("the message is empty")
	}
	if err != nil {
		err = fmt.Errorf("it must return the next message, None to end, or {message, reason, done, cost_usd, usage}: %w", err)
	}
	return given, err
}
