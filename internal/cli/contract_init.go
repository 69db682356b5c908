package cli

import (
	"context"
	"fmt"
	"path"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/project/scaffold"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/internal/view"
)

// contractName suits both a contract's ID and a file.
var contractName = regexp.MustCompile(`^[a-zA-Z0-9][\w-]{0,63}$`)

func (a *program) contractInitCommand() *cobra.Command {
	draft := scaffold.Draft{ID: "release"}
	cmd := &cobra.Command{
		Use:   "init [NAME]",
		Short: "Write a contract from the project's criteria",
		Long: `Write data/contracts/NAME.yaml, with a requirement for each criterion, and product.md if
there is none. NAME is release by default. Each threshold is 90%, for you to change.

It never overwrites a file.`,
		Example: "  assay contract init\n  assay contract init nightly --evaluation support",
		Args:    takes(0, 1),
	}
	cmd.Flags().StringVar(&draft.Evaluation, "evaluation", "", "the evaluation or dataset that measures it (default: the only one)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			draft.ID = args[0]
		}
		if !contractName.MatchString(draft.ID) {
			return usageError(cmd, fmt.Errorf("%q cannot name a contract: use letters, digits, _ and -", draft.ID))
		}
		draft.Path = path.Join(contract.Folder, draft.ID+".yaml")
		if err := a.surveyEvaluation(cmd.Context(), &draft); err != nil {
			return err
		}
		result, err := scaffold.Contract(a.loaded, draft)
		if err != nil {
			return err
		}
		return a.printPage(result, func(p *view.Page) { view.ContractStarted(p, result, draft.ID) })
	}
	return cmd
}

// surveyEvaluation chooses the draft's evaluation, and counts its cases.
func (a *program) surveyEvaluation(ctx context.Context, draft *scaffold.Draft) error {
	st, err := a.store(ctx)
	if err != nil {
		return err
	}
	p := a.loaded
	if draft.Evaluation == "" && len(p.Evaluations) == 1 {
		draft.Evaluation = p.Evaluations[0].Name
	}
	evaluation, ok := p.Evaluations.Get(draft.Evaluation)
	if !ok {
		return fmt.Errorf("name one of the project's evaluations or datasets with --evaluation%s", yamlfile.Choices(draft.Evaluation, p.Evaluations.Names()))
	}
	spec, _ := p.Datasets.Get(evaluation.Dataset)
	loaded, err := dataset.NewLoader(st.Store, p.Dir).Load(ctx, spec)
	if err != nil {
		return fmt.Errorf("dataset %s: %w", evaluation.Dataset, err)
	}
	sizes, err := report.CountSplits(ctx, st.Store, evaluation.Dataset, loaded.Row)
	draft.Cases = map[evidence.Split]int{
		"": sizes.Train + sizes.Dev + sizes.Test, evidence.Train: sizes.Train, evidence.Dev: sizes.Dev, evidence.Test: sizes.Test,
	}[evaluation.Split]
	draft.Expects = loaded.Present&evidence.FieldExpect != 0
	return err
}
