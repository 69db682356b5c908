package runner

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/notice"
)

// checkUnreadColumns refuses a column that has a check's name, such as contains,
// unless the project reads it or declares it as metadata.
func (j *Job) checkUnreadColumns() error {
	unread := slices.DeleteFunc(slices.Clone(j.dataset.Columns), func(column string) bool {
		return !ingest.NamesCheck(column) || j.readsColumn(column)
	})
	if len(unread) == 0 {
		return nil
	}
	return j.runner.eachItem(j.evaluation.Dataset, func(item evidence.Item) error {
		for _, column := range unread {
			_, notVerdict := evidence.ParseOutcome(item.Metadata[column].String())
			if notVerdict != nil && !mentionsColumn(item.Expect, column) {
				return notice.Errorf(notice.InvalidFile, `the check in the column %q would not be applied: write it under expect, as in [{"contains": "30 days"}], `+
					"or have a criterion read {{metadata.%[1]s}}; if it is something else, set metadata: [%[1]s] under the dataset", column)
			}
		}
		return nil
	})
}

func (j *Job) readsColumn(column string) bool {
	p := j.runner.project
	spec, _ := p.Datasets.Get(j.evaluation.Dataset)
	named := slices.Clone(spec.Metadata)
	for _, g := range j.graders {
		named = slices.Concat(named, g.needs().Metadata, g.when.Needs().Metadata)
	}
	// Another evaluation of the dataset may be the one that reads it.
	return slices.ContainsFunc(named, func(name string) bool { return strings.EqualFold(name, column) }) ||
		mentionsColumn([]any{p.Criteria, p.Judges, p.Evaluations}, column)
}

func mentionsColumn(declared any, column string) bool {
	return strings.Contains(string(evidence.Canonical(declared)), "metadata."+column)
}
