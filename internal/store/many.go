package store

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// KeysInQuery is how many keys one query looks up. Starting a query costs several
// times as much as reading a row, so whoever wants many rows should ask for them together.
const KeysInQuery = 64

// among runs a query that has {keys} for a list, after the placeholders of args.
func (s *Store) among(ctx context.Context, query string, keys []any, args ...any) iter.Seq2[Scanner, error] {
	return func(yield func(Scanner, error) bool) {
		for some := range slices.Chunk(keys, KeysInQuery) {
			// Two lengths of list keep the set of prepared texts small.
			if len(some) > 1 {
				some = slices.Concat(some, slices.Repeat(some[:1], KeysInQuery-len(some)))
			}
			places := make([]string, len(some))
			for i := range places {
				places[i] = "$" + strconv.Itoa(len(args)+i+1)
			}
			for row, err := range s.Query(ctx, strings.Replace(query, "{keys}", strings.Join(places, ","), 1), slices.Concat(args, some)...) {
				if !yield(row, err) || err != nil {
					return
				}
			}
		}
	}
}

// cellKeys returns the distinct items and executions of some cells.
func cellKeys(cells []Cell) (items, executions []any) {
	for _, cell := range cells {
		if !slices.Contains(items, any(int64(cell.Item))) {
			items = append(items, int64(cell.Item))
		}
		if cell.Execution != 0 && !slices.Contains(executions, any(int64(cell.Execution))) {
			executions = append(executions, int64(cell.Execution))
		}
	}
	return items, executions
}

// Texts holds the items and executions of some cells, apart from those that were forgotten.
type Texts struct {
	Items      map[Row]evidence.Item
	Executions map[Row]StoredExecution
	// Size is their bytes as JSON.
	Size int
}

// Texts is [Store.Item] and [Store.Execution] for up to [KeysInQuery] cells.
func (s *Store) Texts(ctx context.Context, cells []Cell) (Texts, error) {
	texts := Texts{Items: make(map[Row]evidence.Item, len(cells)), Executions: make(map[Row]StoredExecution, len(cells))}
	items, executions := cellKeys(cells)
	for row, err := range s.among(ctx, `SELECT item, body FROM item_texts WHERE item IN ({keys})`, items) {
		var at int64
		var item evidence.Item
		if err == nil {
			err = row.Scan(&at, scanSizedJSON(&item, &texts.Size))
		}
		if err != nil {
			return Texts{}, err
		}
		texts.Items[Row(at)] = item
	}
	found, err := Collect(s.among(ctx, selectExecutions+` WHERE e.id IN ({keys})`, executions), scanExecution)
	if err != nil {
		return Texts{}, err
	}
	for _, e := range found {
		if err := s.updateOld(ctx, &e); err != nil {
			return Texts{}, err
		}
		texts.Executions[e.row] = e
		texts.Size += e.size
	}
	return texts, nil
}

// Verdicts returns a grading's verdicts on the executions of up to [KeysInQuery] cells.
func (s *Store) Verdicts(ctx context.Context, grading Row, cells []Cell) (map[Cell]evidence.Verdict, error) {
	_, executions := cellKeys(cells)
	verdicts := make(map[Cell]evidence.Verdict, len(cells))
	for row, err := range s.among(ctx, `
		SELECT r.execution, r.item, r.outcome, r.score, v.body FROM results r LEFT JOIN verdicts v ON v.id = r.verdict
		WHERE r.grading = $1 AND r.execution IN ({keys})`, executions, grading) {
		var execution, item, outcome int64
		var probability *float64
		var v evidence.Verdict
		if err == nil {
			err = row.Scan(&execution, &item, &outcome, &probability, ScanJSON(&v))
		}
		if err != nil {
			return nil, err
		}
		v.Outcome, v.Probability = evidence.Outcome(outcome), probability
		verdicts[Cell{Row(execution), Row(item)}] = v
	}
	return verdicts, nil
}

// ReviewedAmong returns those of some traces that have a review.
func (s *Store) ReviewedAmong(ctx context.Context, traces []evidence.ID) ([]evidence.ID, error) {
	return list(s.among(ctx, `SELECT DISTINCT trace FROM reviews WHERE trace IN ({keys})`, idKeys(traces)), idColumn)
}

// LabelledAmong returns those of some label keys that have a label.
func (s *Store) LabelledAmong(ctx context.Context, keys []evidence.ID) ([]evidence.ID, error) {
	return list(s.among(ctx, `SELECT DISTINCT hash FROM labels WHERE hash IN ({keys})`, idKeys(keys)), idColumn)
}

func idKeys(ids []evidence.ID) []any {
	keys := make([]any, len(ids))
	for i := range ids {
		keys[i] = ids[i][:]
	}
	return keys
}
