package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// armChoice is the flags that the comparing commands share.
type armChoice struct {
	runChoice
	cmd      *cobra.Command
	measures []string
	better   compare.Direction
	options  compare.Options
	format   string

	within   goalChoice
	defaults armDefaults
	// goal is that of the arms, if they have one, and usual its measure.
	goal  *project.Goal
	usual compare.Measure
	// incumbentIsB is set where the baseline is tested against the candidate.
	incumbentIsB bool
}

// addArmFlags gives a command the flags that choose arms, measures and the output's form.
func (a *program) addArmFlags(cmd *cobra.Command) *armChoice {
	c := &armChoice{cmd: cmd, format: "text"}
	c.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&c.measures, "measure", nil, "a criterion or a metric to compare on")
	flags.Var(newChoice(&c.better, compare.Higher, compare.Lower), "better", "which values of --measure are good (default: its own direction)")
	flags.BoolVar(&c.options.AsJudged, "as-judged", false, "go by the judge even where there are labels")
	flags.Var(newChoice(&c.format, "text", "markdown", "json"), "format", "the form of the result")
	a.addJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return c
}

// addDetectFlag adds the flag that "need about N more" goes by.
func (c *armChoice) addDetectFlag() {
	c.cmd.Flags().Var((*amount)(&c.options.Detect), "detect", "the smallest difference that matters, such as 0.03 or 3%, for the cases still needed")
}

// measure returns the one measure of a command that takes no more.
func (c *armChoice) measure() (compare.Measure, error) {
	if len(c.measures) > 1 {
		return compare.Measure{}, usageError(c.cmd, errors.New("give one --measure here; only assay compare takes several"))
	}
	return c.directed(cmp.Or(cmp.Or(c.measures...), c.usual.Name)), nil
}

// directed gives a measure the direction of --better, or else that of the goal.
func (c *armChoice) directed(name string) compare.Measure {
	if name == c.usual.Name && c.better == "" {
		return c.usual
	}
	return compare.Measure{Name: name, Better: c.better}
}

// scope repeats the flags that narrow the cases, for the commands that a page suggests.
func (c *armChoice) scope() []notice.Argument {
	scope := notice.Action{}.With(notice.Evaluation, c.evaluation)
	if c.within != (goalChoice{}) {
		scope = scope.With(notice.Goal, c.goal.ID)
	}
	scope = scope.With(notice.Round, c.within.round).With(notice.Split, string(c.filter.Split)).With(notice.Tag, c.filter.Tags...)
	if c.options.AsJudged {
		scope = scope.Set(notice.AsJudged)
	}
	return scope.Arguments
}

// chosenArms loads the arms named by flags and arguments, or else every arm that
// has run, and leaves their names in c.options.
func (a *program) chosenArms(ctx context.Context, c *armChoice, args []string) ([]*results.Table, error) {
	st, err := a.store(ctx)
	if err != nil {
		return nil, err
	}
	scope, names, err := a.narrow(ctx, c, slices.Concat(c.arms, args))
	if err == nil && len(names) == 0 {
		names, err = a.armsThatRan(ctx, c)
	}
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("%s is named twice: for two runs of one arm give their IDs, which assay runs lists", name)
		}
	}
	// A baseline is that of the other arms' evaluation and goal.
	var like store.Run
	if i := slices.IndexFunc(names, func(name string) bool { return !baseline.IsName(name) }); i >= 0 {
		if t := scope.Table(names[i]); t != nil {
			like = t.Run
		} else if like, err = st.ResolveOne(ctx, names[i], c.evaluation); err != nil {
			return nil, err
		}
	}
	tables := make([]*results.Table, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		if t := scope.Table(name); t != nil {
			tables[i] = t.Filter(c.filter)
			continue
		}
		group.Go(func() (err error) {
			tables[i], err = a.tableNamed(ctx, c, name, like)
			return err
		})
	}
	c.options.Names = names
	if err := group.Wait(); err != nil {
		return nil, err
	}
	c.followGoal(a.loaded, tables)
	return tables, nil
}

func (a *program) armsThatRan(ctx context.Context, c *armChoice) (names []string, err error) {
	_, runs, err := a.chosenRuns(ctx, &c.runChoice, nil)
	for _, run := range runs {
		if !slices.Contains(names, run.Manifest.Arm) {
			names = append(names, run.Manifest.Arm)
		}
	}
	return names, err
}

// tableNamed loads what a name means: an arm's latest run, a run, or a baseline.
// The store must be open.
func (a *program) tableNamed(ctx context.Context, c *armChoice, name string, like store.Run) (*results.Table, error) {
	st := a.opened
	if !baseline.IsName(name) {
		run, err := st.ResolveOne(ctx, name, c.evaluation)
		if err != nil {
			return nil, err
		}
		return st.Load(ctx, run, c.filter, c.cmd.Name())
	}
	b, err := baseline.Find(a.loaded.Dir, name, cmp.Or(c.evaluation, like.Manifest.Evaluation), like.Manifest.Goal)
	if err != nil {
		return nil, err
	}
	// The run itself has what the file lacks: its text, and labels made since.
	switch run, err := st.Run(ctx, b.Run); {
	case err == nil:
		return st.Load(ctx, run, c.filter, c.cmd.Name())
	case !errors.Is(err, store.ErrNotFound):
		return nil, err
	}
	snapshot, err := b.Load()
	if err != nil {
		return nil, err
	}
	return snapshot.Filter(c.filter), nil
}

// withRemedy adds to a mismatch the command that judges the runs alike.
func (c *armChoice) withRemedy(err error, tables []*results.Table) error {
	if _, mismatch := errors.AsType[*compare.MismatchError](err); !mismatch {
		return err
	}
	args, after := []string{"judge"}, "Then run this command again."
	for i, name := range c.options.Names {
		switch run := tables[i].Run; {
		case baseline.IsName(name):
			name, after = run.Name, "Then promote the baseline's new run with assay run-promote."
		case name != run.Manifest.Arm:
			after = "That makes new runs: compare those."
		}
		args = append(args, "--arm", name)
	}
	if c.evaluation != "" {
		args = append(args, "--evaluation", c.evaluation)
	}
	return fmt.Errorf("%w\nJudge them alike, which does not call the application:\n  %s\n%s", err, view.Command(args...), after)
}

// printAs prints a result in the form that the flags chose.
func (a *program) printAs(c *armChoice, result any, draw func(*view.Page)) error {
	a.asJSON = a.asJSON || c.format == "json"
	return a.print(result, func(w io.Writer) error { return a.writePage(w, c.format, draw) })
}
