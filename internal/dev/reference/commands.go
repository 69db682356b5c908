package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-eval/assay/internal/cli"
)

func commandsPage() string {
	root, p := cli.Commands(), newPage("Commands")
	p.block("This is what `--help` prints for each command. Results go to stdout and progress to stderr. " +
		"Every command takes `-C FOLDER` to work in another project, and `assay completion` writes a script for your shell.")
	_, exitCodes, _ := strings.Cut(root.Long, "\n\n")
	p.block("%s", plain(exitCodes))
	p.table("Stage", "Commands")
	for _, group := range root.Groups() {
		var links []string
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				links = append(links, fmt.Sprintf("[%s](#assay-%[1]s)", cmd.Name()))
			}
		}
		p.row(group.ID, strings.Join(links, ", "))
	}
	for _, cmd := range root.Commands() {
		if cmd.GroupID != "" {
			p.command(cmd, "##")
		}
	}
	return p.String()
}

var indented = regexp.MustCompile(`(?m)^  `)

func (p *page) command(cmd *cobra.Command, heading string) {
	if cmd.Hidden {
		return
	}
	p.block("%s %s", heading, cmd.CommandPath())
	p.block("    %s", strings.TrimSuffix(cmd.UseLine(), " [flags]"))
	// Two spaces set a line apart in a terminal, and four in Markdown.
	for paragraph := range strings.SplitSeq(cmp.Or(cmd.Long, cmd.Short+"."), "\n\n") {
		if strings.HasPrefix(paragraph, "  ") {
			p.block("%s", indented.ReplaceAllString(paragraph, "    "))
		} else {
			p.block("%s", plain(paragraph))
		}
	}
	if cmd.Example != "" {
		p.block("```sh\n%s\n```", indented.ReplaceAllString(cmd.Example, ""))
	}
	if flags := cmd.LocalFlags(); flags.HasAvailableFlags() {
		p.table("Flag", "Meaning")
		flags.VisitAll(p.flag)
	}
	for _, sub := range cmd.Commands() {
		p.command(sub, "###")
	}
}

func (p *page) flag(flag *pflag.Flag) {
	if flag.Hidden {
		return
	}
	value, meaning := pflag.UnquoteUsage(flag)
	name := strings.TrimSpace("--" + flag.Name + " " + value)
	if flag.Shorthand != "" {
		name = "-" + flag.Shorthand + ", " + name
	}
	if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, flag.DefValue) {
		meaning += " (default: " + flag.DefValue + ")"
	}
	p.row("`"+name+"`", plain(meaning))
}
