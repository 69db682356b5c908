package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Check finds what would stop an evaluation of the whole project before its
// first call. It takes the same steps, in a scratch store, and calls nothing.
func Check(ctx context.Context, p *project.Project) error {
	scratch, remove, err := store.OpenScratch(ctx)
	if err != nil {
		return err
	}
	defer remove()
	// Arms are checked one by one, so that a fault in one hides no other's.
	var faults []error
	entryPoints := subprocess.NewEntryPoints(ctx, p.Dir)
	for _, arm := range p.Arms.Names() {
		fault := checkArm(ctx, p, scratch, entryPoints, arm)
		if fault != nil && !slices.ContainsFunc(faults, func(known error) bool { return known.Error() == fault.Error() }) {
			faults = append(faults, fault)
		}
	}
	return errors.Join(faults...)
}

func checkArm(ctx context.Context, p *project.Project, scratch *store.Store, entryPoints *subprocess.EntryPoints, arm string) (err error) {
	r, err := New(p, scratch, Options{Arms: []string{arm}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	r.examplesOptional, r.checking, r.entryPoints = true, true, entryPoints
	jobs, err := r.prepare(ctx)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		if err := job.setInstrument(ctx); err != nil {
			return err
		}
		if err := job.check(); err != nil {
			return err
		}
	}
	return nil
}

// expectations checks each item's own expectations and returns their judge, or
// nil if the dataset has none.
func (r *Runner) expectations(ctx context.Context, name string, summary dataset.Summary, scope string) (*judge.Adapter, error) {
	if summary.Present&evidence.FieldExpect == 0 {
		return nil, nil
	}
	expected := judge.NewExpected(r.judgeEnv(scope))
	err := r.eachItem(name, func(item evidence.Item) error { return expected.Add(ctx, item.Expect) })
	adapter := expected.Judge()
	r.closers = append(r.closers, adapter.Close)
	return adapter, err
}

// eachItem reads the dataset's file, and not the store, so that an error can name the row.
func (r *Runner) eachItem(name string, check func(evidence.Item) error) error {
	spec, _ := r.project.Datasets.Get(name)
	for row, err := range ingest.Items(r.project.Dir, spec) {
		if err != nil {
			return err
		}
		if err := check(row.Item); err != nil {
			return fmt.Errorf("%s: %w", row.Place, err)
		}
	}
	return nil
}

// check refuses a template or a judge that names what the rows do not have.
func (j *Job) check() error {
	if j.dataset.Row == 0 {
		return nil
	}
	if j.executor != nil && j.executor.Checks() {
		err := j.runner.eachItem(j.evaluation.Dataset, func(item evidence.Item) error { return j.executor.Check(item.Case) })
		if err != nil {
			return fmt.Errorf("arm %s: %w", j.Run.Manifest.Arm, err)
		}
	}
	if err := j.checkUnreadColumns(); err != nil {
		return err
	}
	rows := j.dataset.Summary
	if j.recording != nil {
		rows.Columns = slices.Concat(rows.Columns, j.recording.Columns)
	}
	for _, g := range j.graders {
		// Verdicts recorded for other outputs say nothing about this arm's: they are UNKNOWN.
		if needs := g.needs(); (needs.Reads|needs.Requires)&evidence.FieldRecorded != 0 && j.recording == nil && g.name != evidence.Expectations {
			j.note(fmt.Sprintf("The judge of %s reads recorded verdicts, and this arm's outputs have none. Give it a model judge or a check.", g.name))
			continue
		}
		if err := g.check(rows); err != nil {
			return fmt.Errorf("%s, on arm %s and dataset %s: %w", g.name, j.Run.Manifest.Arm, j.evaluation.Dataset, err)
		}
	}
	return nil
}

// itemFields are the parts of a view that only the dataset can supply.
const itemFields = evidence.FieldReference | evidence.FieldRelevant | evidence.FieldContexts | evidence.FieldFixtures

func (g grader) needs() evidence.Fields {
	switch {
	case g.judge != nil:
		return g.judge.Needs()
	case g.metric != nil:
		return g.metric.Needs()
	default:
		return evidence.Fields{}
	}
}

func (g grader) check(rows dataset.Summary) error {
	needs := g.needs()
	// A criterion with a condition may be meant for another dataset's items.
	if g.when != nil {
		needs = g.when.Needs()
	}
	if absent := needs.Requires & itemFields &^ rows.Present; absent != 0 && g.metric == nil {
		return notice.Errorf(notice.InvalidFile, "it needs %s, which no item has: name the column under the dataset's fields", strings.Join(absent.Names(), " and "))
	}
	for _, column := range needs.Metadata {
		if !slices.ContainsFunc(rows.Columns, func(known string) bool { return strings.EqualFold(known, column) }) {
			if evidence.FieldNamed(column) != 0 {
				return notice.Errorf(notice.InvalidFile, "it reads the column %q, which is no row's metadata: to keep it as that, set metadata: [%[1]s] under the dataset", column)
			}
			return notice.Errorf(notice.InvalidFile, "it reads the column %q, which no row has%s", column, yamlfile.Nearest(column, rows.Columns))
		}
	}
	return nil
}
