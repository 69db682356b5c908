package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/view"
)

// desk opens the project's decisions for a command. The project is then in a.loaded.
func (a *program) desk(cmd *cobra.Command) (*goal.Evaluator, error) {
	st, err := a.store(cmd.Context())
	if err != nil {
		return nil, err
	}
	return goal.Open(cmd.Context(), a.loaded, st, cmd.Name())
}

// atDesk completes a command that works on the project's decisions.
func (a *program) atDesk(cmd *cobra.Command, run func(d *goal.Evaluator, args []string) error) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = takes(0, 0)
	}
	a.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		d, err := a.desk(cmd)
		if err != nil {
			return err
		}
		return run(d, args)
	}
	return cmd
}

// exclusive makes a command that changes rounds or baselines wait for any other.
func (a *program) exclusive(cmd *cobra.Command) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		st, err := a.store(cmd.Context())
		if err != nil {
			return err
		}
		release, err := goal.Lock(cmd.Context(), st.Store)
		if err != nil {
			return err
		}
		defer release()
		// The other command may have changed the files since they were read.
		if a.loaded, err = project.Load(a.dir); err != nil {
			return err
		}
		return run(cmd, args)
	}
	return cmd
}

// goalChoice is the flags that name a goal and one of its rounds.
type goalChoice struct{ goal, round string }

func (c *goalChoice) addGoalFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&c.goal, "goal", "", usage)
}

// find returns the goal, which need not be named if no other would fit, and the
// round if one is named.
func (c goalChoice) find(p *project.Project) (goal *project.Goal, round *project.Round, err error) {
	fitting := slices.DeleteFunc(p.Goals.Names(), func(name string) bool {
		_, err := p.Round(name, c.round)
		return err != nil && c.round != "" && len(p.Goals) > 1
	})
	switch {
	case c.goal != "":
		goal, err = p.Goal(c.goal)
	case len(fitting) == 1:
		goal, err = p.Goal(fitting[0])
	case len(p.Goals) == 0:
		err = errors.New("the project has no goal: describe one in " + project.GoalsFolder + ", with the keys that assay schema goal lists")
	default:
		err = fmt.Errorf("say which goal with --goal: the project has %s", prose.List(p.Goals.Names()))
	}
	if err == nil && c.round != "" {
		round, err = p.Round(goal.ID, c.round)
	}
	return goal, round, err
}

func (a *program) goalsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "goals",
		Short: "Show what is decided for each goal, and which arm is recommended",
		Long: `Show each goal's answer: its baseline and why, and the arm that its strategy recommends, with
cost and speed against the baseline. With --goal, also show what the goal is for, and its
arms, ranked among those that were scored against the same thing.

A goal is a file in data/goals. assay schema goal lists its keys.`,
		Example: "  assay goals\n  assay goals --goal support",
	}
	var c goalChoice
	c.addGoalFlag(cmd, "show this goal in full")
	return a.atDesk(cmd, func(d *goal.Evaluator, _ []string) (err error) {
		var result struct {
			Goals []*goal.GoalReport `json:"goals"`
		}
		if c.goal == "" {
			if result.Goals, err = d.Goals(cmd.Context()); err != nil {
				return err
			}
			return a.printPage(&result, func(p *view.Page) { view.Goals(p, result.Goals) })
		}
		goal, err := a.loaded.Goal(c.goal)
		if err != nil {
			return err
		}
		report, err := d.Goal(cmd.Context(), goal)
		if err != nil {
			return err
		}
		result.Goals = append(result.Goals, report)
		return a.printPage(&result, func(p *view.Page) { view.Goal(p, report) })
	})
}
