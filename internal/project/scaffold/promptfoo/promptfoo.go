// Package promptfoo converts a promptfoo config into the files of a project.
//
// It reads the config and the files that it names, and runs only the code that makes tests.
// What a project's own keys can say is said with them. JavaScript and Python that were
// written for promptfoo are called through the files in bridge, which are
// written beside the project. All else is a [Finding].
package promptfoo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/notice"
)

// Summary says how far a project is the equal of its config.
type Summary struct {
	Cases int `json:"cases"`
	Arms  int `json:"arms"`
	// Undecidable counts the cases that cannot pass, since part of their test is not converted.
	Undecidable int `json:"undecidable"`
	// NotConverted is what has no equal in the project.
	NotConverted []Finding `json:"not_converted"`
	// Changed is what was converted, but works in another way.
	Changed []Finding `json:"changed"`
}

// Finding is something to know about a line of the config, or of a file that it names.
type Finding struct {
	Place
	Message string `json:"message"`
}

// File is a file to write, named from the project's folder.
type File struct{ Name, Content string }

// IsConfig reports whether the file is a promptfoo config, by its name or else by its keys.
func IsConfig(path string) bool {
	const largest = 1 << 20 // a larger file with another name is one of results
	extension := strings.ToLower(filepath.Ext(path))
	isData := slices.Contains([]string{".yaml", ".yml", ".json"}, extension)
	if strings.HasPrefix(filepath.Base(path), "promptfooconfig") && (isData || isJavaScript(path)) {
		return true
	}
	if info, err := os.Stat(path); !isData || err != nil || info.Size() > largest {
		return false
	}
	source, _ := disk.ReadText(path) // whoever reads it next reports the fault
	root, _ := parseYAML(path, source)
	return cmp.Or(root.get("providers"), root.get("targets")) != nil && cmp.Or(root.get("prompts"), root.get("tests"), root.get("redteam")) != nil
}

// converter gathers a project from a config.
type converter struct {
	// dir is the project's folder, and base the config's. Both are absolute.
	dir, base string
	root      *node
	summary   Summary
	makers    *testMakers

	cases  []*testCase
	models project.Named[model.Spec]
	arms   project.Named[target.Spec]
	judges project.Named[judge.Spec]
	run    runSettings
	// partNames names, by their source, the pieces of templates that were worked out for each case.
	partNames map[string]string
	// scripted holds the assertions that a bridge runs, and scriptedNames their names by content.
	scripted      project.Named[scriptedAssertion]
	scriptedNames map[string]string
	// armTransform is the transform that every test has, which the arms therefore apply.
	armTransform *node
	// armsTell is every arm's [bridgeArm.Tells].
	armsTell string
	// hasGivenOutputs is true if a test holds its own output, for which no provider is called.
	hasGivenOutputs      bool
	usesNode, usesPython bool
}

// Convert returns the files of a project in dir for the config at path.
func Convert(ctx context.Context, dir, path string) ([]File, Summary, error) {
	if isJavaScript(path) {
		return nil, Summary{}, notice.Errorf(notice.InvalidFile, "%s is a program, which is not run: save the config that it exports as JSON or YAML", path)
	}
	c := &converter{partNames: map[string]string{}, scriptedNames: map[string]string{}}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, Summary{}, err
	}
	if c.dir, err = filepath.Abs(dir); err != nil {
		return nil, Summary{}, err
	}
	c.base = filepath.Dir(absolute)
	if c.root, err = c.readData(absolute); err != nil {
		return nil, Summary{}, notice.Errorf(notice.InvalidFile, "%w", err)
	}
	if !c.root.is(kindObject) {
		return nil, Summary{}, notice.Errorf(notice.InvalidFile, "%s is no promptfoo config: it should have the keys prompts, providers and tests", path)
	}
	c.makers = &testMakers{ctx: ctx, dir: c.dir}
	defer c.makers.close()
	c.convertSettings()
	c.convertTests()
	if len(c.cases) == 0 {
		return nil, Summary{}, notice.Errorf(notice.InvalidFile, "no test could be converted, so nothing was written:\n%s", listed("  ", c.summary.NotConverted))
	}
	for _, each := range c.cases {
		c.convertAssertions(each)
	}
	c.convertArms()
	c.declareBridgeJudges()
	c.finishSummary()
	files, err := c.files(c.root.File)
	return files, c.summary, err
}

func (c *converter) finishSummary() {
	c.summary.Cases, c.summary.Arms = len(c.cases), len(c.arms)
	for _, each := range c.cases {
		if each.undecidable {
			c.summary.Undecidable++
		}
	}
	for _, findings := range [][]Finding{c.summary.NotConverted, c.summary.Changed} {
		slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	}
}

// notConverted lists something that has no equal.
func (c *converter) notConverted(at *node, format string, args ...any) {
	finding := Finding{at.Place, secret.ScrubMessage(fmt.Sprintf(format, args...))}
	if !slices.Contains(c.summary.NotConverted, finding) {
		c.summary.NotConverted = append(c.summary.NotConverted, finding)
	}
}

// changed lists a difference, at the first line that it concerns.
func (c *converter) changed(at *node, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if !slices.ContainsFunc(c.summary.Changed, func(f Finding) bool { return f.Message == message }) {
		c.summary.Changed = append(c.summary.Changed, Finding{at.Place, message})
	}
}

// otherKeys lists each key of an object that is not among those known, which are separated by spaces.
func (c *converter) otherKeys(object *node, of, known string) (found *node) {
	for key, value := range object.members {
		if value != nil && !slices.Contains(strings.Fields(known), key) {
			c.notConverted(value, "%s of %s has no equal", key, of)
			found = value
		}
	}
	return found
}

// strayKeys is otherKeys for keys that promptfoo passes over too.
func (c *converter) strayKeys(object *node, of, known string) {
	for key, value := range object.members {
		if value != nil && !slices.Contains(strings.Fields(known), key) {
			c.changed(value, "%s of %s is left out: it is no key of promptfoo's either", key, of)
		}
	}
}

func listed(prefix string, findings []Finding) string {
	lines := make([]string, len(findings))
	for i, finding := range findings {
		lines[i] = prefix + strings.Join(strings.Fields(finding.String()+": "+finding.Message), " ")
	}
	return strings.Join(lines, "\n")
}
