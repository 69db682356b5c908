package contract

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

// gatherAgainst finds what a comparison of the two runs would use on a judge's criterion,
// and their tables lack.
func (c *candidate) gatherAgainst(ctx context.Context, r gate.Requirement, column *results.CriterionColumn) (gate.Against, error) {
	source := c.bound.sources[r.ID]
	against := gate.Against{Requirement: r.ID, TraceDecides: c.traceDecides(column, source.Manifest)}
	before, err := c.baselineTable(ctx, source)
	if err != nil {
		return against, err
	}
	earlier := criterion(before, column.Name())
	if earlier != nil && before.Run.Row != 0 && against.TraceDecides {
		if against.ReadAlike, err = c.readAlike(ctx, before, c.needs[column.Name()]); err != nil {
			return against, err
		}
	}
	if !needsCorrection(r) {
		return against, nil
	}
	sample := source.Labellers(column.Name())
	against.Overruled = overruled(c.Table, column)
	if earlier != nil {
		against.Overruled = append(against.Overruled, overruled(before, earlier)...)
		if earlier.Sample != nil {
			sample, against.BaselineSample = earlier.Sample, laterSample(before, earlier)
		}
		against.Pairs, err = c.findPairs(ctx, r, before, column.Name())
	}
	if len(against.Pairs) > 0 && sample != nil {
		against.BaselineSource = sample.Source
	}
	if len(against.Pairs) > 0 && column.Sample != nil {
		against.CandidateSource = column.Sample.Source
	}
	if sample != nil && column.Sample != nil {
		against.Source = estimate.LeastTrusted(sample.Source, column.Sample.Source)
		against.OtherLabellers = !estimate.LabelledAlike(sample, column.Sample)
	}
	return against, err
}

// baselineTable returns a baseline's results with all the labels that the store has of them.
func (c *candidate) baselineTable(ctx context.Context, source *baseline.Baseline) (*results.Table, error) {
	if t, known := c.stored[source.Run]; known {
		return t, nil
	}
	t, err := c.storedBaseline(ctx, source.Run)
	if err != nil {
		return nil, err
	}
	if t == nil {
		snapshot, err := source.Load()
		if err != nil {
			return nil, err
		}
		t = snapshot.Table
		if err := sampling.AddLaterLabels(ctx, c.Store.Store, t); err != nil {
			return nil, err
		}
	}
	c.stored[source.Run] = t
	return t, nil
}

