package summary

import (
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/notice"
)

// Change is one way in which a run differs from an earlier run of its arm.
type Change struct {
	What Changed `json:"what"`
	// Name is the setting, file, criterion or metric, for the kinds that have several.
	Name string `json:"name,omitempty"`
	// Before or After is empty for what was added or removed, and both for what was not recorded as text.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// OnlyCasesDiffer reports whether there are changes, and all are to the split or the sample. Two
// such runs have the same answers on the cases that they share.
func OnlyCasesDiffer(changes []Change) bool {
	return len(changes) > 0 && !slices.ContainsFunc(changes, func(c Change) bool { return c.What != ChangedCases })
}

// Changed says what kind of thing a [Change] is to.
type Changed string

// Changes to the application.
const (
	ChangedPrompt  Changed = "prompt"
	ChangedModel   Changed = "model"
	ChangedSetting Changed = "setting"
	// ChangedTarget is another function, command, URL or recorded file.
	ChangedTarget  Changed = "target"
	ChangedVersion Changed = "version"
	ChangedCode    Changed = "code"
	// ChangedOutputs is new content in a recorded arm's file.
	ChangedOutputs Changed = "outputs"
	// ChangedConfiguration is a change to the arm of which runs keep only a digest, such as a header.
	ChangedConfiguration Changed = "configuration"
	// ChangedUnseen says that the application is unversioned, and so may have changed in any way.
	ChangedUnseen Changed = "unseen"
	// ChangedAnswers says that an application which had not changed was called again.
	ChangedAnswers Changed = "answers"
)

// Changes to how it was measured.
const (
	ChangedDataset Changed = "dataset"
	// ChangedCases is another split or sample of the dataset.
	ChangedCases     Changed = "cases"
	ChangedCriterion Changed = "criterion"
	ChangedJudge     Changed = "judge"
	ChangedMetric    Changed = "metric"
	// ChangedVerdicts says that a judge which is not known to have changed was asked again.
	ChangedVerdicts Changed = "verdicts"
)

// CriterionRate is a criterion's rate in one run, as its [CriterionReport] has it.
type CriterionRate struct {
	Criterion string `json:"criterion"`
	// Instrument is equal for runs that were asked the same of the same judge.
	Instrument evidence.ID `json:"instrument"`
	estimate.Rate
}

// SincePrevious is how a run that was just made stands against its arm's previous run.
type SincePrevious struct {
	Run string `json:"run"`
	// Previous names the previous run, as in "bot~1". Runs of the same version on another split or sample are passed over.
	Previous string   `json:"previous"`
	Changes  []Change `json:"changes"`
	// Comparison is nil if nothing changed, or if NotCompared says why there is none.
	Comparison  *Comparison `json:"comparison,omitzero"`
	NotCompared string      `json:"not_compared,omitempty"`
	// Action shows the comparison in full, or makes one possible. Where the previous run is the same
	// or is incomplete, it compares with the last complete run that differs, if there is one.
	Action *notice.Action `json:"action,omitzero"`
}

// OnlyCasesAreNew reports whether the application is the same, and no case that both runs have scores
// differently. The comparison then says nothing of why their rates differ.
func (s SincePrevious) OnlyCasesAreNew() bool {
	isOfMore := func(c Change) bool { return c.What != ChangedDataset && c.What != ChangedCases }
	flipped := func(r estimate.Result) bool { return r.Wins+r.Losses > 0 }
	return s.Comparison != nil && !slices.ContainsFunc(s.Changes, isOfMore) && !slices.ContainsFunc(s.Comparison.Criteria, flipped)
}
