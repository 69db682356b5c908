package archive

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

// Sample is a number of traces, or a share of them. The zero Sample is all.
// It draws by a hash of the case, so the same data gives the same sample.
type Sample struct {
	Count int
	Share float64
}

// ParseSample reads "500", "10%", or "" for all.
func ParseSample(text string) (Sample, error) {
	if text == "" {
		return Sample{}, nil
	}
	if count, err := strconv.Atoi(text); err == nil && count > 0 {
		return Sample{Count: count}, nil
	}
	number, isShare := strings.CutSuffix(text, "%")
	if percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64); isShare && err == nil && percent > 0 && percent <= 100 {
		return Sample{Share: percent / 100}, nil
	}
	return Sample{}, fmt.Errorf("%q is not a sample: write a number of traces, such as 500, or a share, such as 10%%", text)
}

type drawn struct {
	rank  int64
	trace traces.Trace
}

// Of returns the sample. A Count holds up to twice that many traces in memory.
func (s Sample) Of(from iter.Seq2[traces.Trace, error]) iter.Seq2[traces.Trace, error] {
	if s == (Sample{}) {
		return from
	}
	return func(yield func(traces.Trace, error) bool) {
		var kept []drawn
		trim := func() {
			slices.SortStableFunc(kept, func(a, b drawn) int { return cmp.Compare(a.rank, b.rank) })
			kept = kept[:min(len(kept), s.Count)]
		}
		for trace, err := range from {
			rank := evidence.Hash("import/sample", trace.Item.Case.ID()).Key()
			if err != nil || float64(rank) < s.Share*math.MaxInt64 {
				if !yield(trace, err) || err != nil {
					return
				}
				continue
			}
			kept = append(kept, drawn{rank, trace})
			if len(kept)/2 >= s.Count {
				trim()
			}
		}
		trim()
		for _, d := range kept {
			if !yield(d.trace, nil) {
				return
			}
		}
	}
}

// Redacted returns the traces with private text removed.
func Redacted(ctx context.Context, from iter.Seq2[traces.Trace, error], by traces.Redactor) iter.Seq2[traces.Trace, error] {
	if by == nil {
		return from
	}
	return func(yield func(traces.Trace, error) bool) {
		for trace, err := range from {
			if err == nil {
				err = trace.Redact(ctx, by)
			}
			if !yield(trace, err) || err != nil {
				return
			}
		}
	}
}
