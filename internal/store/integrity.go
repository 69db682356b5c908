package store

import (
	"context"
	"fmt"
	"iter"

	"github.com/assay-eval/assay/evidence"
)

// Content is a kind of thing that is stored under the hash of its bytes or its JSON.
type Content string

// The kinds of content.
const (
	ItemContent       Content = "items"
	TraceContent      Content = "traces"
	CriterionContent  Content = "criteria"
	AttachmentContent Content = "attachments"
	CallContent       Content = "recorded calls"
)

var selectContent = map[Content]string{
	ItemContent:       `SELECT i.hash, c.hash, t.body FROM item_texts t JOIN items i ON i.id = t.item JOIN cases c ON c.id = i.case_id`,
	TraceContent:      `SELECT r.hash, c.hash, t.body FROM trace_texts t JOIN traces r ON r.id = t.trace JOIN cases c ON c.id = r.case_id`,
	CriterionContent:  `SELECT hash, hash, body FROM criteria`,
	AttachmentContent: `SELECT digest, digest, content FROM attachments`,
	CallContent:       `SELECT digest, digest, body FROM recorded_calls WHERE body IS NOT NULL`,
}

// Hashed is content as it is stored, so a damaged hash may have any length.
type Hashed struct {
	// CaseHash is Hash again for content that belongs to no case.
	Hash, CaseHash, Body []byte
}

// AllContent yields all the content of a kind.
func (s *Store) AllContent(ctx context.Context, kind Content) iter.Seq2[Hashed, error] {
	return stream(s.Query(ctx, selectContent[kind]), func(h *Hashed) []any { return []any{&h.Hash, &h.CaseHash, &h.Body} })
}

// StoredDataset is a dataset's row with its digest.
type StoredDataset struct {
	Row    Row
	Digest evidence.ID
}

// ImportedDatasets lists the datasets that were read from files, which leaves out their splits and samples.
func (s *Store) ImportedDatasets(ctx context.Context) ([]StoredDataset, error) {
	return list(s.Query(ctx, `SELECT id, digest FROM datasets WHERE id IN (SELECT dataset FROM imports)`),
		func(d *StoredDataset) []any { return []any{&d.Row, ScanID(&d.Digest)} })
}

// ItemHashes yields the stored hashes of a dataset's items, in order.
func (s *Store) ItemHashes(ctx context.Context, dataset Row) iter.Seq2[[]byte, error] {
	return stream(s.Query(ctx, `SELECT i.hash FROM dataset_items m JOIN items i ON i.id = m.item WHERE m.dataset = $1 ORDER BY i.hash`, dataset),
		func(hash *[]byte) []any { return []any{hash} })
}

// references lists each column that holds the number of a row of another table.
var references = [][3]string{
	{"items", "case_id", "cases"}, {"item_texts", "item", "items"},
	{"dataset_items", "dataset", "datasets"}, {"dataset_items", "item", "items"}, {"imports", "dataset", "datasets"},
	{"import_rows", "item", "items"}, {"import_rows", "execution", "executions"},
	{"traces", "case_id", "cases"}, {"trace_texts", "trace", "traces"},
	{"executions", "trace", "traces"}, {"executions", "behaviour", "behaviours"}, {"execution_texts", "execution", "executions"},
	{"results", "grading", "gradings"}, {"results", "execution", "executions"}, {"results", "item", "items"}, {"results", "verdict", "verdicts"},
	{"labels", "execution", "executions"}, {"labels", "item", "items"}, {"label_notes", "label", "labels"},
	{"review_texts", "review", "reviews"}, {"replays", "execution", "executions"}, {"runs", "behaviour", "behaviours"},
	{"run_rows", "run", "runs"}, {"run_rows", "item", "items"}, {"run_rows", "execution", "executions"}, {"tombstones", "case_id", "cases"},
	{"set_aside", "execution", "executions"}, {"redone_results", "execution", "executions"}, {"rejudgings", "run", "runs"},
	{"recorded_calls", "case_id", "cases"}, {"run_spending", "run", "runs"},
}

// Flaw counts the rows that break one of the rules between tables.
type Flaw struct {
	// Problem describes the rows, in words that follow their number.
	Problem string
	Rows    int
	// NotErased is true of text that should be gone. Otherwise something is missing.
	NotErased bool
}

// Flaws follows the references between rows, and returns those that do not hold.
func (s *Store) Flaws(ctx context.Context) ([]Flaw, error) {
	type rule struct {
		Flaw
		breaking string
	}
	var rules []rule
	for _, r := range references {
		rules = append(rules, rule{
			Flaw{Problem: fmt.Sprintf("rows of %s that refer to %s which are missing", r[0], r[2])},
			fmt.Sprintf(`%s a WHERE a.%s IS NOT NULL AND NOT EXISTS (SELECT 1 FROM %s b WHERE b.id = a.%[2]s)`, r[0], r[1], r[2]),
		})
	}
	rules = append(rules, rule{
		Flaw{Problem: "attachments that are in use and missing"},
		`attachment_uses u WHERE NOT EXISTS (SELECT 1 FROM attachments a WHERE a.digest = u.digest)`,
	})
	for _, thing := range []string{"item", "trace"} {
		table, hasText := thing+"s", fmt.Sprintf(`EXISTS (SELECT 1 FROM %s_texts t WHERE t.%[1]s = a.id)`, thing)
		rules = append(rules, rule{
			Flaw{Problem: table + " that have neither their text nor a tombstone"},
			table + ` a WHERE NOT ` + hasText + ` AND a.case_id NOT IN ` + forgottenCases,
		}, rule{
			Flaw{Problem: table + " of forgotten cases that still have their text", NotErased: true},
			table + ` a WHERE a.case_id IN ` + forgottenCases + ` AND ` + hasText,
		})
	}
	var flaws []Flaw
	for _, r := range rules {
		if err := s.Get(ctx, `SELECT COUNT(*) FROM `+r.breaking).Scan(&r.Rows); err != nil {
			return nil, err
		}
		if r.Rows > 0 {
			flaws = append(flaws, r.Flaw)
		}
	}
	return flaws, nil
}
