package evidence

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Basis is the statement of product intent that a review applies.
type Basis struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// ID identifies this version of the basis.
func (b Basis) ID() ID { return Hash("basis", b) }

// ReviewVerdict is about a whole execution. It is not an [Outcome], so that it
// can never be taken for a criterion's label.
type ReviewVerdict string

// The verdicts of a review.
const (
	ReviewPass ReviewVerdict = "PASS"
	ReviewFail ReviewVerdict = "FAIL"
	// NotJudgeable is about the evidence, and says nothing of the application.
	NotJudgeable ReviewVerdict = "NOT_JUDGEABLE"
	// ReviewWithdrawn takes back the reviewer's earlier review, and leaves none standing.
	ReviewWithdrawn ReviewVerdict = "WITHDRAWN"
)

// ParseReviewVerdict reads pass, fail or not judgeable, or the first letter of
// one, in any letter case.
func ParseReviewVerdict(text string) (ReviewVerdict, error) {
	switch strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(text)) {
	case "pass", "p":
		return ReviewPass, nil
	case "fail", "f":
		return ReviewFail, nil
	case "notjudgeable", "notjudgable", "n":
		return NotJudgeable, nil
	}
	return "", fmt.Errorf("%q is not a review's verdict: write pass, fail or not-judgeable", text)
}

// Words returns the verdict as people read it.
func (v ReviewVerdict) Words() string { return strings.ReplaceAll(string(v), "_", " ") }

// Review applies a basis to a trace. A later review by the same reviewer, of
// the same trace against the same basis, supersedes it.
type Review struct {
	Case      ID            `json:"case"`
	Trace     ID            `json:"trace"`
	Basis     ID            `json:"basis"`
	BasisName string        `json:"basis_name"`
	Verdict   ReviewVerdict `json:"verdict"`
	// Step is where a FAIL is first observable, counted from 1.
	Step int `json:"step,omitzero"`
	// Note is a FAIL's first observable failure, which is not its cause, or what
	// a trace that is not judgeable lacks. It is empty if the text was deleted or
	// was not saved with the review.
	Note     string    `json:"note,omitempty"`
	Source   Source    `json:"source"`
	Reviewer string    `json:"reviewer"`
	At       time.Time `json:"at"`
}

// ID identifies the review in every store. It leaves out the note, which may be deleted.
func (r Review) ID() ID {
	r.Note, r.At = "", r.At.UTC().Truncate(time.Millisecond)
	return Hash("review", r)
}

// Check reports what keeps the review from being a new one of the trace.
func (r Review) Check(trace Trace) error {
	blank := strings.TrimSpace(r.Note) == ""
	switch {
	case r.Verdict == ReviewFail && (r.Step < 1 || r.Step > len(trace.Steps)):
		return fmt.Errorf("a FAIL needs the step where the failure is first observable, from 1 to %d", len(trace.Steps))
	case r.Verdict == ReviewFail && blank:
		return errors.New("a FAIL needs a note that says what is wrong at that step")
	case r.Verdict == NotJudgeable && blank:
		return errors.New("NOT JUDGEABLE needs a note that says what evidence is missing")
	}
	return r.Validate()
}

// Validate checks all that can be checked without the trace and the note.
func (r Review) Validate() error {
	switch {
	case r.Verdict != ReviewPass && r.Verdict != ReviewFail && r.Verdict != NotJudgeable && r.Verdict != ReviewWithdrawn:
		return errors.New("a review needs a verdict: PASS, FAIL or NOT_JUDGEABLE")
	case r.Source != ByPerson && r.Source != ByModel:
		return errors.New("a review's source is person or model")
	case strings.TrimSpace(r.Reviewer) == "":
		return errors.New("a review needs its reviewer's name")
	case r.Verdict == ReviewFail && r.Step < 1:
		return errors.New("a FAIL needs its step")
	case r.Verdict != ReviewFail && r.Step != 0:
		return errors.New("only a FAIL has a step")
	}
	return nil
}
