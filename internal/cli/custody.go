package cli

import (
	"context"
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/maintenance"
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
			st, err := a.store(cmd.Context())
			if err != nil {
				return err
			}
			checked, err := maintenance.Check(cmd.Context(), a.loaded, st.Store)
			if err == nil {
				err = a.printPage(checked, func(p *view.Page) { view.Checked(p, checked) })
			}
			if err == nil && !checked.OK {
				return errNegative
			}
			return err
		},
	}
	a.addJSONFlag(cmd)
	return cmd
}

// forgetOptions are the flags of forget.
type forgetOptions struct {
	maintenance.Choice
	reason      string
	bundles     []string
	yes, dryRun bool
}

func (a *program) forgetCommand() *cobra.Command {
	var o forgetOptions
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
			o.Names = args
			forgotten, err := a.forget(cmd.Context(), o)
			if err == nil {
				err = a.printPage(forgotten, func(p *view.Page) { view.Forgotten(p, forgotten) })
			}
			switch {
			case err != nil || forgotten.Deleted || o.dryRun || len(forgotten.Cases) == 0 && o.Expired:
				return err
			case len(forgotten.Cases) == 0:
				return errors.New("check the spelling of what you chose the cases by")
			}
			return errors.New("to go on, add --yes")
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Tag, "tag", "", "only the cases with this tag")
	flags.StringVar(&o.Group, "group", "", "only the cases of this group_id")
	flags.StringVar(&o.Dataset, "dataset", "", "only the cases of this dataset")
	flags.BoolVar(&o.Expired, "expired", false, "only the cases past their dataset's retention")
	flags.StringVar(&o.reason, "reason", "", "why, which is kept with the tombstones")
	flags.StringArrayVar(&o.bundles, "bundle", nil, "also delete their rows from this bundle of a gate; may be repeated")
	flags.BoolVar(&o.yes, "yes", false, "delete however many cases match")
	flags.BoolVar(&o.dryRun, "dry-run", false, "count the cases, and delete nothing")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *program) forget(ctx context.Context, o forgetOptions) (*maintenance.Forgotten, error) {
	st, err := a.store(ctx)
	if err != nil {
		return nil, err
	}
	bundles := make([]*maintenance.Bundle, len(o.bundles))
	for i, path := range o.bundles {
		if bundles[i], err = maintenance.ReadBundle(path); err != nil {
			return nil, err
		}
	}
	cases, err := maintenance.Choose(ctx, a.loaded, st.Store, o.Choice)
	if err != nil {
		return nil, err
	}
	if o.dryRun || len(cases) == 0 || len(cases) > len(o.Names) && !o.yes {
		return maintenance.Preview(a.loaded, cases), nil
	}
	forgotten, err := maintenance.Forget(ctx, a.loaded, st.Store, cases, o.reason)
	for _, bundle := range bundles {
		if err == nil {
			err = bundle.Forget(forgotten)
		}
	}
	return forgotten, err
}
