package tmpl

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

var partNames = (^evidence.Field(0)).Names()

// ViewVars returns the given parts of v under the names that templates and
// expressions use. An absent list is empty; any other absent part is left out.
func ViewVars(v evidence.View, parts evidence.Field) Vars {
	vars := make(Vars, bits.OnesCount32(uint32(parts)))
	for i, name := range partNames {
		if part := parts & (1 << i); part != 0 {
			if value := viewPart(&v, part); value != nil {
				vars[name] = value
			}
		}
	}
	return vars
}

// Parts returns what to ask [ViewVars] for, to meet needs.
func Parts(needs evidence.Fields) evidence.Field {
	parts := needs.Reads | needs.Requires
	if len(needs.Metadata) > 0 {
		parts |= evidence.FieldMetadata
	}
	if len(needs.Observed) > 0 {
		parts |= evidence.FieldObservations
	}
	return parts
}

func viewPart(v *evidence.View, part evidence.Field) any {
	switch part {
	case evidence.FieldInput:
		return v.Input.Any()
	case evidence.FieldHistory:
		return steps(listOf(v.History, stepVars))
	case evidence.FieldContexts:
		return documents(listOf(v.Contexts, documentVars))
	case evidence.FieldFixtures:
		return v.Fixtures.Any()
	case evidence.FieldOutput:
		return v.Output
	case evidence.FieldSteps:
		return steps(listOf(v.Steps, stepVars))
	case evidence.FieldRetrieved:
		return documents(listOf(v.Retrieved, documentVars))
	case evidence.FieldObservations:
		return lastReadings(v.Observations)
	case evidence.FieldReference:
		return v.Reference.Any()
	case evidence.FieldRelevant:
		return objectOf(v.Relevant, same)
	case evidence.FieldExpect:
		return listOf(v.Expect, evidence.Value.Any)
	case evidence.FieldTags:
		return listOf(v.Tags, same)
	case evidence.FieldMetadata:
		return objectOf(v.Metadata, evidence.Value.Any)
	case evidence.FieldLatency:
		return optional(v.LatencyMS)
	case evidence.FieldCost:
		return optional(v.CostUSD)
	case evidence.FieldCapture:
		return listOf(v.Gaps, same)
	default:
		return nil
	}
}

func same[T any](value T) any { return value }

func optional(number *float64) any {
	if number == nil {
		return nil
	}
	return *number
}

func listOf[T any](members []T, convert func(T) any) []any {
	converted := make([]any, len(members))
	for i, member := range members {
		converted[i] = convert(member)
	}
	return converted
}

func objectOf[T any](members map[string]T, convert func(T) any) map[string]any {
	converted := make(map[string]any, len(members))
	for key, member := range members {
		converted[key] = convert(member)
	}
	return converted
}

func documentVars(document evidence.Document) any {
	vars := map[string]any{"id": document.ID, "text": document.Text}
	if document.Score != nil {
		vars["score"] = *document.Score
	}
	return vars
}

func stepVars(step evidence.Step) any {
	vars := map[string]any{"kind": string(step.Kind), "name": step.Name, "text": step.Text}
	if !step.Arguments.IsZero() {
		vars["arguments"] = step.Arguments.Any()
	}
	if len(step.Documents) > 0 {
		vars["documents"] = documents(listOf(step.Documents, documentVars))
	}
	return vars
}

// lastReadings maps each subject to its last value, which is nil if it was lost.
func lastReadings(observations []evidence.Observation) map[string]any {
	readings := make(map[string]any, len(observations))
	for _, observation := range observations {
		readings[observation.Subject] = observation.Value.Any()
	}
	return readings
}

// Needs returns the parts of a View that dotted variable names read. A name
// that is no part of a View is an error.
func Needs(variables []string) (evidence.Fields, error) {
	var needs evidence.Fields
	for _, variable := range variables {
		root, rest, _ := strings.Cut(variable, ".")
		switch part := evidence.FieldNamed(root); {
		case part == 0:
			hint := yamlfile.Nearest(root, partNames)
			if hint == "" {
				hint = fmt.Sprintf(" (write input.%[1]s for a part of the input, or metadata.%[1]s for another column)", root)
			}
			return evidence.Fields{}, fmt.Errorf("unknown variable %q%s", root, hint)
		case part == evidence.FieldMetadata && rest != "":
			column, _, _ := strings.Cut(rest, ".")
			needs.Metadata = appendNew(needs.Metadata, column)
		default:
			needs.Reads |= part
		}
	}
	return needs, nil
}
