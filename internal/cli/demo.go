package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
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
			a.dir = folder
			report, err := a.app().Demo(cmd.Context())
			if err != nil {
				return err
			}
			report.Runs = view.InWords(report.Runs)
			a.dir = "." // the suggested commands name their own folders
			return a.printPage(report, func(p *view.Page) { view.Demo(p, folder, app.DemoCriterion, report.Report) })
		},
	}
	a.addJSONFlag(cmd)
	return cmd
}
