package child

import (
	"fmt"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// Raised means that the function threw an exception, or returned something
// that could not be passed on.
type Raised struct{ Traceback string }

func (r *Raised) Error() string { return r.Traceback }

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

// broken returns the error for a fault that every call would meet.
func broken(format string, args ...any) error {
	return &evidence.ApparatusError{Err: fmt.Errorf(format, args...), Fatal: true}
}
