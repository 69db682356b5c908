package manual_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/assay-eval/assay/internal/cli"
)

// invocations returns the arguments of each assay command in a script.
func invocations(script string) (found [][]string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "assay" {
			args, fault := expand.Fields(nil, call.Args[1:]...)
			found, err = append(found, args), errors.Join(err, fault)
		}
		return true
	})
	return found, err
}

// parse finds the command that args name, and returns the arguments left for it.
func parse(args []string) (*cobra.Command, []string, error) {
	root := cli.Commands()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	cmd, rest, err := root.Find(args)
	if err != nil {
		return nil, nil, err
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	return cmd, rest, nil
}

// checkScript does all that assay would before it starts work on each command.
func checkScript(script string) error {
	commands, err := invocations(script)
	for _, args := range commands {
		if fault := checkCommand(args); fault != nil {
			err = errors.Join(err, fmt.Errorf("assay %s: %w", strings.Join(args, " "), fault))
		}
	}
	return err
}

func checkCommand(args []string) error {
	cmd, rest, err := parse(args)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(rest); err != nil || cmd.Flags().Changed("help") {
		return err
	}
	return errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

var flagName = regexp.MustCompile(`(?:^|[ (\[])--([a-z][a-z-]*)`)

// checkMention checks a command that is named in a sentence, where arguments
// may be left out or stand for others.
func checkMention(mention string) error {
	cmd, rest, err := parse(strings.Fields(mention)[1:])
	if err != nil {
		return err
	}
	if cmd.HasSubCommands() && len(rest) > 0 && regexp.MustCompile(`^[a-z]`).MatchString(rest[0]) {
		err = cmd.ValidateArgs(rest[:1])
	}
	for _, name := range flagName.FindAllStringSubmatch(mention, -1) {
		if cmd.Flag(name[1]) == nil {
			err = errors.Join(err, fmt.Errorf("there is no flag --%s", name[1]))
		}
	}
	return err
}

func everyCommand(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, everyCommand(sub)...)
	}
	return all
}

// printedCommand finds a command that starts a line, or follows a prompt, a run: or a Next:.
var printedCommand = regexp.MustCompile(`(?m)^(?:\$ | *- run: |Next: | {6})?(assay .*)$`)

func TestPagesNameRealCommands(t *testing.T) {
	for _, page := range pages(t) {
		for _, block := range page.Blocks {
			script := block.Text
			if block.Language != "sh" {
				script = ""
				for _, line := range printedCommand.FindAllStringSubmatch(block.Text, -1) {
					script += line[1] + "\n"
				}
			}
			if err := checkScript(script); err != nil {
				t.Errorf("%s: %v", block.Where, err)
			}
		}
		for _, span := range page.Spans {
			if !strings.HasPrefix(span, "assay ") {
				continue
			}
			if err := checkMention(span); err != nil {
				t.Errorf("%s: %s: %v", page.Path, span, err)
			}
		}
	}
}

func TestPagesNameRealFlags(t *testing.T) {
	known := []string{"help", "version"}
	for _, cmd := range everyCommand(cli.Commands()) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
	}
	for _, page := range pages(t) {
		for _, span := range page.Spans {
			if name := flagName.FindStringSubmatch(span); strings.HasPrefix(span, "--") && name != nil && !slices.Contains(known, name[1]) {
				t.Errorf("%s names --%s, which no command has", page.Path, name[1])
			}
		}
	}
}

func TestFaultyCommandsAreCaught(t *testing.T) {
	for _, script := range []string{"assay evil", "assay eval --army v1", "true && assay eval --split some", "assay verify", "assay labels drew"} {
		if checkScript(script) == nil {
			t.Errorf("%s passed", script)
		}
	}
	for _, mention := range []string{"assay evil", "assay labels drew", "assay report --fresh"} {
		if checkMention(mention) == nil {
			t.Errorf("%s passed", mention)
		}
	}
}
