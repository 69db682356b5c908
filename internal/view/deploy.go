package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/deploy"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// SheetSource says which run a deploy sheet describes, and why that one.
func SheetSource(s *deploy.Sheet) string {
	if s.Promoted == nil {
		which := "an earlier one"
		if s.Latest {
			which = "the latest"
		}
		return fmt.Sprintf("This is run %s, %s of %s. It was not promoted.", s.Run, which, s.Arm)
	}
	return fmt.Sprintf("This is run %s, with which %s was promoted on %s.", s.Run, s.Arm, s.Promoted.At.Format(time.DateOnly))
}

// SheetFacts lists what production must match, without the prompt.
func SheetFacts(s *deploy.Sheet) []Fact {
	var f facts
	f.add("model", s.Model)
	f.add("model record", s.ModelRecord)
	f.add("aliases", strings.Join(s.Aliases, ", "))
	f.add("replied as", strings.Join(s.Builds, ", "))
	if d := s.Deployment; d != nil {
		f.add("tag", d.Tag)
		f.add("digest", d.Digest)
		f.add("server", d.Server)
		f.add("server settings", assignments(d.Settings)...)
	}
	f.add("settings sent", assignments(s.Settings)...)
	if s.ModelRecord != "" && len(s.Settings) == 0 {
		f.add("settings sent", "none")
	}
	var reported []string
	for _, key := range slices.Sorted(maps.Keys(s.Reported)) {
		reported = append(reported, key+": "+prose.Some(s.Reported[key], 5))
	}
	f.add("reported", reported...)
	f.add("adapter", strings.TrimSpace(s.Adapter+" "+s.Address))
	f.add("version", s.Version)
	f.add("dataset", s.Dataset+" ("+s.DatasetDigest.Short()+")")
	f.add("scored against", s.Reference)
	f.add("commit", s.GitSHA)
	f.add("assay", s.AssayVersion)
	return f
}

func assignments(values map[string]evidence.Value) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, name+": "+values[name].String())
	}
	return lines
}

// SheetRemarks lists what to beware of in a deploy sheet.
func SheetRemarks(s *deploy.Sheet) (remarks []Remark) {
	if len(s.Unsent) > 0 {
		remarks = append(remarks, Remark{Tone: Caution, Text: "The model record has settings that the arm did not send: " + strings.Join(assignments(s.Unsent), ", ") + "."})
	}
	for _, note := range s.Notes {
		remarks = append(remarks, Remark{Tone: Caution, Text: note})
	}
	return remarks
}

// CheckAnswer says whether production ran what was measured.
func CheckAnswer(s *deploy.Sheet, c *deploy.Check) string {
	measured := "measured"
	if s.Promoted != nil {
		measured = "promoted"
	}
	switch {
	case !c.Match:
		return fmt.Sprintf("Capture %s does not match %s. Of %s: %s matching, %s differing, %s not saying.",
			c.Capture, s.Arm, Plural(c.Records, "record"), Count(c.Matching), Count(c.Differing), Count(c.Silent))
	case len(c.Checked) > 1 && slices.Contains(c.Checked, "model") && strings.Contains(strings.Join(c.Checked, " "), "prompt"):
		return fmt.Sprintf("Every captured decision was made by the %s model and prompt (%s of %s).", measured, Plural(c.Records, "record"), c.Capture)
	}
	return fmt.Sprintf("Every captured decision has the %s %s (%s of %s).", measured, prose.List(c.Checked), Plural(c.Records, "record"), c.Capture)
}

// brief writes a value that a record gives, with only the start of a hash.
func brief(key, value string) string {
	if key == "prompt_hash" {
		value = Excerpt(strings.TrimPrefix(value, "sha256:"), 13)
		return strings.TrimSuffix(value, "…")
	}
	return Excerpt(value, 60)
}

// CheckRemarks says what differs, and on how many records.
func CheckRemarks(c *deploy.Check) (remarks []Remark) {
	add := func(tone Tone, format string, args ...any) {
		remarks = append(remarks, Remark{Tone: tone, Text: fmt.Sprintf(format, args...)})
	}
	for _, d := range c.Differences {
		add(Bad, "%s ran %s %s, and not %s.", Plural(d.Records, "record"), d.Key, brief(d.Key, d.Ran), brief(d.Key, d.Measured[0]))
	}
	for _, s := range c.Silences {
		verb := "do"
		if s.Records == 1 {
			verb = "does"
		}
		add(Caution, "%s %s not say which %s ran.", Plural(s.Records, "record"), verb, s.Key)
	}
	if len(c.Checked) == 0 {
		add(Caution, "Nothing could be compared: give the arm a version, and have production record it.")
	}
	if len(c.Unchecked) > 0 {
		add(Faint, "Not checked, as the run does not say: %s.", prose.List(c.Unchecked))
	}
	return remarks
}

// DeploySheet draws what production must match, after what any capture says it ran.
func DeploySheet(p *Page, s *deploy.Sheet) {
	for _, c := range s.Checks {
		p.Lead("%s", CheckAnswer(s, c))
		for _, remark := range CheckRemarks(c) {
			p.Note(remark.Tone, "%s", remark.Text)
		}
		p.Gap()
	}
	p.Lead("To run %s as it was measured, production must match this.", s.Arm)
	p.Text(Plain, "%s", SheetSource(s))
	p.Gap()
	p.Facts(SheetFacts(s))
	for _, remark := range SheetRemarks(s) {
		p.Note(remark.Tone, "%s", remark.Text)
	}
	if s.Prompt != "" {
		// The prompt is not wrapped, so that it can be copied.
		p.Heading("Prompt", s.PromptHash.String())
		p.text.WriteString(strings.TrimRight(Clean(s.Prompt), "\n") + "\n")
	}
	if len(s.Checks) == 0 {
		p.Next(Suggest(notice.CapturesAdd.Help(), "check what production ran"))
	}
}

// AccountGist writes what some records say they ran.
func AccountGist(a deploy.Account) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(a.Ran)) {
		parts = append(parts, key+" "+brief(key, a.Ran[key]))
	}
	if len(parts) == 0 {
		return "nothing said"
	}
	return strings.Join(parts, ", ")
}

// Captures draws what each capture says production ran.
func Captures(p *Page, captures []*deploy.Capture) {
	const most = 10
	if len(captures) == 0 {
		p.Lead("There are no captures.")
		p.Next(Suggest(notice.CapturesAdd.Help(), "read an export of production records"))
		return
	}
	for _, c := range captures {
		p.Heading(c.Name, fmt.Sprintf("%s of %s, read on %s", Plural(c.Records, "record"), c.Origin, c.Captured))
		for _, account := range c.Accounts[:min(most, len(c.Accounts))] {
			p.Field(Cell{Text: Count(account.Records)}, Width(Count(c.Records)), AccountGist(account))
		}
		if len(c.Accounts) > most {
			p.Note(Faint, "And %s.", Plural(len(c.Accounts)-most, "other account"))
		}
	}
	p.Next(Suggest(notice.DeploySheet.With(notice.Config, "baseline").With(notice.Capture, captures[len(captures)-1].Name), "check it"))
}
