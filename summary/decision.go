package summary

import (
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/notice"
)

// Decision is a gate's answer, with what explains it. Only its Report is hashed.
type Decision struct {
	Decision       gate.Decision `json:"decision"`
	SevereFailures []string      `json:"severe_failures"`
	// Results are in order of ID.
	Results []Requirement `json:"results"`
	Passed  int           `json:"passed"`
	Failed  int           `json:"failed"`

	ContractID     string      `json:"contract_id"`
	ContractDigest evidence.ID `json:"contract_digest"`
	ReportDigest   evidence.ID `json:"report_digest"`
	Frozen         bool        `json:"frozen"`
	// Arm, Run and Data are empty for observations from a file.
	Arm  string   `json:"arm,omitempty"`
	Run  string   `json:"run,omitempty"`
	Data *Dataset `json:"dataset,omitzero"`
	// Tries counts this store's gates of the contract under any of its versions,
	// and Candidates the different reports among them. Both include this one.
	Tries      int `json:"tries"`
	Candidates int `json:"candidates"`
	// Notices say what to beware of, and Notes has each of them in words.
	Notices []notice.Notice `json:"notices,omitempty"`
	Notes   []string        `json:"notes"`
	// Redone counts what stands in for results that were made again on request.
	Redone evidence.Redone `json:"redone,omitzero"`
	// ReusedCalls counts the application's model calls that were answered from recordings.
	ReusedCalls evidence.ReusedCalls `json:"reused_calls,omitzero"`

	// Report is what is hashed, signed and verified.
	Report *gate.Report `json:"-"`
	// Bundle is nil for observations from a file, and in a decision that was read from the store.
	// Writing it reads the store again, under the gate's context.
	Bundle *gate.Bundle `json:"-"`
}

// Dataset describes the dataset that a decision rests on.
type Dataset struct {
	Name       string `json:"name"`
	Provenance string `json:"provenance,omitempty"`
	Rights     string `json:"rights,omitempty"`
	Purpose    string `json:"purpose,omitempty"`
	Retention  string `json:"retention,omitempty"`
	// TestReads counts this store's reads of its test split.
	TestReads int `json:"test_reads"`
}

// Requirement is one requirement with what was observed.
type Requirement struct {
	gate.Result
	Statement string `json:"statement"`
	Severe    bool   `json:"severe"`
	Metric    string `json:"metric"`
	// Threshold is in words, with any baseline by name.
	Threshold string `json:"threshold"`
	// Comparator is the threshold as data. It is zero in a decision that was read from the store.
	Comparator  gate.Comparator  `json:"-"`
	MinCases    int64            `json:"min_cases"`
	Observation gate.Observation `json:"observation"`
	// Fault is where to look for the cause of a failure, and Why says more.
	Fault Fault  `json:"fault,omitempty"`
	Why   string `json:"why,omitempty"`
	// Action is what would give a failed requirement the evidence that it lacks, or nil.
	Action *notice.Action `json:"action,omitzero"`
	// Against counts the executions that weigh against a failed requirement, in all
	// the slices that fail. Cases has the first few, from the worst slice.
	Against int        `json:"against,omitzero"`
	Cases   []Offender `json:"cases,omitempty"`
	// Slices has every slice that fails a requirement with worst_slice, worst first.
	Slices []FailedSlice `json:"slices,omitempty"`
	// Listing lists all that Against counts. If that is none and the requirement is on a
	// metric, it lists its traces worst first. It is nil if there is nothing to list.
	Listing *notice.Action `json:"listing,omitzero"`
}

// FailedSlice is a slice of the cases that does not meet a requirement.
type FailedSlice struct {
	Outcome gate.Outcome `json:"outcome"`
	// Observation names the slice by its tag.
	Observation gate.Observation `json:"observation"`
	// Against, Cases and Listing are as in [Requirement], within the slice. Only the
	// worst slices have Cases, and that of the cases without a tag has no Listing.
	Against int            `json:"against,omitzero"`
	Cases   []Offender     `json:"cases,omitempty"`
	Listing *notice.Action `json:"listing,omitzero"`
}

// Fault is the part to look at when a requirement fails.
type Fault string

// The parts that can be at fault.
const (
	// Product means that the application did worse than was promised.
	Product Fault = "product"
	// Grader means that the judge could not say, or that labels overrule it.
	Grader Fault = "grader"
	// Fixture means that cases lack what the judge needs, such as a reference.
	Fixture Fault = "fixture"
	// Instrumentation means that something was not captured or not measured.
	Instrumentation Fault = "instrumentation"
	// EvidenceFloor means that there are too few cases or labels to tell.
	EvidenceFloor Fault = "evidence_floor"
)

// Offender is an execution that weighs against a requirement.
type Offender struct {
	Case  evidence.ID `json:"case"`
	Trace evidence.ID `json:"trace"`
	// Row tells apart the rows of a run that have equal traces.
	Row int64 `json:"row,omitzero,string"`
	// Value is FAIL, UNKNOWN or the measurement.
	Value string `json:"value"`
	// Name, Input and Reason are the case's own text, and are not kept.
	Name   string `json:"name,omitempty"`
	Input  string `json:"input,omitempty"`
	Reason string `json:"reason,omitempty"`
}
