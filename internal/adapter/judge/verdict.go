package judge

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/prose"
)

func pass() evidence.Verdict { return evidence.Verdict{Outcome: evidence.Pass} }

func fail(format string, args ...any) evidence.Verdict {
	return evidence.Verdict{Outcome: evidence.Fail, Reason: fmt.Sprintf(format, args...)}
}

// failAt is a failure at a step, which is counted from 1.
func failAt(step int, format string, args ...any) evidence.Verdict {
	return evidence.Verdict{Outcome: evidence.Fail, Step: step, Reason: "step " + strconv.Itoa(step) + " " + fmt.Sprintf(format, args...)}
}

func unknown(format string, args ...any) evidence.Verdict {
	return evidence.Verdict{Outcome: evidence.Unknown, Reason: fmt.Sprintf(format, args...)}
}

// isProbability is false for NaN too.
func isProbability(p float64) bool { return p >= 0 && p <= 1 }

// brief cuts text to a length that suits a reason or a name.
func brief(text string) string { return prose.Clip(text, 80) }

func quote(text string) string { return strconv.Quote(brief(text)) }

// show writes a value for a reason: text in quotes, the rest as JSON.
func show(value evidence.Value) string {
	if value.IsText() {
		return quote(value.String())
	}
	return brief(string(value.JSON()))
}

// showChoices writes values of which any would have done.
func showChoices(values []evidence.Value) string {
	const most = 3
	var shown []string
	for _, value := range values[:min(len(values), most)] {
		shown = append(shown, show(value))
	}
	if len(values) > most {
		shown = append(shown, fmt.Sprintf("%d more", len(values)-most))
	}
	return strings.Join(shown, " or ")
}
