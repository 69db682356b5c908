package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) labelSetsCommand() *cobra.Command {
	cmd := a.atDesk(&cobra.Command{
		Use:   "label-sets",
		Short: "List other right answers for a dataset, add some, or make them a reference",
		Long: `A label set is right answers for a dataset from one source: a person's file, a model's run or
a rule. It never changes. assay judge --reference scores stored outputs against one, without
calling the application, and leaves each arm's usual run as it is.`,
		Example: `  assay label-sets add teacher --from-run large
  assay label-sets promote teacher --tier silver --reason "spot-checked on 50 cases"
  assay judge --reference teacher`,
	}, func(d *goal.Evaluator, _ []string) error {
		result := struct {
			Sets []*dataset.AnswerSet `json:"label_sets"`
		}{d.LabelSets()}
		return a.printPage(result, func(p *view.Page) { view.LabelSets(p, result.Sets) })
	})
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
	var from goal.Drafting
	flags := cmd.Flags()
	flags.StringVar(&from.Dataset, "dataset", "", "the dataset (default: the only one, or the run's)")
	flags.StringVar(&from.File, "from-file", "", "a file of answers")
	fields := flags.StringToString("field", nil, "the file's column for id, input or reference, as in reference=label")
	flags.Var(newChoice(&from.By, evidence.ByPerson, evidence.ByModel, evidence.ByRule), "source", "who or what wrote the file (default: person)")
	flags.StringVar(&from.Run, "from-run", "", "an arm or a run whose outputs are the answers")
	flags.StringVar(&from.Rule, "rule", "", "an expression over the dataset's columns")
	cmd.MarkFlagsMutuallyExclusive("from-file", "from-run", "rule")
	cmd.MarkFlagsMutuallyExclusive("source", "from-run", "rule")
	return a.atDesk(cmd, func(d *goal.Evaluator, args []string) error {
		if from.File+from.Run+from.Rule == "" {
			return usageError(cmd, errors.New("say where the answers come from, with --from-file, --from-run or --rule"))
		}
		from.Name, from.Fields = args[0], columnsNamed(*fields)
		set, err := d.AddLabelSet(cmd.Context(), from)
		if err != nil {
			return err
		}
		return a.printPage(set, func(p *view.Page) { view.LabelSet(p, set) })
	})
}

func (a *program) labelSetPromoteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "promote NAME --tier gold|silver --reason TEXT",
		Short:   "Make a label set a gold or silver reference of its dataset",
		Example: `  assay label-sets promote expert --tier gold --reason "two people checked every answer"`,
		Args:    takes(1, 1),
	}
	var tier dataset.Tier
	cmd.Flags().Var(newChoice(&tier, dataset.Gold, dataset.Silver), "tier", "how far it is trusted; a model's answers are at most silver")
	reason := cmd.Flags().String("reason", "", "why, in a sentence")
	return a.atDesk(cmd, func(d *goal.Evaluator, args []string) error {
		if tier == "" {
			return usageError(cmd, errors.New("say how far it is trusted, with --tier gold or --tier silver"))
		}
		set, err := d.PromoteLabelSet(args[0], tier, *reason)
		if err != nil {
			return err
		}
		return a.printPage(set, func(p *view.Page) { view.LabelSet(p, set) })
	})
}
