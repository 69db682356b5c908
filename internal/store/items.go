package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// ErrForgotten is returned for content that was deleted on request.
var ErrForgotten = errors.New("evidence deleted")

// ItemRef locates a stored item and its case.
type ItemRef struct{ Item, Case Row }

// NewItem is an item made ready to store. Hashing and encoding happen here, so
// that they stay out of the one goroutine that writes.
type NewItem struct {
	ID, CaseID  evidence.ID
	group       evidence.ID
	nameKey     int64
	answersKey  int64
	split       evidence.Split
	tags        string
	body        []byte
	attachments []evidence.Attachment
}

// EncodeItem makes an item ready for [Tx.PutItems].
func EncodeItem(item evidence.Item) NewItem {
	encoded := NewItem{
		group:       evidence.GroupID(item.Group),
		nameKey:     NameKey(item.Name),
		answersKey:  answersKey(item),
		attachments: append(attachmentsOf(item.Case.History), item.Case.Attachments...),
	}
	encoded.body, encoded.ID, encoded.CaseID = item.Encode()
	encoded.split = evidence.SplitOf(encoded.group, encoded.CaseID)
	if len(item.Tags) > 0 {
		encoded.tags = string(evidence.Canonical(item.Tags))
	}
	return encoded
}

// Size returns about how many bytes the item holds.
func (item NewItem) Size() int { return len(item.body) + sizeOf(item.attachments) }

// NameKey is how an item is found by its name without reading its text.
func NameKey(name string) int64 {
	if name == "" {
		return 0
	}
	return evidence.HashOrdered("name", name).Key()
}

// answersKey shows, without any text, whether two items hold an output to the same standard.
func answersKey(item evidence.Item) int64 {
	if len(item.Relevant)+len(item.Expect) > 0 {
		return evidence.Hash("answers", []any{item.Reference, item.Relevant, item.Expect}).Key()
	}
	if item.Reference.IsZero() {
		return 0
	}
	return evidence.HashBytes(item.Reference.JSON()).Key()
}

var (
	internCase = Intern{
		Insert: `INSERT INTO cases (hash, split) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id`,
		Find:   `SELECT id FROM cases WHERE hash = $1`,
		Keys:   1,
	}
	internNumberedCase = Intern{
		Insert: `INSERT INTO cases (hash, split, id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING id`,
		Find:   internCase.Find,
		Keys:   1,
	}
	internItem = Intern{
		Insert: `INSERT INTO items (case_id, hash, case_key, group_key, name_key, answers_key, tags, split)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT DO NOTHING RETURNING id`,
		Find: `SELECT id FROM items WHERE case_id = $1 AND hash = $2`,
		Keys: 2,
	}
)

// PutItems stores each item that the store lacks, and numbers new rows in the items' order.
func (tx *Tx) PutItems(items ...*NewItem) (refs []ItemRef, err error) {
	tx = tx.besideRuns()
	refs = make([]ItemRef, len(items))
	err = tx.putCases(items, refs)
	var added []int
	for i := 0; i < len(items) && err == nil; i++ {
		item, isNew := items[i], false
		refs[i].Item, isNew, err = tx.Intern(internItem, int64(refs[i].Case), item.ID[:],
			item.CaseID.Key(), item.group.Key(), item.nameKey, item.answersKey, item.tags, string(item.split))
		if isNew {
			added, err = append(added, i), tx.putAttachments(refs[i].Case, item.attachments)
		}
	}
	if err != nil {
		return refs, err
	}
	return refs, tx.InsertAll(`item_texts (item, body)`, len(added), func(n int) []any {
		return []any{int64(refs[added[n]].Item), items[added[n]].body}
	})
}

// putCases sets the Case of each ref. Hashes fall anywhere in their index, and a
// large one outgrows SQLite's cache, so there they go in sorted, with their numbers given.
func (tx *Tx) putCases(items []*NewItem, refs []ItemRef) (err error) {
	if tx.pipeline != nil {
		for i := 0; i < len(items) && err == nil; i++ {
			refs[i].Case, _, err = tx.Intern(internCase, items[i].CaseID[:], string(items[i].split))
		}
		return err
	}
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(bytes.Compare(items[a].CaseID[:], items[b].CaseID[:]), a-b) })
	var last int
	err = tx.Get(`SELECT COALESCE(MAX(id), 0) FROM cases`).Scan(&last)
	for _, i := range order {
		if err == nil {
			refs[i].Case, _, err = tx.Intern(internNumberedCase, items[i].CaseID[:], string(items[i].split), int64(last+1+i))
		}
	}
	return err
}

// Item reads an item, without the content of its attachments.
func (s *Store) Item(ctx context.Context, row Row) (item evidence.Item, err error) {
	err = s.Get(ctx, `SELECT body FROM item_texts WHERE item = $1`, row).Scan(ScanJSON(&item))
	if errors.Is(err, ErrNotFound) {
		err = ErrForgotten
	}
	return item, err
}
