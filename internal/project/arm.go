package project

import (
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Arm is one configuration of the application: a target to call, or a file of
// recorded outputs.
type Arm struct {
	target.Spec
	Recorded *ingest.RecordedSpec `json:"recorded,omitzero" jsonschema:"A file of outputs that the application has already given, in place of something to call."`
	Reports  []string             `json:"reports,omitempty" jsonschema:"What the application reports whenever it happens: tool_calls, retrieved or both. An answer without any then means none, and not unknown."`
	// Dataset is filled in for a recorded arm whose file is a dataset's.
	Dataset     string `json:"dataset,omitempty" jsonschema:"The only dataset that the arm is evaluated on. The default is all of them."`
	Environment string `json:"environment,omitempty" jsonschema:"The environment that the application runs in."`
	Tenant      string `json:"tenant,omitempty" jsonschema:"The tenant whose datasets the arm may be run on, besides those that have none."`
	Goal        string `json:"goal,omitempty" jsonschema:"The goal that the arm competes for."`
	Format      string `json:"format,omitempty" jsonschema:"The goal's output format that the arm produces."`
	Round       string `json:"round,omitempty" jsonschema:"The round that the arm belongs to."`
}

// armKeys is an arm as it is written, which may stand for several.
type armKeys struct {
	Arm
	Matrix Named[[]jsontext.Value] `json:"matrix,omitempty" jsonschema:"For some of the arm's keys, such as model or params.temperature, a list of values. Each combination is an arm."`
}

func (p *Project) checkArm(arm Arm) error {
	faults := []error{yamlfile.At(p.checkEnvironmentOf(arm), "environment"), p.checkAdmitted(arm), yamlfile.At(arm.checkReports(), "reports")}
	switch {
	case arm.Dataset != "":
		faults = append(faults, yamlfile.At(p.checkDatasetName(arm.Dataset), "dataset"))
	case len(p.Datasets) == 0 && arm.IsSet():
		faults = append(faults, errors.New("there are no cases to run this arm on: name a file under datasets"))
	}
	switch {
	case arm.Recorded == nil && !arm.IsSet():
		faults = append(faults, errors.New("say what to evaluate, with one of model, http, python, javascript, command, adapter and recorded"))
	case arm.Recorded == nil:
		faults = append(faults, arm.Validate(), yamlfile.At(p.checkModelName(arm.Model), "model"))
	case !arm.IsZero():
		faults = append(faults, yamlfile.At(errors.New("a recorded arm calls nothing: remove the keys that say what to call, or make two arms"), "recorded"))
	default:
		faults = append(faults, yamlfile.At(p.checkRecorded(*arm.Recorded), "recorded"))
	}
	return errors.Join(faults...)
}

func (p *Project) checkRecorded(recorded ingest.RecordedSpec) error {
	faults := []error{recorded.Validate()}
	for _, criterion := range slices.Sorted(maps.Keys(recorded.Labels)) {
		faults = append(faults, yamlfile.At(p.checkCriterionName(criterion), "labels", criterion))
	}
	return errors.Join(faults...)
}
