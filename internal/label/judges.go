package label

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// JudgeComparison sets judges side by side on one run's labelled traces.
type JudgeComparison struct {
	Arm       string              `json:"arm"`
	Run       string              `json:"run"`
	Criterion string              `json:"criterion"`
	Labels    estimate.LabelsUsed `json:"labels"`
	// TunedOn counts the labels that are left out, as the run's judge may have been tuned on them.
	TunedOn int           `json:"tuned_on,omitzero"`
	Judges  []JudgeResult `json:"judges"`
	// Disagreements are the first of the dev split's DevDisagreements, where some
	// judge differs from the label. Other splits are not shown, so that fixing
	// these leaves them held out.
	Disagreements    []Dispute `json:"disagreements"`
	DevDisagreements int       `json:"dev_disagreements"`
	// SpentUSD is what this comparison paid.
	SpentUSD float64 `json:"spent_usd"`
}

// JudgeResult is how one judge did.
type JudgeResult struct {
	Judge     string          `json:"judge"`
	Agreement stats.Agreement `json:"agreement"`
	// CostUSD and LatencyMS are means for a verdict, and null where none was measured.
	CostUSD   *stats.Estimate `json:"cost_usd"`
	LatencyMS *stats.Estimate `json:"latency_ms"`
	// Calibration is null for a judge that gives no probabilities.
	Calibration *stats.Calibration `json:"calibration"`
}

// Dispute is a labelled trace with each judge's verdict, in order.
type Dispute struct {
	Name     string             `json:"name,omitempty"`
	Trace    string             `json:"trace"`
	Input    evidence.Value     `json:"input"`
	Output   string             `json:"output"`
	Label    evidence.Outcome   `json:"label"`
	Verdicts []evidence.Verdict `json:"verdicts"`
	// LabelNotes has the labels that were given with a note.
	LabelNotes []evidence.Label `json:"label_notes,omitempty"`
}

// Labelled finds the run with the most labels for the criterion, which may be unnamed as in [Column].
func Labelled(ctx context.Context, st *results.Store, runs []store.Run, criterion, purpose string) (best *results.Table, column *results.CriterionColumn, err error) {
	most := 0
	for _, run := range runs {
		t, loadErr := sampling.LoadLabelled(ctx, st, run, purpose)
		if loadErr != nil {
			return nil, nil, loadErr
		}
		if t == nil {
			continue
		}
		var c *results.CriterionColumn
		c, err = Column(t, criterion)
		if err == nil && sampling.CalibrationOf(t, c).Labels > most {
			best, column, most = t, c, sampling.CalibrationOf(t, c).Labels
		}
	}
	if best != nil {
		return best, column, nil
	}
	if err == nil {
		err = notice.Errorf(notice.NeedsLabels, "no drawn labels were found to measure judges against").Advise("start with %s", notice.LabelsDraw)
	}
	return nil, nil, err
}

// CompareJudges has named judges, or all of them, answer for the traces of a
// column's sample. It lists up to so many disagreements.
func (j Judges) CompareJudges(ctx context.Context, t *results.Table, c *results.CriterionColumn, names []string, listed int) (JudgeComparison, error) {
	rows := slices.DeleteFunc(judgeable(t, c), func(row int32) bool { return c.Sample.Labels[row] == 0 })
	result := JudgeComparison{
		Arm: t.Run.Manifest.Arm, Run: t.Run.Name, Criterion: c.Name(),
		Labels: estimate.LabelsUsed{Count: len(rows), Source: c.Sample.Source, Labeller: c.Sample.Labeller},
	}
	result.TunedOn = sampling.JudgeCalibrationOf(t, c).TunedOn
	result.Labels.Count -= result.TunedOn
	if len(names) == 0 {
		names = j.judgeNames()
	}
	if len(names) == 0 {
		return result, notice.Errorf(notice.Refused, "there are no judges to compare: name them under judges: in assay.yaml")
	}
	if err := j.checkNames(names...); err != nil {
		return result, err
	}
	weights := weigh(t, c)
	var all [][]runner.Opinion
	for _, name := range names {
		adapter, opinions, err := j.ask(ctx, name, t, c, rows)
		if err != nil {
			return result, err
		}
		judged := JudgeResult{Judge: name}
		own := adapter.ID == c.JudgeID && adapter.Versioned
		if judged.Agreement, err = agreementOf(t, c, rows, opinions, weights, own); err != nil {
			return result, err
		}
		if judged.Calibration, err = reliabilityOf(t, c, rows, opinions, weights); err != nil {
			return result, err
		}
		judged.CostUSD, judged.LatencyMS = effortOf(opinions)
		result.Judges, all = append(result.Judges, judged), append(all, opinions)
	}
	result.SpentUSD = j.Runner.Progress().Spent.USD()
	for i, row := range rows {
		d := Dispute{Label: c.Sample.Labels[row]}
		for _, opinions := range all {
			d.Verdicts = append(d.Verdicts, opinions[i].Verdict)
		}
		if t.Rows[row].Split != evidence.Dev || !slices.ContainsFunc(d.Verdicts, func(v evidence.Verdict) bool { return v.Outcome != d.Label }) {
			continue
		}
		result.DevDisagreements++
		if result.DevDisagreements > listed {
			continue
		}
		if err := d.describe(ctx, j.Store.Store, t.Rows[row]); err != nil {
			return result, err
		}
		notes, err := sampling.NotedLabels(ctx, j.Store.Store, t, c, row)
		if err != nil {
			return result, err
		}
		d.LabelNotes = notes
		result.Disagreements = append(result.Disagreements, d)
	}
	return result, nil
}

