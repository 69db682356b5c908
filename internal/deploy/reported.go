package deploy

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// A key of _meta with more values than this, or a longer one, is an ID or a text.
const (
	mostReportedValues = 20
	longestReported    = 200
)

// reportedBy is [readReported], from the cache if it is there.
func reportedBy(ctx context.Context, st *results.Store, run store.Run, keys []string) (facts, error) {
	return results.Keep(ctx, st, "reported "+strings.Join(keys, "\n"), []store.Run{run}, func(ctx context.Context) (facts, error) {
		return readReported(ctx, st, run, keys)
	})
}

// readReported gathers what a run's executions say made them: the given columns of a
// recorded row, and the keys of an object _meta. As a baseline holds no text, a key
// that was not asked for is kept only if its values are few, short and repeated.
func readReported(ctx context.Context, st *results.Store, run store.Run, keys []string) (facts, error) {
	known, mentions, texts := facts{}, map[string]int{}, map[string]bool{}
	gather := func(columns map[string]evidence.Value) {
		var meta map[string]evidence.Value
		_ = json.Unmarshal(columns[evidence.MetaKey].JSON(), &meta) // what is no object says nothing
		for _, key := range keys {
			if meta[key].IsZero() {
				known.add(key, columns[key].String())
			}
		}
		for key, value := range meta {
			if !slices.Contains(keys, key) && (len(value.String()) > longestReported || len(known[key]) > mostReportedValues) {
				texts[key] = true
				continue
			}
			known.add(key, value.String())
			mentions[key]++
		}
	}
	if err := eachRecord(ctx, st, run, gather); err != nil {
		return nil, err
	}
	if err := eachMetadata(ctx, st, run, keys, gather); err != nil {
		return nil, err
	}
	maps.DeleteFunc(known, func(key string, values []string) bool {
		return !slices.Contains(keys, key) && (texts[key] || len(values) > max(1, mentions[key]/2))
	})
	for _, values := range known {
		slices.Sort(values)
	}
	return known, nil
}

func eachRecord(ctx context.Context, st *results.Store, run store.Run, visit func(map[string]evidence.Value)) error {
	for columns, err := range st.RunRecords(ctx, run.Row) {
		if err != nil {
			return err
		}
		visit(columns)
	}
	return nil
}

// eachMetadata visits the items of a recorded run, which hold its columns where
// one file is both the dataset and the arm. It reads none if none has the keys.
func eachMetadata(ctx context.Context, st *results.Store, run store.Run, keys []string, visit func(map[string]evidence.Value)) error {
	if !run.Manifest.Recorded {
		return nil
	}
	summary, err := dataset.SummaryOf(ctx, st.Store, run.Manifest.DatasetDigest)
	if err != nil || !slices.ContainsFunc(summary.Columns, func(name string) bool { return name == evidence.MetaKey || slices.Contains(keys, name) }) {
		return err
	}
	for item, err := range st.RunItems(ctx, run.Row) {
		if err != nil {
			return err
		}
		visit(item.Metadata)
	}
	return nil
}
