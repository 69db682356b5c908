// Package improve has a model write instructions for a judge, from the labels that the judge
// gets wrong. Proposals are written and picked on the train and dev splits. The test split
// then measures the one that was picked, and alone decides whether there is a gain.
package improve

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

const (
	// DefaultProposals is how many proposals are asked for, unless [Options] say.
	DefaultProposals = 4
	mostProposals    = 20
)

// Options say which judge to improve.
type Options struct {
	// Runs are those to choose from. The one with the most labels is used.
	Runs []store.Run
	// Earlier has, by ID, the name of each that is not its arm's latest.
	Earlier map[string]string
	// Criterion may be empty if only one takes labels.
	Criterion string
	// Model writes the proposals. The default is the judge's own.
	Model     string
	Proposals int
	// Write puts the instructions in the project's file, if their gain is shown.
	Write bool
}

// attempt is one attempt to improve a criterion's judge on one run's labels.
type attempt struct {
	project *project.Project
	store   *results.Store
	runner  *runner.Runner
	earlier map[string]string

	table   *results.Table
	column  *results.CriterionColumn
	written project.WrittenJudge
	present *judge.Adapter
	labels  division
}

// Judge makes the attempt, with all its calls under the runner's cap. An error means that
// there is no result. What was paid for until then is stored.
func Judge(ctx context.Context, p *project.Project, st *results.Store, r *runner.Runner, o Options) (summary.Improvement, error) {
	a := &attempt{project: p, store: st, runner: r, earlier: o.Earlier}
	if err := a.prepare(ctx, &o); err != nil {
		return summary.Improvement{}, err
	}
	result := summary.Improvement{
		Arm: a.table.Run.Manifest.Arm, Run: a.table.Run.Name, Criterion: a.column.Name(), Judge: a.present.Name, Model: o.Model,
		Earlier: a.earlier[a.table.Run.Name],
	}
	if err := a.improve(ctx, o, &result); err != nil {
		return summary.Improvement{}, err
	}
	result.SpentUSD = r.Progress().Spent.USD()
	return result, nil
}

// prepare finds every fault that can be found before a call is paid for, and fills in the options.
func (a *attempt) prepare(ctx context.Context, o *Options) (err error) {
	o.Proposals = cmp.Or(o.Proposals, DefaultProposals)
	if o.Proposals < 1 || o.Proposals > mostProposals {
		return notice.Errorf(notice.InvalidRequest, "ask for 1 to %d proposals, and not %d", mostProposals, o.Proposals)
	}
	if _, known := a.project.Models[o.Model]; o.Model != "" && !known {
		return notice.Errorf(notice.NotFound, "there is no model %q%s: name one that is under models: in %s",
			o.Model, yamlfile.Nearest(o.Model, slices.Sorted(maps.Keys(a.project.Models))), project.FileName)
	}
	if err := a.chooseRun(ctx, o.Runs, o.Criterion); err != nil {
		return err
	}
	if err := a.findJudge(ctx); err != nil {
		return err
	}
	o.Model = cmp.Or(o.Model, a.project.ModelAskedBy(a.written.Spec))
	if a.labels, err = divide(ctx, a.store.Store, a.table, a.column); err != nil {
		return err
	}
	return a.checkEnough()
}

func (a *attempt) evaluation() string { return evaluationOf(a.table.Run.Manifest) }

// evaluationOf names a run's evaluation, without the label set that may follow.
func evaluationOf(run evidence.Manifest) string {
	name, _, _ := strings.Cut(run.Evaluation, "@")
	return name
}

// findJudge takes the judge that the project has now, which may be newer than the run's.
func (a *attempt) findJudge(ctx context.Context) (err error) {
	name := a.column.Name()
	if a.written, err = a.project.JudgeOf(a.evaluation(), name); err != nil {
		return err
	}
	if a.project.ModelAskedBy(a.written.Spec) == "" {
		return notice.Errorf(notice.Refused, "no model judges %s, and only a model reads instructions: give it a judge such as {model: NAME}", name)
	}
	a.present, err = a.build(ctx, a.written.Spec)
	return err
}

func (a *attempt) build(ctx context.Context, spec judge.Spec) (*judge.Adapter, error) {
	return a.runner.Replacement(ctx, a.evaluation(), spec, a.column.Criterion)
}

func (a *attempt) improve(ctx context.Context, o Options, result *summary.Improvement) error {
	before, err := a.ask(ctx, a.present, a.labels.tuning)
	if err != nil {
		return err
	}
	wrong, right := before.byAgreement()
	tuning := &result.Tuning
	tuning.Labels, tuning.Disagreements, tuning.Before = a.used(a.labels.tuning), len(wrong), stats.MeasureMatch(before.clusters())
	if len(wrong) == 0 {
		result.Outcome = summary.NoDisagreements
		return nil
	}
	proposals, unusable, err := a.propose(ctx, o, wrong, right)
	if err != nil {
		return err
	}
	tuning.Asked, tuning.Unusable = o.Proposals, unusable
	chosen, err := a.pick(ctx, proposals, tuning)
	if err != nil {
		return err
	}
	// Whatever the outcome, someone may copy a proposal into the project by hand.
	if err := a.freezeRecorded(ctx); err != nil {
		return err
	}
	result.Instructions = chosen
	if chosen == "" {
		result.Outcome = summary.NoBetterProposal
		return nil
	}
	if result.Test, err = a.test(ctx, chosen); err != nil {
		return err
	}
	if !isShown(result.Test) {
		result.Outcome = summary.NotShown
		return nil
	}
	result.Outcome = summary.Improved
	if result.Change, err = a.change(ctx, chosen); err != nil || !o.Write {
		return err
	}
	result.Written = true
	return a.written.Instruct(chosen)
}

// pick tries each proposal on the tuning labels, and returns the best. It returns "" if none
// beats the present judge, which leaves the test labels unread.
func (a *attempt) pick(ctx context.Context, proposals []string, tuning *summary.Tuning) (string, error) {
	best, most := -1, tuning.Before.All.Point
	for i, instructions := range proposals {
		proposed, err := a.build(ctx, a.written.Instructed(instructions))
		if err != nil {
			return "", fmt.Errorf("proposal %d: %w", i+1, err)
		}
		after, err := a.ask(ctx, proposed, a.labels.tuning)
		if err != nil {
			return "", err
		}
		match := stats.MeasureMatch(after.clusters())
		tuning.Proposals = append(tuning.Proposals, summary.Proposal{Instructions: instructions, Agreement: match})
		if match.All.Point > most+rounding && !isOneSided(tuning.Before, match) {
			best, most = i, match.All.Point
		}
	}
	if best < 0 {
		return "", nil
	}
	tuning.Proposals[best].Chosen = true
	return proposals[best], nil
}

// rounding is more than two equal sums of weights can differ by.
const rounding = 1e-9

// isOneSided reports whether a judge tells passes from fails less well than before, or not
// at all. Where most answers are good, passing them all would otherwise look like a gain.
func isOneSided(before, after stats.Match) bool {
	tellsApart := after.Balanced() > 0.5+rounding && after.Balanced() >= before.Balanced()-rounding
	return !tellsApart
}
