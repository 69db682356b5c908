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
		Short: "Write results, verdicts or labels as CSV or JSON lines",
		Long: `Write each arm's latest run to a file or to standard output.

results has a row for each trace, with its case, output, verdicts and labels, and can be
read back as a recorded arm with no mapping. verdicts and labels have a row for each
trace and criterion. No cell of the CSV runs as a formula in a spreadsheet.`,
		Example: `  assay export --arm v1 --out v1.csv
  assay export --what verdicts --format jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if a.asJSON {
				format = "jsonl"
			}
			csv, err := wantsCSV(format, out)
			if err != nil {
				return err
			}
			request.Names, request.CSV = append(request.Names, args...), csv
			return a.export(cmd.Context(), request, out)
		},
	}
	addSelectionFlags(cmd, &request.Selection)
	cmd.Flags().Var(newChoice(&request.Content, cases.Results, cases.Verdicts, cases.Labels), "what", "what the rows are")
	cmd.Flags().Var(newChoice(&format, "csv", "jsonl"), "format", "the default follows the extension of --out, and is jsonl without one")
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
		fmt.Fprintf(a.stderr, "Wrote %s to %s.\n", view.Plural(exported.Rows, "row"), view.Line(out))
	}
	a.tellOutdated(exported.OutOfDate)
	return nil
}

func wantsCSV(format, out string) (bool, error) {
	if format != "" {
		return format == "csv", nil
	}
	switch extension := strings.ToLower(filepath.Ext(out)); extension {
	case ".csv":
		return true, nil
	case "", ".jsonl", ".ndjson":
		return false, nil
	default:
		return false, notice.Errorf(notice.InvalidRequest, "cannot export to a %s file: name it .csv or .jsonl, or pass --format", extension)
	}
}
