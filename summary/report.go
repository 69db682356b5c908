package summary

import (
	"slices"
	"time"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// Report is the estimates of some runs.
type Report struct {
	Runs []RunReport `json:"runs"`
}

// Check returns an error if a run is incomplete or no case of it ran.
func (r Report) Check() error {
	for _, run := range r.Runs {
		if !run.Complete {
			return run.incomplete()
		}
		if run.Traces == 0 && run.Period != nil {
			return notice.Errorf(notice.Incomplete, "no trace of %q started in that period", run.Arm).
				Advise("see which days it has with %s", notice.Report.On(run.ID).With(notice.By, "day"))
		}
		if run.Traces == 0 {
			return notice.Errorf(notice.Incomplete, "run %s of %q has no case to report on", run.ID, run.Arm).
				Advise("check the dataset, and any %s or %s", notice.Split, notice.Tag)
		}
	}
	return nil
}

func (r *RunReport) incomplete() error {
	err := notice.Errorf(notice.Incomplete, "run %s of %q is incomplete", r.ID, r.Arm)
	if r.Action == nil {
		return err
	}
	if r.Errors == 0 {
		return err.Advise("finish it with %s", *r.Action)
	}
	return err.Advise("deal with its errors, then finish it with %s", *r.Action)
}

// RunReport is the estimates of one run.
type RunReport struct {
	ID      string `json:"id"`
	Arm     string `json:"arm"`
	Dataset string `json:"dataset"`
	// LabelSet is set if its answers took the place of the dataset's references.
	LabelSet   *evidence.LabelSet `json:"label_set,omitzero"`
	Evaluation string             `json:"evaluation"`
	// Split, Sample and Tags say which part of the dataset is reported on.
	Split       evidence.Split `json:"split,omitempty"`
	Sample      int            `json:"sample,omitzero"`
	Tags        []string       `json:"tags,omitempty"`
	Created     time.Time      `json:"created"`
	Fingerprint evidence.ID    `json:"fingerprint"`
	Recorded    bool           `json:"recorded"`
	// Dated is true if the run's rows say when they started. Period is set if only some of that time is reported on.
	Dated  bool    `json:"dated,omitzero"`
	Period *Period `json:"period,omitzero"`

	Cases    int `json:"cases"`
	Clusters int `json:"clusters"`
	// Traces counts the executions that have run.
	Traces int `json:"traces"`
	// Errors counts the executions that an error left without a trace, a verdict
	// or a metric, and NotRun those that lack one because the run stopped first.
	Errors   int  `json:"errors"`
	NotRun   int  `json:"not_run"`
	Complete bool `json:"complete"`
	// Action finishes an incomplete run, and Resume holds the arguments of its command.
	Action *notice.Action `json:"action,omitzero"`
	Resume []string       `json:"resume,omitempty"`
	// ErrorMessages holds the commonest causes of the whole run's errors.
	ErrorMessages []ErrorMessage `json:"error_messages"`
	// ApplicationFailures counts the traces that crashed, timed out or refused.
	ApplicationFailures int                              `json:"application_failures"`
	Statuses            map[evidence.ExecutionStatus]int `json:"statuses"`
	IncompleteCaptures  int                              `json:"incomplete_captures"`
	// Leaks is set if the application sent out a secret.
	Leaks *Leaks `json:"leaked_secrets,omitzero"`
	// Truncated counts the traces in which an output limit cut the model's reply short.
	Truncated int `json:"truncated"`
	// Reviews say how many traces were judgeable, and of those how many correct.
	Reviews []ReviewSummary `json:"reviews"`

	// SpentUSD and Usage are what the run itself paid, to targets and judges.
	SpentUSD float64        `json:"spent_usd"`
	Usage    evidence.Usage `json:"usage"`
	// Spending says where that went. It is nil if nothing was spent or saved, and in a
	// report on part of a run.
	Spending *Spending `json:"spending,omitzero"`
	// Reused counts the executions that were stored before the run began.
	Reused int `json:"reused"`
	// Redone counts what stands in for results that were made again on request.
	Redone evidence.Redone `json:"redone,omitzero"`
	// ReusedCalls counts the application's model calls that were answered from recordings.
	ReusedCalls evidence.ReusedCalls `json:"reused_calls,omitzero"`
	// Notices say what else to know of the run, and Notes has each of them in words.
	Notices []notice.Notice `json:"notices,omitempty"`
	Notes   []string        `json:"notes"`

	Criteria []CriterionReport `json:"criteria"`
	// Metrics leaves out the built-in metrics for which no trace has a value.
	Metrics []MetricReport `json:"metrics"`
	// Breakdown is set if one was asked for.
	Breakdown *Breakdown `json:"breakdown,omitzero"`
}

// Criterion returns the report on the criterion with that name, or nil.
func (r *RunReport) Criterion(name string) *CriterionReport {
	if i := slices.IndexFunc(r.Criteria, func(c CriterionReport) bool { return c.Criterion == name }); i >= 0 {
		return &r.Criteria[i]
	}
	return nil
}

// Metric returns the report on the metric with that name, or nil.
func (r *RunReport) Metric(name string) *MetricReport {
	if i := slices.IndexFunc(r.Metrics, func(m MetricReport) bool { return m.Metric == name }); i >= 0 {
		return &r.Metrics[i]
	}
	return nil
}

// CriterionReport is the estimates of one criterion in one run.
type CriterionReport struct {
	Criterion string `json:"criterion"`
	Question  string `json:"question,omitempty"`
	Version   int    `json:"version,omitzero"`
	Judge     string `json:"judge"`
	// Instrument is equal for runs that were asked the same of the same judge.
	Instrument evidence.ID `json:"instrument"`
	estimate.Rate
	// Verdicts is empty without a judge, but for failures of the application.
	Verdicts      stats.Counts `json:"verdicts"`
	NotApplicable int          `json:"not_applicable"`
	// Truncated counts the verdicts that are UNKNOWN because an output limit cut the judge short.
	Truncated int `json:"truncated"`
	// Unjudged counts the FAILs that say only that the application failed.
	Unjudged int `json:"unjudged,omitzero"`
	// UnknownReason is the commonest reason for an UNKNOWN, if there is any.
	UnknownReason *Reason `json:"unknown_reason,omitzero"`
	// WithProbability counts the verdicts that came with one.
	WithProbability int `json:"with_probability"`
	// JudgeCostUSD is the cost of the verdicts, whichever run paid.
	JudgeCostUSD float64 `json:"judge_cost_usd"`
	// PassK holds pass^1, pass^2 and so on, as judged. It is empty without repeats.
	PassK []stats.Estimate `json:"pass_k"`
	// Unstable counts the cases that both passed and failed among their repeats,
	// and UnstableTraces all the repeats of those cases.
	Unstable       int     `json:"unstable_cases"`
	UnstableTraces int     `json:"unstable_traces"`
	Slices         []Slice `json:"slices"`
	// Classes is set if the criterion checks a classification.
	Classes []Class `json:"classes,omitempty"`
}

// Derived reports whether the criterion is "all", which combines the others.
func (c *CriterionReport) Derived() bool { return c.Criterion == evidence.All }

// Slice is a criterion's rate among the items with one tag. It is corrected by
// enough labels of its own, or else by what the whole run has or borrows.
type Slice struct {
	Tag       string          `json:"tag"`
	Cases     int             `json:"cases"`
	Judged    stats.Estimate  `json:"judged"`
	Corrected *stats.Estimate `json:"corrected"`
	// UnknownRange and Basis are as in [estimate.Rate].
	UnknownRange *stats.Estimate `json:"unknown_range,omitzero"`
	Basis        estimate.Basis  `json:"basis"`
}

// Best is as [estimate.Rate.Best].
func (s Slice) Best() stats.Estimate {
	rate := estimate.Rate{Judged: s.Judged, Corrected: s.Corrected, UnknownRange: s.UnknownRange}
	return rate.Best()
}

// AsJudged is as [estimate.Rate.AsJudged].
func (s Slice) AsJudged() stats.Estimate {
	rate := estimate.Rate{Judged: s.Judged, UnknownRange: s.UnknownRange}
	return rate.AsJudged()
}

// MetricReport summarises one metric of one run.
type MetricReport struct {
	Metric        string         `json:"metric"`
	Unit          estimate.Unit  `json:"unit,omitempty"`
	LowerIsBetter bool           `json:"lower_is_better"`
	Mean          stats.Estimate `json:"mean"`
	P50           stats.Estimate `json:"p50"`
	P95           stats.Estimate `json:"p95"`
	// Missing counts the traces that have no value, and are in no estimate.
	Missing int `json:"missing"`
	// MissingReason is the commonest reason for that, if any is known.
	MissingReason *Reason `json:"missing_reason,omitzero"`
}

// Reason is why some rows have no verdict or no value.
type Reason struct {
	Text  string `json:"text"`
	Count int    `json:"count"`
}

// Leaks says how often the application sent out a secret, which was then scrubbed.
type Leaks struct {
	// Traces counts those with a secret in an answer or in a tool call.
	Traces int `json:"traces"`
	// Secrets are the placeholders that the first of them hold, such as ${API_KEY}.
	Secrets []string `json:"secrets"`
}

// ReviewSummary counts a run's executions by what one kind of reviewer found,
// against one version of a basis. Several reviewers decide by majority.
type ReviewSummary struct {
	Basis   string          `json:"basis"`
	BasisID evidence.ID     `json:"basis_id"`
	Source  evidence.Source `json:"source"`
	// Reviewed is the sum of the next four.
	Reviewed     int `json:"reviewed"`
	Pass         int `json:"pass"`
	Fail         int `json:"fail"`
	NotJudgeable int `json:"not_judgeable"`
	// Disputed counts the executions on which the reviewers are tied.
	Disputed   int `json:"disputed"`
	Unreviewed int `json:"unreviewed"`
	// NotJudgeableShare is of those reviewed.
	NotJudgeableShare float64 `json:"not_judgeable_share"`
	// ContractGaps counts those not judgeable although their capture is complete:
	// the capture contract asks for too little.
	ContractGaps int `json:"contract_gaps"`
	// PassRate is among the judgeable. It is nil unless every execution was
	// reviewed, since those chosen for review are no random sample.
	PassRate *stats.Estimate `json:"pass_rate"`
}

// ErrorMessage is one cause of errors.
type ErrorMessage struct {
	// Stage is the criterion or metric, or empty for the application.
	Stage   string `json:"stage"`
	Message string `json:"message"`
	Count   int    `json:"count"`
}

// WithoutText returns a copy of the report without the reasons, classes and error messages,
// which may quote a case or an answer.
func (r RunReport) WithoutText() RunReport {
	r.Criteria, r.Metrics, r.ErrorMessages = slices.Clone(r.Criteria), slices.Clone(r.Metrics), nil
	for i := range r.Criteria {
		r.Criteria[i].UnknownReason, r.Criteria[i].Classes = nil, nil
	}
	for i := range r.Metrics {
		r.Metrics[i].MissingReason = nil
	}
	return r
}
