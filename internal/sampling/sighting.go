package sampling

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// Sighting records that a labeller saw a trace as a draw of one sample. A label alone
// does not tell that, since it answers equal outputs in every sample.
type Sighting struct {
	Criterion evidence.ID     `json:"criterion"`
	Key       evidence.ID     `json:"key"`
	Place     store.DrawPlace `json:"place"`
	Source    evidence.Source `json:"source"`
	Labeller  string          `json:"labeller"`
	// Skipped is true if the labeller passed over it.
	Skipped bool `json:"skipped,omitzero"`
}

// Validate checks a sighting that was read from a file.
func (s *Sighting) Validate() error {
	if s.Criterion.IsZero() || s.Key.IsZero() || s.Place.Frame == 0 || s.Source == "" || s.Labeller == "" {
		return errors.New("the sighting is damaged")
	}
	return nil
}

// PutSighting stores a sighting, unless it is there.
func PutSighting(tx *store.Tx, s *Sighting) error { return tx.PutSighting(s.Criterion, s) }

// sightings is what the labellers of each source have seen of one criterion.
type sightings struct {
	places map[sourcePlace]bool
	// skipped holds every key that was seen, and is true if it was ever skipped.
	skipped map[sourceKey]bool
	// unreturned holds the keys that the first release handed out and never got back.
	unreturned map[evidence.ID]bool
	last       store.Row
}

type sourcePlace struct {
	source evidence.Source
	place  store.DrawPlace
}

type sourceKey struct {
	source evidence.Source
	key    evidence.ID
}

func (s *sightings) refresh(ctx context.Context, st *store.Store, criterion evidence.ID) error {
	if s.places == nil {
		keys, err := st.UnreturnedKeys(ctx, criterion)
		if err != nil {
			return err
		}
		s.places, s.skipped, s.unreturned = map[sourcePlace]bool{}, map[sourceKey]bool{}, map[evidence.ID]bool{}
		for _, key := range keys {
			s.unreturned[key] = true
		}
	}
	for stored, err := range store.SightingsAfter[Sighting](ctx, st, criterion, s.last-rereadRows) {
		if err != nil {
			return err
		}
		seen := stored.Body
		key := sourceKey{seen.Source, seen.Key}
		s.last = max(s.last, stored.Row)
		s.places[sourcePlace{seen.Source, seen.Place}] = true
		s.skipped[key] = s.skipped[key] || seen.Skipped
	}
	return nil
}
