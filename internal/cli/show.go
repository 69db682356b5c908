package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/internal/view"
)

// showOptions are the flags of show.
type showOptions struct {
	runChoice
	query  cases.Query
	states [len(stateFlags)]bool
	all    bool
}

var stateFlags = [...]struct {
	state cases.State
	usage string
}{
	{cases.Failed, "list the traces that failed (the default)"},
	{cases.Unknown, "list the traces that a judge could not decide"},
	{cases.Errored, "list the cases that did not finish"},
	{cases.Unstable, "list the repeats of cases that both passed and failed"},
	{cases.Passed, "list the traces that passed"},
}

func (a *program) showCommand() *cobra.Command {
	var o showOptions
	cmd := &cobra.Command{
		Use:   "show [ARM] [CASE]",
		Short: "List a run's failures with reasons, or show one trace step by step",
		Long: `With an arm or a run, list its failures with the judges' reasons.

With a case, show its trace step by step, with its verdicts and labels. Name it by its
id in the dataset, or by the first six or more digits of its trace's ID.`,
		Example: `  assay show v1
  assay show v1 --unknown --criterion correct
  assay show v1 refund-12
  assay show 3f9a1c`,
		Args: takes(0, 2),
		RunE: func(cmd *cobra.Command, args []string) error { return a.show(cmd.Context(), &o, args) },
	}
	o.addFlags(cmd)
	for i, flag := range stateFlags {
		cmd.Flags().BoolVar(&o.states[i], string(flag.state), false, flag.usage)
	}
	cmd.Flags().BoolVar(&o.all, "all", false, "list every trace")
	cmd.Flags().StringVar(&o.query.Criterion, "criterion", "", "go by this criterion alone")
	cmd.Flags().StringVar(&o.query.Search, "search", "", "only traces whose id, input or output holds this text")
	cmd.Flags().IntVar(&o.query.Limit, "limit", 10, "list at most this many; 0 for all, the default with --json")
	cmd.Flags().IntVar(&o.query.Offset, "offset", 0, "skip this many")
	a.addJSONFlag(cmd)
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		if a.asJSON && !cmd.Flags().Changed("limit") {
			o.query.Limit = 0
		}
	}
	return cmd
}

func (a *program) show(ctx context.Context, o *showOptions, args []string) error {
	if o.query.Limit < 0 || o.query.Offset < 0 {
		return errors.New("--limit and --offset cannot be negative")
	}
	if len(args) == 2 || len(args) == 1 && len(o.arms) > 0 {
		last := len(args) - 1
		st, runs, err := a.chosenRuns(ctx, &o.runChoice, args[:last])
		if err != nil {
			return err
		}
		return a.showCase(ctx, st, runs, args[last])
	}
	st, runs, err := a.chosenRuns(ctx, &o.runChoice, args)
	if len(args) == 1 && errors.Is(err, store.ErrNotFound) {
		if st, runs, err = a.chosenRuns(ctx, &o.runChoice, nil); err != nil {
			return err
		}
		return a.showCase(ctx, st, runs, args[0])
	}
	if err != nil {
		return err
	}
	if len(runs) > 1 {
		return fmt.Errorf("there are %d runs to choose from: name one, as in %s, and add --evaluation if it has several",
			len(runs), view.Command("show", runs[0].Manifest.Arm))
	}
	return a.showList(ctx, st, runs[0], o)
}

func (a *program) showList(ctx context.Context, st *results.Store, run store.Run, o *showOptions) error {
	query := o.query
	query.Filter = o.filter
	for i, flag := range stateFlags {
		if o.states[i] && !o.all {
			query.States = append(query.States, flag.state)
		}
	}
	if query.States == nil && !o.all && query.Search == "" {
		query.States = []cases.State{cases.Failed}
	}
	list, err := cases.List(ctx, st, run, query, "show")
	if err != nil {
		return err
	}
	return a.printPage(list, func(page *view.Page) {
		if run.State != store.RunComplete {
			page.Text(view.Bad, "Incomplete: the count below leaves out what was not run or judged. Add --errored to list that.")
		}
		view.Cases(page, list, query)
		if i := slices.IndexFunc(list.Cases, func(c cases.Case) bool { return c.Trace != nil }); i >= 0 {
			page.Next(view.Step{Command: view.Command("show", run.Name, list.Cases[i].TraceID.Short()), Why: "one trace, step by step"})
		} else {
			page.Next(view.Step{Command: view.Command("show", run.Name, "--all"), Why: "every trace"})
		}
	})
}

func (a *program) showCase(ctx context.Context, st *results.Store, runs []store.Run, name string) error {
	list, err := cases.Find(ctx, st, runs, name, "show")
	if err != nil {
		return err
	}
	if len(list) == 0 {
		var arms []string
		for _, run := range runs {
			arms = append(arms, run.Manifest.Arm)
		}
		return fmt.Errorf("nothing is called %q in %s%s: give an arm, a run, an item's id, or six or more digits of a trace's ID",
			name, describeRuns(runs), yamlfile.Nearest(name, arms))
	}
	result := struct {
		Cases []cases.Case `json:"cases"`
	}{list}
	return a.printPage(result, func(page *view.Page) {
		for i := range list {
			view.Case(page, &list[i])
		}
		page.Next(view.Step{Command: view.Command("show", list[0].Run, "--failed"), Why: "the run's failures"})
	})
}

func describeRuns(runs []store.Run) string {
	if len(runs) == 1 {
		return "run " + runs[0].Name
	}
	return "the arms' latest runs"
}
