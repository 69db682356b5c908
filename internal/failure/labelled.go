package failure

import (
	"context"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// addLabelled adds the train and dev traces that a labeller failed with a note.
func (a *Analysis) addLabelled(ctx context.Context) error {
	failures, err := a.store.NotedFailures(ctx)
	if err != nil || len(failures) == 0 {
		return err
	}
	unplaced := map[evidence.ID][]store.NotedFailure{}
	var criteria []evidence.ID
	for _, f := range failures {
		unplaced[f.Key] = append(unplaced[f.Key], f)
		if !slices.Contains(criteria, f.Criterion) {
			criteria = append(criteria, f.Criterion)
		}
	}
	rows, err := a.store.NotedRows(ctx)
	if err != nil {
		return err
	}
	runs := map[store.Row]store.Run{}
	for _, run := range a.runs {
		runs[run.Row] = run
	}
	tried := map[store.Cell]bool{}
	for _, row := range rows {
		run, known := runs[row.Run]
		if !known || tried[row.Cell] {
			continue
		}
		tried[row.Cell] = true
		item, err := a.store.Item(ctx, row.Item)
		if err != nil {
			return err
		}
		in := Incident{
			Arm: run.Manifest.Arm, Run: run.Name, Trace: row.Trace, Case: row.Case, Split: row.Split, Name: item.Name,
			item: row.Item, execution: row.Execution,
		}
		for _, criterion := range criteria {
			for _, trace := range []evidence.ID{row.Trace, row.OwnTrace} {
				key := evidence.LabelKey(criterion, trace, item.Reference)
				for _, f := range unplaced[key] {
					a.addLabel(in, f)
				}
				delete(unplaced, key)
			}
		}
	}
	return nil
}

func (a *Analysis) addLabel(in Incident, f store.NotedFailure) {
	if !f.Stands {
		a.found.cleared[in.Trace] = true
		return
	}
	a.note(in, Note{Text: string(f.Note), Source: f.Source, By: f.Labeller, Criterion: f.CriterionName, At: time.UnixMilli(f.AtMS).UTC()})
}

// labelledPass returns the rows of a run that labels pass on a criterion, whatever its judge says.
func (a *Analysis) labelledPass(ctx context.Context, run store.Run, criterion evidence.Criterion) (map[store.Cell]bool, error) {
	labelled, err := a.store.HasLabels(ctx, criterion.ID())
	if err != nil || !labelled {
		return nil, err
	}
	t, err := a.store.Whole(ctx, run)
	if err != nil {
		return nil, err
	}
	passed := map[store.Cell]bool{}
	for i, label := range t.Criterion(criterion.Name).Labels {
		if label == evidence.Pass {
			passed[store.Cell{Execution: t.Rows[i].ExecutionRow, Item: t.Rows[i].ItemRow}] = true
		}
	}
	return passed, nil
}
