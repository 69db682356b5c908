package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
)

// reviewChoice is the flags that choose runs and the basis to review them against.
type reviewChoice struct {
	runChoice
	basis string
}

func (c *reviewChoice) addFlags(cmd *cobra.Command, otherwise string) {
	c.runChoice.addFlags(cmd)
	cmd.Flags().StringVar(&c.basis, "basis", "", "the basis, from bases in assay.yaml (default: "+otherwise+")")
}

// reviewing is what a review command works on.
type reviewing struct {
	store *results.Store
	runs  []store.Run
	basis review.Basis
}

func (a *program) reviewing(ctx context.Context, c *reviewChoice, arms []string) (r reviewing, err error) {
	if r.store, r.runs, err = a.chosenRuns(ctx, &c.runChoice, arms); err == nil {
		r.basis, err = review.FindBasis(a.loaded, c.basis)
	}
	return r, err
}

// reviewResult is what review prints.
type reviewResult struct {
	Runs     []view.ArmReviews  `json:"runs"`
	Rejected []review.Rejection `json:"rejected"`
	SpentUSD float64            `json:"spent_usd"`
}

func (a *program) reviewCommand() *cobra.Command {
	var chosen reviewChoice
	var model string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "review [ARM]...",
		Short: "Review whole cases as PASS, FAIL or NOT JUDGEABLE, yourself or by a model",
		Long: `A review says whether an execution as a whole met a basis, and where a failure is first
observable. It is how new ways of failing are found, and is never a criterion's label.

By itself this command sums up the reviews. With --model, that model first reviews every trace.`,
		Example: `  assay review next v1
  assay review add v1 refund-12 fail --step 4 --note "Refunded before asking"
  assay review list --verdict fail
  assay review v1 --model small`,
		Args: cobra.ArbitraryArgs,
	}
	chosen.addFlags(cmd, "the first")
	cmd.Flags().StringVar(&model, "model", "", "have this model review every trace")
	options := addCallFlags(cmd)
	addDryRunFlag(cmd, &dryRun)
	cmd.AddCommand(a.reviewNextCommand(), a.reviewAddCommand(), a.reviewListCommand())
	for _, each := range append([]*cobra.Command{cmd}, cmd.Commands()...) {
		a.addJSONFlag(each)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if dryRun && model == "" {
			return usageError(cmd, errors.New("--dry-run needs --model, without which nothing is called"))
		}
		on, err := a.reviewing(ctx, &chosen, args)
		if err == nil && dryRun {
			return a.forecastEach(ctx, *options, on.runs, func(r *runner.Runner, run store.Run) (runner.RunForecast, error) {
				reviewer, err := review.NewModel(r, on.store, model, on.basis)
				if err != nil {
					return runner.RunForecast{}, err
				}
				return reviewer.Forecast(ctx, run, chosen.filter)
			})
		}
		var result reviewResult
		if err == nil && model != "" {
			err = a.withProgress(ctx, *options, func(ctx context.Context, r *runner.Runner) error {
				return result.reviewBy(ctx, r, model, on, chosen.filter)
			})
		}
		if err == nil {
			err = result.summarise(ctx, on, &chosen)
		}
		if err != nil {
			return err
		}
		if err := a.printPage(result, result.draw); err != nil || len(result.Rejected) == 0 {
			return err
		}
		return fmt.Errorf("%s left unreviewed, as the model's replies did not hold up", view.Plural(len(result.Rejected), "trace"))
	}
	return cmd
}

func (result *reviewResult) reviewBy(ctx context.Context, r *runner.Runner, name string, on reviewing, filter results.Filter) error {
	model, err := review.NewModel(r, on.store, name, on.basis)
	for i := 0; err == nil && i < len(on.runs); i++ {
		var rejected []review.Rejection
		rejected, err = model.Review(ctx, on.runs[i], filter)
		result.Rejected = append(result.Rejected, rejected...)
	}
	result.SpentUSD = r.Progress().Spent.USD()
	return err
}

func (result *reviewResult) summarise(ctx context.Context, on reviewing, chosen *reviewChoice) error {
	for _, run := range on.runs {
		t, err := on.store.Load(ctx, run, chosen.filter, "review")
		if err != nil {
			return err
		}
		summaries, err := report.Reviews(ctx, t, on.store.Store)
		if err != nil {
			return err
		}
		summaries = slices.DeleteFunc(summaries, func(s report.ReviewSummary) bool { return chosen.basis != "" && s.Basis != chosen.basis })
		result.Runs = append(result.Runs, view.ArmReviews{Run: run.Name, Arm: run.Manifest.Arm, Reviews: summaries})
	}
	return nil
}

func (result *reviewResult) draw(p *view.Page) {
	var total report.ReviewSummary
	for _, run := range result.Runs {
		for _, s := range run.Reviews {
			total.Pass, total.Fail, total.NotJudgeable = total.Pass+s.Pass, total.Fail+s.Fail, total.NotJudgeable+s.NotJudgeable
			total.Reviewed += s.Reviewed
		}
	}
	steps := []view.Step{{Command: view.Command("review", "next", result.Runs[0].Arm), Why: "review a trace yourself"}}
	if total.Reviewed == 0 {
		p.Lead("No trace has been reviewed.")
	} else {
		p.Lead("Reviews found %s PASS, %s FAIL and %s NOT JUDGEABLE.", view.Count(total.Pass), view.Count(total.Fail), view.Count(total.NotJudgeable))
	}
	if total.Fail > 0 {
		steps = slices.Insert(steps, 0, view.Step{Command: view.Command("review", "list", "--verdict", "fail"), Why: "read the first failures"})
	}
	if result.SpentUSD > 0 {
		p.Text(view.Faint, "This cost %s.", view.Money(result.SpentUSD))
	}
	view.ReviewSummaries(p, result.Runs)
	const shown = 5
	if len(result.Rejected) > 0 {
		p.Heading("Replies not accepted", view.Count(len(result.Rejected))+" in all")
	}
	for _, r := range result.Rejected[:min(len(result.Rejected), shown)] {
		p.Field(view.Cell{Text: r.Trace.Short(), Tone: view.Faint}, len(r.Trace.Short()), r.Reason)
	}
	p.Next(steps...)
}
