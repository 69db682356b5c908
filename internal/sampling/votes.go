package sampling

import (
	"context"
	"iter"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// sources are in order of preference. A sample never mixes them.
var sources = [...]evidence.Source{evidence.ByPerson, evidence.ByRule, evidence.ByModel}

// Vote is one labeller's latest label for a key.
type Vote struct {
	Labeller string
	Source   evidence.Source
	// Outcome is zero if the label was withdrawn.
	Outcome evidence.Outcome
	AtMS    int64
	Row     store.Row
}

// Votes holds the labels of one criterion.
type Votes struct {
	ByKey map[evidence.ID][]Vote

	criterion evidence.ID
	last      store.Row
	seen      sightings
}

// rereadRows is how many rows are read again, since a server may commit them out of order.
const rereadRows = 64

// ReadVotes reads a criterion's labels.
func ReadVotes(ctx context.Context, st *store.Store, criterion evidence.ID) (*Votes, error) {
	v := &Votes{ByKey: map[evidence.ID][]Vote{}, criterion: criterion}
	return v, v.Refresh(ctx, st)
}

// Refresh reads the labels and sightings that were added since the last reading.
func (v *Votes) Refresh(ctx context.Context, st *store.Store) error {
	if err := v.add(st.LabelsAfter(ctx, v.criterion, v.last-rereadRows)); err != nil {
		return err
	}
	return v.seen.refresh(ctx, st, v.criterion)
}

func (v *Votes) add(labels iter.Seq2[store.StoredLabel, error]) error {
	for l, err := range labels {
		if err != nil {
			return err
		}
		key, vote := l.Key, Vote{Labeller: l.Labeller, Source: l.Source, Outcome: l.Outcome, AtMS: l.AtMS, Row: l.Row}
		v.last = max(v.last, vote.Row)
		votes := v.ByKey[key]
		i := slices.IndexFunc(votes, func(other Vote) bool { return other.Labeller == vote.Labeller })
		if i < 0 {
			v.ByKey[key] = append(votes, vote)
		} else if vote.AtMS > votes[i].AtMS || vote.AtMS == votes[i].AtMS && vote.Row > votes[i].Row {
			votes[i] = vote
		}
	}
	return nil
}

// Outcome is the answer that most of a source's labellers gave. A tie is
// UNKNOWN, and zero means that none of them answered.
func (v *Votes) Outcome(key evidence.ID, source evidence.Source) evidence.Outcome {
	var counts [evidence.NotApplicable + 1]int
	for _, vote := range v.ByKey[key] {
		if vote.Source == source && estimate.Answered(vote.Outcome) {
			counts[vote.Outcome]++
		}
	}
	switch pass, fail, unknown := counts[evidence.Pass], counts[evidence.Fail], counts[evidence.Unknown]; {
	case pass > max(fail, unknown):
		return evidence.Pass
	case fail > max(pass, unknown):
		return evidence.Fail
	case pass+fail+unknown > 0:
		return evidence.Unknown
	}
	return 0
}

// Has reports whether a labeller has answered a key.
func (v *Votes) Has(key evidence.ID, labeller string) bool {
	return slices.ContainsFunc(v.ByKey[key], func(vote Vote) bool { return vote.Labeller == labeller && vote.Outcome != 0 })
}

// LabelOf returns the answer of the first source that has labelled a key, if any.
func LabelOf(ctx context.Context, st *store.Store, key evidence.ID) (evidence.Outcome, evidence.Source, error) {
	v := &Votes{ByKey: map[evidence.ID][]Vote{}}
	err := v.add(st.LabelsOf(ctx, key))
	for _, source := range sources {
		if outcome := v.Outcome(key, source); outcome != 0 {
			return outcome, source, err
		}
	}
	return 0, "", err
}

// LabelledCriteria gives the ID of each of the table's criteria that has a label in any run.
func LabelledCriteria(ctx context.Context, t *results.Table, st *store.Store) (map[string]evidence.ID, error) {
	labelled := map[string]evidence.ID{}
	for _, c := range t.Criteria {
		id := c.Criterion.ID()
		has, err := st.HasLabels(ctx, id)
		if err != nil {
			return nil, err
		}
		if has {
			labelled[c.Name()] = id
		}
	}
	return labelled, nil
}
