package summary

import (
	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/stats"
)

// ImprovementOutcome says how an attempt to improve a judge ended.
type ImprovementOutcome string

// The outcomes. Only Improved claims a gain.
const (
	// Improved means that the labels of the test split show the gain.
	Improved ImprovementOutcome = "improved"
	// NotShown means that they do not, although the proposal did better on the labels that it came from.
	NotShown ImprovementOutcome = "not_shown"
	// NoBetterProposal means that none did better even there.
	NoBetterProposal ImprovementOutcome = "no_better_proposal"
	// NoDisagreements means that the judge agrees with every label that tuning may see.
	NoDisagreements ImprovementOutcome = "no_disagreements"
)

// Improvement is an attempt to write instructions that make a judge agree with more labels.
type Improvement struct {
	Outcome   ImprovementOutcome `json:"outcome"`
	Arm       string             `json:"arm"`
	Run       string             `json:"run"`
	Criterion string             `json:"criterion"`
	Judge     string             `json:"judge"`
	// Earlier names the run, as in bot~1, if it is not its arm's latest.
	Earlier string `json:"earlier,omitzero"`
	// Model names the model that wrote the proposals.
	Model  string `json:"model"`
	Tuning Tuning `json:"tuning"`
	// Instructions are those of the best proposal, and Test is how it did. They are empty
	// and nil unless the outcome is [Improved] or [NotShown].
	Instructions string       `json:"instructions,omitempty"`
	Test         *HeldOutTest `json:"test"`
	// Change is nil unless the outcome is [Improved].
	Change   *JudgeChange `json:"change"`
	Written  bool         `json:"written"`
	SpentUSD float64      `json:"spent_usd"`
}

// Tuning is the work on the labels of the train and dev splits. Its figures flatter the
// proposals, which were written to fit those labels.
type Tuning struct {
	Labels estimate.LabelsUsed `json:"labels"`
	// Disagreements counts those of the present judge, and Before is its agreement.
	Disagreements int         `json:"disagreements"`
	Before        stats.Match `json:"before"`
	// Asked is how many proposals were asked for, and Proposals are the different ones that came.
	Asked     int        `json:"asked"`
	Proposals []Proposal `json:"proposals"`
	// Unusable says, for each reply that held no proposal, why not.
	Unusable []string `json:"unusable,omitempty"`
}

// Proposal is some instructions to add to a judge's, and its agreement with them.
type Proposal struct {
	Instructions string      `json:"instructions"`
	Agreement    stats.Match `json:"agreement"`
	Chosen       bool        `json:"chosen"`
}

// HeldOutTest sets the chosen proposal against the present judge, on labels that tuning never saw.
type HeldOutTest struct {
	Labels estimate.LabelsUsed `json:"labels"`
	Before stats.Match         `json:"before"`
	After  stats.Match         `json:"after"`
	// Gain is the paired difference in agreement. Its Alpha shrinks with each try.
	Gain stats.Comparison `json:"gain"`
	// Mended and Broken count the labels that only the new judge, and only the old, agrees with.
	Mended int `json:"mended"`
	Broken int `json:"broken"`
	// Try is 1 the first time that any of these labels tests a proposal. Repeating a test is no new try.
	Try int `json:"try"`
	// Reused counts the labels that have tested another proposal. They helped to choose
	// this one, so they will not measure the new judge.
	Reused int `json:"reused"`
	// OneSided is true if agreement rose only because the judge leans to the commoner label.
	OneSided bool `json:"one_sided,omitzero"`
	// MoreLabels is roughly how many to add to show a gain of the size seen. It is 0 if
	// the gain is shown, or none was seen.
	MoreLabels int `json:"more_labels,omitzero"`
	// Saving is nil unless the gain is shown.
	Saving *LabelSaving `json:"saving"`
}

// LabelSaving predicts the labels that each judge needs for one width of interval, on a run of this size.
type LabelSaving struct {
	Before int `json:"before"`
	After  int `json:"after"`
	Saved  int `json:"saved"`
}

// JudgeChange is an edit to a judge in the project's file, with what it puts out of date.
type JudgeChange struct {
	// Key is where the judge is written, such as criteria.correct.judge.
	Key string `json:"key"`
	// Config is the YAML of the keys that change.
	Config string `json:"config"`
	// Evaluations are those whose runs are to be judged again.
	Evaluations []string `json:"evaluations"`
	// Criteria are the others that get a new judge, since they were asked in one call with this one.
	Criteria []string `json:"criteria,omitempty"`
	// Baselines hold the old judge's verdicts, and are to be promoted again.
	Baselines []string            `json:"baselines,omitempty"`
	Contracts []DisturbedContract `json:"contracts,omitempty"`
}

// DisturbedContract is a contract that would refuse to gate after an edit to the project.
type DisturbedContract struct {
	ID   string `json:"contract_id"`
	Path string `json:"path"`
	// Frozen is true if it would have drifted, and must be frozen again.
	Frozen bool `json:"frozen"`
	// Pinned is true if it gives its policy as a digest, which may no longer be the evaluation's.
	Pinned bool `json:"pinned"`
	// Baseline is true if it compares with a baseline, which must be promoted again.
	Baseline bool `json:"baseline"`
}
