package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

func (a *program) failuresCommand() *cobra.Command {
	cmd := a.parentCommand(&cobra.Command{
		Use:   "failures",
		Short: "Turn failed traces into codes, failure modes and criteria",
		Long: `Alone, it shows where the analysis stands: failure modes by arm, codes, whether
reviews still find new ones, and at which step failures first show.

The way through: review traces, code the incidents, define a failure mode, confirm it,
make its criterion, and measure it. Only train and dev traces are read for discovery.`,
		Example: `  assay failures
  assay failures suggest
  assay failures why confirms-transfers`,
	}, a.incidentsCommand(), a.compareIncidentsCommand(), a.suggestCommand(), a.acceptCommand(), a.dismissCommand(),
		a.codeCommand(), a.memoCommand(), a.mergeCommand(), a.splitCodeCommand(), a.codesCommand(), a.codeHistoryCommand(),
		a.defineCommand(), a.confirmCommand(), a.causeCommand(), a.modeCriterionCommand(), a.showModeCommand(),
		a.regressCommand(), a.gapsCommand(), a.whyCommand())
	return a.alone(cmd, func(cmd *cobra.Command, _ []string) error {
		result, err := a.app().Failures(cmd.Context())
		if err != nil {
			return err
		}
		spellNext(result.Modes...)
		return a.printPage(result, func(p *view.Page) { view.Failures(p, result.Overview) })
	})
}

// spellNext fills the JSON field that holds the arguments of each prevalence's action.
func spellNext(modes ...failure.ModeSummary) {
	for _, mode := range modes {
		for i, prevalence := range mode.Prevalence {
			if prevalence.Action != nil {
				mode.Prevalence[i].Next = view.Arguments(*prevalence.Action)
			}
		}
	}
}

type commandFunc = func(*cobra.Command, []string) error

// alone gives a parent command something to do without a command under it.
func (a *program) alone(parent *cobra.Command, run commandFunc) *cobra.Command {
	refuseUnknownSubcommands(parent)
	parent.RunE = run
	a.addJSONFlag(parent)
	return parent
}

// addIncidentFlags gives a command the flags that choose incidents.
func addIncidentFlags(cmd *cobra.Command, request *app.IncidentsRequest, limit int) {
	cmd.Flags().StringVar(&request.Arm, "arm", "", "only this arm's")
	cmd.Flags().StringVar(&request.Code, "code", "", "only those with this code")
	cmd.Flags().StringVar(&request.Suggestion, "suggestion", "", "only those in this suggestion")
	cmd.Flags().StringVar(&request.Search, "search", "", "only those with this text in a note")
	cmd.Flags().BoolVar(&request.Uncoded, "uncoded", false, "only those with no code")
	cmd.Flags().BoolVar(&request.Judged, "judged", false, "include unreviewed traces that a judge failed")
	cmd.Flags().IntVar(&request.Size, "limit", limit, "at most this many; 0 for all")
}

func (a *program) incidentsCommand() *cobra.Command {
	var request app.IncidentsRequest
	cmd := &cobra.Command{
		Use:     "incidents",
		Short:   "List first-failure notes with their steps and codes",
		Example: "  assay failures incidents --uncoded\n  assay failures incidents --arm v2 --search refund",
		Args:    takes(0, 0),
		PreRun: func(cmd *cobra.Command, _ []string) {
			if a.asJSON && !cmd.Flags().Changed("limit") {
				request.Size = 0
			}
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := a.app().Incidents(cmd.Context(), request)
			if err != nil {
				return err
			}
			return a.printPage(list, func(p *view.Page) { view.Incidents(p, list.Incidents, list.Matching) })
		},
	}
	addIncidentFlags(cmd, &request, 20)
	return cmd
}

func (a *program) compareIncidentsCommand() *cobra.Command {
	var request app.IncidentsRequest
	cmd := &cobra.Command{
		Use:     "compare [INCIDENT]...",
		Short:   "Show incidents side by side, each at its first failure",
		Example: "  assay failures compare 3f9a1c 77b0e2\n  assay failures compare --code no-confirmation",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				request.Names, request.Size = args, 0 // the limit is not for those that are named
			}
			result, err := a.app().CompareIncidents(cmd.Context(), request)
			if err != nil {
				return err
			}
			return a.printPage(result, func(p *view.Page) { view.Excerpts(p, result.Incidents) })
		},
	}
	addIncidentFlags(cmd, &request, 6)
	return cmd
}

func (a *program) suggestCommand() *cobra.Command {
	request := app.SuggestCodesRequest{Calls: app.Calls{Watch: a.watch}}
	cmd := &cobra.Command{
		Use:   "suggest",
		Short: "Group notes and judges' reasons into proposed codes",
		Long: `Group the notes on incidents that have no code, and the judges' reasons for failures that
nobody has reviewed. It chooses the number of groups, and leaves out notes that fit none.

By default it goes by the words and, in English, what they mean, and calls nothing. A model
reads each note as a whole; its calls are redacted, capped and cached like a judge's.

Suggestions are machine-made, and change nothing until you accept each.`,
		Example: "  assay failures suggest\n  assay failures suggest --embeddings embedder\n  assay failures suggest --model large --max-cost-usd 1",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := a.app().SuggestCodes(cmd.Context(), request)
			if err != nil {
				return err
			}
			return a.printPage(result, func(p *view.Page) { view.Suggestions(p, result.Suggestions) })
		},
	}
	cmd.Flags().StringVar(&request.Arm, "arm", "", "only this arm's incidents")
	cmd.Flags().BoolVar(&request.All, "all", false, "include the incidents that have a code")
	cmd.Flags().BoolVar(&request.ReviewsOnly, "reviews-only", false, "leave out the judges' reasons")
	cmd.Flags().StringVar(&request.Embedder, "embeddings", "", "group by this model's embeddings")
	cmd.Flags().StringVar(&request.Chat, "model", "", "have this chat model propose the codes and sort the notes")
	cmd.Flags().Float64Var(&request.MaxCostUSD, "max-cost-usd", 0, "stop before spending more (default: run.max_cost_usd)")
	return cmd
}

func (a *program) dismissCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "dismiss SUGGESTION",
		Short:   "Drop a suggested code",
		Example: "  assay failures dismiss s4be1c0",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dismissed, err := a.app().DismissSuggestion(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.printPage(dismissed, func(p *view.Page) {
				p.Lead("Dismissed %s. No incident changed.", dismissed.Code)
				p.Next(view.Suggest(notice.FailuresIncidents.On().Set(notice.Uncoded), "code by hand"))
			})
		},
	}
}

func (a *program) gapsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "gaps",
		Short:   "Group NOT JUDGEABLE reviews by what the traces lack",
		Example: "  assay failures gaps",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := a.app().CaptureGaps(cmd.Context())
			if err != nil {
				return err
			}
			return a.printPage(result, func(p *view.Page) { view.CaptureGaps(p, result.Gaps) })
		},
	}
}
