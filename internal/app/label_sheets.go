package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/notice"
)

// DrawSheetRequest asks for a blind sample to label in a spreadsheet.
type DrawSheetRequest struct {
	LabelSubject
	// Criteria are asked too, beside any that the subject names, each in a column of its own.
	Criteria []string
	// Versus, if set, names another arm or run, whose output of each case is drawn too.
	Versus string
	// SecondJudge, if set, judges every trace, to flag where the two judges disagree.
	SecondJudge string
	Count       int
	Order       label.Order
	// For need not have a name. With one, what they have answered is left out.
	For label.Labeller
	// Overlap repeats items that others have, and Reissue the unanswered ones of earlier sheets.
	Overlap, Reissue bool
	// Out is the file to create: CSV, or by its extension a workbook or Parquet. If it is empty, the caller keeps the sheet.
	Out string
	Calls
}

// DrawnSheet is a sheet, with what the one who drew it should know. Only Sheet is
// blind, and only it may reach a labeller.
type DrawnSheet struct {
	Sheet label.Sheet
	// SpentUSD is what the second judge cost.
	SpentUSD float64
	Freshness
}

// DrawSheet draws traces at random, and keeps them from other sheets for a week.
func (a *App) DrawSheet(ctx context.Context, request DrawSheetRequest) (drawn DrawnSheet, _ error) {
	if err := request.check(); err != nil {
		return drawn, err
	}
	run, err := a.runOfSubject(ctx, request.LabelSubject)
	if err != nil {
		return drawn, err
	}
	options, runs := label.Options{Run: run}, []Run{run}
	if request.Versus != "" {
		versus, err := a.runPreferring(ctx, request.Versus, run.Manifest.Evaluation)
		if err != nil {
			return drawn, err
		}
		options.Versus, runs = &versus, append(runs, versus)
	}
	err = a.withJudges(ctx, request.Calls, func(ctx context.Context, judges label.Judges) error {
		if request.SecondJudge != "" {
			options.SecondOpinion = judges.SecondOpinion(ctx, request.SecondJudge)
		}
		var err error
		drawn.Sheet, err = writeSheet(request.Out, func() (label.Sheet, error) { return request.draw(ctx, judges.Store, options) })
		drawn.SpentUSD = judges.Runner.Progress().Spent.USD()
		return err
	})
	if err != nil {
		return drawn, err
	}
	drawn.Freshness = a.freshness(ctx, runs...)
	return drawn, nil
}

func (r DrawSheetRequest) draw(ctx context.Context, st *results.Store, options label.Options) (label.Sheet, error) {
	var criteria []string
	for _, name := range append([]string{r.Criterion}, r.Criteria...) {
		if name != "" && !slices.Contains(criteria, name) {
			criteria, options.Criterion = append(criteria, name), name
		}
	}
	request := label.Request{By: r.For, Order: r.Order, N: r.Count, Overlap: r.Overlap, TakeOver: r.Reissue}
	if len(criteria) > 1 {
		return label.CommonSheet(ctx, st, options, criteria, request)
	}
	queue, err := label.Open(ctx, st, options)
	if err != nil {
		return label.Sheet{}, err
	}
	return queue.Sheet(ctx, request)
}

func (r DrawSheetRequest) check() error {
	switch extension := filepath.Ext(r.Out); {
	case r.Count < 1:
		return notice.Errorf(notice.InvalidRequest, "a sheet needs a row").Advise("%s must be at least 1", notice.Count)
	case r.Versus != "" && r.SecondJudge != "":
		return notice.Errorf(notice.InvalidRequest, "a sample of pairs takes no second judge: leave it out")
	case extension != "" && !slices.Contains([]string{".csv", ".txt", ".xlsx", ".parquet"}, strings.ToLower(extension)):
		return notice.Errorf(notice.InvalidRequest, "a sheet is .csv, .xlsx or .parquet").
			Advise("write %s %s.xlsx", notice.Out, strings.TrimSuffix(r.Out, extension))
	}
	return nil
}

// withJudges is [App.withCalls] for work with the project's judges.
func (a *App) withJudges(ctx context.Context, calls Calls, use func(context.Context, label.Judges) error) error {
	p, st, err := a.open(ctx)
	if err != nil {
		return err
	}
	return a.withCalls(ctx, calls, runner.Options{}, func(ctx context.Context, r *runner.Runner) error {
		return use(ctx, label.Judges{Project: p, Store: st, Runner: r})
	})
}

// writeSheet creates the file before drawing, so that no draw is left without a sheet.
func writeSheet(path string, draw func() (label.Sheet, error)) (label.Sheet, error) {
	if path == "" {
		return draw()
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, os.ErrExist) {
		err = notice.Errorf(notice.Exists, "%s exists, and may hold labels: choose another name, or delete it", path)
	}
	if err != nil {
		return label.Sheet{}, err
	}
	sheet, err := draw()
	if err == nil {
		format, _ := tabular.FormatOf(path) // a name with no extension is CSV
		err = sheet.Write(file, cmp.Or(format, "csv"))
	}
	err = errors.Join(err, file.Close())
	if err != nil || len(sheet.Items) == 0 {
		err = errors.Join(err, os.Remove(path))
	}
	return sheet, err
}

// ReadSheetRequest names a filled sheet, and who or what filled it in.
type ReadSheetRequest struct {
	Path string
	By   label.Labeller
	// Encoding, Separator and Sheet are as in [tabular.Options].
	Encoding, Separator, Sheet string
}

// ReadSheet stores a sheet's labels: all of them, or none if a row is at fault.
func (a *App) ReadSheet(ctx context.Context, request ReadSheetRequest) (label.Returned, error) {
	if request.By.Name == "" {
		return label.Returned{}, notice.Errorf(notice.InvalidRequest, "the sheet has no labeller").
			Advise("say who or what filled it in, with %s NAME", notice.Labeller)
	}
	if err := request.By.Validate(); err != nil {
		return label.Returned{}, err
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return label.Returned{}, err
	}
	format, err := sheetFormat(request.Path)
	if err != nil {
		return label.Returned{}, err
	}
	file, err := os.Open(request.Path)
	if err != nil {
		return label.Returned{}, notice.Errorf(notice.InvalidFile, "%w", err)
	}
	defer file.Close()
	options := tabular.Options{Format: format, Encoding: request.Encoding, Separator: request.Separator, Sheet: request.Sheet}
	returned, err := label.ReadSheet(ctx, st.Store, file, options, request.By)
	if err != nil {
		return label.Returned{}, notice.Wrap(fmt.Errorf("%s: %w", request.Path, err)).Advise("No label was stored")
	}
	return returned, nil
}

// sheetFormat takes .txt for a table, since that is how Excel saves Unicode text.
func sheetFormat(path string) (string, error) {
	if strings.EqualFold(filepath.Ext(path), ".txt") {
		return "csv", nil
	}
	format, err := tabular.FormatOf(path)
	if err != nil {
		return "", notice.Errorf(notice.InvalidFile, "%s is not a sheet that assay reads: save it as .xlsx, or as CSV UTF-8 with a name that ends in .csv", path)
	}
	return format, nil
}
