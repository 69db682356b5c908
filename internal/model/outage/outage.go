// Package outage decides whose failure something is. A rate limit, an overload, a
// bad key or a lost connection says nothing of the application, wherever it shows,
// so it must be neither scored nor reused. Any other failure is behaviour.
//
// There is one entry point for each kind of evidence: [OfProvider] and
// [OfApplication] for a reply, [OfException] for what a function threw, [OfError]
// for a Go error, and [OfMessage] when only the text was kept.
package outage

import (
	"regexp"
	"time"
)

// Kind is a kind of outage. The zero Kind is none.
type Kind int

// The kinds of outage.
const (
	None Kind = iota
	// RateLimit passes with time, or with fewer calls at once.
	RateLimit
	// Unavailable is an overload, or another fault on a provider's side.
	Unavailable
	// NoConnection covers a connection that was never made, was lost or timed out.
	NoConnection
	// Denied is a provider's refusal of one request that blames neither the key nor
	// what the request says, such as one too large for the account's rate limit.
	Denied
	// BadKey is a key that is missing, wrong or not allowed to make the call.
	BadKey
	// NoCredit is a spent balance or daily quota.
	NoCredit
)

func (k Kind) String() string {
	return [...]string{"no outage", "a rate limit", "a service that is overloaded or down", "a connection that failed",
		"a refusal of access", "a key that was refused", "a spent quota or credit"}[k]
}

// Passes reports whether trying again soon may help.
func (k Kind) Passes() bool { return k == RateLimit || k == Unavailable || k == NoConnection }

// StopsRun reports whether every other call would fail too.
func (k Kind) StopsRun() bool { return k == BadKey || k == NoCredit }

// Finding is what a failure turned out to be. The zero Finding is behaviour.
type Finding struct {
	Kind Kind
	// Status is the HTTP status, if one is known.
	Status int
	// Model is true if what failed is known to be a call of a model.
	Model bool
	// Own is true if the project's code raised the failure with no call behind it.
	Own bool
	// PerMinute is true for a rate limit that says it is a quota for each minute.
	PerMinute bool
	// Wait is the time that the server asked for, if it did.
	Wait time.Duration

	// said is the failure's text and address, which may name the tool that failed.
	said clues
}

// Found reports whether the failure is an outage.
func (f Finding) Found() bool { return f.Kind != None }

var serialNumbers = regexp.MustCompile(`(?i)\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(0x)?[0-9a-f]{12,}\b|\breq[_-][\w-]+|` +
	`\b\d{4}-\d\d-\d\d[t ]\d\d:\d\d:[\d.]+|(request|trace|correlation|ray)[ _-]?id\W{1,5}[\w=+/-]+`)

// WithoutIDs takes request IDs, addresses and times out of a message, so that two
// occurrences of one failure compare equal.
func WithoutIDs(message string) string { return serialNumbers.ReplaceAllString(message, "#") }
