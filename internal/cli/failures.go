package cli

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/view"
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
	return a.alone(cmd, a.studying(func(ctx context.Context, s *failure.Analysis, _ []string) error {
		o, err := s.Overview(ctx)
		return printed(a, o, err, view.Failures)
	}))
}

type commandFunc = func(*cobra.Command, []string) error

// alone gives a parent command something to do without a command under it.
func (a *program) alone(parent *cobra.Command, run commandFunc) *cobra.Command {
	refuseUnknownSubcommands(parent)
	parent.RunE = run
	a.addJSONFlag(parent)
	return parent
}

// studying runs a command on the project's analysis of its failures.
func (a *program) studying(do func(context.Context, *failure.Analysis, []string) error) commandFunc {
	return func(cmd *cobra.Command, args []string) error {
		st, err := a.store(cmd.Context())
		if err != nil {
			return err
		}
		s, err := failure.Open(cmd.Context(), a.loaded, st)
		if err != nil {
			return err
		}
		return do(cmd.Context(), s, args)
	}
}

// printed prints a result, unless getting it failed.
func printed[T any](a *program, result T, err error, draw func(*view.Page, T)) error {
	if err != nil {
		return err
	}
	return a.printPage(result, func(p *view.Page) { draw(p, result) })
}

// incidentChoice is the flags that choose incidents.
type incidentChoice struct {
	failure.Query
	limit int
}

func (c *incidentChoice) addFlags(cmd *cobra.Command, limit int) {
	cmd.Flags().StringVar(&c.Arm, "arm", "", "only this arm's")
	cmd.Flags().StringVar(&c.Code, "code", "", "only those with this code")
	cmd.Flags().StringVar(&c.Suggestion, "suggestion", "", "only those in this suggestion")
	cmd.Flags().StringVar(&c.Search, "search", "", "only those with this text in a note")
	cmd.Flags().BoolVar(&c.Uncoded, "uncoded", false, "only those with no code")
	cmd.Flags().BoolVar(&c.Judged, "judged", false, "include unreviewed traces that a judge failed")
	cmd.Flags().IntVar(&c.limit, "limit", limit, "at most this many; 0 for all")
}

// choose returns the incidents within the limit, and counts all that match.
func (c *incidentChoice) choose(ctx context.Context, s *failure.Analysis) ([]*failure.Incident, int, error) {
	if c.limit < 0 {
		return nil, 0, errors.New("--limit cannot be negative")
	}
	list, err := s.Incidents(ctx, c.Query)
	return list[:min(cmp.Or(c.limit, math.MaxInt), len(list))], len(list), err
}

func (a *program) incidentsCommand() *cobra.Command {
	var chosen incidentChoice
	cmd := &cobra.Command{
		Use:     "incidents",
		Short:   "List first-failure notes with their steps and codes",
		Example: "  assay failures incidents --uncoded\n  assay failures incidents --arm v2 --search refund",
		Args:    takes(0, 0),
		PreRun: func(cmd *cobra.Command, _ []string) {
			if a.asJSON && !cmd.Flags().Changed("limit") {
				chosen.limit = 0
			}
		},
		RunE: a.studying(func(ctx context.Context, s *failure.Analysis, _ []string) error {
			list, matching, err := chosen.choose(ctx, s)
			if err = cmp.Or(err, s.Detail(ctx, list)); err != nil {
				return err
			}
			return a.printPage(struct {
				Matching  int                 `json:"matching"`
				Incidents []*failure.Incident `json:"incidents"`
			}{matching, list}, func(p *view.Page) { view.Incidents(p, list, matching) })
		}),
	}
	chosen.addFlags(cmd, 20)
	return cmd
}

func (a *program) compareIncidentsCommand() *cobra.Command {
	var chosen incidentChoice
	cmd := &cobra.Command{
		Use:     "compare [INCIDENT]...",
		Short:   "Show incidents side by side, each at its first failure",
		Example: "  assay failures compare 3f9a1c 77b0e2\n  assay failures compare --code no-confirmation",
		RunE: a.studying(func(ctx context.Context, s *failure.Analysis, args []string) error {
			list, _, err := chosen.choose(ctx, s)
			if err == nil && len(args) > 0 {
				list, err = s.Find(ctx, args...)
			}
			if err != nil {
				return err
			}
			excerpts, err := s.Excerpts(ctx, list)
			return printedAs(a, "incidents", excerpts, err, view.Excerpts)
		}),
	}
	chosen.addFlags(cmd, 6)
	return cmd
}

// printedAs is [printed] for a list, which JSON holds under a key.
func printedAs[T any](a *program, key string, list []T, err error, draw func(*view.Page, []T)) error {
	return printed(a, map[string][]T{key: list}, err, func(p *view.Page, _ map[string][]T) { draw(p, list) })
}

func (a *program) suggestCommand() *cobra.Command {
	var o failure.SuggestOptions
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
		RunE: a.studying(func(ctx context.Context, s *failure.Analysis, _ []string) error {
			suggestions, err := s.Suggest(ctx, o)
			return printed(a, suggestions, err, view.Suggestions)
		}),
	}
	cmd.Flags().StringVar(&o.Arm, "arm", "", "only this arm's incidents")
	cmd.Flags().BoolVar(&o.All, "all", false, "include the incidents that have a code")
	cmd.Flags().BoolVar(&o.ReviewsOnly, "reviews-only", false, "leave out the judges' reasons")
	cmd.Flags().StringVar(&o.Embedder, "embeddings", "", "group by this model's embeddings")
	cmd.Flags().StringVar(&o.Chat, "model", "", "have this chat model propose the codes and sort the notes")
	cmd.Flags().Float64Var(&o.MaxCostUSD, "max-cost-usd", 0, "stop before spending more (default: run.max_cost_usd)")
	return cmd
}

func (a *program) dismissCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "dismiss SUGGESTION",
		Short:   "Drop a suggested code",
		Example: "  assay failures dismiss s4be1c0",
		Args:    takes(1, 1),
		RunE: a.studying(func(ctx context.Context, s *failure.Analysis, args []string) error {
			dismissed, err := s.Dismiss(ctx, args[0])
			return printed(a, dismissed, err, func(p *view.Page, g failure.Suggestion) {
				p.Lead("Dismissed %s. No incident changed.", g.Code)
				p.Next(view.Step{Command: view.Command("failures", "incidents", "--uncoded"), Why: "code by hand"})
			})
		}),
	}
}

func (a *program) gapsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "gaps",
		Short:   "Group NOT JUDGEABLE reviews by what the traces lack",
		Example: "  assay failures gaps",
		Args:    takes(0, 0),
		RunE: a.studying(func(_ context.Context, s *failure.Analysis, _ []string) error {
			return printedAs(a, "gaps", s.Gaps(), nil, view.CaptureGaps)
		}),
	}
}
