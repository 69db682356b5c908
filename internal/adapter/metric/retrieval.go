package metric

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/stats"
)

// retrieval scores the IDs of the retrieved documents, in the order of their
// retrieval, against the item's grades. To report that none was retrieved
// scores 0.
type retrieval struct {
	key    string
	cutoff *int
	score  func(stats.Retrieval, int) float64
}

func (s Spec) retrievals() []retrieval {
	return []retrieval{
		{"recall", s.Recall, stats.Retrieval.Recall},
		{"precision", s.Precision, stats.Retrieval.Precision},
		{"mrr", s.MRR, stats.Retrieval.ReciprocalRank},
		{"ndcg", s.NDCG, stats.Retrieval.NDCG},
	}
}

func (r retrieval) validate() error {
	if *r.cutoff < 0 {
		return yamlfile.At(errors.New("give the number of documents to look at, or 0 for all"), r.key)
	}
	return nil
}

func (r retrieval) build(Env) (*Adapter, error) {
	return &Adapter{Metric: r, ID: identify(r.key, *r.cutoff), Versioned: true, AsksAbout: evidence.Activity{Retrieval: true}}, nil
}

// Needs implements [evidence.Metric].
func (retrieval) Needs() evidence.Fields {
	return evidence.Fields{Reads: evidence.FieldRetrieved, Requires: evidence.FieldRelevant}
}

// Measure implements [evidence.Metric].
func (r retrieval) Measure(_ context.Context, view evidence.View) (float64, bool, error) {
	ranked := make([]string, len(view.Retrieved))
	for i, document := range view.Retrieved {
		ranked[i] = document.ID
		if document.ID == "" {
			return 0, false, errors.New(r.key + " needs an id on every retrieved document, to find it among the relevant ones")
		}
	}
	return r.score(stats.Retrieval{Ranked: ranked, Grades: view.Relevant}, *r.cutoff), true, nil
}
