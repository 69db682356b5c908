package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) roundsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rounds",
		Short: "Show a goal's rounds, and suggest the next decision",
		Long: `List a goal's rounds. For the open one, test its arms against its leader, and its leader
against the best of the round before and the baseline that it started from. Each suggestion
is a command that runs as it is printed. Nothing is retired or promoted until you run one.`,
		Example: "  assay rounds --goal support\n  assay rounds --goal support --round r1",
	}
	var c goalChoice
	c.addGoalFlag(cmd, "only this goal's rounds")
	cmd.Flags().StringVar(&c.round, "round", "", "only this round, with its arms even if it is closed")
	return a.atDesk(cmd, func(d *goal.Evaluator, _ []string) error {
		goals, rounds := a.loaded.Goals, a.loaded.Rounds
		if c != (goalChoice{}) || len(goals) == 0 {
			goal, round, err := c.find(a.loaded)
			if err != nil {
				return err
			}
			goals = project.Named[*project.Goal]{{Name: goal.ID, Spec: goal}}
			rounds = slices.DeleteFunc(a.loaded.RoundsOf(goal.ID), func(r *project.Round) bool { return round != nil && r != round })
		}
		var result struct {
			Rounds []*goal.RoundReport `json:"rounds"`
		}
		for _, round := range rounds {
			report, err := d.Record(round), error(nil)
			if round.IsOpen() || c.round != "" {
				report, err = d.Round(cmd.Context(), round)
			}
			if err != nil {
				return err
			}
			result.Rounds = append(result.Rounds, report)
		}
		return a.printPage(&result, func(p *view.Page) {
			for _, g := range goals {
				view.Rounds(p, g.Spec, slices.DeleteFunc(slices.Clone(result.Rounds), func(r *goal.RoundReport) bool { return r.Goal != g.Name }))
			}
		})
	})
}

func (a *program) roundOpenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "round-open",
		Short: "Open a goal's next round",
		Long: `Write the record of a goal's next round in data/rounds: what it sets out to learn, and which
arms it carries in or drops. A goal has one open round at a time. A new arm joins by naming
the round beside its goal.`,
		Example: `  assay round-open --goal support --hypothesis "a shorter prompt is as good"
  assay round-open --goal support --keep v2 --retire v1 --reason "slower and no better"`,
	}
	var (
		c goalChoice
		o goal.Opening
	)
	c.addGoalFlag(cmd, "the goal (default: the only one)")
	flags := cmd.Flags()
	flags.StringVar(&o.Dataset, "dataset", "", "the dataset (default: the goal's only one)")
	flags.StringVar(&o.From, "from", "", "the round that it follows (default: the last)")
	flags.StringVar(&o.Hypothesis, "hypothesis", "", "what it sets out to learn")
	flags.StringArrayVar(&o.Changes, "change", nil, "what is different this time; may be repeated")
	flags.StringSliceVar(&o.Keep, "keep", nil, "an arm to carry in, without running it again; may be repeated")
	flags.StringSliceVar(&o.Retire, "retire", nil, "an arm to drop; may be repeated")
	flags.StringVar(&o.Reason, "reason", "", "why those arms are dropped, in a sentence")
	flags.Float64Var(&o.BudgetUSD, "budget-usd", 0, "what it is meant to cost; shown, and not enforced")
	return a.exclusive(a.atDesk(cmd, func(d *goal.Evaluator, _ []string) error {
		goal, _, err := c.find(a.loaded)
		if err != nil {
			return err
		}
		round, err := d.OpenRound(goal, o)
		if err != nil {
			return err
		}
		return a.printPage(round, func(p *view.Page) { view.RoundOpened(p, round) })
	}))
}

// onRound completes a command that changes one round, by default the open one.
func (a *program) onRound(cmd *cobra.Command, change func(*goal.Evaluator, *project.Round) error) *cobra.Command {
	var c goalChoice
	c.addGoalFlag(cmd, "the goal (default: the only one)")
	cmd.Flags().StringVar(&c.round, "round", "", "the round (default: the open one)")
	return a.exclusive(a.atDesk(cmd, func(d *goal.Evaluator, _ []string) error {
		goal, round, err := c.find(a.loaded)
		if err != nil {
			return err
		}
		if round = cmp.Or(round, a.loaded.OpenRound(goal.ID)); round == nil {
			return fmt.Errorf("goal %s has no open round: assay round-open opens one", goal.ID)
		}
		return change(d, round)
	}))
}

func (a *program) roundRetireCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "round-retire --arm ARM --reason TEXT",
		Short:   "Drop an arm from the open round, and record why",
		Example: `  assay round-retire --goal support --round r1 --arm v1 --reason "worse than v2 on correct"`,
	}
	arms := cmd.Flags().StringSlice("arm", nil, "the arm to drop; may be repeated")
	reason := cmd.Flags().String("reason", "", "why, in a sentence")
	return a.onRound(cmd, func(d *goal.Evaluator, round *project.Round) error {
		if len(*arms) == 0 {
			return usageError(cmd, errors.New("name the arm to drop with --arm"))
		}
		round, err := d.Retire(round, *arms, *reason)
		if err != nil {
			return err
		}
		return a.printPage(round, func(p *view.Page) { view.Retired(p, round, *arms) })
	})
}

func (a *program) roundCloseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "round-close --conclusion TEXT",
		Short: "Close the open round, and promote the arm that it chose",
		Long: `Record what the round found. With --promote, also make an arm or a run the goal's baseline,
with the conclusion as the reason. If the promotion is refused, the round stays open.`,
		Example: `  assay round-close --goal support --round r1 --conclusion "v2 leads on correct" --promote v2`,
	}
	conclusion := cmd.Flags().String("conclusion", "", "what the round found, in a sentence")
	promote := cmd.Flags().String("promote", "", "the arm or run to make the baseline")
	return a.onRound(cmd, func(d *goal.Evaluator, round *project.Round) error {
		round, b, err := d.CloseRound(cmd.Context(), round, *conclusion, *promote)
		if err != nil {
			return err
		}
		return a.printPage(round, func(p *view.Page) { view.RoundClosed(p, round, b) })
	})
}
