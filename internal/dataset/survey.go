package dataset

import (
	"fmt"
	"maps"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/store"
)

// Summary says what at least one row of a file has, so that a judge that needs
// something else is refused before any call.
type Summary struct {
	Present evidence.Field `json:"present"`
	// Columns are the names in the rows' metadata.
	Columns     []string `json:"columns"`
	Attachments bool     `json:"attachments,omitzero"`
	// Players are the models that the cases' participants name, with "" for one that names none.
	Players []string `json:"players,omitempty"`
}

// maxColumns bounds the summary of a file whose keys are really data.
const maxColumns = 10_000

// Survey checks a file's rows against each other and sums them up. The zero
// Survey is ready to use.
type Survey struct {
	summary Summary
	columns map[string]bool
	// cases maps the key of each id to the key of its case.
	cases map[int64]int64
}

// Add takes a row and the ID of its case. It refuses one id on two cases.
func (s *Survey) Add(row ingest.Row, of evidence.ID) error {
	if s.note(row); row.Item.Name == "" {
		return nil
	}
	name := store.NameKey(row.Item.Name)
	if earlier, ok := s.cases[name]; ok && earlier != of.Key() {
		return fmt.Errorf("%s: id %q is already on a different case: give each case its own id, or map fields.id to another column", row.Place, row.Item.Name)
	}
	s.cases[name] = of.Key()
	return nil
}

// note takes a row into the summary.
func (s *Survey) note(row ingest.Row) {
	if s.columns == nil {
		s.columns, s.cases = map[string]bool{}, map[int64]int64{}
	}
	item := row.Item
	s.summary.Present |= evidence.NewView(item, evidence.Execution{}).Present()
	s.summary.Attachments = s.summary.Attachments || len(item.Case.Attachments) > 0
	if p := item.Case.Participant; p != nil && len(s.summary.Players) < maxColumns && !slices.Contains(s.summary.Players, p.Model) {
		s.summary.Players = append(s.summary.Players, p.Model)
	}
	for column := range item.Metadata {
		if len(s.columns) < maxColumns {
			s.columns[column] = true
		}
	}
}

// Summary sums up the rows added.
func (s *Survey) Summary() Summary {
	s.summary.Columns = slices.Sorted(maps.Keys(s.columns))
	return s.summary
}
