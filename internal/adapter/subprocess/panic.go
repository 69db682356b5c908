package subprocess

import (
	"fmt"
	"runtime/debug"
)

// Recover is deferred to turn a panic in a user's Go adapter into an error, as an
// exception in their Python would be. Equal panics give equal text, so it can
// be stored in a trace.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
	}
}

// RecoverWithStack is [Recover] with the stack, whose text differs every time.
func RecoverWithStack(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}
