package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/summary"
)

// Changes lists how a run differs from an earlier one: first in the application, and then
// in how it was measured. It is empty only if both runs ask for the same stored results.
func Changes(before, after store.Run) []summary.Change {
	var c changes
	c.ofApplication(before, after)
	c.ofCases(before.Manifest, after.Manifest)
	c.ofCriteria(before.Manifest, after.Manifest)
	c.ofMetrics(before.Manifest, after.Manifest)
	return c
}

type changes []summary.Change

// add notes a change that has no text to show.
func (c *changes) add(what summary.Changed, name string) {
	*c = append(*c, summary.Change{What: what, Name: name})
}

// compare notes a change if two texts differ.
func (c *changes) compare(what summary.Changed, name, before, after string) {
	if before != after {
		*c = append(*c, summary.Change{What: what, Name: name, Before: before, After: after})
	}
}

func (c *changes) ofApplication(before, after store.Run) {
	was, now := before.Manifest, after.Manifest
	c.compare(summary.ChangedPrompt, "", was.Target.Prompt, now.Target.Prompt)
	c.compare(summary.ChangedModel, "", was.Target.Model, now.Target.Model)
	c.ofSettings("", was.Target.Settings, now.Target.Settings)
	if was.Options != nil && now.Options != nil {
		c.ofSettings("", was.Options, now.Options)
	}
	c.compare(summary.ChangedTarget, "", targetOf(was), targetOf(now))
	c.ofCode(was, now)

	// A run that is only in a baseline's file has no stored executions to share.
	stored := before.Row != 0 && after.Row != 0
	switch {
	case len(*c) > 0:
	case isNewRecording(was, now):
		c.add(summary.ChangedOutputs, "")
	case was.Behaviour != now.Behaviour:
		c.add(summary.ChangedConfiguration, "")
	case stored && before.Behaviour == after.Behaviour && was.Redone == now.Redone:
	case !now.Versioned:
		c.add(summary.ChangedUnseen, "")
	case stored && !now.Recorded:
		c.add(summary.ChangedAnswers, "")
	}
	// The first release recorded no timeout.
	if was.TimeoutMS > 0 && now.TimeoutMS > 0 {
		c.compare(summary.ChangedSetting, "timeout", timeoutOf(was), timeoutOf(now))
	}
	if was.Reports != now.Reports {
		c.add(summary.ChangedSetting, "reports")
	}
}

// isNewRecording reports whether a recorded file changed, which may hold verdicts and values too.
func isNewRecording(was, now evidence.Manifest) bool {
	return now.Recorded && was.Behaviour != now.Behaviour
}

func targetOf(m evidence.Manifest) string {
	return strings.TrimSpace(m.Target.Adapter + " " + m.Target.Address)
}

func timeoutOf(m evidence.Manifest) string {
	return (time.Duration(m.TimeoutMS) * time.Millisecond).String()
}

// ofSettings goes into objects, and names what is in them by a path with dots.
func (c *changes) ofSettings(prefix string, before, after map[string]evidence.Value) {
	for _, name := range keysOfEither(before, after) {
		was, now := before[name], after[name]
		wasMembers, wasObject := membersOf(was)
		nowMembers, isObject := membersOf(now)
		switch {
		case wasObject && isObject:
			c.ofSettings(prefix+name+".", wasMembers, nowMembers)
		case was.String() == now.String(): // such as 1 and "1", which only their JSON tells apart
			c.compare(summary.ChangedSetting, prefix+name, string(was.JSON()), string(now.JSON()))
		default:
			c.compare(summary.ChangedSetting, prefix+name, was.String(), now.String())
		}
	}
}

// membersOf takes a missing value for an empty object.
func membersOf(v evidence.Value) (members map[string]evidence.Value, isObject bool) {
	if v.IsZero() {
		return nil, true
	}
	err := json.Unmarshal(v.JSON(), &members)
	return members, err == nil && members != nil
}

