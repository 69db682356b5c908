package judge

import (
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// How the reasons of stored verdicts begin when a model's reply was not whole.
const (
	truncated        = "the judge's reply was truncated"
	truncatedAtLimit = truncated + " at its output limit, which reasoning counts towards: raise max_tokens or max_completion_tokens in its params"
	refused          = "the judge's model or provider refused: "
)

// IsCut reports whether a verdict is UNKNOWN because an output limit cut the judge's reply short.
func IsCut(verdict evidence.Verdict) bool {
	return verdict.Outcome == evidence.Unknown && strings.Contains(verdict.Reason, truncated)
}

// shapedByOldLimit reports whether a verdict is one that the first release stored
// because of an output limit that it had added itself. Such verdicts have other
// reasons now, so one that was asked for again stands.
func (a asker) shapedByOldLimit(verdict evidence.Verdict) bool {
	switch params := a.request.Params; {
	case verdict.Outcome != evidence.Unknown:
		return false
	case verdict.Reason == truncatedAtLimit:
		return a.model.OldLimit(params) > 0
	default:
		return strings.HasPrefix(verdict.Reason, refused) && a.model.OldRefusal(params, verdict.Raw)
	}
}
