package runner

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/store"
)

// rowSource is a query for rows of (case_id, slot, item, execution).
type rowSource struct {
	query string
	args  []any
}

// sources returns the rows that the run should have, with the executions that
// are already stored. Before the run is stored, planning reads these.
func (j *Job) sources() []rowSource {
	manifest := j.Run.Manifest
	switch {
	case j.recording != nil:
		return []rowSource{{`
			SELECT r.case_id, r.slot, r.item, r.execution FROM import_rows r
			JOIN dataset_items d ON d.dataset = $2 AND d.case_id = r.case_id AND d.item = r.item
			WHERE r.import = $1`, []any{j.recording.Row, j.selection}}}
	case manifest.Recorded, manifest.StoppedEarly && j.earlier != nil:
		source := rowsOf(j.earlier.Row)
		source.query += ` AND case_id NOT IN (SELECT case_id FROM tombstones)`
		return []rowSource{source}
	}
	execution, args := "e.id", []any(nil)
	if j.earlier != nil {
		// A run that is judged again keeps even the executions that no other may reuse.
		execution, args = `COALESCE((SELECT MAX(r.execution) FROM run_rows r
			WHERE r.run = $4 AND r.case_id = d.case_id AND r.slot = $3), e.id)`, []any{j.earlier.Row}
	}
	sources := make([]rowSource, manifest.Repeats)
	for repeat := range sources {
		sources[repeat] = rowSource{`
			SELECT d.case_id, CAST($3 AS BIGINT) AS slot, d.item, ` + execution + ` AS execution FROM dataset_items d
			LEFT JOIN executions e ON e.behaviour = $2 AND e.case_id = d.case_id AND e.slot = $3
			WHERE d.dataset = $1`, append([]any{j.selection, j.Run.Behaviour, repeat}, args...)}
	}
	return sources
}

func rowsOf(run store.Row) rowSource {
	return rowSource{`SELECT case_id, slot, item, execution FROM run_rows WHERE run = $1`, []any{run}}
}

// stored returns the rows of the run once it has begun.
func (j *Job) stored() rowSource { return rowsOf(j.Run.Row) }

// fill stores the run's rows. Doing it again links the executions made since.
func (j *Job) fill(tx *store.Tx) error {
	for _, source := range j.sources() {
		err := tx.Exec(fmt.Sprintf(`
			INSERT INTO run_rows (run, case_id, slot, item, execution)
			SELECT CAST($%d AS BIGINT), s.case_id, s.slot, s.item, s.execution FROM (%s) s WHERE true
			ON CONFLICT (run, case_id, slot, item) DO UPDATE SET execution = excluded.execution
			WHERE run_rows.execution IS NULL AND excluded.execution IS NOT NULL`, len(source.args)+1, source.query),
			append(source.args, j.Run.Row)...)
		if err != nil {
			return err
		}
	}
	return nil
}

// pendingIn is the plan: the rows of a source that lack an execution or a result.
// It returns a test for each grading's result, the WHERE clause, and their arguments.
func (j *Job) pendingIn(source rowSource) (graded []string, where string, args []any) {
	args = slices.Clone(source.args)
	where = "s.execution IS NULL"
	for _, grading := range j.gradings {
		args = append(args, grading)
		// The offset keeps PostgreSQL from reading all of a grading's results for each page.
		has := fmt.Sprintf("EXISTS (SELECT 1 FROM results x WHERE x.grading = $%d AND x.execution = s.execution AND x.item = s.item LIMIT 1 OFFSET 0)", len(args))
		graded = append(graded, has)
		where += " OR NOT " + has
	}
	return graded, where, args
}

// count returns how many rows are pending, and how many of those have no execution.
func (j *Job) count(ctx context.Context, sources ...rowSource) (pending, unrun int, err error) {
	for _, source := range sources {
		_, where, args := j.pendingIn(source)
		var rows, executed int
		query := "SELECT COUNT(*), COUNT(s.execution) FROM (" + source.query + ") s WHERE " + where
		if err := j.runner.store.Get(ctx, query, args...).Scan(&rows, &executed); err != nil {
			return 0, 0, err
		}
		pending, unrun = pending+rows, unrun+rows-executed
	}
	return pending, unrun, nil
}

// Unit is one execution to make if it is missing, and to grade for each item
// of its case.
type Unit struct {
	Case store.Row
	Slot int64

	execution store.Row
	items     []pendingItem
	// stop is an outage that ends the run once the unit has been graded.
	stop error
}

type pendingItem struct {
	row store.Row
	// body is the item's JSON, which is decoded by the goroutine that needs it.
	body []byte
	// graded says which of the job's graders already have a result.
	graded []bool
}

// A page of the plan is read at once, so that no read stays open while the
// database is being written.
const (
	pageRows  = 512
	pageBytes = 4 << 20
)

// Units yields the work that is left on the run.
func (j *Job) Units(ctx context.Context) iter.Seq2[Unit, error] { return j.unitsIn(ctx, j.stored()) }

func (j *Job) unitsIn(ctx context.Context, source rowSource) iter.Seq2[Unit, error] {
	return func(yield func(Unit, error) bool) {
		var unit Unit
		after := Unit{items: []pendingItem{{}}}
		for {
			page, err := j.page(ctx, source, after)
			if err != nil {
				yield(Unit{}, err)
				return
			}
			if len(page) == 0 {
				break
			}
			for _, row := range page {
				if row.Case == unit.Case && row.Slot == unit.Slot {
					unit.items = append(unit.items, row.items...)
					continue
				}
				if unit.items != nil && !yield(unit, nil) {
					return
				}
				unit = row
			}
			after = page[len(page)-1]
		}
		if unit.items != nil {
			yield(unit, nil)
		}
	}
}

// page returns the next pending rows, each as a unit of one item.
func (j *Job) page(ctx context.Context, source rowSource, after Unit) (page []Unit, err error) {
	graded, where, args := j.pendingIn(source)
	query := fmt.Sprintf(`
		SELECT %s FROM (%s) s LEFT JOIN item_texts t ON t.item = s.item
		WHERE (s.case_id, s.slot, s.item) > ($%d, $%d, $%d) AND s.case_id >= $%[3]d AND (%[6]s)
		ORDER BY s.case_id, s.slot, s.item LIMIT %[7]d`,
		strings.Join(append([]string{"s.case_id, s.slot, s.item, COALESCE(s.execution, 0), t.body"}, graded...), ", "),
		source.query, len(args)+1, len(args)+2, len(args)+3, where, pageRows)
	size := 0
	for row, err := range j.runner.store.Query(ctx, query, append(args, after.Case, after.Slot, after.items[0].row)...) {
		if err != nil {
			return nil, err
		}
		unit := Unit{items: []pendingItem{{graded: make([]bool, len(graded))}}}
		item := &unit.items[0]
		columns := []any{&unit.Case, &unit.Slot, &item.row, &unit.execution, &item.body}
		for i := range item.graded {
			columns = append(columns, &item.graded[i])
		}
		if err := row.Scan(columns...); err != nil {
			return nil, err
		}
		page = append(page, unit)
		size += len(item.body)
		if size > pageBytes {
			break
		}
	}
	return page, nil
}
