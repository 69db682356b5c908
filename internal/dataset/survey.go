package dataset

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/ingest"
	"github.com/assay-eval/assay/internal/store"
)

// Summary says what at least one row of a file has, so that a judge that needs
// something else is refused before any call.
type Summary struct {
	Present evidence.Field `json:"present"`
	// Columns are the names in the rows' metadata.
	Columns     []string `json:"columns"`
	Attachments bool     `json:"attachments,omitzero"`
	// Players are the distinct [evidence.Participant.Player] of the cases that have a participant.
	Players []evidence.Participant `json:"players,omitempty"`
}

// maxColumns bounds the summary of a file whose keys are really data.
const maxColumns = 10_000

// maxPlayers bounds the pools of processes that one dataset can start.
const maxPlayers = 64

// Survey checks a file's rows against each other and sums them up. The zero
// Survey is ready to use.
type Survey struct {
	summary Summary
	columns map[string]bool
	// cases maps the key of each id to the key of its case.
	cases map[int64]int64
}

// Add takes a row and the ID of its case, if it has one. It refuses one id on
// two cases.
func (s *Survey) Add(row ingest.Row, of evidence.ID) error {
	if s.columns == nil {
		s.columns, s.cases = map[string]bool{}, map[int64]int64{}
	}
	item := row.Item
	s.summary.Present |= evidence.NewView(item, evidence.Execution{}).Present()
	s.summary.Attachments = s.summary.Attachments || len(item.Case.Attachments) > 0
	if err := s.addPlayer(item.Case.Participant); err != nil {
		return fmt.Errorf("%s: %w", row.Place, err)
	}
	for column := range item.Metadata {
		if len(s.columns) < maxColumns {
			s.columns[column] = true
		}
	}
	if item.Name == "" || of.IsZero() {
		return nil
	}
	name := store.NameKey(item.Name)
	if earlier, ok := s.cases[name]; ok && earlier != of.Key() {
		return fmt.Errorf("%s: id %q is already on a different case: give each case its own id, or map fields.id to another column", row.Place, item.Name)
	}
	s.cases[name] = of.Key()
	return nil
}

func (s *Survey) addPlayer(p *evidence.Participant) error {
	if p == nil {
		return nil
	}
	player := p.Player()
	switch {
	case slices.ContainsFunc(s.summary.Players, func(known evidence.Participant) bool { return reflect.DeepEqual(known, player) }):
	case len(s.summary.Players) == maxPlayers:
		return fmt.Errorf("the participants are played by more than %d different models, functions and commands: put what differs in their persona and goal", maxPlayers)
	default:
		s.summary.Players = append(s.summary.Players, player)
	}
	return nil
}

// Summary sums up the rows added.
func (s *Survey) Summary() Summary {
	s.summary.Columns = slices.Sorted(maps.Keys(s.columns))
	return s.summary
}
