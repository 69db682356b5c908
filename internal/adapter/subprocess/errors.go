package subprocess

import (
	"fmt"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/outage"
)

// Raised means that the function threw an exception, or returned something
// that could not be passed on.
type Raised struct {
	Traceback string
	found     outage.Finding
}

func (r *Raised) Error() string { return r.Traceback }

// Outage implements [outage.Carrier].
func (r *Raised) Outage() outage.Finding { return r.found }

// Died means that the process ended, or was ended, in the middle of a call.
// The pool has replaced it.
type Died struct {
	TimedOut bool
	// Cause says in a few words how the process ended.
	Cause string
	// Stderr is the end of what the process printed during the call.
	Stderr string
}

func (d *Died) Error() string { return strings.TrimSpace(d.Cause + "\n" + d.Stderr) }

// Outage implements [outage.Carrier].
func (d *Died) Outage() outage.Finding {
	if d.TimedOut {
		return outage.OfHang(d.Stderr)
	}
	return outage.OfMessage(d.Stderr)
}

// broken returns the error for a fault that every call would meet.
func broken(format string, args ...any) error {
	return &evidence.ApparatusError{Err: fmt.Errorf(format, args...), Fatal: true}
}