func keysOfEither[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (c *changes) ofCode(was, now evidence.Manifest) {
	before, after, earlier := was.ApplicationFiles(), now.ApplicationFiles(), len(*c)
	bothListed := was.Files != nil && now.Files != nil
	for _, path := range keysOfEither(before, after) {
		old, wasThere := before[path]
		digest, isThere := after[path]
		// Which files are loaded depends on the cases, so only a declared one is known to have come or gone.
		cameOrWent := bothListed && (!was.Files[path].IsZero() || !now.Files[path].IsZero())
		switch {
		case old == digest, wasThere != isThere && !cameOrWent:
		case was.Prompts[path] != now.Prompts[path] && hasTextOrLacks(was, path, old) && hasTextOrLacks(now, path, digest):
			c.compare(summary.ChangedPrompt, path, was.Prompts[path], now.Prompts[path])
		default:
			c.add(summary.ChangedCode, path)
		}
	}
	named := len(*c) > earlier
	switch {
	case was.Target.Version == now.Target.Version:
	case !isDigest(was.Target.Version) && !isDigest(now.Target.Version):
		c.compare(summary.ChangedVersion, "", was.Target.Version, now.Target.Version)
	case !named:
		c.add(summary.ChangedCode, "")
	}
}

// hasTextOrLacks reports whether a run kept a file's text, or had no such file.
func hasTextOrLacks(m evidence.Manifest, path string, digest evidence.ID) bool {
	_, kept := m.Prompts[path]
	return kept || digest.IsZero()
}

// isDigest reports whether a version is that of an arm's sources, and not one that it declares.
func isDigest(version string) bool {
	_, err := evidence.ParseID(version)
	return err == nil
}

func (c *changes) ofCases(was, now evidence.Manifest) {
	c.compare(summary.ChangedDataset, "", was.Dataset, now.Dataset)
	if was.Dataset == now.Dataset && was.DatasetDigest != now.DatasetDigest {
		c.add(summary.ChangedDataset, "")
	}
	c.compare(summary.ChangedCases, "", casesOf(was), casesOf(now))
	if was.Seed != now.Seed {
		c.compare(summary.ChangedSetting, "run.seed", fmt.Sprint(was.Seed), fmt.Sprint(now.Seed))
	}
	c.compare(summary.ChangedSetting, "repeats", fmt.Sprint(was.Repeats), fmt.Sprint(now.Repeats))
	c.compare(summary.ChangedSetting, "estimator", was.Estimator, now.Estimator)
	if was.LabelSet != nil && now.LabelSet != nil && was.LabelSet.Digest != now.LabelSet.Digest {
		c.add(summary.ChangedDataset, now.LabelSet.Name)
	}
}

func casesOf(m evidence.Manifest) string {
	switch {
	case m.Sample > 0 && m.Split != "":
		return fmt.Sprintf("a sample of %d from %s", m.Sample, m.Split)
	case m.Sample > 0:
		return fmt.Sprintf("a sample of %d", m.Sample)
	case m.Split != "":
		return string(m.Split)
	}
	return "all"
}

func (c *changes) ofCriteria(was, now evidence.Manifest) {
	name := func(each evidence.GradedCriterion) string { return each.Criterion.Name }
	before, after := byName(was.Criteria, name), byName(now.Criteria, name)
	for _, name := range keysOfEither(before, after) {
		x, wasThere := before[name]
		y, isThere := after[name]
		switch {
		case !wasThere:
			c.compare(summary.ChangedCriterion, name, "", wordingOf(y))
		case !isThere:
			c.compare(summary.ChangedCriterion, name, wordingOf(x), "")
		case x.Criterion != y.Criterion || x.When != y.When:
			c.compare(summary.ChangedCriterion, name, wordingOf(x), wordingOf(y))
		case x.Judge != y.Judge && x.JudgeID != y.JudgeID:
			c.compare(summary.ChangedJudge, name, x.Judge, y.Judge)
		case x.JudgeID != y.JudgeID || evidence.DifferingFile(x.Code, y.Code) != "":
			c.add(summary.ChangedJudge, name)
		case x.Grading != y.Grading && !isNewRecording(was, now):
			c.add(summary.ChangedVerdicts, name)
		}
	}
}

// wordingOf is never empty.
func wordingOf(c evidence.GradedCriterion) string {
	wording := strings.TrimSpace(c.Criterion.Question + "\n" + c.Criterion.Guidance)
	if wording == "" {
		wording = c.Criterion.Name
	}
	if c.When != "" {
		wording += "\nwhen: " + c.When
	}
	return wording
}

func (c *changes) ofMetrics(was, now evidence.Manifest) {
	name := func(each evidence.GradedMetric) string { return each.Name }
	before, after := byName(was.Metrics, name), byName(now.Metrics, name)
	for _, name := range keysOfEither(before, after) {
		x, y := before[name], after[name]
		switch {
		case x.MetricID != y.MetricID || x.LowerIsBetter != y.LowerIsBetter || evidence.DifferingFile(x.Code, y.Code) != "":
			c.add(summary.ChangedMetric, name)
		case x.Grading != y.Grading && !isNewRecording(was, now):
			c.add(summary.ChangedVerdicts, name)
		}
	}
}

func byName[T any](list []T, name func(T) string) map[string]T {
	named := make(map[string]T, len(list))
	for _, each := range list {
		named[name(each)] = each
	}
	return named
}
