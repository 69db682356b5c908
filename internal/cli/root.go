// Package cli is the assay command: it parses, calls and prints. It holds no
// statistics and no SQL.
package cli

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/version"
	"github.com/assay-eval/assay/notice"
)

// Main runs the command line and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	defer runtime.KeepAlive(ballast())
	a := &program{args: args, stdin: stdin, stdout: stdout, stderr: stderr, result: &output{Writer: stdout}}
	if len(args) > 0 && args[0] == callerFlag {
		a.args = args[1:]
		return a.serveCaller()
	}
	return a.exit(a.execute(context.Background()))
}

// execute runs the command that the arguments name, and returns it with how it ended.
func (a *program) execute(ctx context.Context) (*cobra.Command, error) {
	a.root = a.rootCommand()
	a.root.SetArgs(a.args)
	cmd, err := a.root.ExecuteContextC(ctx)
	if cmd == a.root && err != nil && notice.CodeOf(err) == notice.Failed { // cobra found no such command
		err = notice.Errorf(notice.InvalidRequest, "%s", strings.TrimSpace(err.Error())).Advise("See: %s", notice.Help.On("all"))
	}
	if unwritten := a.flushJSON(err); unwritten != nil {
		err = unwritten
	}
	if err == nil || errors.Is(err, errNegative) {
		a.tellOutdated(a.takeStale())
	}
	return cmd, errors.Join(err, a.close())
}

// Commands returns the tree of commands, for documenting it. To run one, use [Main].
func Commands() *cobra.Command { return new(program).rootCommand() }

// stage is a group of commands in the help, in the order a user needs them.
type stage struct {
	title    string
	commands []*cobra.Command
}

func (a *program) stages() []stage {
	return []stage{
		{"Start", []*cobra.Command{
			a.demoCommand(),
			a.initCommand(),
			a.validateCommand(),
			a.schemaCommand(),
		}},
		{"Evaluate", []*cobra.Command{
			a.evalCommand(),
			a.runCommand(),
			a.judgeCommand(),
			a.reportCommand(),
			a.runsCommand(),
			a.showCommand(),
			a.importCommand(),
			a.exportCommand(),
			a.splitsCommand(),
			a.replayCommand(),
		}},
		{"Trust the judge", []*cobra.Command{
			a.labelsCommand(),
			a.judgesCommand(),
			a.uiCommand(),
		}},
		{"Compare", []*cobra.Command{
			a.compareCommand(),
			a.pairTestCommand(),
			a.leaderboardCommand(),
			a.familyTestCommand(),
			a.rankStabilityCommand(),
			a.inspectCommand(),
		}},
		{"Understand failures", []*cobra.Command{
			a.reviewCommand(),
			a.failuresCommand(),
			a.findingsCommand(),
		}},
		{"Decide", []*cobra.Command{
			a.goalsCommand(),
			a.roundsCommand(),
			a.roundOpenCommand(),
			a.roundRetireCommand(),
			a.roundCloseCommand(),
			a.promoteCommand(),
			a.labelSetsCommand(),
			a.deploySheetCommand(),
			a.capturesCommand(),
			a.catalogCommand(),
		}},
		{"Release", []*cobra.Command{
			a.contractCommand(),
			a.gateCommand(),
			a.verifyCommand(),
			a.keygenCommand(),
		}},
		{"Operate", []*cobra.Command{
			a.workerCommand(),
			a.storeCommand(),
			a.checkCommand(),
			a.forgetCommand(),
			a.tokensCommand(),
		}},
	}
}

// Help lists the commands in the order of their stages. The setting is global, so it is made once.
func init() { cobra.EnableCommandSorting = false }

func (a *program) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "assay",
		Short: "Evaluate LLM applications and agents, and say how sure each number is",
		Long: `assay runs an application on cases, judges the traces, corrects the judge against
blind labels, compares versions, and gates a release with a report anyone can verify.

Exit codes: 0 fine; 1 a valid negative answer, such as WORSE or Reject; 2 could not evaluate.`,
		Example: `  assay demo     # an example project, with no key or network
  assay init     # start your own
  assay eval     # run, judge and report`,
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("assay {{.Version}}\n")
	root.SetFlagErrorFunc(usageError)
	root.PersistentFlags().StringVarP(&a.dir, "dir", "C", ".", "work in this project `folder`")
	for _, stage := range a.stages() {
		root.AddGroup(&cobra.Group{ID: stage.title, Title: stage.title + ":"})
		for _, command := range stage.commands {
			command.GroupID = stage.title
			root.AddCommand(command)
			applyConventions(command)
		}
	}
	a.addCompletions(root)
	addHelp(root)
	return root
}
