package evidence

import (
	"maps"
	"strings"
)

// Manifest records what a run was, well enough to repeat it.
type Manifest struct {
	Arm        string `json:"arm"`
	Evaluation string `json:"evaluation"`
	Dataset    string `json:"dataset"`
	Kind       Kind   `json:"kind"`
	// DatasetDigest covers the whole dataset, whatever Split and Sample chose.
	DatasetDigest ID    `json:"dataset_digest"`
	Split         Split `json:"split,omitempty"`
	// Sample is the number of cases drawn, or 0 for all of them.
	Sample  int   `json:"sample,omitzero"`
	Seed    int64 `json:"seed"`
	Repeats int   `json:"repeats"`
	// StoppedEarly is true if a sequential comparison ended the run. Sample then
	// counts the cases of the clusters that it used.
	StoppedEarly bool `json:"stopped_early,omitzero"`
	// Spared counts the cases that it then left out.
	Spared int `json:"spared,omitzero"`

	Behaviour ID `json:"behaviour"`
	// Versioned is false if assay cannot tell when the application changes.
	Versioned bool `json:"versioned"`
	// Recorded is true if the outputs were imported and not produced.
	Recorded bool `json:"recorded,omitzero"`
	// ArmGiven is true if a program gave the arm, so that the project's files need not have it.
	ArmGiven bool `json:"arm_given,omitzero"`
	// Target describes the application, with no secret expanded.
	Target TargetSheet `json:"target"`
	// Options holds the arm's options, tools and request body, as written. It is nil if they were not recorded.
	Options map[string]Value `json:"options,omitzero"`
	// Interpreter is the one that a Python or JavaScript function names, or "default".
	Interpreter string `json:"interpreter,omitempty"`
	// TimeoutMS is the longest that one answer could take, if running into that is a result.
	TimeoutMS int64 `json:"timeout_ms,omitzero"`
	// Code is what the functions of the application and its environment loaded.
	Code []LoadedCode `json:"code,omitempty"`
	// Files has the digests of the function's own file and of the arm's sources, by their paths
	// from the project folder. It is nil if there are too many to list.
	Files map[string]ID `json:"files,omitempty"`
	// Prompts has the text of the application's files that are named like prompts, with secrets scrubbed.
	Prompts map[string]string `json:"prompts,omitempty"`
	// Redone is what was made again on request.
	Redone Redone `json:"redone,omitzero"`
	// ReusedCalls counts the application's model calls that were answered from recordings.
	ReusedCalls ReusedCalls `json:"reused_calls,omitzero"`
	// AskingAgain is set if the run was to ask the application's model calls again.
	AskingAgain AskingAgain `json:"asking_again,omitzero"`
	// Reports is what the arm declares that its application always reports.
	Reports Activity `json:"reports,omitzero"`

	Criteria []GradedCriterion `json:"criteria"`
	Metrics  []GradedMetric    `json:"metrics,omitempty"`
	// Estimator is auto, ppi or rogan_gladen.
	Estimator string `json:"estimator"`

	// LabelSet is set if its answers took the place of the dataset's references.
	LabelSet *LabelSet `json:"label_set,omitzero"`

	Goal   string `json:"goal,omitempty"`
	Format string `json:"format,omitempty"`
	Round  string `json:"round,omitempty"`

	// Rules is the [Rules] under which the run was judged.
	Rules int `json:"rules,omitzero"`

	AssayVersion string `json:"assay_version"`
	GitSHA       string `json:"git_sha,omitempty"`
	// Uncommitted is true if the project's files differed from that commit.
	Uncommitted bool `json:"uncommitted,omitzero"`
	// Note is what the user said the run was to try. It is one line, and no ID covers it.
	Note string `json:"note,omitempty"`
}

// ApplicationFiles returns the digest of each file that the application is known to depend on.
func (m Manifest) ApplicationFiles() map[string]ID {
	files := map[string]ID{}
	for _, code := range m.Code {
		maps.Copy(files, code.Files)
	}
	maps.Copy(files, m.Files)
	return files
}

// Rules counts the changes to what a verdict or a metric makes of the same
// evidence. Results from under earlier rules are computed again.
const Rules = 1

// Reported returns the kinds of activity that were seen in every execution,
// whatever each says: what the arm declares, or all that a model does.
func (m Manifest) Reported() Activity {
	if m.Target.Adapter == "model" {
		return AllActivity()
	}
	return m.Reports
}

// LabelSet names right answers for a dataset from one source.
type LabelSet struct {
	Name   string `json:"name"`
	Source Source `json:"source"`
	// Author is the arm whose outputs the answers are, and AuthorBehaviour what it was then.
	Author          string `json:"author,omitempty"`
	AuthorBehaviour ID     `json:"author_behaviour,omitzero"`
	// Digest covers the answers.
	Digest ID `json:"digest"`
}