func (d *Dispute) describe(ctx context.Context, st *store.Store, row results.Row) error {
	item, err := st.Item(ctx, row.ItemRow)
	if err != nil {
		return err
	}
	execution, err := st.Execution(ctx, row.ExecutionRow)
	d.Name, d.Input, d.Trace, d.Output = item.Name, item.Case.Input, execution.Trace.ID().Short(), execution.Trace.Output()
	return err
}

// weigh returns how many rows each labelled one stands for: the inverse of the
// share of its stratum that is labelled.
func weigh(t *results.Table, c *results.CriterionColumn) func(row int32) float64 {
	if c.Sample.Uniform || c.Sample.Strata == nil {
		return func(int32) float64 { return 1 }
	}
	inclusion := sampling.InclusionOf(t, c)
	return func(row int32) float64 { return 1 / inclusion.Of(c.Sample, row) }
}

// agreementOf measures as a report does when the judge's verdict on every row is
// known, as it is for the run's own judge.
func agreementOf(t *results.Table, c *results.CriterionColumn, rows []int32, opinions []runner.Opinion, weight func(int32) float64, own bool) (stats.Agreement, error) {
	if own || len(rows) == len(judgeable(t, c)) {
		rejudged := *c
		rejudged.Outcomes, rejudged.Judge = slices.Clone(c.Outcomes), "compared"
		for i, row := range rows {
			rejudged.Outcomes[row] = opinions[i].Outcome
		}
		measured := sampling.JudgeCalibrationOf(t, &rejudged)
		return measured.Agreement()
	}
	var items []stats.Judged
	for i, row := range rows {
		if !c.Sample.MayBeTunedOn(int(row)) {
			items = append(items, stats.Judged{Verdict: StatsOutcome(opinions[i].Outcome), Label: StatsOutcome(c.Sample.Labels[row]), Weight: weight(row)})
		}
	}
	return stats.WeightedAgreement(items), nil
}

// StatsOutcome returns an outcome as the estimators take it.
func StatsOutcome(o evidence.Outcome) stats.Outcome {
	switch o {
	case evidence.Pass:
		return stats.Pass
	case evidence.Fail:
		return stats.Fail
	default:
		return stats.Unknown
	}
}

func reliabilityOf(t *results.Table, c *results.CriterionColumn, rows []int32, opinions []runner.Opinion, weight func(int32) float64) (*stats.Calibration, error) {
	var forecasts []stats.Forecast
	for i, row := range rows {
		if p, label := opinions[i].Probability, c.Sample.Labels[row]; p != nil && label.Decided() && !c.Sample.MayBeTunedOn(int(row)) {
			forecasts = append(forecasts, stats.Forecast{
				Probability: *p, Passed: label == evidence.Pass, Weight: weight(row), Group: strconv.Itoa(int(t.Rows[row].Cluster)),
			})
		}
	}
	if len(forecasts) == 0 {
		return nil, nil
	}
	calibration, err := stats.MeasureCalibration(forecasts, stats.DefaultBins)
	if err != nil {
		return nil, fmt.Errorf("measuring probabilities: %w", err)
	}
	return &calibration, nil
}

func effortOf(opinions []runner.Opinion) (costUSD, latencyMS *stats.Estimate) {
	mean := func(opinions []runner.Opinion, value func(runner.Opinion) float64) *stats.Estimate {
		values := make([]float64, len(opinions))
		for i, opinion := range opinions {
			values[i] = value(opinion)
		}
		if len(values) == 0 || slices.Max(values) == 0 {
			return nil
		}
		return new(estimate.Mean(stats.Singles(values)).Clip(0, math.Inf(1)))
	}
	// A verdict that was paid for and has no latency came from a batch.
	timed := slices.DeleteFunc(slices.Clone(opinions), func(o runner.Opinion) bool { return o.Latency == 0 && o.Cost > 0 })
	return mean(opinions, func(o runner.Opinion) float64 { return o.Cost.USD() }),
		mean(timed, func(o runner.Opinion) float64 { return float64(o.Latency) / float64(time.Millisecond) })
}
