// Package notice holds what assay has to tell a user as data: notices beside a
// result, errors, and the actions that they suggest. It does not know how a user
// asks for an action. A terminal spells one as a command, and a page as a link.
package notice

import "fmt"

// Notice is something that a user should know about a result, or about work under way.
type Notice struct {
	Code Code `json:"code"`
	// Subject names what it is about, such as an arm or a criterion.
	Subject string `json:"subject,omitempty"`
	// Arguments holds the facts in the message that a program may need.
	Arguments map[string]string `json:"arguments,omitempty"`
	// Message says it in words. Programs should go by Code, since words may change.
	Message string `json:"message"`
	// Next is the first action that Advice names, or nil.
	Next *Action `json:"next,omitzero"`
	// Advice says what to do about it.
	Advice Advice `json:"-"`
}

// New returns a notice whose message is formatted as by [fmt.Sprintf].
func New(code Code, subject, format string, args ...any) Notice {
	return Notice{Code: code, Subject: subject, Message: fmt.Sprintf(format, args...)}
}

// Advise returns the notice with advice, as [Advice] describes.
func (n Notice) Advise(format string, args ...any) Notice {
	n.Advice = Advice{Format: format, Args: args}
	n.Next = n.Advice.Action()
	return n
}

// Spell returns the message followed by its advice.
func (n Notice) Spell(s Speller) string { return n.Advice.follow(escape(s, n.Message), s) }
