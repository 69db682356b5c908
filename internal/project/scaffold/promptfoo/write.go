package promptfoo

import (
	"bytes"
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// The files beside the project's own have a folder, so that they replace nothing of the user's.
const (
	folder         = "from_promptfoo/"
	nodeArms       = folder + "arms.cjs"
	nodeAssertions = folder + "assertions.cjs"
	pythonBridge   = folder + "promptfoo_bridge.py"
	assertionsFile = folder + "assertions.json"
	// mostInYAML keeps a file of cases well within the limits on YAML.
	mostInYAML = 2000
)

var (
	//go:embed bridge/code.cjs
	nodeCodeSource string
	//go:embed bridge/models.cjs
	nodeModelsSource string
	//go:embed bridge/arms.cjs
	nodeArmsSource string
	//go:embed bridge/assertions.cjs
	nodeAssertionsSource string
	//go:embed bridge/promptfoo_bridge.py
	pythonBridgeSource string
)

type datasetSpec struct {
	Path string `json:"path"`
}

type projectFile struct {
	Datasets map[string]datasetSpec     `json:"datasets"`
	Models   project.Named[model.Spec]  `json:"models,omitempty"`
	Arms     project.Named[target.Spec] `json:"arms,omitempty"`
	Judges   project.Named[judge.Spec]  `json:"judges,omitempty"`
	Run      runSettings                `json:"run"`
}

type row struct {
	ID         string       `json:"id"`
	Input      *node        `json:"input"`
	Expect     []judge.Spec `json:"expect,omitempty"`
	JavaScript []string     `json:"javascript_assertions,omitempty"`
	Python     []string     `json:"python_assertions,omitempty"`
	// Test is what assertions get as context.test, besides the variables.
	Test *node `json:"test"`
}

func (c *converter) files(source string) ([]File, error) {
	cases, err := c.casesFile()
	if err != nil {
		return nil, err
	}
	config, err := yamlfile.Marshal(projectFile{map[string]datasetSpec{"tests": {Path: cases.Name}}, c.models, c.arms, c.judges, c.run})
	if err != nil {
		return nil, err
	}
	files := []File{{project.FileName, c.header(source) + string(config)}, cases}
	if len(c.scripted) > 0 {
		assertions, err := json.Marshal(c.scripted, twoSpaces)
		if err != nil {
			return nil, err
		}
		files = append(files, File{assertionsFile, string(assertions) + "\n"})
	}
	if c.usesNode {
		files = append(files, File{nodeArms, nodeArmsSource}, File{nodeAssertions, nodeAssertionsSource},
			File{folder + "code.cjs", nodeCodeSource}, File{folder + "models.cjs", nodeModelsSource})
	}
	if c.usesPython {
		files = append(files, File{pythonBridge, pythonBridgeSource})
	}
	return files, nil
}

// header keeps the findings where the user will meet them again.
func (c *converter) header(source string) string {
	title := strings.Fields(fmt.Sprintf("Converted from %s. %s", source, c.root.get("description")))
	header := "# " + strings.Join(title, " ") + "\n"
	if len(c.summary.NotConverted) > 0 {
		header += "#\n# Not converted:\n" + listed("#   ", c.summary.NotConverted) + "\n"
	}
	if len(c.summary.Changed) > 0 {
		header += "#\n# Works differently:\n" + listed("#   ", c.summary.Changed) + "\n"
	}
	return header + "\n"
}

func (c *converter) casesFile() (File, error) {
	rows := make([]row, len(c.cases))
	for i, each := range c.cases {
		rows[i] = row{
			ID: "test-" + strconv.Itoa(i+1), Input: merged(each.vars), Expect: each.expect,
			JavaScript: each.scripted[nodeJudge], Python: each.scripted[pythonJudge], Test: objectNode(Place{}),
		}
		if len(each.parts.keys) > 0 || len(each.vars.keys) == 0 { // an input cannot be empty
			rows[i].Input.set(partsKey, each.parts)
		}
		rows[i].Test.set("source", textNode(Place{}, each.test.Place.String()))
		if description := each.test.get("description"); description != nil {
			rows[i].Test.set("description", description)
		}
		if metadata := each.test.get("metadata"); len(metadata.keys) > 0 {
			rows[i].Test.set("metadata", metadata)
		}
	}
	if len(rows) <= mostInYAML {
		content, err := yamlfile.Marshal(rows)
		return File{folder + "cases.yaml", string(content)}, err
	}
	var lines bytes.Buffer
	for _, each := range rows {
		if err := json.MarshalWrite(&lines, each); err != nil {
			return File{}, err
		}
		lines.WriteByte('\n')
	}
	return File{folder + "cases.jsonl", lines.String()}, nil
}
