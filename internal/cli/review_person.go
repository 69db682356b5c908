package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/view"
)

// command returns a review command that keeps the chosen basis.
func (c *reviewChoice) command(args ...string) string {
	if c.basis != "" {
		args = append(args, "--basis", c.basis)
	}
	return view.Command(append([]string{"review"}, args...)...)
}

// nextReview is what review next prints.
type nextReview struct {
	Basis   evidence.Basis `json:"basis"`
	Waiting int            `json:"waiting"`
	Done    int            `json:"done"`
	// Case is nil when none waits.
	Case *cases.Case `json:"case"`
}

func (a *program) reviewNextCommand() *cobra.Command {
	var chosen reviewChoice
	var skip int
	cmd := &cobra.Command{
		Use:   "next [ARM]",
		Short: "Show the next trace worth reviewing",
		Long: `Show a trace that no person has reviewed against the basis, without the judges' verdicts.
Failures come first, and different kinds take turns. The test split is left out.`,
		Args: takes(0, 1),
	}
	chosen.addFlags(cmd, "the first")
	cmd.Flags().IntVar(&skip, "skip", 0, "pass over this many traces")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		on, err := a.reviewing(ctx, &chosen, args)
		if err != nil {
			return err
		}
		if len(on.runs) > 1 {
			return fmt.Errorf("there are %d runs to choose from: name one, as in %s, and add --evaluation if it has several",
				len(on.runs), chosen.command("next", on.runs[0].Manifest.Arm))
		}
		queue, err := review.NewQueue(ctx, on.store, on.runs[0], on.basis, chosen.filter)
		if err != nil {
			return err
		}
		cases, err := queue.Next(ctx, on.store.Store, skip, 1)
		if err != nil {
			return err
		}
		result := nextReview{Basis: on.basis.Basis, Waiting: len(queue.Rows), Done: queue.Done}
		if len(cases) > 0 {
			result.Case = &cases[0]
		}
		return a.printPage(result, func(p *view.Page) {
			c := result.Case
			if c == nil {
				p.Lead("No further train or dev trace is waiting: %s reviewed against %s.", view.Count(queue.Done), on.basis.Name)
				p.Next(view.Step{Command: chosen.command("list", on.runs[0].Name), Why: "read the reviews"})
				return
			}
			view.NextReview(p, on.basis, c, result.Waiting)
			add := chosen.command("add", c.Run, c.TraceID.Short())
			steps := []view.Step{{Command: add + " pass"}, {Command: add + ` fail --step N --note "what is wrong"`}}
			if len(on.basis.Lacks(c.Item, *c.Trace)) > 0 {
				steps = nil
			}
			p.Next(append(steps, view.Step{Command: add + ` not-judgeable --note "what is missing"`})...)
		})
	}
	return cmd
}

func (a *program) reviewAddCommand() *cobra.Command {
	var chosen reviewChoice
	answer := review.Answer{Source: evidence.ByPerson}
	cmd := &cobra.Command{
		Use:   "add [ARM] CASE pass|fail|not-judgeable",
		Short: "Record a review of one trace",
		Long: `Name the case by its id, or by the first six or more digits of its trace's ID.

A FAIL needs the earliest step that the trace shows to be wrong, and a note that says what
happened there, not why. NOT JUDGEABLE needs a note that says what evidence is missing.
A new review supersedes your earlier one, which is kept.`,
		Example: `  assay review add v1 refund-12 pass
  assay review add 3f9a1c fail --step 4 --note "Transferred before the customer confirmed"`,
		Args: takes(2, 3),
	}
	chosen.addFlags(cmd, "the first")
	flags := cmd.Flags()
	flags.IntVar(&answer.Step, "step", 0, "the step where the failure is first observable")
	flags.StringVar(&answer.Note, "note", "", "what is wrong there, or what evidence is missing")
	flags.StringVar(&answer.Reviewer, "reviewer", "", "who is reviewing (default: your user name)")
	flags.Var(newChoice(&answer.Source, evidence.ByPerson, evidence.ByModel), "source", "what the reviewer is")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx, arms, name := cmd.Context(), args[:len(args)-2], args[len(args)-2]
		if answer.Verdict, err = evidence.ParseReviewVerdict(args[len(args)-1]); err != nil {
			return usageError(cmd, err)
		}
		on, err := a.reviewing(ctx, &chosen, arms)
		if err != nil {
			return err
		}
		list, err := cases.Find(ctx, on.store, on.runs, name, "review")
		if err != nil {
			return err
		}
		if list = slices.DeleteFunc(list, func(c cases.Case) bool { return c.Trace == nil }); len(list) == 0 {
			return fmt.Errorf("no trace is called %q in %s", name, describeRuns(on.runs))
		}
		c := list[0]
		if i := slices.IndexFunc(list, func(other cases.Case) bool { return other.TraceID != c.TraceID }); i >= 0 {
			return fmt.Errorf("%q has several traces: name one by its ID, such as %s of %s or %s of %s",
				name, c.TraceID.Short(), c.Arm, list[i].TraceID.Short(), list[i].Arm)
		}
		added, err := review.Add(ctx, on.store.Store, on.basis, *c.Trace, answer)
		if err != nil {
			return usageError(cmd, err)
		}
		return a.printPage(added, func(p *view.Page) {
			p.Lead("Recorded a review of %s (trace %s).", c.Name, c.TraceID.Short())
			view.Review(p, added)
			p.Next(view.Step{Command: chosen.command("next", c.Run), Why: "the next trace"})
		})
	}
	return cmd
}

func (a *program) reviewListCommand() *cobra.Command {
	var chosen reviewChoice
	var query review.Query
	var verdict string
	cmd := &cobra.Command{
		Use:   "list [ARM]...",
		Short: "List the reviews that stand, with their notes and steps",
		Long:  "List the reviews of train and dev traces. Those of the test split need --split test, and reading them is logged.",
	}
	chosen.addFlags(cmd, "any")
	cmd.Flags().StringVar(&verdict, "verdict", "", "only pass, fail or not-judgeable")
	cmd.Flags().Var(newChoice(&query.Source, evidence.ByPerson, evidence.ByModel), "source", "only this kind of reviewer")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		on, err := a.reviewing(cmd.Context(), &chosen, args)
		if err == nil && verdict != "" {
			query.Verdict, err = evidence.ParseReviewVerdict(verdict)
		}
		if err != nil {
			return err
		}
		query.Filter, query.Basis = chosen.filter, chosen.basis
		entries, err := review.List(cmd.Context(), on.store, on.runs, query)
		if err != nil {
			return err
		}
		result := struct {
			Reviews []review.Entry `json:"reviews"`
		}{entries}
		return a.printPage(result, func(p *view.Page) {
			view.ReviewList(p, entries, query.Split)
			if len(entries) == 0 {
				p.Next(view.Step{Command: chosen.command("next", on.runs[0].Name), Why: "review a trace"})
			} else {
				p.Next(view.Step{Command: view.Command("show", entries[0].Run, entries[0].Trace.Short()), Why: "one trace, step by step"})
			}
		})
	}
	return cmd
}
