package evidence

import (
	"context"
	"time"
)

// Target calls the application under test. It must be safe for concurrent use.
type Target interface {
	// Open starts one execution.
	Open(context.Context, Setup) (Session, error)
}

// Session is one conversation with the application. A single answer is one Send.
type Session interface {
	// Send delivers a message and returns what the application did, without the
	// message itself. An error counts as the application's own failure, after
	// any steps returned with it, unless it is an [ApparatusError].
	Send(context.Context, Message) ([]Step, error)
	Close() error
}

// Setup is all that a target learns about an execution before its first
// message. It holds no reference and no ID, so the application cannot depend
// on how it is judged.
type Setup struct {
	History  []Step
	Contexts []Document
	Fixtures Value
	// Workspace is a folder for this execution alone, if the arm asks for one.
	Workspace string
	// Namespace is a random name for this execution alone, to use as a session
	// ID or a database prefix.
	Namespace string
	// Seed differs between cases and repeats, and is the same on every run.
	Seed int64
	// Clock is the time that the application should take as now, if one is set.
	Clock time.Time
}

// Message is one turn of the user.
type Message struct {
	Content     Value
	Attachments []Attachment
}

// Failure is an application's failure with a known status. Any other error
// from a [Session] counts as [Crashed].
type Failure struct {
	Status  ExecutionStatus
	Message string
}

func (f *Failure) Error() string { return f.Message }

// ApparatusError means that the application's behaviour was never seen: the
// call did not get through, or a set-up failed. The case is recorded as an
// error, which leaves the run incomplete, and the next run tries it again.
type ApparatusError struct {
	Err error
	// Fatal means that every other call would fail too, so the run should stop.
	Fatal bool
}

func (e *ApparatusError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *ApparatusError) Unwrap() error { return e.Err }
