package cli

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/view"
)

// coding runs a command that adds one event to the history of codes.
func (a *program) coding(do func(context.Context, *failure.Analysis, []string) (failure.Event, error)) commandFunc {
	return a.studying(func(ctx context.Context, s *failure.Analysis, args []string) error {
		event, err := do(ctx, s, args)
		return printed(a, event, err, view.Coded)
	})
}

func (a *program) acceptCommand() *cobra.Command {
	var code string
	var except []string
	cmd := &cobra.Command{
		Use:     "accept SUGGESTION",
		Short:   "Confirm one suggested code, giving it to its incidents",
		Example: "  assay failures accept s4be1c0 --as no-confirmation --except 3f9a1c",
		Args:    takes(1, 1),
		RunE: a.coding(func(ctx context.Context, s *failure.Analysis, args []string) (failure.Event, error) {
			return s.Accept(ctx, args[0], code, except)
		}),
	}
	cmd.Flags().StringVar(&code, "as", "", "the code, new or not (default: the suggested name)")
	cmd.Flags().StringSliceVar(&except, "except", nil, "an incident that does not belong; may be repeated")
	return cmd
}

func (a *program) codeCommand() *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use:   "code CODE INCIDENT...",
		Short: "Give a code to incidents",
		Long: `A code is a few words for what some incidents have in common. An incident may have several.
Name an incident by six or more digits of its ID, or by its item's id.`,
		Example: "  assay failures code no-confirmation 3f9a1c refund-12\n  assay failures code no-confirmation 3f9a1c --remove",
		Args:    takes(2, math.MaxInt),
		RunE: a.coding(func(ctx context.Context, s *failure.Analysis, args []string) (failure.Event, error) {
			if remove {
				return s.Detach(ctx, args[0], args[1:])
			}
			return s.Attach(ctx, args[0], args[1:])
		}),
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "take the code away instead")
	return cmd
}

func (a *program) memoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "memo CODE|INCIDENT TEXT",
		Short:   "Write a memo on a code or an incident",
		Example: `  assay failures memo no-confirmation "Only when the amount is small?"`,
		Args:    takes(2, 2),
		RunE: a.coding(func(ctx context.Context, s *failure.Analysis, args []string) (failure.Event, error) {
			return s.Memo(ctx, args[0], args[1])
		}),
	}
}

func (a *program) mergeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "merge CODE INTO",
		Short:   "Merge a code into another, or rename it",
		Example: "  assay failures merge did-not-ask no-confirmation",
		Args:    takes(2, 2),
		RunE: a.coding(func(ctx context.Context, s *failure.Analysis, args []string) (failure.Event, error) {
			return s.Merge(ctx, args[0], args[1])
		}),
	}
}

func (a *program) splitCodeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "split CODE NEW INCIDENT...",
		Short:   "Move some of a code's incidents to another code",
		Example: "  assay failures split no-confirmation ignores-refusal 3f9a1c 77b0e2",
		Args:    takes(3, math.MaxInt),
		RunE: a.coding(func(ctx context.Context, s *failure.Analysis, args []string) (failure.Event, error) {
			return s.Split(ctx, args[0], args[1], args[2:])
		}),
	}
}

func (a *program) codesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "codes",
		Short:   "List the codes with their memos",
		Example: "  assay failures codes",
		Args:    takes(0, 0),
		RunE: a.studying(func(_ context.Context, s *failure.Analysis, _ []string) error {
			return printedAs(a, "codes", s.Codes(), nil, view.Codes)
		}),
	}
}

func (a *program) codeHistoryCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "history [CODE]",
		Short:   "Show who attached, merged and split codes, and when",
		Example: "  assay failures history no-confirmation",
		Args:    takes(0, 1),
		RunE: a.studying(func(_ context.Context, s *failure.Analysis, args []string) error {
			events, err := s.History(append(args, "")[0])
			return printedAs(a, "history", events, err, view.CodeHistory)
		}),
	}
}
