package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) labelsCommand() *cobra.Command {
	return a.parentCommand(&cobra.Command{
		Use:   "labels",
		Short: "Draw blind samples to label, read them back and save them",
		Example: `  assay labels draw --arm v1 --out sheet.csv
  assay labels read sheet.csv --labeller ana
  assay labels save`,
	}, a.labelsDrawCommand(), a.labelsReadCommand(), a.labelsAgreementCommand(), a.labelsNeededCommand(), a.labelsSaveCommand())
}

// parentCommand groups commands that all take --json.
func (a *program) parentCommand(parent *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	for _, cmd := range commands {
		a.addJSONFlag(cmd)
		parent.AddCommand(cmd)
	}
	return parent
}

// addSubjectFlags gives a command the flags that choose a run and one of its criteria.
func addLabelledRunFlags(cmd *cobra.Command, s *app.LabelSubject, otherwise string) {
	cmd.Flags().StringVar(&s.Arm, "arm", "", "an arm or a run (default: "+otherwise+")")
	cmd.Flags().StringVar(&s.Evaluation, "evaluation", "", "the arm's run of this evaluation")
}

func addSubjectFlags(cmd *cobra.Command, s *app.LabelSubject, otherwise string) {
	addLabelledRunFlags(cmd, s, otherwise)
	cmd.Flags().StringVar(&s.Criterion, "criterion", "", "the criterion (default: the only one that is not an exact check)")
}

func (a *program) labelsAgreementCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "agreement",
		Short:   "Show how well labellers agree with each other",
		Example: "  assay labels agreement --criterion correct",
		Args:    takes(0, 0),
	}
	criterion := cmd.Flags().String("criterion", "", "only this criterion")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := a.app().LabellerAgreement(cmd.Context(), *criterion)
		if err != nil {
			return err
		}
		return a.printPage(result, func(p *view.Page) { view.LabellerAgreement(p, result.Criteria) })
	}
	return cmd
}

func (a *program) labelsNeededCommand() *cobra.Command {
	request := app.LabelsNeededRequest{Width: 0.1}
	cmd := &cobra.Command{
		Use:     "needed",
		Short:   "Say how many more labels an interval of a given width takes",
		Example: "  assay labels needed --width 10%\n  assay labels needed --arm v1 --width 0.08",
		Args:    takes(0, 0),
	}
	addSubjectFlags(cmd, &request.LabelSubject, "each arm")
	cmd.Flags().Var((*share)(&request.Width), "width", "the interval's high limit minus its low one")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := a.app().LabelsNeeded(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.printPage(result, func(p *view.Page) { view.LabelsNeeded(p, result.Runs) })
	}
	return cmd
}

func (a *program) labelsSaveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "save",
		Short: "Save labels, samples and calibration in data/labels, for git",
		Long: `Append what is new to data/labels, a file for each labeller and a fact on each line.
The files hold hashes and answers only. Every command reads them in.`,
		Example: "  assay labels save && git add data/labels",
		Args:    takes(0, 0),
	}
	withText := cmd.Flags().Bool("with-text", false, "also save notes, and the inputs and outputs that were labelled")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		saved, err := a.app().SaveLabels(cmd.Context(), app.SaveLabelsRequest{WithText: *withText})
		if err != nil {
			return err
		}
		return a.printPage(saved, func(p *view.Page) { view.LabelsSaved(p, saved) })
	}
	return cmd
}
