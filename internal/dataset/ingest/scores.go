package ingest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/tmpl/loose"
)

// declareScores prepares the columns of [RecordedSpec.Scores], each of which some row must have.
func (m *mapper) declareScores() error {
	m.scores = map[string]loose.Field{}
	for _, name := range slices.Sorted(maps.Keys(m.Scores)) {
		_, err := m.getter(Column{Name: m.Scores[name]}, "scores."+name)
		if err == nil {
			m.scores[name], err = loose.ParseField(m.Scores[name])
		}
		if err != nil {
			return fmt.Errorf("scores.%s: %w", name, err)
		}
	}
	return nil
}

// withScores adds the arm's own scores to a row's metadata, under the names that all arms share.
func (m *mapper) withScores(r *row, metadata map[string]evidence.Value) map[string]evidence.Value {
	if len(m.scores) == 0 {
		return metadata
	}
	scored := map[string]evidence.Value{}
	maps.Copy(scored, metadata)
	for name, field := range m.scores {
		value, err := field.In(metadata)
		if err != nil {
			r.err = cmp.Or(r.err, fmt.Errorf("scores.%s: %w", name, err))
		}
		scored[name] = value
	}
	return scored
}
