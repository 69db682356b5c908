package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) judgesImproveCommand() *cobra.Command {
	var request app.ImproveJudgeRequest
	cmd := &cobra.Command{
		Use:   "improve",
		Short: "Have a model write a judge's instructions from your labels, and test them",
		Long: `A model reads the train and dev traces on which the judge differs from your labels, with
your notes, and proposes instructions. The best is tested on the labels of the test split,
which it never saw. Calls are cached, so running again with --write costs nothing.`,
		Example: "  assay judges improve --criterion correct\n  assay judges improve --model large --write",
		Args:    takes(0, 0),
	}
	addSubjectFlags(cmd, &request.LabelSubject, "the one with the most labels")
	a.addCalls(cmd, &request.Calls)
	cmd.Flags().StringVar(&request.Model, "model", "", "the model that writes the proposals (default: the judge's own)")
	cmd.Flags().IntVar(&request.Proposals, "proposals", app.DefaultProposals, "how many proposals to ask for")
	cmd.Flags().BoolVar(&request.Write, "write", false, "put the instructions in assay.yaml, if the test shows a gain")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := a.app().ImproveJudge(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.printPage(result, func(p *view.Page) { view.JudgeImprovement(p, result.Improvement) })
	}
	return cmd
}
