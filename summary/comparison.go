package summary

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// Comparison is B against A on several measures.
type Comparison struct {
	A Side `json:"a"`
	B Side `json:"b"`
	// Verdict is WORSE if any deciding measure is, else BETTER if any is.
	Verdict stats.Verdict `json:"verdict"`
	// Cases counts the cases that both runs have.
	Cases int `json:"cases"`
	// Changed counts those whose tags or other columns were edited between the runs.
	Changed  int               `json:"changed_cases"`
	Criteria []estimate.Result `json:"criteria"`
	Metrics  []estimate.Result `json:"metrics"`
	// Changes says how B differs from A, if they are runs of one arm.
	Changes []Change `json:"changes,omitempty"`
	// Flipped has some of the cases that flipped, if they were asked for.
	Flipped *Inspection `json:"flipped"`
}

// Results lists the criteria and then the metrics.
func (c *Comparison) Results() []estimate.Result { return slices.Concat(c.Criteria, c.Metrics) }

// Check returns an error if a run is incomplete or nothing could be compared.
func (c *Comparison) Check() error {
	if err := cmp.Or(c.A.Check(), c.B.Check()); err != nil {
		return err
	}
	if !slices.ContainsFunc(c.Results(), func(r estimate.Result) bool { return r.Decides && r.Difference.Defined() }) {
		return notice.Errorf(notice.Incomplete, "nothing could be compared: no case has a verdict, a value or enough labels in both %s and %s", c.A.Name, c.B.Name)
	}
	return nil
}

// Side is one of the runs in a comparison.
type Side struct {
	// Name is what to call it, in a sentence and in a command.
	Name       string `json:"name"`
	Arm        string `json:"arm"`
	Run        string `json:"run"`
	Evaluation string `json:"evaluation"`
	Cases      int    `json:"cases"`
	Complete   bool   `json:"complete"`
	// Note is what the run was said to try.
	Note string `json:"note,omitempty"`
	// StoppedEarly is true if a sequential comparison ended the run.
	StoppedEarly bool `json:"stopped_early,omitzero"`
	// Redone counts what stands in for results that were made again on request.
	Redone evidence.Redone `json:"redone,omitzero"`
	// ReusedCalls counts the application's model calls that were answered from recordings.
	ReusedCalls evidence.ReusedCalls `json:"reused_calls,omitzero"`
}

// Check returns an error if the run is incomplete, since the cases that it lacks
// may be its hard ones.
func (s Side) Check() error {
	if s.Complete {
		return nil
	}
	return notice.Errorf(notice.Incomplete, "run %s of %q is incomplete, so this is no verdict", s.Run, s.Arm).
		Advise("%s says why, and how to finish it", notice.Report.With(notice.Arm, s.Run))
}
