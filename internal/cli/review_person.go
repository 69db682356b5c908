package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

func (a *program) reviewNextCommand() *cobra.Command {
	var selection app.ReviewSelection
	var skip int
	cmd := &cobra.Command{
		Use:   "next [ARM]",
		Short: "Show the next trace worth reviewing",
		Long: `Show a trace that no person has reviewed against the basis, without the judges' verdicts.
Failures come first, and different kinds take turns. The test split is left out.`,
		Args: takes(0, 1),
	}
	addReviewFlags(cmd, &selection, "the first")
	cmd.Flags().IntVar(&skip, "skip", 0, "pass over this many traces")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		selection.Names = append(selection.Names, args...)
		next, err := a.app().NextReview(cmd.Context(), selection, skip)
		if err != nil {
			return err
		}
		return a.printPage(next, func(p *view.Page) { view.NextReview(p, next, selection.Basis) })
	}
	return cmd
}

func (a *program) reviewAddCommand() *cobra.Command {
	var request app.AddReviewRequest
	request.Source = evidence.ByPerson
	cmd := &cobra.Command{
		Use:   "add [ARM] CASE pass|fail|not-judgeable",
		Short: "Record a review of one trace",
		Long: `Name the case by its id, or by the first six or more digits of its trace's ID.

A FAIL needs the earliest step that the trace shows to be wrong, and a note that says what
happened there, not why. NOT JUDGEABLE needs a note that says what evidence is missing.
A new review supersedes your earlier one, which is kept.`,
		Example: `  assay review add v1 refund-12 pass
  assay review add 3f9a1c fail --step 4 --note "Transferred before the customer confirmed"`,
		Args: takes(2, 3),
	}
	addReviewFlags(cmd, &request.ReviewSelection, "the first")
	flags := cmd.Flags()
	flags.IntVar(&request.Step, "step", 0, "the step where the failure is first observable")
	flags.StringVar(&request.Note, "note", "", "what is wrong there, or what evidence is missing")
	flags.StringVar(&request.Reviewer, "reviewer", "", "who is reviewing (default: your user name)")
	flags.Var(newChoice(&request.Source, evidence.ByPerson, evidence.ByModel), "source", "what the reviewer is")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		arms, name, word := args[:len(args)-2], args[len(args)-2], args[len(args)-1]
		verdict, err := evidence.ParseReviewVerdict(word)
		if err != nil {
			return usageError(cmd, err)
		}
		request.Names, request.Case, request.Verdict = append(request.Names, arms...), name, verdict
		added, err := a.app().AddReview(cmd.Context(), request)
		if notice.CodeOf(err) == notice.InvalidRequest {
			return usageError(cmd, err)
		}
		if err != nil {
			return err
		}
		return a.printPage(added, func(p *view.Page) { view.ReviewAdded(p, added, request.Basis) })
	}
	return cmd
}

func (a *program) reviewListCommand() *cobra.Command {
	var request app.ListReviewsRequest
	cmd := &cobra.Command{
		Use:   "list [ARM]...",
		Short: "List the reviews that stand, with their notes and steps",
		Long:  "List the reviews of train and dev traces. Those of the test split need --split test, and reading them is logged.",
	}
	addReviewFlags(cmd, &request.ReviewSelection, "any")
	cmd.Flags().StringVar(&request.Verdict, "verdict", "", "only pass, fail or not-judgeable")
	cmd.Flags().Var(newChoice(&request.Source, evidence.ByPerson, evidence.ByModel), "source", "only this kind of reviewer")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Names = append(request.Names, args...)
		list, err := a.app().ListReviews(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.printPage(list, func(p *view.Page) { view.ReviewList(p, list, request.Basis) })
	}
	return cmd
}
