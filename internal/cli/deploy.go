package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) deploySheetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "deploy-sheet --config ARM",
		Short: "Print what production must match, and check that it does",
		Long: `Print the model and its build, the settings sent, the prompt and its hash, the adapter, and
the dataset and reference of the run that an arm was promoted with, or else of its latest.

With --capture, check what production's records say they ran. A record that does not say is
no match, and the exit code is 1 unless every record matches.`,
		Example: "  assay deploy-sheet --config v2\n  assay deploy-sheet --config v2 --capture june",
		Args:    takes(0, 1),
	}
	var request app.DeploySheetRequest
	cmd.Flags().StringVar(&request.Name, "config", "", `an arm, a run or "baseline"`)
	cmd.Flags().StringVar(&request.Name, "arm", "", "the same as --config")
	cmd.Flags().StringVar(&request.Evaluation, "evaluation", "", "which run, if the arm has several evaluations")
	cmd.Flags().StringVar(&request.Capture, "capture", "", "a capture, an arm of imported traces, or a file of records")
	a.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			request.Name = args[0]
		}
		result, err := a.app().DeploySheet(cmd.Context(), request)
		if err != nil {
			return withUsage(cmd, err)
		}
		if err := a.printPage(result, func(p *view.Page) { view.DeploySheet(p, result.Sheet) }); err != nil {
			return err
		}
		if request.Capture != "" && !result.Checks[0].Match {
			return errNegative
		}
		return nil
	}
	return cmd
}

func (a *program) capturesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "captures",
		Short: "Show what exports of production records say was run",
		Args:  takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			result, err := a.app().Captures()
			if err != nil {
				return err
			}
			return a.printCaptures(result)
		},
	}
	a.addJSONFlag(cmd)
	cmd.AddCommand(a.captureAddCommand())
	return cmd
}

func (a *program) printCaptures(result app.Captures) error {
	return a.printPage(result, func(p *view.Page) { view.Captures(p, result.Captures) })
}

func (a *program) captureAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add NAME FILE",
		Short: "Read an export of production records, and keep what they ran",
		Long: `Read any file that assay import reads, and count the records by what they say made them: the
columns model, prompt_hash, prompt_version, prompt_name and version, or others that --ran
maps to those keys. Only the counts are kept, in data/captures. Adding a name again replaces it.`,
		Example: `  assay captures add june spans.json
  assay captures add june ledger.csv --ran prompt_hash=prompt_sha --ran model=engine
  assay captures add june ledger.jsonl --python ledger.py:production_ran`,
		Args: takes(2, 2),
	}
	var request app.AddCaptureRequest
	flags := cmd.Flags()
	flags.StringVar(&request.Format, "format", "", "the file's format, if it is not recognised")
	addSheetFlag(cmd, &request.Sheet)
	flags.StringVar(&request.Where, "where", "", "keep only the records of which this expression is true")
	flags.StringToStringVar(&request.Ran, "ran", nil, "the column or JSONPath that gives a key, as in model=engine")
	flags.StringVar(&request.Python, "python", "", "a function from a record to what it ran, as file.py:function")
	flags.StringVar(&request.JavaScript, "javascript", "", "the same, as file.js:function")
	cmd.MarkFlagsMutuallyExclusive("python", "javascript")
	a.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Name, request.File = args[0], args[1]
		result, err := a.app().AddCapture(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.printCaptures(result)
	}
	return cmd
}
