package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) labelsDrawCommand() *cobra.Command {
	var request app.DrawSheetRequest
	cmd := &cobra.Command{
		Use:   "draw",
		Short: "Write a blind sheet of traces to label",
		Long: `Draw traces at random and write them as a sheet, without verdicts or the arm's name.
Each sheet has new items, so several people can share the work. With several
criteria, each trace is read once and has a column for each.
The sheet is CSV, unless its name ends in .xlsx (with drop-downs) or .parquet.`,
		Example: `  assay labels draw --arm v1 -n 50 --out sheet.xlsx
  assay labels draw --arm v1 --criterion correct --criterion polite --out both.csv
  assay labels draw --arm v1 --overlap --out second.csv
  assay labels draw --arm v1 --versus v2 -n 100 --out pairs.csv`,
		Args: takes(0, 0),
	}
	addLabelledRunFlags(cmd, &request.LabelSubject, "the only one")
	flags := cmd.Flags()
	flags.StringArrayVar(&request.Criteria, "criterion", nil, "the criterion; repeat it for several (default: the only one that is not an exact check)")
	flags.IntVarP(&request.Count, "count", "n", 50, "the number of rows")
	flags.Var(newChoice(&request.Order, label.Orders()...), "queue", "which strata to favour")
	flags.StringVarP(&request.Out, "out", "o", "", "the file to create (default: standard output, if that is no terminal)")
	flags.StringVar(&request.Versus, "versus", "", "draw both arms' outputs of each case, for a corrected comparison with this arm")
	flags.StringVar(&request.SecondJudge, "second-judge", "", "run this judge on every trace, to flag where the two disagree")
	flags.StringVar(&request.For.Name, "labeller", "", "who it is for, to leave out what they have answered")
	flags.Var(newChoice(&request.For.Source, evidence.ByPerson, evidence.ByModel, evidence.ByRule), "source", "what will answer it (default person)")
	flags.BoolVar(&request.Overlap, "overlap", false, "repeat items that others have, to measure agreement")
	flags.BoolVar(&request.Reissue, "reissue", false, "include the unanswered items of earlier sheets")
	a.addCalls(cmd, &request.Calls)
	cmd.MarkFlagsMutuallyExclusive("versus", "second-judge")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		// A sheet that is lost keeps its items from other sheets for a week.
		if request.Out == "" && !a.asJSON && isTerminal(a.stdout) {
			return usageError(cmd, errors.New("name a file for the sheet, as in --out sheet.csv"))
		}
		drawn, err := a.app().DrawSheet(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.printSheet(drawn, request)
	}
	return cmd
}

// printSheet tells on stderr whatever is not for a labeller, since stdout may be handed to one.
func (a *program) printSheet(drawn app.DrawnSheet, request app.DrawSheetRequest) error {
	if drawn.SpentUSD > 0 {
		a.tell("The second judge cost " + view.Money(drawn.SpentUSD) + ".")
	}
	a.tellOutdated(drawn.OutOfDate)
	sheet := drawn.Sheet
	if request.Out != "" || a.asJSON {
		return a.printPage(sheet, func(p *view.Page) { view.SheetDrawn(p, sheet, request.Out, request.For) })
	}
	if err := sheet.Write(a.stdout, "csv"); err != nil {
		return err
	}
	return a.writePage(a.stderr, "text", func(p *view.Page) { view.SheetDrawn(p, sheet, "FILE", request.For) })
}

func (a *program) labelsReadCommand() *cobra.Command {
	var request app.ReadSheetRequest
	cmd := &cobra.Command{
		Use:   "read FILE --labeller NAME",
		Short: "Store the labels of a filled sheet",
		Long: `Store the labels of a sheet: all of them, or none if a row is at fault. Only the columns
token, note and label, or each criterion's, are read.
A blank before the last answer, and the first after it, count as unknown until answered.
Reading a sheet twice adds nothing.`,
		Example: "  assay labels read sheet.csv --labeller ana\n  assay labels read answers.jsonl --labeller big-model --source model",
		Args:    takes(1, 1),
	}
	cmd.Flags().StringVar(&request.By.Name, "labeller", "", "who or what filled it in")
	cmd.Flags().Var(newChoice(&request.By.Source, evidence.ByPerson, evidence.ByModel, evidence.ByRule), "source", "what the labeller is (default: what the sheet was drawn for)")
	cmd.Flags().StringVar(&request.Encoding, "encoding", "", "the file's encoding, such as windows-1252 (default UTF-8)")
	cmd.Flags().StringVar(&request.Separator, "separator", "", "the character between cells, or tab (default: found from the file)")
	addSheetFlag(cmd, &request.Sheet)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Path = args[0]
		returned, err := a.app().ReadSheet(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.printPage(returned, func(p *view.Page) { view.SheetRead(p, returned, request.By) })
	}
	return cmd
}
