package label

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Judges measures, compares and tunes a project's judges.
type Judges struct {
	Project *project.Project
	Store   *results.Store
	// Runner builds the judges, and makes their calls under its cap.
	Runner *runner.Runner
}

// ask has one of the project's named judges answer for some rows.
func (j Judges) ask(ctx context.Context, name string, t *results.Table, c *results.CriterionColumn, rows []int32) (*judge.Adapter, []runner.Opinion, error) {
	spec := judge.Spec{Name: name}
	if _, named := j.Project.Judges[name]; !named {
		return nil, nil, j.noSuchJudge(name)
	}
	adapter, err := j.Runner.Judge(ctx, t.Run.Manifest.Evaluation, spec, c.Criterion)
	if err != nil {
		return nil, nil, fmt.Errorf("judge %s: %w", name, err)
	}
	subjects := make([]runner.Subject, len(rows))
	for i, row := range rows {
		subjects[i] = runner.Subject{Execution: t.Rows[row].ExecutionRow, Item: t.Rows[row].ItemRow}
	}
	opinions, err := j.Runner.Opinions(ctx, t.Run, adapter, c.Criterion, subjects)
	return adapter, opinions, err
}

func (j Judges) judgeNames() []string { return slices.Sorted(maps.Keys(j.Project.Judges)) }

func (j Judges) noSuchJudge(name string) error {
	return notice.Errorf(notice.NotFound, "there is no judge %q%s: name it under judges: in assay.yaml", name, yamlfile.Nearest(name, j.judgeNames()))
}

// checkNames finds a slip before any call is paid for.
func (j Judges) checkNames(names ...string) error {
	for _, name := range names {
		if _, named := j.Project.Judges[name]; !named {
			return j.noSuchJudge(name)
		}
	}
	return nil
}

// judgeable lists the rows that the criterion applies to and the application answered.
func judgeable(t *results.Table, c *results.CriterionColumn) (rows []int32) {
	for row, outcome := range c.Outcomes {
		if outcome != 0 && outcome != evidence.NotApplicable && !t.Rows[row].Status.Failed() {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// SecondOpinion returns an [Options.SecondOpinion] that has a named judge answer for the whole run.
func (j Judges) SecondOpinion(ctx context.Context, name string) func(*results.Table, *results.CriterionColumn) ([]evidence.Outcome, error) {
	return func(t *results.Table, c *results.CriterionColumn) ([]evidence.Outcome, error) {
		rows := judgeable(t, c)
		_, opinions, err := j.ask(ctx, name, t, c, rows)
		outcomes := make([]evidence.Outcome, len(t.Rows))
		for i, opinion := range opinions {
			outcomes[rows[i]] = opinion.Outcome
		}
		return outcomes, err
	}
}

// criteria lists the project's criteria with their judges, once for each evaluation.
func criteria(p *project.Project) (all []askedCriterion) {
	for _, e := range p.Evaluations {
		for _, c := range e.Spec.Criteria {
			all = append(all, askedCriterion{evidence.Criterion{Name: c.Name, Question: c.Spec.Question, Guidance: c.Spec.Guidance}, c.Spec.Judge, e.Name})
		}
	}
	return all
}

type askedCriterion struct {
	evidence.Criterion
	judge      judge.Spec
	evaluation string
}
