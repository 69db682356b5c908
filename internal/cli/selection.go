package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
)

// addSelectionFlags gives a command the flags that choose stored runs and their cases.
func addSelectionFlags(cmd *cobra.Command, s *app.Selection) {
	addRunFlags(cmd, &s.Names, &s.Evaluation)
	addSplitFlag(cmd, &s.Split)
	cmd.Flags().StringArrayVar(&s.Tags, "tag", nil, "only the items with this tag; may be repeated")
}

func addRunFlags(cmd *cobra.Command, names *[]string, evaluation *string) {
	cmd.Flags().StringArrayVar(names, "arm", nil, "an arm or a run; may be repeated (default: each arm's latest run)")
	cmd.Flags().StringVar(evaluation, "evaluation", "", "only runs of this evaluation")
}

func addSplitFlag(cmd *cobra.Command, split *string) {
	choice := newChoice(split, string(evidence.Train), string(evidence.Dev), string(evidence.Test))
	cmd.Flags().Var(choice, "split", "only the cases of this split")
}

func addPeriodFlags(cmd *cobra.Command, period *app.Period) {
	cmd.Flags().StringVar(&period.Since, "since", "", "only recorded traces that started on or after this `date`, time or age, such as 7d")
	cmd.Flags().StringVar(&period.Until, "until", "", "only those that started on or before this `date`, or before this time")
}