// TargetSheet is what production must match to run what was measured.
type TargetSheet struct {
	// Adapter is the kind of target, such as model, http or python.
	Adapter string `json:"adapter"`
	// Address is the URL, function, command or file that the adapter uses.
	Address string `json:"address,omitempty"`
	// Version is the declared version, or the digest of the declared sources.
	Version string `json:"version,omitempty"`
	// ModelRecord names the project's record of Model.
	ModelRecord string `json:"model_record,omitempty"`
	Model       string `json:"model,omitempty"`
	// Settings are the parameters that were sent.
	Settings map[string]Value `json:"settings,omitempty"`
	Prompt   string           `json:"prompt,omitempty"`
}

// GradedCriterion is a criterion with the judge that answered it in a run.
type GradedCriterion struct {
	Criterion Criterion `json:"criterion"`
	// Version counts the edits of the criterion that this store has seen.
	Version int    `json:"version"`
	When    string `json:"when,omitempty"`
	// Judge is empty if only labels answer the criterion.
	Judge   string `json:"judge,omitempty"`
	JudgeID ID     `json:"judge_id,omitzero"`
	// QuestionFirstID is the ID that the judge would have if the project's prompts put the
	// question first. It is zero if that makes no difference.
	QuestionFirstID ID `json:"question_first_id,omitzero"`
	// Authored identifies the judge's own text or code, apart from its model. It is
	// zero for a built-in prompt.
	Authored ID `json:"authored,omitzero"`
	// Opaque is true if the judge can be edited without a change of either ID.
	Opaque bool `json:"opaque,omitzero"`
	// Examples holds the label keys that the judge was shown in its prompt.
	Examples []ID `json:"examples,omitempty"`
	// Exact is true for a check, which needs no labels.
	Exact bool `json:"exact,omitzero"`
	// AsksAbout is the activity that the judge or When may need to have been seen.
	AsksAbout Activity `json:"asks_about,omitzero"`
	// Code is what the judge's functions loaded.
	Code []LoadedCode `json:"code,omitempty"`
	// Generation counts the times that this store had the criterion judged again.
	Generation int `json:"generation,omitzero"`
	// Grading is the key under which the results are stored.
	Grading ID `json:"grading"`
	// Labels is set if the recorded rows carry labels for the criterion.
	Labels *LabelColumn `json:"labels,omitempty"`
}

// LabelColumn describes the labels that came with a recorded arm.
type LabelColumn struct {
	// Labeller is the column or expression, under which the labels are stored.
	Labeller string   `json:"labeller"`
	Source   Source   `json:"source"`
	Sampling Sampling `json:"sampling"`
	// Grading is the key under which each row's own label is stored.
	Grading ID `json:"grading"`
}

// GradedMetric is a metric that a run computed.
type GradedMetric struct {
	Name     string `json:"name"`
	MetricID ID     `json:"metric_id"`
	// LowerIsBetter turns the direction of comparisons round.
	LowerIsBetter bool `json:"lower_is_better,omitzero"`
	// AsksAbout is the activity without sight of which there is no value.
	AsksAbout Activity `json:"asks_about,omitzero"`
	// Code is what the metric's function loaded.
	Code []LoadedCode `json:"code,omitempty"`
	// Grading is the key under which the values are stored.
	Grading ID `json:"grading"`
}

// The built-in criteria.
const (
	// Expectations passes when an item's own checks and rubrics do.
	Expectations = "expectations"
	// All passes when every applicable criterion does.
	All = "all"
)

// Instrument identifies how the run was measured: its criteria, judges and
// metrics, in any order.
func (m Manifest) Instrument() ID {
	type graded struct {
		Criterion ID     `json:"criterion,omitzero"`
		By        ID     `json:"by,omitzero"`
		When      string `json:"when,omitempty"`
	}
	parts := make(map[string]graded, len(m.Criteria)+len(m.Metrics))
	for _, c := range m.Criteria {
		parts["criterion "+c.Criterion.Name] = graded{c.Criterion.ID(), c.JudgeID, c.When}
	}
	for _, metric := range m.Metrics {
		parts["metric "+metric.Name] = graded{By: metric.MetricID}
	}
	return Hash("instrument", parts)
}

// RegressionPrefix starts the name of a regression dataset's evaluation. No
// name that a project declares can have it.
const RegressionPrefix = "regression/"

// IsRegression reports whether the run's cases were chosen for having failed.
// Such a run stands for no arm, and enters no estimate of another.
func (m Manifest) IsRegression() bool { return strings.HasPrefix(m.Evaluation, RegressionPrefix) }

// Fingerprint identifies what was measured, on what, and how. It leaves out
// goal, format, round, prices and host.
func (m Manifest) Fingerprint() ID {
	return Hash("fingerprint", struct {
		Behaviour  ID       `json:"behaviour"`
		Dataset    ID       `json:"dataset"`
		Instrument ID       `json:"instrument"`
		Reports    Activity `json:"reports,omitzero"`
	}{m.Behaviour, m.DatasetDigest, m.Instrument(), m.Reports})
}

// SavedByStopping estimates what a run that stopped early would have cost beyond what it spent.
func (m Manifest) SavedByStopping(spent Microunits) Microunits {
	if !m.StoppedEarly || m.Sample == 0 {
		return 0
	}
	return spent * Microunits(m.Spared) / Microunits(m.Sample)
}
