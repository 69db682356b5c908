package judge

import (
	"errors"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// errEmptyReply is an error and never a verdict, as providers send such replies while they are out of order.
var errEmptyReply = errors.New("the judge's reply is empty")

// Unreadable reports whether a judge was asked and gave a reply that is no verdict.
// A judge that answered UNKNOWN gave a readable one.
func Unreadable(verdict evidence.Verdict) bool {
	notWhole := IsCut(verdict) || strings.HasPrefix(verdict.Reason, refused)
	return verdict.Outcome == evidence.Unknown && (verdict.Raw != "" || notWhole)
}

// WasEmpty reports whether a stored verdict is what the first release made of an empty reply.
func WasEmpty(verdict evidence.Verdict) bool {
	if verdict.Outcome != evidence.Unknown || IsCut(verdict) || strings.HasPrefix(verdict.Reason, refused) {
		return false
	}
	return verdict.Reason == errEmptyReply.Error() || verdict.Raw != "" && strings.TrimSpace(verdict.Raw) == ""
}
