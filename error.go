package assay

import (
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// Error is what the package's functions fail with. Get it with [errors.As].
type Error struct {
	// Code says what kind of error it is. Go by it, since the words may change.
	Code notice.Code
	// Message says what is wrong, and then what to do about it, as the command would.
	Message string
	// Next is the first action that the message advises, or nil.
	Next *notice.Action

	cause error
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }

// Unwrap returns the cause, so that [errors.Is] finds such errors as [context.Canceled].
func (e *Error) Unwrap() error { return e.cause }

// explained returns an [*Error], or nil for nil.
func explained(err error) error {
	if err == nil {
		return nil
	}
	problem := view.ProblemOf(err, view.Commands{})
	return &Error{Code: problem.Code, Message: problem.Message, Next: notice.NextAfter(err), cause: err}
}
