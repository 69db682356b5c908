package failure

import (
	"bytes"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// datasetRow is an item as a dataset's file holds it.
type datasetRow struct {
	ID          string                    `json:"id,omitempty"`
	Input       evidence.Value            `json:"input,omitzero"`
	History     []model.Message           `json:"history,omitempty"`
	Contexts    []evidence.Document       `json:"contexts,omitempty"`
	Fixtures    evidence.Value            `json:"fixtures,omitzero"`
	Participant *evidence.Participant     `json:"participant,omitzero"`
	Attachments []string                  `json:"attachments,omitempty"`
	Reference   evidence.Value            `json:"reference,omitzero"`
	Relevant    map[string]float64        `json:"relevant,omitempty"`
	Expect      []evidence.Value          `json:"expect,omitempty"`
	Group       string                    `json:"group_id,omitempty"`
	Tags        []string                  `json:"tags,omitempty"`
	Metadata    map[string]evidence.Value `json:",embed"`
}

var rowFields = strings.Fields("id input history contexts fixtures participant attachments reference relevant expect group_id tags")

// regressionFiles returns, by path, a dataset of the incidents' items and the
// files that they attach. It also counts the items.
func (a *Analysis) regressionFiles(ctx context.Context, dataset string, list []*Incident) (map[string][]byte, int, error) {
	files, written := map[string][]byte{}, map[store.Row]bool{}
	var lines bytes.Buffer
	for _, in := range list {
		if written[in.item] {
			continue
		}
		written[in.item] = true
		item, err := a.store.Item(ctx, in.item)
		if err != nil {
			return nil, 0, err
		}
		c := item.Case
		row := datasetRow{item.Name, c.Input, model.Messages(c.History), c.Contexts, c.Fixtures, c.Participant, nil,
			item.Reference, item.Relevant, item.Expect, item.Group, item.Tags, item.Metadata}
		maps.DeleteFunc(row.Metadata, func(column string, _ evidence.Value) bool { return slices.Contains(rowFields, column) })
		for _, attachment := range c.Attachments {
			if err := a.store.FillAttachment(ctx, &attachment); err != nil {
				return nil, 0, err
			}
			at := path.Join(RegressionFolder, "files", attachment.Digest.Short(), path.Base(path.Clean("/"+strings.ReplaceAll(attachment.Name, `\`, "/"))))
			files[at], row.Attachments = attachment.Content, append(row.Attachments, at)
		}
		line, err := json.Marshal(row, json.Deterministic(true))
		if err != nil {
			return nil, 0, err
		}
		lines.Write(append(line, '\n'))
	}
	files[dataset] = lines.Bytes()
	return files, len(written), nil
}

// Regression returns the project as it would be if a mode's regression dataset
// were its only one, and the mode's criterion the only one. It keeps the arms
// that can be called. Its runs are marked, so that they stand for no arm.
func (a *Analysis) Regression(mode string) (*project.Project, error) {
	m, err := a.measurable(mode)
	if err != nil {
		return nil, err
	}
	p := *a.project
	from, ok := p.Evaluations.Get(m.Criterion.Evaluation)
	if !ok {
		return nil, notice.Errorf(notice.InvalidFile, "%s names the evaluation %q, which the project no longer has%s", m.Path, m.Criterion.Evaluation, yamlfile.Choices("", p.Evaluations.Names()))
	}
	criterion, ok := from.Criteria.Get(m.Criterion.Name)
	if !ok {
		criterion, _ = p.Criteria.Get(m.Criterion.Name)
	}
	original, _ := p.Datasets.Get(from.Dataset)
	dataset := ingest.DatasetSpec{Source: ingest.Source{Path: m.Criterion.Regression}, Kind: original.Kind}
	preview, err := dataset.Preview(p.Dir, 1000)
	if err != nil {
		return nil, err
	}
	dataset.Metadata = slices.DeleteFunc(preview.Columns, func(column string) bool { return slices.Contains(rowFields, column) })

	name := evidence.RegressionPrefix + m.Name
	p.Datasets = project.Named[ingest.DatasetSpec]{{Name: name, Spec: dataset}}
	p.Evaluations = project.Named[project.Evaluation]{{Name: name, Spec: project.Evaluation{
		Dataset: name, Estimator: from.Estimator, Criteria: project.Named[project.Criterion]{{Name: m.Criterion.Name, Spec: criterion}},
	}}}
	p.Arms = nil
	for _, arm := range a.project.Arms {
		if arm.Spec.Recorded == nil && (arm.Spec.Dataset == "" || arm.Spec.Dataset == from.Dataset) && from.CheckScope(arm.Spec) == nil {
			arm.Spec.Dataset, arm.Spec.Goal, arm.Spec.Format, arm.Spec.Round = "", "", "", ""
			p.Arms = append(p.Arms, arm)
		}
	}
	if len(p.Arms) == 0 {
		return nil, notice.Errorf(notice.Refused, "no arm can be run on %s: a recorded arm has only the outputs in its file", m.Criterion.Regression)
	}
	return &p, nil
}

// Recurrence counts a regression run's traces. They were chosen for having
// failed, so no rate follows from them.
type Recurrence struct {
	Arm     string `json:"arm"`
	Run     string `json:"run"`
	Passed  int    `json:"passed"`
	Failed  int    `json:"failed"`
	Unknown int    `json:"unknown"`
	// Unfinished traces lack their execution or their verdict.
	Unfinished int `json:"unfinished"`
}

// Recurrences counts the results of runs of [Analysis.Regression].
func (a *Analysis) Recurrences(ctx context.Context, runs []store.Run) (all []Recurrence, err error) {
	for _, run := range runs {
		t, err := a.store.Load(ctx, run, results.Filter{}, "regression")
		if err != nil {
			return nil, err
		}
		column, counts := t.Criteria[0], map[evidence.Outcome]int{}
		for row := range int32(len(t.Rows)) {
			counts[column.Answer(row)]++
		}
		all = append(all, Recurrence{run.Manifest.Arm, run.Name, counts[evidence.Pass], counts[evidence.Fail], counts[evidence.Unknown], counts[0]})
	}
	return all, nil
}
