package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// modeFlags are the flags of the two kinds of comparison that make calls.
type modeFlags struct {
	sequential, pairwise bool
	sample, repeats      int
	resume, fresh        bool
	question             string
	calls                app.Calls
}

func (a *program) addModeFlags(cmd *cobra.Command) *modeFlags {
	f, flags := new(modeFlags), cmd.Flags()
	a.addCalls(cmd, &f.calls)
	flags.BoolVar(&f.sequential, "sequential", false, "run both arms, and stop as soon as the answer is known")
	flags.IntVar(&f.sample, "sample", 0, "with --sequential: use at most this many cases")
	flags.IntVar(&f.repeats, "repeats", 0, "with --sequential: run each case this many times (default: run.repeats)")
	flags.BoolVar(&f.resume, "resume", false, "with --sequential: continue unversioned work that was cut short")
	flags.BoolVar(&f.fresh, "fresh", false, "with --sequential: call the application again, whatever is stored")
	flags.BoolVar(&f.pairwise, "pairwise", false, "have a judge pick the better answer of each pair, in both orders")
	flags.StringVar(&f.question, "question", "", "with --pairwise: the respect in which an answer is to be better")
	cmd.MarkFlagsMutuallyExclusive("sequential", "pairwise")
	for _, mode := range []string{"sequential", "pairwise"} {
		cmd.MarkFlagsMutuallyExclusive(mode, "better")
	}
	cmd.MarkFlagsMutuallyExclusive("sequential", "tag")
	return f
}

// check refuses a flag that would be ignored.
func (f *modeFlags) check(cmd *cobra.Command) error {
	for _, flag := range []string{"sample", "repeats", "resume", "fresh"} {
		if cmd.Flags().Changed(flag) && !f.sequential {
			return usageError(cmd, notice.Errorf(notice.InvalidRequest, "--%s needs --sequential", flag).
				Advise("without it, compare reads runs that %s has made", notice.Eval))
		}
	}
	if f.question != "" && !f.pairwise {
		return usageError(cmd, errors.New("--question needs --pairwise"))
	}
	return nil
}

func (a *program) compareSequentially(c *comparingFlags, args []string, f *modeFlags) error {
	result, err := a.app().CompareSequentially(c.cmd.Context(), app.SequentialRequest{
		Comparing: c.request(args), Sample: f.sample, Repeats: f.repeats, Resume: f.resume, Fresh: f.fresh, Calls: f.calls,
	})
	if err != nil {
		return a.withResume(withUsage(c.cmd, err))
	}
	if err := a.printAs(c, result, func(p *view.Page) { view.Sequential(p, result.Sequential, result.Scope) }); err != nil {
		return err
	}
	return verdictError(result.Verdict == stats.Worse, result.Check())
}

func (a *program) comparePairwise(c *comparingFlags, args []string, f *modeFlags) error {
	result, err := a.app().ComparePairwise(c.cmd.Context(), app.PairwiseRequest{Comparing: c.request(args), Question: f.question, Calls: f.calls})
	if err != nil {
		return withUsage(c.cmd, err)
	}
	if err := a.printAs(c, result, func(p *view.Page) { view.Pairwise(p, result.Pairwise) }); err != nil {
		return err
	}
	return verdictError(result.Verdict == stats.Worse, result.Check())
}
