package project

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Goal says what an evaluation is for, and how to choose among its arms.
type Goal struct {
	ID             string          `json:"goal_id" jsonschema:"The file's name, without .yaml."`
	Title          string          `json:"title" jsonschema:"A few words that name the goal."`
	Statement      string          `json:"statement" jsonschema:"What the application should achieve."`
	Decision       string          `json:"decision" jsonschema:"The decision that the results inform."`
	Success        SuccessCriteria `json:"success_criteria" jsonschema:"The measure that decides, and which way is better."`
	Datasets       []GoalDataset   `json:"datasets" jsonschema:"The datasets that it is measured on. Empty for a goal that only a gate checks."`
	Context        string          `json:"context,omitempty" jsonschema:"Who uses the output."`
	OutputContract OutputContract  `json:"output_contract,omitzero" jsonschema:"What an arm's output must look like."`
	References     []string        `json:"references,omitempty" jsonschema:"Where the right answers come from, in words."`
	Measures       []string        `json:"measures,omitempty" jsonschema:"Other criteria and metrics to show beside the one that decides."`
	Axes           Named[Axis]     `json:"axes,omitempty" jsonschema:"Limits on quality, cost and speed, and further criteria or metrics to weigh."`
	Strategy       Strategy        `json:"strategy,omitempty" typed:"word" jsonschema:"How far behind the leader a contender may be: quality_first (not at all), balanced (5%, the default) or frugal (10%)."`
	TieBreak       []string        `json:"tie_break,omitempty" jsonschema:"The axes that pick among the contenders, in order. The default is cost, then speed."`
	Guardrails     []string        `json:"guardrails,omitempty" jsonschema:"Rules in words. They are shown and never computed."`
	Contract       string          `json:"contract,omitempty" jsonschema:"A contract that must accept a run before it is promoted."`
	Links          []string        `json:"links,omitempty" jsonschema:"Web addresses, or paths in the project."`
	Status         string          `json:"status,omitempty" jsonschema:"Where the goal stands, such as active or met."`
}

// SuccessCriteria is a goal's primary measure.
type SuccessCriteria struct {
	Measure   string    `json:"measure" jsonschema:"A criterion or a metric."`
	Direction Direction `json:"direction" typed:"word" jsonschema:"higher, lower, or non_inferior for a guard that ranks nothing."`
	MinItems  int       `json:"min_items,omitzero" jsonschema:"An arm with fewer cases is flagged."`
}

// Direction says which values of a measure are the good ones.
type Direction string

// The directions.
const (
	Higher Direction = "higher"
	Lower  Direction = "lower"
	// NonInferior asks only that an arm be no worse than the baseline.
	NonInferior Direction = "non_inferior"
)

// Strategy says how much quality may be traded for cost and speed.
type Strategy string

// The strategies.
const (
	QualityFirst Strategy = "quality_first"
	Balanced     Strategy = "balanced"
	Frugal       Strategy = "frugal"
)

// Margin is how far a contender may trail the leader, as a share of its mean.
func (s Strategy) Margin() float64 { return map[Strategy]float64{Balanced: 0.05, Frugal: 0.10}[s] }

// OutputContract lists the formats that a goal accepts.
type OutputContract struct {
	Formats     []string `json:"formats,omitempty" jsonschema:"The values that an arm's format may have. The default is any."`
	Description string   `json:"description,omitempty" jsonschema:"The output, in words."`
}

// GoalDataset is a dataset that a goal is measured on.
type GoalDataset struct {
	Dataset string `json:"dataset" jsonschema:"The dataset's name."`
	Role    string `json:"role,omitempty" jsonschema:"What it is used for, such as validation or test."`
}

type goalDatasetKeys GoalDataset

// Alternatives returns a value of each shape that a goal's dataset is written in.
func (GoalDataset) Alternatives() []any { return []any{"", goalDatasetKeys{}} }

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (d *GoalDataset) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '"' {
		return json.UnmarshalDecode(dec, &d.Dataset)
	}
	return json.UnmarshalDecode(dec, (*goalDatasetKeys)(d))
}

// Accepts reports whether an arm may have a format. One that declares none may.
func (g *Goal) Accepts(format string) bool {
	formats := g.OutputContract.Formats
	return format == "" || len(formats) == 0 || slices.Contains(formats, format)
}

// CheckFormat refuses a format that the goal does not accept.
func (g *Goal) CheckFormat(format string) error {
	if g.Accepts(format) {
		return nil
	}
	return fmt.Errorf("goal %s does not accept the format %q%s", g.ID, format, yamlfile.Choices(format, g.OutputContract.Formats))
}

// DatasetNames lists the goal's datasets.
func (g *Goal) DatasetNames() (names []string) {
	for _, d := range g.Datasets {
		names = append(names, d.Dataset)
	}
	return names
}

// Ranks is false for a guard.
func (g *Goal) Ranks() bool { return g.Success.Direction != NonInferior }

// complete checks what the file says by itself, and fills in the defaults.
func (g *Goal) complete(name string) error {
	g.Strategy = cmp.Or(g.Strategy, Balanced)
	if g.TieBreak == nil {
		g.TieBreak = []string{CostAxis, SpeedAxis}
	}
	faults := []error{
		namedAsFile(g.ID, name, "goal_id"),
		yamlfile.Required(g.Title, "", "title"),
		yamlfile.Required(g.Statement, "", "statement"),
		yamlfile.Required(g.Decision, "", "decision"),
	}
	faults = append(faults, g.faultsOfRules()...)
	if g.Datasets == nil {
		faults = append(faults, yamlfile.At(errors.New("list the datasets, or write [] for a goal that only a gate checks"), "datasets"))
	}
	for i, dataset := range g.DatasetNames() {
		if slices.Index(g.DatasetNames(), dataset) < i {
			faults = append(faults, yamlfile.At(fmt.Errorf("%q is listed twice", dataset), "datasets", strconv.Itoa(i)))
		}
	}
	return errors.Join(faults...)
}

// faultsOfRules checks the keys that a closed round records too.
func (g *Goal) faultsOfRules() []error {
	faults := []error{
		yamlfile.Required(g.Success.Measure, "", "success_criteria", "measure"),
		yamlfile.At(oneOf(g.Success.Direction, Higher, Lower, NonInferior), "success_criteria", "direction"),
		yamlfile.At(oneOf(g.Strategy, QualityFirst, Balanced, Frugal), "strategy"),
	}
	if g.Success.MinItems < 0 {
		faults = append(faults, yamlfile.At(errors.New("must not be negative"), "success_criteria", "min_items"))
	}
	for _, axis := range g.Axes {
		faults = append(faults, yamlfile.At(axis.Spec.validate(axis.Name), "axes", axis.Name))
	}
	for i, axis := range g.TieBreak {
		faults = append(faults, yamlfile.At(oneOf(axis, g.AxisNames()...), "tie_break", strconv.Itoa(i)))
	}
	return faults
}

func namedAsFile(id, name, key string) error {
	if id == name {
		return nil
	}
	return yamlfile.At(fmt.Errorf("this must be the file's name, %q, and is %q", name, id), key)
}

func oneOf[T ~string](value T, choices ...T) error {
	if slices.Contains(choices, value) {
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fmt.Errorf("write one of %s, and not %q", strings.Join(names, ", "), value)
}
