package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// comparingFlags are the flags that the comparing commands share.
type comparingFlags struct {
	cmd    *cobra.Command
	given  app.Comparing
	format string
}

// addComparingFlags gives a command the flags that choose arms, measures and the output's form.
func (a *program) addComparingFlags(cmd *cobra.Command) *comparingFlags {
	c := &comparingFlags{cmd: cmd, format: "text"}
	addSelectionFlags(cmd, &c.given.Selection)
	flags := cmd.Flags()
	flags.StringArrayVar(&c.given.Measures, "measure", nil, "a criterion or a metric to compare on")
	flags.Var(newChoice(&c.given.Better, "higher", "lower"), "better", "which values of --measure are good (default: its own direction)")
	flags.BoolVar(&c.given.AsJudged, "as-judged", false, "go by the judge even where there are labels")
	flags.Var(newChoice(&c.format, "text", "markdown", "json"), "format", "the form of the result")
	a.addJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return c
}

// addDetectFlag adds the flag that "need about N more" goes by.
func (c *comparingFlags) addDetectFlag() {
	c.cmd.Flags().Var((*amount)(&c.given.Detect), "detect", "the smallest difference that matters, such as 0.03 or 3%, for the cases still needed")
}

// addGoalFlags lets the command take its arms and measure from a goal or a round.
func (c *comparingFlags) addGoalFlags() {
	c.cmd.Flags().StringVar(&c.given.Goal, "goal", "", "take this goal's arms and measure")
	c.cmd.Flags().StringVar(&c.given.Round, "round", "", "take this round's arms in play")
}

// request returns what the flags and the arguments ask for.
func (c *comparingFlags) request(args []string) app.Comparing {
	request := c.given
	request.Names, request.Purpose = slices.Concat(request.Names, args), c.cmd.Name()
	return request
}

// withUsage points to a command's help if the request was at fault.
func withUsage(cmd *cobra.Command, err error) error {
	if notice.CodeOf(err) == notice.InvalidRequest {
		return usageError(cmd, err)
	}
	return err
}

// printAs prints a result in the form that the flags chose.
func (a *program) printAs(c *comparingFlags, result any, draw func(*view.Page)) error {
	a.asJSON = a.asJSON || c.format == "json"
	return a.print(result, func(w io.Writer) error { return a.writePage(w, c.format, draw) })
}
