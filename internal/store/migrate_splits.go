package store

import (
	"context"
	"database/sql"

	"github.com/assay-eval/assay/evidence"
)

// resplitItems gives each item the split that an empty store would. Only an item
// whose case is also stored under another group can have been given another.
func resplitItems(ctx context.Context, tx *sql.Tx) error {
	splits, err := splitsOfRegrouped(ctx, tx)
	if err != nil {
		return err
	}
	for item, split := range splits {
		if _, err := tx.ExecContext(ctx, `UPDATE items SET split = $1 WHERE id = $2`, string(split), item); err != nil {
			return err
		}
	}
	return nil
}

func splitsOfRegrouped(ctx context.Context, tx *sql.Tx) (map[int64]evidence.Split, error) {
	rows, err := tx.QueryContext(ctx, `
		SELECT i.id, t.body FROM items i JOIN item_texts t ON t.item = i.id
		WHERE i.case_id IN (SELECT case_id FROM items GROUP BY case_id HAVING MIN(group_key) <> MAX(group_key))`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	splits := map[int64]evidence.Split{}
	for rows.Next() {
		var row int64
		var item evidence.Item
		if err := rows.Scan(&row, ScanJSON(&item)); err != nil {
			return nil, err
		}
		splits[row] = evidence.SplitOf(evidence.GroupID(item.Group), item.Case.ID())
	}
	return splits, rows.Err()
}
