package store

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
)

var internDataset = Intern{
	Insert: `INSERT INTO datasets (digest, summary) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id`,
	Find:   `SELECT id FROM datasets WHERE digest = $1`,
	Keys:   1,
}

// PutDataset stores a list of items with its summary as JSON, unless the digest is
// there. It may reorder the members.
func (tx *Tx) PutDataset(digest evidence.ID, summary any, members []ItemRef) (Row, error) {
	tx = tx.besideRuns()
	row, added, err := tx.Intern(internDataset, digest[:], evidence.Canonical(summary))
	if !added {
		return row, err
	}
	slices.SortFunc(members, func(a, b ItemRef) int { return cmp.Compare(a.Item, b.Item) })
	members = slices.Compact(members)
	return row, tx.InsertAll(`dataset_items (dataset, case_id, item)`, len(members), func(i int) []any {
		return []any{int64(row), int64(members[i].Case), int64(members[i].Item)}
	})
}

// DatasetRow returns the row of the dataset with a digest, or [ErrNotFound].
func (s *Store) DatasetRow(ctx context.Context, digest evidence.ID) (Row, error) {
	return ScanOne[Row](s.Get(ctx, internDataset.Find, digest[:]))
}

// DatasetSummary decodes the summary of the dataset with a digest, or returns [ErrNotFound].
func (s *Store) DatasetSummary(ctx context.Context, digest evidence.ID, summary any) error {
	return s.Get(ctx, `SELECT summary FROM datasets WHERE digest = $1`, digest[:]).Scan(ScanJSON(summary))
}

// KeyedItem is an item with the keys by which it is found without its text.
type KeyedItem struct {
	ItemRef
	// CaseKey is the [evidence.ID.Key] of the case, and NameKey the [NameKey] of the item.
	CaseKey, NameKey int64
}

// DatasetItems yields a dataset's items in a split, or all if that is empty.
func (s *Store) DatasetItems(ctx context.Context, dataset Row, split evidence.Split) iter.Seq2[KeyedItem, error] {
	return stream(s.Query(ctx, `
		SELECT i.id, i.case_id, i.case_key, i.name_key FROM dataset_items d JOIN items i ON i.id = d.item
		WHERE d.dataset = $1 AND $2 IN ('', i.split)`, dataset, string(split)),
		func(item *KeyedItem) []any { return []any{&item.Item, &item.Case, &item.CaseKey, &item.NameKey} })
}

// ItemOfCase returns one of a dataset's items of a case, or [ErrNotFound].
func (s *Store) ItemOfCase(ctx context.Context, dataset, of Row) (Row, error) {
	return ScanOne[Row](s.Get(ctx, `SELECT item FROM dataset_items WHERE dataset = $1 AND case_id = $2`, dataset, of))
}

// ItemIDs are the IDs of an item and of its case.
type ItemIDs struct{ Case, Item evidence.ID }

// DatasetIDs returns a dataset's items in the order in which the store first saw
// them. There are none if the store lacks the dataset.
func (s *Store) DatasetIDs(ctx context.Context, digest evidence.ID) ([]ItemIDs, error) {
	return list(s.Query(ctx, `
		SELECT c.hash, i.hash FROM datasets d JOIN dataset_items m ON m.dataset = d.id
		JOIN items i ON i.id = m.item JOIN cases c ON c.id = m.case_id
		WHERE d.digest = $1 ORDER BY i.id`, digest[:]), func(ids *ItemIDs) []any { return []any{ScanID(&ids.Case), ScanID(&ids.Item)} })
}

// TaggedCase is the key of an item's case with the item's tags, which items share.
type TaggedCase struct {
	Key  int64
	Tags []string
}

// DatasetTags returns each item of a dataset in a split, or all if that is empty, in order of case.
func (s *Store) DatasetTags(ctx context.Context, digest evidence.ID, split evidence.Split) ([]TaggedCase, error) {
	decoded := map[string][]string{"": nil}
	rows := s.Query(ctx, `
		SELECT i.case_key, i.tags FROM datasets d JOIN dataset_items m ON m.dataset = d.id JOIN items i ON i.id = m.item
		WHERE d.digest = $1 AND $2 IN ('', i.split) ORDER BY i.case_key`, digest[:], string(split))
	return list(rows, func(c *TaggedCase) []any {
		return []any{&c.Key, ScanBytes(func(encoded []byte) error {
			tags, known := decoded[string(encoded)]
			if !known {
				if err := json.Unmarshal(encoded, &tags); err != nil {
					return err
				}
				decoded[string(encoded)] = tags
			}
			c.Tags = tags
			return nil
		})}
	})
}

// CountSplits counts a dataset's cases in each split, and reads none of them.
func (s *Store) CountSplits(ctx context.Context, dataset Row) (train, dev, test int, err error) {
	err = s.Get(ctx, `
		SELECT COUNT(CASE WHEN split = 'train' THEN 1 END), COUNT(CASE WHEN split = 'dev' THEN 1 END), COUNT(CASE WHEN split = 'test' THEN 1 END)
		FROM (SELECT DISTINCT i.case_id, i.split FROM dataset_items d JOIN items i ON i.id = d.item WHERE d.dataset = $1) placed`, dataset).
		Scan(&train, &dev, &test)
	return train, dev, test, err
}
