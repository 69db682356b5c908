package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) initCommand() *cobra.Command {
	var request app.InitRequest
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Start a project, from an example or from a file that you have",
		Long: `init writes assay.yaml and a few cases, which run at once with no key or network.

With --from it reads a file of outputs, with any verdicts and labels beside them,
and writes the project for it, saying what it took each column for. A file with no
outputs becomes a dataset of cases.

Given a promptfoo config, it writes the equal project, and lists with its line
whatever has no equal. It runs any code with which the config makes its tests.

It never overwrites a file.`,
		Example: `  assay init
  assay init --from results.csv
  assay init --from results.csv --pass grade=A,B
  assay init --from promptfooconfig.yaml
  assay init --from results.jsonl --output reply --sampling random`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := a.app().Init(cmd.Context(), request)
			if err != nil {
				return err
			}
			if result.Converted != nil {
				return a.printPage(result, func(p *view.Page) { view.Converted(p, result) })
			}
			for _, n := range result.Notices {
				result.Notes = append(result.Notes, n.Spell(a.commands()))
			}
			return a.printPage(result, func(p *view.Page) { view.Started(p, result) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.From, "from", "", "write the project for this JSONL, CSV, TSV, Excel, Parquet, JSON or YAML `file`")
	flags.StringVar(&request.File.Input, "input", "", "the `column` that holds the input")
	flags.StringVar(&request.File.Output, "output", "", "the `column` that holds the output")
	flags.StringVar(&request.File.Pass, "pass", "", "a column of verdicts and the values that pass, as `COLUMN=VALUE,...`")
	flags.StringVar((*string)(&request.File.Sampling), "sampling", "", "`how` the labelled rows were chosen: random or handpicked")
	flags.StringVar(&request.File.Encoding, "encoding", "", "the `name` of the file's encoding, if it is not UTF-8")
	addSheetFlag(cmd, &request.File.Sheet)
	a.addJSONFlag(cmd)
	return cmd
}
