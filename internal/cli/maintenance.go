package cli

import (
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check that the store is whole, and nothing is past its retention",
		Long: `Recompute the hashes of stored items, traces, datasets and baselines, follow every
reference, and look for cases past their dataset's retention. Nothing is changed.

Exits 1 if it finds a problem, and names the fix.`,
		Example: "  assay check",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			checked, err := a.app().Check(cmd.Context())
			if err != nil {
				return err
			}
			for i, finding := range checked.Findings {
				checked.Findings[i].Fix = finding.Advice.Spell(a.commands())
			}
			err = a.printPage(checked, func(p *view.Page) { view.Checked(p, checked) })
			if err == nil && !checked.OK {
				return errNegative
			}
			return err
		},
	}
	a.addJSONFlag(cmd)
	return cmd
}

func (a *program) forgetCommand() *cobra.Command {
	var request app.ForgetRequest
	cmd := &cobra.Command{
		Use:   "forget [CASE]...",
		Short: "Delete cases' content for good",
		Long: `Delete all the text of some cases from the store and from saved labels: inputs, traces,
attachments, reasons, notes and errors. A tombstone keeps each out of later imports.
CASE is an item's id, or the start of a case's or a trace's digest.

This cannot be undone. To delete more cases than you have named, add --yes.`,
		Example: `  assay forget ticket-4711 --reason "the customer asked"
  assay forget --tag tenant=acme --yes
  assay forget --expired --yes`,
		Args: takes(0, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Names = args
			forgotten, err := a.app().Forget(cmd.Context(), request)
			if forgotten == nil {
				return err
			}
			return errors.Join(a.printPage(forgotten, func(p *view.Page) { view.Forgotten(p, forgotten) }), err)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Tag, "tag", "", "only the cases with this tag")
	flags.StringVar(&request.Group, "group", "", "only the cases of this group_id")
	flags.StringVar(&request.Dataset, "dataset", "", "only the cases of this dataset")
	flags.BoolVar(&request.Expired, "expired", false, "only the cases past their dataset's retention")
	flags.StringVar(&request.Reason, "reason", "", "why, which is kept with the tombstones")
	flags.StringArrayVar(&request.Bundles, "bundle", nil, "also delete their rows from this bundle of a gate; may be repeated")
	flags.BoolVar(&request.Confirmed, "yes", false, "delete however many cases match")
	flags.BoolVar(&request.DryRun, "dry-run", false, "count the cases, and delete nothing")
	a.addJSONFlag(cmd)
	return cmd
}
