package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

// addReviewFlags gives a command the flags that choose runs, and the basis to review them against.
func addReviewFlags(cmd *cobra.Command, s *app.ReviewSelection, otherwise string) {
	addSelectionFlags(cmd, &s.Selection)
	cmd.Flags().StringVar(&s.Basis, "basis", "", "the basis, from bases in assay.yaml (default: "+otherwise+")")
}

func (a *program) reviewCommand() *cobra.Command {
	var request app.ReviewRequest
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
	addReviewFlags(cmd, &request.ReviewSelection, "the first")
	cmd.Flags().StringVar(&request.Model, "model", "", "have this model review every trace")
	a.addCalls(cmd, &request.Calls)
	addDryRunFlag(cmd, &dryRun)
	cmd.AddCommand(a.reviewNextCommand(), a.reviewAddCommand(), a.reviewListCommand())
	for _, each := range append([]*cobra.Command{cmd}, cmd.Commands()...) {
		a.addJSONFlag(each)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Names = append(request.Names, args...)
		if dryRun {
			return a.forecastReview(cmd.Context(), request)
		}
		return a.review(cmd.Context(), request)
	}
	return cmd
}

func (a *program) forecastReview(ctx context.Context, request app.ReviewRequest) error {
	result, err := a.app().ForecastReview(ctx, request)
	if err != nil {
		return err
	}
	return a.printPage(result, func(p *view.Page) { view.Forecast(p, result.Forecast) })
}

func (a *program) review(ctx context.Context, request app.ReviewRequest) error {
	result, err := a.app().Review(ctx, request)
	if err != nil {
		return err
	}
	if err := a.printPage(result, func(p *view.Page) { view.Reviews(p, result) }); err != nil {
		return err
	}
	return result.Check()
}
