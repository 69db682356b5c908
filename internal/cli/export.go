package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

func (a *program) exportCommand() *cobra.Command {
	var format, out string
	request := app.ExportRequest{Content: cases.Results}
	cmd := &cobra.Command{
		Use:   "export [ARM]...",
		Short: "Write results, verdicts or labels as CSV, JSON lines, Excel or Parquet",
		Long: `Write each arm's latest run to a file or to standard output.

results has a row for each trace, with its case, output, verdicts and labels, and can be
read back as a recorded arm with no mapping. verdicts and labels have a row for each
trace and criterion. No cell runs as a formula in a spreadsheet.`,
		Example: `  assay export --arm v1 --out v1.csv
  assay export --arm v1 --out v1.xlsx
  assay export --what verdicts --format jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if a.asJSON {
				format = "jsonl"
			}
			format, err := exportFormat(format, out)
			if err != nil {
				return err
			}
			if tabular.IsBinary(format) && (out == "" || out == "-") && isTerminal(a.stdout) {
				return usageError(cmd, fmt.Errorf("name a file to write, as in --out results.%s", format))
			}
			request.Names, request.Format = append(request.Names, args...), format
			return a.export(cmd.Context(), request, out)
		},
	}
	addSelectionFlags(cmd, &request.Selection)
	addPeriodFlags(cmd, &request.Period)
	cmd.Flags().Var(newChoice(&request.Content, cases.Results, cases.Verdicts, cases.Labels), "what", "what the rows are")
	cmd.Flags().Var(newChoice(&format, "csv", "jsonl", tabular.XLSX, tabular.Parquet), "format", "the default follows the extension of --out, and is jsonl without one")
	cmd.Flags().StringVarP(&out, "out", "o", "", "the file to write (default: standard output)")
	cmd.Flags().BoolVar(&a.asJSON, "json", false, "the same as --format jsonl")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return cmd
}

// export writes to the file out, which is replaced only by a whole export, or else to stdout.
func (a *program) export(ctx context.Context, request app.ExportRequest, out string) error {
	var exported app.Exported
	write := func(w io.Writer) (err error) {
		exported, err = a.app().Export(ctx, request, w)
		return err
	}
	if out == "" || out == "-" {
		if err := write(a.stdout); err != nil {
			return err
		}
	} else {
		if _, err := os.Stat(filepath.Dir(out)); err != nil {
			return fmt.Errorf("cannot write %s: %w", out, err)
		}
		if err := disk.WriteWith(out, write); err != nil {
			return err
		}
		// For the Python package this is the result, which it shows only if asked.
		told := a.stderr
		if a.caller != nil {
			told = a.stdout
		}
		fmt.Fprintf(told, "Wrote %s to %s.\n", view.Plural(exported.Rows, "row"), view.Line(out))
	}
	a.tellOutdated(exported.OutOfDate)
	return nil
}

// exportFormat returns the format that is named, or else that of the file's extension.
func exportFormat(format, out string) (string, error) {
	if format != "" {
		return format, nil
	}
	switch extension := strings.ToLower(filepath.Ext(out)); extension {
	case ".csv", ".xlsx", ".parquet":
		return extension[1:], nil
	case "", ".jsonl", ".ndjson":
		return "jsonl", nil
	default:
		return "", notice.Errorf(notice.InvalidRequest, "cannot export to a %s file: name it .csv, .jsonl, .xlsx or .parquet, or pass --format", extension)
	}
}
