package label

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// TuneOptions say which cascade to tune, and on what.
type TuneOptions struct {
	Run           store.Run
	Criterion     string
	Cheap, Strong string
	// Name is what the cascade is called under judges.
	Name string
	// Risk is the largest share of verdicts that may differ from the strong judge's.
	Risk float64
	// Most bounds the dev traces that both judges answer for.
	Most int
}

// Tuning is a cascade's threshold, and what it saves.
type Tuning struct {
	Arm       string  `json:"arm"`
	Criterion string  `json:"criterion"`
	Name      string  `json:"name"`
	Cheap     string  `json:"cheap"`
	Strong    string  `json:"strong"`
	Risk      float64 `json:"risk"`
	// Traces counts the dev traces used, one from each cluster.
	Traces int `json:"traces"`
	stats.Cascade
	// CallsSaved is the share of the strong judge's calls that are not made.
	CallsSaved stats.Estimate `json:"calls_saved"`
	// CostSaved is the share of the strong judge's cost that is saved, after
	// paying the cheap one. It is null if that cost is not known.
	CostSaved *float64 `json:"cost_saved"`
	// Config is the YAML for the cascade. It is empty if everything must be escalated.
	Config   string  `json:"config"`
	Written  bool    `json:"written"`
	SpentUSD float64 `json:"spent_usd"`
}

// Tune picks the threshold at which a cheap judge's verdict is kept. It reads the
// dev split only, and needs no labels.
func (j Judges) Tune(ctx context.Context, o TuneOptions) (Tuning, error) {
	result := Tuning{Arm: o.Run.Manifest.Arm, Name: o.Name, Cheap: o.Cheap, Strong: o.Strong, Risk: o.Risk}
	if err := j.checkTuning(o); err != nil {
		return result, err
	}
	t, err := j.Store.Load(ctx, o.Run, results.Filter{Split: evidence.Dev}, "tune")
	if err != nil {
		return result, err
	}
	c, err := Column(t, o.Criterion)
	if err != nil {
		return result, err
	}
	rows := oneOfEachCluster(t, judgeable(t, c))
	rows = rows[:min(len(rows), o.Most)]
	result.Criterion, result.Traces = c.Name(), len(rows)
	if len(rows) == 0 {
		return result, notice.Errorf(notice.Incomplete, "the run of %s has no judged trace in the dev split", result.Arm).
			Advise("make one with %s", notice.Eval.With(notice.Split, string(evidence.Dev)))
	}
	_, cheap, err := j.ask(ctx, o.Cheap, t, c, rows)
	if err != nil {
		return result, err
	}
	items := make([]stats.CascadeItem, len(rows))
	for i, opinion := range cheap {
		items[i] = cascadeItem(opinion.Verdict)
	}
	if !slices.ContainsFunc(items, func(it stats.CascadeItem) bool { return it.Cheap != stats.Unknown }) {
		return result, notice.Errorf(notice.Refused, "%s gave no probabilities, so a cascade could keep none of its verdicts: use a model judge with logprobs: true", o.Cheap)
	}
	_, strong, err := j.ask(ctx, o.Strong, t, c, rows)
	if err != nil {
		return result, err
	}
	for i, opinion := range strong {
		items[i].Strong = StatsOutcome(opinion.Outcome)
	}
	if result.Cascade, err = stats.TuneCascade(items, o.Risk); err != nil {
		return result, err
	}
	if err := j.measureSaving(ctx, &result, t, c, rows, strong); err != nil {
		return result, err
	}
	if result.EscalateAll {
		return result, nil
	}
	config, err := yamlfile.Marshal(map[string]map[string]judge.Spec{"judges": {o.Name: result.spec()}})
	result.Config = string(config)
	return result, err
}