// storedBaseline returns the table of a baseline's run, or nil if the store lacks it or any of its cases.
func (c *candidate) storedBaseline(ctx context.Context, name string) (*results.Table, error) {
	run, err := c.Store.Run(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	forgotten, err := c.Store.CountForgotten(ctx, run)
	if err != nil || forgotten > 0 {
		return nil, err
	}
	return c.Store.Load(ctx, run, results.Filter{}, c.purpose)
}

// traceDecides reports whether the judge reads nothing that can differ between two
// executions of an item with one trace.
func (c *candidate) traceDecides(column *results.CriterionColumn, baseline evidence.Manifest) bool {
	needs, known := c.needs[column.Name()]
	reads := needs.Reads | needs.Requires
	readsRecord := reads&evidence.FieldMetadata != 0 || len(needs.Metadata) > 0
	return known && reads&(evidence.FieldLatency|evidence.FieldCost|evidence.FieldRecorded) == 0 &&
		(!readsRecord || !c.Run.Manifest.Recorded && !baseline.Recorded)
}

// readAlike finds the traces that differ from the baseline's only in what a judge of the
// output does not read. It reads the text only of outputs that are equally long.
func (c *candidate) readAlike(ctx context.Context, before *results.Table, needs evidence.Fields) (map[string]string, error) {
	if reads := needs.Reads | needs.Requires; reads&evidence.FieldOutput == 0 || reads&evidence.FieldSteps != 0 {
		return nil, nil
	}
	var rows, others []int32
	for row, own := range c.Rows {
		other, found := before.Counterpart(own)
		if !found || before.Rows[other].Trace == own.Trace || own.Status != before.Rows[other].Status {
			continue
		}
		length, _ := c.Metric(results.OutputBytes).Values.At(row)
		if otherLength, _ := before.Metric(results.OutputBytes).Values.At(int(other)); length == otherLength {
			rows, others = append(rows, int32(row)), append(others, other)
		}
	}
	after, err := c.readings(ctx, c.Table, rows, needs)
	if err != nil {
		return nil, err
	}
	earlier, err := c.readings(ctx, before, others, needs)
	if err != nil {
		return nil, err
	}
	alike := map[string]string{}
	for i, reading := range after {
		if !reading.IsZero() && reading == earlier[i] {
			alike[gate.TraceKey(c.Rows[rows[i]].Trace)] = gate.TraceKey(before.Rows[others[i]].Trace)
		}
	}
	return alike, nil
}

// readings returns a digest of what a judge reads of each of some rows, or zero without a trace.
func (c *candidate) readings(ctx context.Context, t *results.Table, rows []int32, needs evidence.Fields) (digests []evidence.ID, _ error) {
	if len(rows) == 0 {
		return nil, nil
	}
	for text, err := range cases.Read(ctx, t, c.Store.Store, rows, c.purpose) {
		if err != nil {
			return nil, err
		}
		var digest evidence.ID
		if text.Trace != nil {
			view := evidence.NewView(text.Item, evidence.Execution{Trace: *text.Trace})
			shown := view.Select(needs)
			shown.Attachments, shown.Gaps = view.Files(), view.Gaps
			digest = evidence.Hash("reading", shown)
		}
		digests = append(digests, digest)
	}
	return digests, nil
}

// overruled lists the traces whose verdict a label contradicts.
func overruled(t *results.Table, c *results.CriterionColumn) (traces []string) {
	for row, label := range c.Labels {
		if label.Decided() && c.Outcomes[row].Decided() && label != c.Outcomes[row] {
			traces = append(traces, gate.TraceKey(t.Rows[row].Trace))
		}
	}
	return slices.Compact(traces)
}

func laterSample(t *results.Table, c *results.CriterionColumn) *gate.LaterSample {
	later := &gate.LaterSample{Uniform: c.Sample.Uniform, Cells: map[string]gate.Cells{}}
	for row, label := range c.Sample.Labels {
		cell := gate.Cell{State: states[c.Outcomes[row]], Label: states[label]}
		if c.Sample.Strata != nil {
			cell.Stratum = c.Sample.Strata[row]
		}
		if estimate.Answered(c.Outcomes[row]) && (cell.Label != 0 || cell.Stratum != 0) {
			key := gate.TraceKey(t.Rows[row].Trace)
			later.Cells[key] = append(later.Cells[key], cell)
		}
	}
	return later
}

// findPairs returns the pairs that were drawn and labelled against the baseline's run, for
// each of the requirement's slices that has enough.
func (c *candidate) findPairs(ctx context.Context, r gate.Requirement, before *results.Table, name string) (map[string]gate.DrawnPairs, error) {
	whole, err := sampling.LabelledPairs(ctx, c.Store.Store, before, c.Table, name)
	if whole == nil || err != nil {
		return nil, err
	}
	found, earlier := map[string]gate.DrawnPairs{}, rowsBySlice(before, r)
	for slice, rows := range rowsBySlice(c.Table, r) {
		pairs := whole
		if len(rows) < c.Len() || len(earlier[slice]) < before.Len() {
			if pairs, err = sampling.LabelledPairs(ctx, c.Store.Store, before.Subset(earlier[slice]), c.Subset(rows), name); err != nil {
				return nil, err
			}
		}
		if pairs != nil && pairs.Needed == 0 {
			found[slice] = gate.DrawnPairs{Strata: pairs.Sample.Strata, Labelled: pairs.Labels.Count, Source: pairs.Labels.Source, LabellersDiffer: pairs.LabellersDiffer}
		}
	}
	return found, nil
}

// rowsBySlice returns the rows of each set that a requirement must hold for.
func rowsBySlice(t *results.Table, r gate.Requirement) map[string][]int32 {
	rows := map[string][]int32{}
	for i, row := range t.Rows {
		for _, slice := range r.SlicesOf(row.Tags) {
			rows[slice] = append(rows[slice], int32(i))
		}
	}
	return rows
}
