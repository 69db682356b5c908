package target

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/relay"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

func (s Spec) validateReuse(kind string) error {
	switch {
	case !s.ReuseCalls:
		return nil
	case kind != "python" && kind != "javascript" && kind != "adapter":
		return yamlfile.At(errors.New("only the model calls of a python or javascript function can be reused"), "reuse_calls")
	case s.Relay != nil && !*s.Relay:
		return yamlfile.At(errors.New("calls are reused by the relay, so leave out relay: false"), "reuse_calls")
	}
	return nil
}

// IsFunction reports whether the target runs in a process of its own, whose model calls may be relayed.
func (a *Adapter) IsFunction() bool {
	_, is := a.Target.(*functionTarget)
	return is
}

// ReusesCalls reports whether the target's model calls are answered from recordings.
func (a *Adapter) ReusesCalls() bool {
	function, is := a.Target.(*functionTarget)
	return is && function.reusesCalls
}

// Witnessed implements [Witness].
func (s *functionSession) Witnessed() Witnessed { return s.witnessed }

// taped makes one call of the function, and reads the model calls that it made.
func (s *functionSession) taped(ctx context.Context, work func(context.Context) error) error {
	began := time.Now()
	metered, meter := call.WithMeter(relay.WithTape(ctx, s.tape))
	err := work(metered)
	took := time.Since(began) - meter.Waited()
	// With the calls that used up its time answered at once, it would get further the next time.
	failure, failed := errors.AsType[*evidence.Failure](err)
	turn := s.tape.EndTurn(ctx, !failed || failure.Status != evidence.TimedOut)
	s.witnessed = witness(turn.Calls)
	s.witnessed.Skipped = turn.Skipped
	if limit := s.target.timeout; err == nil && turn.Skipped > 0 && took+turn.Skipped > limit {
		message := fmt.Sprintf("no answer within the timeout of %s, counting the time that its reused model calls took", limit)
		return &evidence.Failure{Status: evidence.TimedOut, Message: message}
	}
	return err
}
