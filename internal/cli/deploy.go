package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/goal"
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
	var arm, evaluation, capture string
	cmd.Flags().StringVar(&arm, "config", "", `an arm, a run or "baseline"`)
	cmd.Flags().StringVar(&arm, "arm", "", "the same as --config")
	cmd.Flags().StringVar(&evaluation, "evaluation", "", "which run, if the arm has several evaluations")
	cmd.Flags().StringVar(&capture, "capture", "", "a capture, an arm of imported traces, or a file of records")
	return a.atDesk(cmd, func(d *goal.Evaluator, args []string) error {
		if arm = cmp.Or(append(args, arm)...); arm == "" {
			return usageError(cmd, errors.New("name the arm with --config"))
		}
		sheet, err := d.Sheet(cmd.Context(), arm, evaluation)
		if err == nil && capture != "" {
			var found *goal.Capture
			if found, err = d.FindCapture(cmd.Context(), capture); err == nil {
				err = d.Check(cmd.Context(), sheet, found)
			}
		}
		if err == nil {
			err = a.printPage(sheet, func(p *view.Page) { view.DeploySheet(p, sheet) })
		}
		if err == nil && capture != "" && !sheet.Checks[0].Match {
			return errNegative
		}
		return err
	})
}

func (a *program) capturesCommand() *cobra.Command {
	cmd := a.atDesk(&cobra.Command{
		Use:   "captures",
		Short: "Show what exports of production records say was run",
	}, func(d *goal.Evaluator, _ []string) error {
		captures, err := d.Captures()
		if err != nil {
			return err
		}
		return a.printCaptures(captures...)
	})
	cmd.AddCommand(a.captureAddCommand())
	return cmd
}

func (a *program) printCaptures(captures ...*goal.Capture) error {
	result := struct {
		Captures []*goal.Capture `json:"captures"`
	}{captures}
	return a.printPage(result, func(p *view.Page) { view.Captures(p, captures) })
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
	var from goal.Capturing
	flags := cmd.Flags()
	flags.StringVar(&from.Source.Format, "format", "", "the file's format, if it is not recognised")
	flags.StringVar(&from.Source.Where, "where", "", "keep only the records of which this expression is true")
	ran := flags.StringToString("ran", nil, "the column or JSONPath that gives a key, as in model=engine")
	flags.StringVar(&from.Function.Python, "python", "", "a function from a record to what it ran, as file.py:function")
	flags.StringVar(&from.Function.JavaScript, "javascript", "", "the same, as file.js:function")
	cmd.MarkFlagsMutuallyExclusive("python", "javascript")
	return a.atDesk(cmd, func(d *goal.Evaluator, args []string) error {
		from.Name, from.Source.Path, from.Ran = args[0], args[1], columnsNamed(*ran)
		capture, err := d.AddCapture(cmd.Context(), from)
		if err != nil {
			return err
		}
		return a.printCaptures(capture)
	})
}

func columnsNamed(names map[string]string) map[string]ingest.Column {
	columns := map[string]ingest.Column{}
	for key, name := range names {
		columns[key] = ingest.Column{Name: name}
	}
	return columns
}
