package judge

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// Instructions returns what the user has told the judge's models beside the question, each text once.
func (a *Adapter) Instructions() string {
	var all []string
	for _, asking := range a.modelJudges() {
		if asking.instructions != "" && !slices.Contains(all, asking.instructions) {
			all = append(all, asking.instructions)
		}
	}
	return strings.Join(all, "\n")
}

// NeedsOfModels returns the evidence that the judge's models read. It leaves out what only
// its checks and functions do, which no provider is sent.
func (a *Adapter) NeedsOfModels() (needs evidence.Fields) {
	for _, asking := range a.modelJudges() {
		needs = needs.Union(asking.needs)
	}
	return needs
}

func (a *Adapter) modelJudges() (found []*Adapter) {
	if a.asksModel {
		return []*Adapter{a}
	}
	for _, part := range a.parts {
		found = append(found, part.modelJudges()...)
	}
	return found
}
