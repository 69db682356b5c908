package evidence

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Criterion is a yes/no question about a trace. PASS always means good.
type Criterion struct {
	Name     string `json:"name"`
	Question string `json:"question,omitempty"`
	Guidance string `json:"guidance,omitempty"`
}

// ID identifies this version of the criterion. It leaves out the judge, so
// labels outlive a change of judge but not a change of question.
func (c Criterion) ID() ID { return Hash("criterion", c) }

// Outcome answers a criterion. The zero Outcome is invalid, so that a missing
// answer can never be read as one. The numbers are stored and must not change.
type Outcome uint8

// The outcomes.
const (
	Pass Outcome = iota + 1
	Fail
	// Unknown means that the judge or labeller could not say.
	Unknown
	// NotApplicable means that the criterion does not concern the item.
	NotApplicable
)

var outcomeNames = [...]string{Pass: "PASS", Fail: "FAIL", Unknown: "UNKNOWN", NotApplicable: "NOT_APPLICABLE"}

// PassIf returns Pass or Fail.
func PassIf(good bool) Outcome {
	if good {
		return Pass
	}
	return Fail
}

// Valid reports whether o is one of the four outcomes.
func (o Outcome) Valid() bool { return o >= Pass && o <= NotApplicable }

// Decided reports whether o is Pass or Fail.
func (o Outcome) Decided() bool { return o == Pass || o == Fail }

// String returns the outcome in capitals, or "" if it is invalid.
func (o Outcome) String() string {
	if !o.Valid() {
		return ""
	}
	return outcomeNames[o]
}

// ParseOutcome reads a verdict or label cell in any letter case: pass/fail,
// true/false, yes/no, 1/0, 1.0/0.0 or unknown. An empty cell gives the zero
// Outcome.
func ParseOutcome(cell string) (Outcome, error) {
	word := strings.ToLower(strings.TrimSpace(norm.NFKC.String(cell)))
	if len(word) > len("y.") {
		word = strings.TrimSuffix(word, ".")
	}
	switch word {
	case "":
		return 0, nil
	case "pass", "p", "true", "yes", "y", "1", "1.0":
		return Pass, nil
	case "fail", "f", "false", "no", "n", "0", "0.0":
		return Fail, nil
	case "unknown", "u":
		return Unknown, nil
	case "not_applicable":
		return NotApplicable, nil
	}
	return 0, fmt.Errorf("%q is not a verdict: write pass/fail, true/false, yes/no, 1/0 or unknown", cell)
}

// MarshalText implements [encoding.TextMarshaler].
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (o *Outcome) UnmarshalText(text []byte) (err error) {
	*o, err = ParseOutcome(string(text))
	return err
}

// Verdict is a judge's answer on one trace and criterion.
type Verdict struct {
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"`
	// Probability is the judge's probability of PASS, if it gave one.
	Probability *float64 `json:"probability,omitempty"`
	// Step is the position of the step that the reason is about, or 0.
	Step int `json:"step,omitzero"`
	// Violation is set where the application failed, and a check had found fault
	// with what it did before. Any other FAIL there says only that it failed.
	Violation bool `json:"violation,omitzero"`
	// Read is the activity that a function looked at to reach the verdict.
	Read Activity `json:"read,omitzero"`
	// Raw keeps a reply that could not be read.
	Raw string `json:"raw,omitempty"`
}

// Judge answers a criterion from a view of the evidence. It must be safe for
// concurrent use.
type Judge interface {
	// Needs says what the View must hold. The judge sees nothing else, its
	// verdicts are cached by that View, and without what it requires the verdict
	// is UNKNOWN and no call is spent.
	Needs() Fields
	// Judge returns an error only if no answer was had, as in an outage. An
	// error is never a verdict: the unit is planned again by the next run.
	Judge(context.Context, Criterion, View) (Verdict, error)
}

// Metric computes a number for a trace. It must be safe for concurrent use.
type Metric interface {
	// Needs says what the View must hold. Without what it requires there is no value.
	Needs() Fields
	// Measure returns false if the trace has no value, which is never a zero.
	Measure(context.Context, View) (float64, bool, error)
}

// VerdictKey identifies a judgment in the cache. It leaves out run and repeat,
// so equal outputs are judged once.
func VerdictKey(criterion, judge ID, view View) ID {
	return Hash("verdict", struct {
		Criterion ID   `json:"criterion"`
		Judge     ID   `json:"judge"`
		View      View `json:"view"`
	}{criterion, judge, view})
}
