package summary

import (
	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// Focus says which cases to inspect.
type Focus string

// The kinds of case. Won and Lost are those of the last arm against the first.
const (
	Differing Focus = "differing"
	Won       Focus = "won"
	Lost      Focus = "lost"
	// Unstable cases both passed and failed among one arm's repeats.
	Unstable Focus = "unstable"
)

// Inspection is a page of the cases on which arms, or repeats, differ. The worst
// losses of the last arm against the first come first.
type Inspection struct {
	estimate.Subject
	Focus Focus  `json:"focus"`
	Arms  []Side `json:"arms"`
	// Compared counts the cases looked at, and Matching those chosen, on all pages.
	Compared int `json:"compared"`
	Matching int `json:"matching"`
	// Pairs counts the last arm's wins and losses against the first.
	stats.Pairs
	Offset int        `json:"offset"`
	Cases  []Contrast `json:"cases"`
}

// Contrast is one case as several arms answered it.
type Contrast struct {
	Name      string         `json:"name"`
	Input     evidence.Value `json:"input"`
	Reference evidence.Value `json:"reference,omitzero"`
	// Answers has one for each arm. An arm whose repeats differ has two: a pass and a fail.
	Answers []Answer `json:"answers"`
}

// Answer is an execution that stands for what an arm did on a case.
type Answer struct {
	Arm string `json:"arm"`
	// Value is the arm's mean over Of values.
	Value float64 `json:"value"`
	Of    int     `json:"of"`
	// Outcome is this execution's on a criterion, and Reason the judge's.
	Outcome evidence.Outcome `json:"outcome,omitzero"`
	Reason  string           `json:"reason,omitempty"`
	// Output is nil where the text is not stored, as in a baseline's file.
	Output *string     `json:"output"`
	Trace  evidence.ID `json:"trace_id,omitzero"`
}
