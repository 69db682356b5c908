package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/view"
)

type drawFlags struct {
	subject
	request                  label.Request
	out, versus, secondJudge string
}

func (a *program) labelsDrawCommand() *cobra.Command {
	var f drawFlags
	cmd := &cobra.Command{
		Use:   "draw",
		Short: "Write a blind CSV sheet of traces to label",
		Long: `Draw traces at random and write them as CSV, without verdicts or the arm's name.
Each sheet has new items, so several people can share the work.`,
		Example: `  assay labels draw --arm v1 -n 50 --out sheet.csv
  assay labels draw --arm v1 --overlap --out second.csv
  assay labels draw --arm v1 --versus v2 -n 100 --out pairs.csv`,
		Args: takes(0, 0),
	}
	f.addFlags(cmd, "the only one")
	flags := cmd.Flags()
	flags.IntVarP(&f.request.N, "count", "n", 50, "the number of rows")
	flags.Var(newChoice(&f.request.Order, label.Orders()...), "queue", "which strata to favour")
	flags.StringVarP(&f.out, "out", "o", "", "the file to create (default: standard output, if that is no terminal)")
	flags.StringVar(&f.versus, "versus", "", "draw both arms' outputs of each case, for a corrected comparison with this arm")
	flags.StringVar(&f.secondJudge, "second-judge", "", "run this judge on every trace, to flag where the two disagree")
	flags.StringVar(&f.request.By.Name, "labeller", "", "who it is for, to leave out what they have answered")
	flags.Var(newChoice(&f.request.By.Source, evidence.ByPerson, evidence.ByModel, evidence.ByRule), "source", "what will answer it (default person)")
	flags.BoolVar(&f.request.Overlap, "overlap", false, "repeat items that others have, to measure agreement")
	flags.BoolVar(&f.request.TakeOver, "reissue", false, "include the unanswered items of earlier sheets")
	options := addCallFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("versus", "second-judge")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if f.request.N < 1 {
			return usageError(cmd, errors.New("-n must be at least 1"))
		}
		if err := a.checkSheetPath(f.out); err != nil {
			return usageError(cmd, err)
		}
		return a.withBench(cmd.Context(), *options, func(ctx context.Context, bench label.Judges) error { return a.drawSheet(ctx, bench, f) })
	}
	return cmd
}

// checkSheetPath refuses a place where the sheet would be lost, since its items
// are kept from other sheets for a week.
func (a *program) checkSheetPath(path string) error {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case path == "" && !a.asJSON && isTerminal(a.stdout):
		return errors.New("name a file for the sheet, as in --out sheet.csv")
	case extension != "" && extension != ".csv" && extension != ".txt":
		return fmt.Errorf("a sheet is CSV, which any spreadsheet opens: write --out %s.csv", strings.TrimSuffix(path, filepath.Ext(path)))
	}
	return nil
}

func (a *program) drawSheet(ctx context.Context, bench label.Judges, f drawFlags) (err error) {
	options := label.Options{Criterion: f.criterion}
	if options.Run, err = f.run(ctx, bench.Store.Store); err != nil {
		return err
	}
	if f.versus != "" {
		versus, err := bench.Store.ResolveOne(ctx, f.versus, options.Run.Manifest.Evaluation)
		if err != nil {
			return err
		}
		options.Versus = &versus
	}
	if f.secondJudge != "" {
		options.SecondOpinion = bench.SecondOpinion(ctx, f.secondJudge)
	}
	queue, err := label.Open(ctx, bench.Store, options)
	if err != nil {
		return err
	}
	sheet, err := writeSheet(f.out, func() (label.Sheet, error) { return queue.Sheet(ctx, f.request) })
	if err != nil {
		return err
	}
	if spent := bench.Runner.Progress().Spent; spent > 0 {
		a.tell("The second judge cost " + view.Money(spent.USD()) + ".")
	}
	if f.out != "" || a.asJSON {
		return a.printPage(sheet, func(p *view.Page) { view.SheetDrawn(p, sheet, f.out, f.request.By) })
	}
	if err := sheet.WriteCSV(a.stdout); err != nil {
		return err
	}
	return a.writePage(a.stderr, "text", func(p *view.Page) { view.SheetDrawn(p, sheet, "FILE", f.request.By) })
}

// writeSheet creates the file before drawing, so that no draw is left without a sheet.
func writeSheet(path string, draw func() (label.Sheet, error)) (label.Sheet, error) {
	if path == "" {
		return draw()
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, os.ErrExist) {
		err = fmt.Errorf("%s exists, and may hold labels: choose another name, or delete it", path)
	}
	if err != nil {
		return label.Sheet{}, err
	}
	sheet, err := draw()
	if err == nil {
		err = sheet.WriteCSV(file)
	}
	if err = errors.Join(err, file.Close()); err != nil || len(sheet.Items) == 0 {
		err = errors.Join(err, os.Remove(path))
	}
	return sheet, err
}

func (a *program) labelsReadCommand() *cobra.Command {
	by := label.Labeller{Source: evidence.ByPerson}
	var options tabular.Options
	cmd := &cobra.Command{
		Use:   "read FILE --labeller NAME",
		Short: "Store the labels of a filled sheet",
		Long: `Store the labels of a sheet: all of them, or none if a row is at fault. Only the columns
token, label and note are read. Reading a sheet twice adds nothing.`,
		Example: "  assay labels read sheet.csv --labeller ana\n  assay labels read answers.jsonl --labeller big-model --source model",
		Args:    takes(1, 1),
	}
	cmd.Flags().StringVar(&by.Name, "labeller", "", "who or what filled it in")
	cmd.Flags().Var(newChoice(&by.Source, evidence.ByPerson, evidence.ByModel, evidence.ByRule), "source", "what the labeller is")
	cmd.Flags().StringVar(&options.Encoding, "encoding", "", "the file's encoding, such as windows-1252 (default UTF-8)")
	cmd.Flags().StringVar(&options.Separator, "separator", "", "the character between cells, or tab (default: found from the file)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if by.Name == "" {
			return usageError(cmd, errors.New("say who or what filled it in, with --labeller NAME"))
		}
		if err := by.Validate(); err != nil {
			return usageError(cmd, fmt.Errorf("--labeller: %w", err))
		}
		st, err := a.store(cmd.Context())
		if err != nil {
			return err
		}
		if options.Format, err = sheetFormat(args[0]); err != nil {
			return err
		}
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		returned, err := label.ReadSheet(cmd.Context(), st.Store, file, options, by)
		if err != nil {
			return fmt.Errorf("%s: %w\nNo label was stored", args[0], err)
		}
		return a.printPage(returned, func(p *view.Page) { view.SheetRead(p, returned, by) })
	}
	return cmd
}

// sheetFormat takes .txt for a table, since that is how Excel saves Unicode text.
func sheetFormat(path string) (string, error) {
	if strings.EqualFold(filepath.Ext(path), ".txt") {
		return "csv", nil
	}
	format, err := tabular.FormatOf(path)
	if err != nil {
		return "", fmt.Errorf("%s is not a sheet that assay reads: save it as CSV UTF-8, with a name that ends in .csv", path)
	}
	return format, nil
}
