package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/project/scaffold"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) initCommand() *cobra.Command {
	var from string
	var options scaffold.Options
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Start a project, from an example or from a file that you have",
		Long: `init writes assay.yaml and a few cases, which run at once with no key or network.

With --from it reads a file of outputs, with any verdicts and labels beside them,
and writes the project for it, saying what it took each column for. A file with no
outputs becomes a dataset of cases.

It never overwrites a file.`,
		Example: `  assay init
  assay init --from results.csv
  assay init --from results.jsonl --output reply --sampling random`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var result scaffold.Result
			var err error
			switch {
			case from != "":
				result, err = scaffold.From(a.dir, from, options)
			case options != scaffold.Options{}:
				err = usageError(cmd, errors.New("these flags describe a file: name it with --from"))
			default:
				result, err = scaffold.Example(a.dir)
			}
			if err != nil {
				return err
			}
			return a.printPage(result, func(p *view.Page) { view.Started(p, result) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&from, "from", "", "write the project for this JSONL, CSV, TSV, JSON or YAML `file`")
	flags.StringVar(&options.Input, "input", "", "the `column` that holds the input")
	flags.StringVar(&options.Output, "output", "", "the `column` that holds the output")
	flags.StringVar((*string)(&options.Sampling), "sampling", "", "`how` the labelled rows were chosen: random or handpicked")
	flags.StringVar(&options.Encoding, "encoding", "", "the `name` of the file's encoding, if it is not UTF-8")
	a.addJSONFlag(cmd)
	return cmd
}
