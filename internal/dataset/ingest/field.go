package ingest

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/assay-eval/assay/internal/dataset/tabular"
)

// A field is one of [Fields].
type field int

const (
	fieldID field = iota
	fieldInput
	fieldContexts
	fieldReference
	fieldRelevant
	fieldExpect
	fieldGroupID
	fieldTags
	fieldHistory
	fieldFixtures
	fieldParticipant
	fieldAttachments
	// The rest describe an execution.
	fieldOutput
	fieldOutputA
	fieldOutputB
	fieldMessages
	fieldRetrieved
	fieldRepeat
	fieldLatency
	fieldCost
	fieldError
	fieldCaptured
	// The last two are read only where they are mapped. Tool calls change the trace's ID,
	// and a start is metadata, under the field's name.
	fieldToolCalls
	fieldStarted
	fieldCount
)

var fieldNames = [fieldCount]string{
	"id", "input", "contexts", "reference", "relevant", "expect", "group_id", "tags", "history", "fixtures", "participant", "attachments",
	"output", "output_a", "output_b", "messages", "retrieved", "repeat", "latency_ms", "cost_usd", "error", "captured", "tool_calls", "started",
}

func (f Fields) columns() [fieldCount]Column {
	return [...]Column{
		f.ID, f.Input, f.Contexts, f.Reference, f.Relevant, f.Expect, f.GroupID, f.Tags, f.History, f.Fixtures, f.Participant, f.Attachments,
		f.Output, f.OutputA, f.OutputB, f.Messages, f.Retrieved, f.Repeat, f.LatencyMS, f.CostUSD, f.Error, f.Captured, f.ToolCalls, f.Started,
	}
}

// answers are what an application said. They are no part of an item, whether or
// not they are mapped, so a dataset is the same whichever outputs came with it.
var answers = []field{fieldOutput, fieldOutputA, fieldOutputB, fieldRetrieved}

// Losing one of these fields to a typo would change results without a sign.
// Words such as "expert" and "retriever" are as near to a name as a typo is, so
// for the fields that hold lists and objects, only a list or an object counts.
var (
	guardedText       = []field{fieldReference, fieldContexts, fieldGroupID}
	guardedStructures = []field{fieldExpect, fieldRelevant, fieldHistory, fieldFixtures, fieldParticipant, fieldAttachments, fieldRetrieved, fieldTags}
	guarded           = slices.Concat(guardedText, guardedStructures)
)

// resembles reports whether a column's name is likely to be meant for the field.
func (f field) resembles(column string) bool {
	name, column := fieldNames[f], tabular.Fold(column)
	if column == name || !strings.HasPrefix(column, name[:1]) || len(column) > 2*len(name) {
		return false
	}
	if f == fieldExpect && (column == "expected" || column == "expectations") || levenshtein.ComputeDistance(column, name) == 1 {
		return true
	}
	for i := 1; i < len(name); i++ {
		if column == name[:i-1]+name[i:i+1]+name[i-1:i]+name[i+1:] {
			return true
		}
	}
	return false
}
