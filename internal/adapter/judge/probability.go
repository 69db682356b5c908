package judge

import (
	"math"
	"strings"

	"github.com/assay-eval/assay/internal/model"
)

// passProbability reads the probability of PASS from the token that starts the
// verdict, and not from an earlier copy of the word. It is nil if the reply
// does not show one.
func passProbability(reply model.Reply, said statement) *float64 {
	token, ok := reply.TokenAt(said.offset)
	if !ok {
		return nil
	}
	mass := map[string]float64{said.word: math.Exp(token.Logprob)}
	for _, alternative := range token.Alternatives() {
		if alternative.Text != token.Text {
			mass[wordStartedBy(alternative.Text)] += math.Exp(alternative.Logprob)
		}
	}
	other := "PASS"
	if said.word == other {
		other = "FAIL"
	}
	if mass[said.word] == 0 && mass[other] == 0 {
		return nil
	}
	if mass[other] == 0 { // not among the top tokens: it gets all that is unaccounted for
		mass[other] = max(0, 1-mass[said.word]-mass["UNKNOWN"]-mass[""])
	}
	if p := mass["PASS"] / (mass["PASS"] + mass["FAIL"]); isProbability(p) {
		return &p
	}
	return nil
}

// wordStartedBy returns the verdict that a token would begin, or "".
func wordStartedBy(token string) string {
	letters := strings.ToUpper(strings.Trim(token, " \t\r\n\"':*_`.,}"))
	for _, word := range verdictWords {
		if letters != "" && strings.HasPrefix(word, letters) {
			return word
		}
	}
	return ""
}
