package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) exportCommand() *cobra.Command {
	var chosen runChoice
	var format, out string
	options := cases.ExportOptions{Content: cases.Results}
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
			var err error
			if options.CSV, err = wantsCSV(format, out); err != nil {
				return err
			}
			st, runs, err := a.chosenRuns(cmd.Context(), &chosen, args)
			if err != nil {
				return err
			}
			options.Filter = chosen.filter
			rows := 0
			write := func(w io.Writer) (err error) {
				if rows, err = cases.Export(cmd.Context(), st, runs, options, w); err == nil && rows == 0 {
					err = fmt.Errorf("there are no %s to export in %s", options.Content, describeRuns(runs))
				}
				return err
			}
			if out == "" || out == "-" {
				return write(a.stdout)
			}
			if _, err := os.Stat(filepath.Dir(out)); err != nil {
				return fmt.Errorf("cannot write %s: %w", out, err)
			}
			if err := disk.WriteWith(out, write); err != nil {
				return err
			}
			fmt.Fprintf(a.stderr, "Wrote %s to %s.\n", view.Plural(rows, "row"), view.Line(out))
			return nil
		},
	}
	chosen.addFlags(cmd)
	cmd.Flags().Var(newChoice(&options.Content, cases.Results, cases.Verdicts, cases.Labels), "what", "what the rows are")
	cmd.Flags().Var(newChoice(&format, "csv", "jsonl"), "format", "the default follows the extension of --out, and is jsonl without one")
	cmd.Flags().StringVarP(&out, "out", "o", "", "the file to write (default: standard output)")
	cmd.Flags().BoolVar(&a.asJSON, "json", false, "the same as --format jsonl")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return cmd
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
		return false, fmt.Errorf("cannot export to a %s file: name it .csv or .jsonl, or pass --format", extension)
	}
}
