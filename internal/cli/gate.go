package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/summary"
)

func (a *program) gateCommand() *cobra.Command {
	var request app.GateRequest
	cmd := &cobra.Command{
		Use:   "gate CONTRACT (--arm ARM | --observations FILE)",
		Short: "Accept or reject a release by a contract",
		Long: `Apply a contract to an arm's latest run, or to observations that another tool made.
CONTRACT is a file, or a name in data/contracts. Nothing is called.

Exits 0 on Accept and 1 on Reject. Exits 2 if the evidence cannot decide it: a run that
is incomplete, sampled or of older code, a frozen contract that has drifted, a
requirement that was never measured, or observations that do not match the requirements
one for one.`,
		Example: `  assay gate support --arm v2
  assay gate support --arm v2 --out report.json --bundle --sign release.key
  assay gate contract.yaml --observations observed.json --format junit`,
		Args: takes(1, 1),
	}
	cmd.Flags().StringVar(&request.Arm, "arm", "", "the arm or run to decide on")
	cmd.Flags().StringVar(&request.Observations, "observations", "", "a JSON file with one observation for each requirement")
	cmd.Flags().StringVarP(&request.Out, "out", "o", "", "write the report, which assay verify checks, to this file")
	cmd.Flags().BoolVar(&request.Bundle, "bundle", false, "add the per-case rows to that file: digests and results, no text")
	cmd.Flags().StringVar(&request.SigningKey, "sign", "", "sign that file with this private key (see assay keygen)")
	flags := addReportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("sign") && request.SigningKey == "" {
			return usageError(cmd, errors.New("--sign is empty: give it a private key's file"))
		}
		request.Contract = a.findContract(args[0])
		d, err := a.app().Gate(cmd.Context(), request)
		if err != nil {
			return withUsage(cmd, err)
		}
		view.SpellDecision(d, a.commands())
		err = a.printDecision(d, flags)
		if err == nil && d.Decision == gate.Reject {
			return errNegative
		}
		return err
	}
	return cmd
}

func (a *program) printDecision(d *summary.Decision, flags *reportFlags) error {
	a.asJSON = flags.isJSON()
	return a.print(d, func(w io.Writer) error {
		if flags.format == "junit" {
			junit := view.NewJUnit(w)
			junit.Gate(d)
			return junit.Close()
		}
		return a.writePage(w, flags.format, func(p *view.Page) { view.Gate(p, d) })
	})
}
