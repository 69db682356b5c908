package view

import (
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/notice"
)

// Problem is an error as a program gets it, from a command or from the web UI.
type Problem struct {
	Code notice.Code `json:"code"`
	// Message says what is wrong, and then what to do about it.
	Message string `json:"message"`
	// Next is the action that the message advises first, or nil.
	Next *Spelt `json:"next"`
}

// Spelt is an action with the command that does it.
type Spelt struct {
	notice.Action
	Command string `json:"command"`
}

// ProblemOf words an error. The message holds no secret and no control character.
func ProblemOf(err error, c Commands) Problem {
	problem := Problem{Code: notice.CodeOf(err), Message: Clean(secret.ScrubMessage(withFileFix(notice.Explain(err, c), err)))}
	if next := notice.NextAfter(err); next != nil {
		problem.Next = &Spelt{Action: *next, Command: c.Action(*next)}
	}
	return problem
}
