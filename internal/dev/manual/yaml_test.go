package manual_test

import (
	"errors"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// surroundings declares the names that examples take for granted.
const surroundings = `datasets: {support: {path: cases.jsonl}, prod: {path: cases.jsonl}}
models: {small: {provider: fake}, large: {provider: fake}}
criteria: {correct: {question: "Is it right?"}, helpful: {question: "Does it help?"}}
`

var section = regexp.MustCompile(`(?m)^(\w+):.*\n(?:[ #].*\n|\n)*`)

// isProject reports whether YAML has only the sections of assay.yaml.
func isProject(text string) bool {
	schema, _ := project.Schemas().Get("project")
	sections := section.FindAllStringSubmatch(text, -1)
	return len(sections) > 0 && !slices.ContainsFunc(sections, func(s []string) bool { return schema.Properties[s[1]] == nil })
}

// withSections returns a project in which the example's sections replace its own.
func withSections(config, example string) string {
	return section.ReplaceAllStringFunc(config, func(old string) string {
		if name, _, _ := strings.Cut(old, ":"); strings.Contains("\n"+example, "\n"+name+":") {
			return ""
		}
		return old
	}) + example
}

// shapes returns the schema of every kind of file and of every part of one.
func shapes(t *testing.T) (all []*jsonschema.Resolved) {
	for _, file := range app.Schemas() {
		for _, part := range append(slices.Collect(maps.Values(file.Spec.Defs)), file.Spec) {
			if len(part.Properties) == 0 {
				continue
			}
			whole := *part
			whole.Defs = file.Spec.Defs
			resolved, err := whole.CloneSchemas().Resolve(nil)
			testenv.Check(t, err)
			all = append(all, resolved)
		}
	}
	return all
}

// checkYAML loads a project or a list of cases, and holds anything else to a schema.
func checkYAML(t *testing.T, shapes []*jsonschema.Resolved, text string) error {
	folder := func(name, content string) string {
		return testenv.WriteFiles(t, t.TempDir(), map[string]string{name: content})
	}
	switch {
	case isProject(text):
		_, err := project.Load(folder(project.FileName, withSections(surroundings, text)))
		return err
	case strings.HasPrefix(text, "- "):
		spec := ingest.DatasetSpec{Kind: "agent"}
		spec.Path = "cases.yaml"
		for _, err := range ingest.Items(folder(spec.Path, text), spec) {
			if err != nil {
				return err
			}
		}
		return nil
	}
	var value any
	if _, err := yamlfile.Parse("the example", []byte(text), &value); err != nil {
		return err
	}
	if !slices.ContainsFunc(shapes, func(shape *jsonschema.Resolved) bool { return shape.Validate(value) == nil }) {
		return errors.New("it matches no file that assay reads, nor a part of one")
	}
	return nil
}

func isWorkflow(text string) bool { return strings.Contains(text, "\njobs:\n") }

func TestYAMLExamples(t *testing.T) {
	known := shapes(t)
	for _, page := range pages(t) {
		for _, block := range page.Blocks {
			// An indented block continues a file, which following its page checks.
			if block.Language != "yaml" || isWorkflow(block.Text) || strings.HasPrefix(block.Text, " ") {
				continue
			}
			if strings.HasSuffix(block.Lead, "`promptfooconfig.yaml`:") {
				continue // following its page converts it
			}
			if err := checkYAML(t, known, block.Text); err != nil {
				t.Errorf("%s: %v", block.Where, err)
			}
		}
	}
	for _, faulty := range []string{"arms: {v1: {model: absent}}\n", "provider: fake\nscrip: []\n", "- {inptu: Hi}\n"} {
		if checkYAML(t, known, faulty) == nil {
			t.Errorf("%q passed", faulty)
		}
	}
}

func TestWorkflows(t *testing.T) {
	actionlint := func(workflow string, args ...string) {
		cmd := exec.Command(testenv.Program(t, "actionlint"), args...)
		cmd.Dir, cmd.Stdin = testenv.Root(t), strings.NewReader(workflow)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
	}
	actionlint("", ".github/workflows/ci.yml")
	for _, page := range pages(t) {
		for _, block := range page.Blocks {
			if isWorkflow(block.Text) {
				actionlint(block.Text, "-stdin-filename", block.Where, "-")
			}
		}
	}
}
