package subprocess

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/internal/adapter/relay"
	"github.com/assay-eval/assay/internal/model/call"
)

// refusesRelay reports whether the spec has turned the relay off.
func (s Spec) refusesRelay() bool { return s.Relay != nil && !*s.Relay }

// relays reports whether a function's model calls go through assay.
func (s Spec) relays(role Role) bool {
	hasShim := s.isPython() || s.JavaScript != ""
	return hasShim && !s.refusesRelay() && !s.findOnly && (role == Target || role == Judge || role == Participant)
}

// relayPaths returns the pattern of the paths that a shim hands over, or "" if it is to hook nothing.
func (s Spec) relayPaths(role Role) string {
	if !s.relays(role) {
		return ""
	}
	return relay.Paths
}

// relayFault is the failure of a model call. It says nothing of the pool's other calls.
type relayFault struct{ error }

// Unwrap returns the relay's error.
func (f relayFault) Unwrap() error { return f.error }

// relayed makes one call of the function with the relay taking its model calls. If one
// of those met the cap or an outage, that is the result, whatever the function made of it.
func (p *Pool) relayed(ctx context.Context, ask func(context.Context) (Reply, error)) (Reply, error) {
	if p.spec.refusesRelay() && p.spec.Command == nil {
		call.Note(ctx, "The model calls of "+p.spec.Address()+" are not relayed, since it has relay: false. "+
			"assay knows only the usage and the tool calls that it reports.")
	}
	if !p.spec.relays(p.role) {
		return ask(ctx)
	}
	ctx, execution := relay.Begin(ctx, p.spec.Address())
	reply, err := ask(ctx)
	if fault := execution.End(); fault != nil && ctx.Err() == nil && !errors.Is(err, ErrDisturbed) {
		return Reply{}, relayFault{fault}
	}
	return reply, err
}
