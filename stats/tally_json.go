package stats

import "github.com/go-json-experiment/json"

type tallyJSON struct {
	Counts   Counts      `json:"counts"`
	Clusters int         `json:"clusters"`
	Decided  int         `json:"decided_clusters"`
	Products [3][3]int64 `json:"products"`
	Invalid  bool        `json:"invalid,omitzero"`
}

// MarshalJSON writes the tally's sums, all of them integers, so that an
// estimate can be made again without the clusters.
func (t Tally) MarshalJSON() ([]byte, error) {
	return json.Marshal(tallyJSON{t.counts, t.clusters, t.decided, t.products, t.invalid})
}

// UnmarshalJSON reads what [Tally.MarshalJSON] writes.
func (t *Tally) UnmarshalJSON(data []byte) error {
	var j tallyJSON
	err := json.Unmarshal(data, &j)
	*t = Tally{j.Counts, j.Clusters, j.Decided, j.Products, j.Invalid || !j.Counts.valid() || j.Decided < 0 || j.Decided > j.Clusters}
	return err
}
