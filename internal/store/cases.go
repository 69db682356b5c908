package store

import (
	"context"
	"iter"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// Case is a stored case.
type Case struct {
	Row Row
	ID  evidence.ID
}

func (c *Case) columns() []any { return []any{&c.Row, ScanID(&c.ID)} }

// casesIn yields the cases whose rows a query selects.
func (s *Store) casesIn(ctx context.Context, query string, args ...any) iter.Seq2[Case, error] {
	return stream(s.Query(ctx, `SELECT id, hash FROM cases WHERE id IN (`+query+`)`, args...), (*Case).columns)
}

// CasesNamed yields the cases of the items with a name.
func (s *Store) CasesNamed(ctx context.Context, name string) iter.Seq2[Case, error] {
	return s.casesIn(ctx, `SELECT case_id FROM items WHERE name_key = $1`, NameKey(name))
}

// CasesInGroup yields the cases of the items in a group.
func (s *Store) CasesInGroup(ctx context.Context, group string) iter.Seq2[Case, error] {
	return s.casesIn(ctx, `SELECT case_id FROM items WHERE group_key = $1`, evidence.GroupID(group).Key())
}

// CasesBetween yields the cases whose ID, or that of one of their traces, is in a range, ends included.
func (s *Store) CasesBetween(ctx context.Context, first, last []byte) iter.Seq2[Case, error] {
	return s.casesIn(ctx, `SELECT id FROM cases WHERE hash BETWEEN $1 AND $2 UNION SELECT case_id FROM traces WHERE hash BETWEEN $1 AND $2`, first, last)
}

// UnforgottenCasesOf yields the cases of the dataset with a digest that were not forgotten.
func (s *Store) UnforgottenCasesOf(ctx context.Context, digest evidence.ID) iter.Seq2[Case, error] {
	return s.casesIn(ctx, `
		SELECT m.case_id FROM datasets d JOIN dataset_items m ON m.dataset = d.id
		WHERE d.digest = $1 AND m.case_id NOT IN `+forgottenCases, digest[:])
}

// CasesTagged yields the case of each item that has a tag.
func (s *Store) CasesTagged(ctx context.Context, tag string) iter.Seq2[Case, error] {
	type tagged struct {
		Case
		tags []string
	}
	rows := s.Query(ctx, `SELECT c.id, c.hash, i.tags FROM items i JOIN cases c ON c.id = i.case_id WHERE i.tags <> ''`)
	return func(yield func(Case, error) bool) {
		for item, err := range stream(rows, func(t *tagged) []any { return append(t.columns(), ScanJSON(&t.tags)) }) {
			if err == nil && !slices.Contains(item.tags, tag) {
				continue
			}
			if !yield(item.Case, err) {
				return
			}
		}
	}
}

// CaseOfItem returns the row of an item's case.
func (s *Store) CaseOfItem(ctx context.Context, item Row) (Row, error) {
	return ScanOne[Row](s.Get(ctx, `SELECT case_id FROM items WHERE id = $1`, item))
}

// FirstItems yields the first item of every case.
func (s *Store) FirstItems(ctx context.Context) iter.Seq2[ItemRef, error] {
	return stream(s.Query(ctx, `SELECT case_id, MIN(id) FROM items GROUP BY case_id`), func(ref *ItemRef) []any { return []any{&ref.Case, &ref.Item} })
}
