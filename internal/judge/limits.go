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
