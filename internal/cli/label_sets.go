package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) labelSetsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "label-sets",
		Short: "List other right answers for a dataset, add some, or make them a reference",
		Long: `A label set is right answers for a dataset from one source: a person's file, a model's run or
a rule. It never changes. assay judge --reference scores stored outputs against one, without
calling the application, and leaves each arm's usual run as it is.`,
		Example: `  assay label-sets add teacher --from-run large
  assay label-sets promote teacher --tier silver --reason "spot-checked on 50 cases"
  assay judge --reference teacher`,
		Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			result, err := a.app().LabelSets()
			if err != nil {
				return err
			}
			return a.printPage(result, func(p *view.Page) { view.LabelSets(p, result.Sets) })
		},
	}
	a.addJSONFlag(cmd)
	cmd.AddCommand(a.labelSetAddCommand(), a.labelSetPromoteCommand())
	return cmd
}

func (a *program) labelSetAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add NAME",
		Short: "Save right answers from a file, a run or a rule",
		Long: `Save a label set in data/label-sets. A file needs the columns id or input, and reference.
A case with no answer is left out of what is scored against the set.`,
		Example: `  assay label-sets add expert --from-file answers.csv --field reference=label
  assay label-sets add teacher --from-run large
  assay label-sets add by-plan --rule 'plan == "pro" ? "yes" : "no"'`,
		Args: takes(1, 1),
	}
	var request app.AddLabelSetRequest
	flags := cmd.Flags()
	flags.StringVar(&request.Dataset, "dataset", "", "the dataset (default: the only one, or the run's)")
	flags.StringVar(&request.File, "from-file", "", "a file of answers")
	addSheetFlag(cmd, &request.Sheet)
	flags.StringToStringVar(&request.Fields, "field", nil, "the file's column for id, input or reference, as in reference=label")
	flags.Var(newChoice(&request.Source, "person", "model", "rule"), "source", "who or what wrote the file (default: person)")
	flags.StringVar(&request.Run, "from-run", "", "an arm or a run whose outputs are the answers")
	flags.StringVar(&request.Rule, "rule", "", "an expression over the dataset's columns")
	cmd.MarkFlagsMutuallyExclusive("from-file", "from-run", "rule")
	cmd.MarkFlagsMutuallyExclusive("source", "from-run", "rule")
	a.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Name = args[0]
		result, err := a.app().AddLabelSet(cmd.Context(), request)
		if err != nil {
			return withUsage(cmd, err)
		}
		return a.printPage(result, func(p *view.Page) { view.LabelSet(p, result.AnswerSet) })
	}
	return cmd
}

func (a *program) labelSetPromoteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "promote NAME --tier gold|silver --reason TEXT",
		Short:   "Make a label set a gold or silver reference of its dataset",
		Example: `  assay label-sets promote expert --tier gold --reason "two people checked every answer"`,
		Args:    takes(1, 1),
	}
	var request app.PromoteLabelSetRequest
	cmd.Flags().Var(newChoice(&request.Tier, "gold", "silver"), "tier", "how far it is trusted; a model's answers are at most silver")
	cmd.Flags().StringVar(&request.Reason, "reason", "", "why, in a sentence")
	a.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Name = args[0]
		set, err := a.app().PromoteLabelSet(request)
		if err != nil {
			return withUsage(cmd, err)
		}
		return a.printPage(set, func(p *view.Page) { view.LabelSet(p, set) })
	}
	return cmd
}
