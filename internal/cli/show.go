package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// showOptions are the flags of show.
type showOptions struct {
	app.ShowRequest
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
	{cases.Lost, "list the cases that went worse than in the arm given to --with"},
	{cases.Won, "list the cases that went better than in that arm"},
	{cases.Different, "list the cases that went better or worse on any criterion"},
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
  assay show v2 --with v1 --lost
  assay show v1 --metric latency --sort highest
  assay show v1 refund-12
  assay show 3f9a1c`,
		Args: takes(0, 2),
		RunE: func(cmd *cobra.Command, args []string) error { return a.show(cmd.Context(), &o, args) },
	}
	addSelectionFlags(cmd, &o.Selection)
	addPeriodFlags(cmd, &o.Period)
	for i, flag := range stateFlags {
		cmd.Flags().BoolVar(&o.states[i], string(flag.state), false, flag.usage)
	}
	cmd.Flags().BoolVar(&o.all, "all", false, "list every trace")
	cmd.Flags().StringVar(&o.Criterion, "criterion", "", "go by this criterion alone")
	cmd.Flags().StringVar(&o.Search, "search", "", "only traces whose id, input or output holds this text")
	cmd.Flags().StringArrayVar(&o.Beside, "with", nil, "show this arm or run beside it, and list what is chosen in either; may be repeated")
	cmd.Flags().BoolVar(&o.AsJudged, "as-judged", false, "go by the judge for what is won or lost, even where there are labels")
	cmd.Flags().StringVar(&o.Metric, "metric", "", "show this metric, and go by it for --min, --max, --sort, --lost and --won")
	cmd.Flags().StringVar(&o.Min, "min", "", "only traces whose metric is at least this `number`; latency is in ms, cost in dollars")
	cmd.Flags().StringVar(&o.Max, "max", "", "only traces whose metric is at most this `number`")
	cmd.Flags().Var(newChoice(&o.Sort, string(cases.Highest), string(cases.Lowest)), "sort", "which values of the metric come first")
	cmd.Flags().StringVar(&o.Gate, "gate", "", "only traces that weighed against --requirement in the run's last gate on this `contract`")
	cmd.Flags().StringVar(&o.Requirement, "requirement", "", "the id of a requirement that failed in that gate")
	cmd.Flags().IntVar(&o.Limit, "limit", 10, "list at most this many; 0 for all, the default with --json")
	cmd.Flags().IntVar(&o.Offset, "offset", 0, "skip this many")
	a.addJSONFlag(cmd)
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		if a.asJSON && !cmd.Flags().Changed("limit") {
			o.Limit = 0
		}
	}
	return cmd
}

func (a *program) show(ctx context.Context, o *showOptions, args []string) error {
	request := o.ShowRequest
	request.States = o.chosenStates()
	if last := len(args) - 1; last >= 0 {
		request.Names, request.Subject = append(request.Names, args[:last]...), args[last]
	}
	shown, err := a.app().Show(ctx, request)
	if err != nil {
		return err
	}
	if found := shown.Found; found != nil {
		return a.printPage(found, func(page *view.Page) { drawFoundCases(page, found) })
	}
	return a.printPage(shown.List, func(page *view.Page) { drawCaseList(page, shown.List) })
}

// chosenStates defaults to failures, unless something else chooses the traces.
func (o *showOptions) chosenStates() (states []cases.State) {
	if o.all {
		return nil
	}
	for i, flag := range stateFlags {
		if o.states[i] {
			states = append(states, flag.state)
		}
	}
	if states == nil && o.Search == "" && o.Metric == "" && o.Gate == "" {
		return []cases.State{cases.Failed}
	}
	return states
}

func drawCaseList(page *view.Page, list *app.CaseList) {
	if !list.Complete {
		page.Text(view.Bad, "Incomplete: the count below leaves out what was not run or judged. Add --errored to list that.")
	}
	view.Cases(page, list.CaseList, list.Query, list.Requirement)
	if i := slices.IndexFunc(list.Cases, func(c cases.Case) bool { return c.Trace != nil }); i >= 0 {
		page.Next(view.Suggest(notice.Show.On(list.Run, list.Cases[i].TraceID.Short()), "one trace, step by step"))
	} else {
		page.Next(view.Suggest(notice.Show.On(list.Run).Set(notice.All), "every trace"))
	}
}

func drawFoundCases(page *view.Page, found *app.FoundCases) {
	for i := range found.Cases {
		view.Case(page, &found.Cases[i])
	}
	page.Next(view.Suggest(notice.Show.On(found.Cases[0].Run).Set(notice.OnlyFailed), "the run's failures"))
}
