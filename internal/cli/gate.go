package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/view"
)

// gateOptions are the flags of gate.
type gateOptions struct {
	arm, observations string
	out, key          string
	bundle            bool
}

func (a *program) gateCommand() *cobra.Command {
	var options gateOptions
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
	cmd.Flags().StringVar(&options.arm, "arm", "", "the arm or run to decide on")
	cmd.Flags().StringVar(&options.observations, "observations", "", "a JSON file with one observation for each requirement")
	cmd.Flags().StringVarP(&options.out, "out", "o", "", "write the report, which assay verify checks, to this file")
	cmd.Flags().BoolVar(&options.bundle, "bundle", false, "add the per-case rows to that file: digests and results, no text")
	cmd.Flags().StringVar(&options.key, "sign", "", "sign that file with this private key (see assay keygen)")
	flags := addReportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := options.check(cmd); err != nil {
			return usageError(cmd, err)
		}
		d, err := a.gate(cmd.Context(), args[0], options)
		if err == nil {
			err = a.printDecision(d, flags)
		}
		if err == nil && d.Decision == gate.Reject {
			return errNegative
		}
		return err
	}
	return cmd
}

func (o gateOptions) check(cmd *cobra.Command) error {
	switch {
	case cmd.Flags().Changed("sign") && o.key == "":
		return errors.New("--sign is empty: give it a private key's file")
	case (o.arm == "") == (o.observations == ""):
		return errors.New("give either --arm or --observations")
	case o.out == "" && (o.bundle || o.key != ""):
		return errors.New("--bundle and --sign shape the file that --out writes: add --out FILE")
	case o.bundle && o.observations != "":
		return errors.New("observations from a file come without rows, so there is nothing to --bundle")
	}
	return nil
}

func (a *program) gate(ctx context.Context, contract string, o gateOptions) (d *contract.Decision, err error) {
	var key []byte
	if o.key != "" {
		if key, err = os.ReadFile(o.key); err != nil {
			return nil, fmt.Errorf("--sign: %w", err)
		}
	}
	file, at, err := a.contract(ctx, contract)
	switch {
	case err != nil:
	case sameFile(o.out, file.Path, file.LockPath(), o.observations, o.key):
		err = fmt.Errorf("--out %s would replace a file that the gate reads: choose another", o.out)
	case o.observations != "":
		d, err = file.GateObservations(ctx, at, o.observations)
	case at.Project == nil:
		_, err = a.project()
	default:
		d, err = file.GateRun(ctx, at, o.arm)
	}
	if errors.Is(err, gate.ErrNeedsLabels) {
		err = fmt.Errorf("%w\nTo label it: %s", err, view.Command("labels", "draw", "--arm", o.arm, "--out", "sheet.csv"))
	}
	if err != nil || o.out == "" {
		return d, err
	}
	write := d.Report.Write
	if o.bundle {
		write = d.Bundle.Write
	}
	return d, disk.WriteWith(o.out, func(w io.Writer) error { return write(w, key) })
}

// sameFile reports whether path exists and is one of the others.
func sameFile(path string, others ...string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(others, func(other string) bool {
		otherInfo, err := os.Stat(other)
		return err == nil && os.SameFile(info, otherInfo)
	})
}

func (a *program) printDecision(d *contract.Decision, flags *reportFlags) error {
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