// measureSaving asks the cheap judge about every trace of the clusters that were
// tuned on. Large clusters are often the hard ones, so one trace of each would
// overstate the saving.
func (j Judges) measureSaving(ctx context.Context, result *Tuning, t *results.Table, c *results.CriterionColumn, tuned []int32, strong []runner.Opinion) error {
	last := t.Rows[tuned[len(tuned)-1]].Cluster
	rows := slices.DeleteFunc(judgeable(t, c), func(row int32) bool { return t.Rows[row].Cluster > last })
	_, cheap, err := j.ask(ctx, result.Cheap, t, c, rows)
	if err != nil {
		return err
	}
	kept, escalated := make([]evidence.Outcome, len(t.Rows)), make([]evidence.Outcome, len(t.Rows))
	for i, row := range rows {
		it := cascadeItem(cheap[i].Verdict)
		keeps := result.Keeps(it.Cheap, it.Confidence)
		kept[row], escalated[row] = evidence.PassIf(keeps), evidence.PassIf(!keeps)
	}
	result.CallsSaved, result.Escalated = stats.Rate(t.Tally(kept)), stats.Rate(t.Tally(escalated))
	result.SpentUSD = j.Runner.Progress().Spent.USD()
	if strongCost, _ := effortOf(strong); strongCost != nil {
		result.CostSaved = new(result.CallsSaved.Point)
		if cheapCost, _ := effortOf(cheap); cheapCost != nil {
			*result.CostSaved -= cheapCost.Point / strongCost.Point
		}
	}
	return nil
}

// cascadeItem takes a verdict without a probability for UNKNOWN: neither is ever kept.
func cascadeItem(cheap evidence.Verdict) stats.CascadeItem {
	if confidence, ok := judge.Confidence(cheap); ok {
		return stats.CascadeItem{Cheap: StatsOutcome(cheap.Outcome), Confidence: confidence}
	}
	return stats.CascadeItem{Cheap: stats.Unknown}
}

func (j Judges) checkTuning(o TuneOptions) error {
	if !(o.Risk > 0 && o.Risk < 1) || o.Most < 1 {
		return notice.Errorf(notice.InvalidRequest, "give a risk between 0 and 1, such as 0.05, and at least one trace")
	}
	if existing, taken := j.Project.Judges[o.Name]; taken && existing.Cascade == nil || o.Name == o.Cheap || o.Name == o.Strong {
		return notice.Errorf(notice.Exists, "%q is another judge already", o.Name).Advise("give the cascade a name with %s", notice.Name)
	}
	return j.checkNames(o.Cheap, o.Strong)
}

// oneOfEachCluster picks by a hash, in an order that has nothing to do with the verdicts.
func oneOfEachCluster(t *results.Table, rows []int32) []int32 {
	// A rank rests on the trace alone, so the choice is the same however a file was saved.
	ranks, equal := map[int32]int64{}, map[int64]int64{}
	for _, row := range rows {
		trace := t.Rows[row].Trace
		ranks[row] = evidence.Hash("tuning order", []int64{trace, equal[trace]}).Key()
		equal[trace]++
	}
	slices.SortFunc(rows, func(a, b int32) int {
		return cmp.Or(cmp.Compare(t.Rows[a].Cluster, t.Rows[b].Cluster), cmp.Compare(ranks[a], ranks[b]))
	})
	return slices.CompactFunc(rows, func(a, b int32) bool { return t.Rows[a].Cluster == t.Rows[b].Cluster })
}

func (t *Tuning) spec() judge.Spec {
	return judge.Spec{Inline: judge.Inline{Cascade: &judge.Cascade{
		Cheap: judge.Spec{Name: t.Cheap}, Strong: judge.Spec{Name: t.Strong}, Threshold: &t.Threshold,
	}}}
}

// Write puts the cascade in the project's file, unless it would escalate everything.
func (t *Tuning) Write(p *project.Project) error {
	if t.EscalateAll {
		return nil
	}
	err := yamlfile.Edit(p.Path(project.FileName), yamlfile.Set(t.spec().Cascade, "judges", t.Name, "cascade"))
	t.Written = err == nil
	return err
}
