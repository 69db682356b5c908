package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app/demo"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [FOLDER]",
		Short: "Write an example project and evaluate it, with no key or network",
		Long: `Write a small project to FOLDER (default: assay-demo) and evaluate two versions of a help
desk program. Its judge is lenient. A blind sample is labelled by rule, in place of a person,
and the report shows the judge's rate beside the corrected one.`,
		Example: "  assay demo\n  cd assay-demo && assay ui",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := append(args, "assay-demo")[0]
			if !filepath.IsAbs(folder) {
				folder = filepath.Join(a.dir, folder)
			}
			report, err := a.runDemo(cmd.Context(), folder)
			if err != nil {
				return err
			}
			a.dir = "." // the suggested commands name their own folders
			return a.printPage(report, func(p *view.Page) { view.Demo(p, folder, demo.Criterion, report) })
		},
	}
	a.addJSONFlag(cmd)
	return cmd
}

func (a *program) runDemo(ctx context.Context, folder string) (report.Report, error) {
	if err := demo.Write(folder); err != nil {
		return report.Report{}, err
	}
	a.dir = folder
	var runs []store.Run
	err := a.withRunner(ctx, runner.Options{}, func(r *runner.Runner) (err error) {
		runs, err = r.Run(ctx)
		return err
	})
	if err != nil {
		return report.Report{}, err
	}
	s, err := a.store(ctx)
	if err != nil {
		return report.Report{}, err
	}
	for _, run := range runs {
		if err := demo.Label(ctx, s, run); err != nil {
			return report.Report{}, err
		}
	}
	return report.New(ctx, s, runs, report.Options{})
}
