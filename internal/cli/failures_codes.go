package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

// printCoding prints what was done with codes, unless it failed.
func (a *program) printCoding(coding app.Coding, err error) error {
	if err != nil {
		return err
	}
	return a.printPage(coding, func(p *view.Page) { view.Coded(p, coding.Event) })
}

func (a *program) acceptCommand() *cobra.Command {
	var request app.AcceptSuggestionRequest
	cmd := &cobra.Command{
		Use:     "accept SUGGESTION",
		Short:   "Confirm one suggested code, giving it to its incidents",
		Example: "  assay failures accept s4be1c0 --as no-confirmation --except 3f9a1c",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Suggestion = args[0]
			return a.printCoding(a.app().AcceptSuggestion(cmd.Context(), request))
		},
	}
	cmd.Flags().StringVar(&request.As, "as", "", "the code, new or not (default: the suggested name)")
	cmd.Flags().StringSliceVar(&request.Except, "except", nil, "an incident that does not belong; may be repeated")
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
		RunE: func(cmd *cobra.Command, args []string) error {
			if remove {
				return a.printCoding(a.app().DetachCode(cmd.Context(), args[0], args[1:]))
			}
			return a.printCoding(a.app().AttachCode(cmd.Context(), args[0], args[1:]))
		},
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
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.printCoding(a.app().WriteMemo(cmd.Context(), args[0], args[1]))
		},
	}
}

func (a *program) mergeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "merge CODE INTO",
		Short:   "Merge a code into another, or rename it",
		Example: "  assay failures merge did-not-ask no-confirmation",
		Args:    takes(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.printCoding(a.app().MergeCode(cmd.Context(), args[0], args[1]))
		},
	}
}

func (a *program) splitCodeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "split CODE NEW INCIDENT...",
		Short:   "Move some of a code's incidents to another code",
		Example: "  assay failures split no-confirmation ignores-refusal 3f9a1c 77b0e2",
		Args:    takes(3, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.printCoding(a.app().SplitCode(cmd.Context(), args[0], args[1], args[2:]))
		},
	}
}

func (a *program) codesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "codes",
		Short:   "List the codes with their memos",
		Example: "  assay failures codes",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := a.app().Codes(cmd.Context())
			if err != nil {
				return err
			}
			return a.printPage(list, func(p *view.Page) { view.Codes(p, list.Codes) })
		},
	}
}

func (a *program) codeHistoryCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "history [CODE]",
		Short:   "Show who attached, merged and split codes, and when",
		Example: "  assay failures history no-confirmation",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var code string
			if len(args) > 0 {
				code = args[0]
			}
			history, err := a.app().CodeHistory(cmd.Context(), code)
			if err != nil {
				return err
			}
			return a.printPage(history, func(p *view.Page) { view.CodeHistory(p, history.Events) })
		},
	}
}
