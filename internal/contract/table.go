package contract

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
)

// What a contract may read besides criteria and metrics. One of the project's
// own with the same name hides it.
const (
	// completed passes if the execution ended normally.
	completed = "completed"
	// captured passes if the trace has all that was to be captured.
	captured = "captured"
)

// tabulator turns a run into the table that some requirements read. It leaves
// out every column and tag that they do not, so a report reveals no more, and
// depends on no more, than it has to.
type tabulator struct {
	*results.Table
	requirements []gate.Requirement
	// borrowed has the calibration that each criterion may borrow, and against what its
	// differences from baselines rest on.
	borrowed map[string]*sampling.RunCalibration
	against  map[string][]gate.Against
	// isBaseline is true if the run is itself one.
	isBaseline bool
}

// cellOf gives one column's cell for a row.
type cellOf func(row int) (gate.Cell, error)

// columns returns the table's columns, and how to read each.
func (t tabulator) columns() (columns []gate.Column, readers []cellOf, err error) {
	for _, r := range t.requirements {
		name := metricOf(r).Column
		if slices.ContainsFunc(columns, func(c gate.Column) bool { return c.Name == name }) {
			continue
		}
		column, read, err := t.column(name, r.Kind())
		if err != nil {
			return nil, nil, invalid(r, "metric", err)
		}
		column.Name = name
		columns, readers = append(columns, column), append(readers, read)
	}
	return columns, readers, nil
}

// tableOf returns what some requirements read of a run. Open gives the run's tabulator and
// the IDs of its rows. It is called again to write a bundle, so the table holds neither.
func tableOf(policy evidence.ID, columns []gate.Column, open func() (tabulator, []results.RowIDs, error)) (*gate.Table, error) {
	return gate.NewTable(policy, columns, func(yield func(gate.Row, error) bool) {
		t, ids, err := open()
		if err == nil {
			err = t.eachRow(ids, func(row gate.Row) bool { return yield(row, nil) })
		}
		if err != nil {
			yield(gate.Row{}, err)
		}
	})
}

// eachRow visits the rows in order, until visit returns false.
func (t tabulator) eachRow(ids []results.RowIDs, visit func(gate.Row) bool) error {
	_, readers, err := t.columns()
	if err != nil {
		return err
	}
	cells, clusterOf, tags := make(gate.Cells, len(readers)), t.clusterNames(), map[*results.Traits][]string{}
	itemOf := itemNumbers(t.Table)
	if t.isBaseline {
		itemOf = func(int) int32 { return 0 } // frozen contracts name a baseline by its digest
	}
	for i := range t.Rows {
		for j, read := range readers {
			if cells[j], err = read(i); err != nil {
				return fmt.Errorf("trace %s: %w", ids[i].Trace.Short(), err)
			}
		}
		traits := t.Rows[i].Traits
		read, known := tags[traits]
		if !known {
			read = slices.DeleteFunc(slices.Clone(traits.Tags), func(tag string) bool {
				return !slices.ContainsFunc(t.requirements, func(r gate.Requirement) bool { return r.Reads(tag) })
			})
			tags[traits] = read
		}
		if !visit(gate.Row{Case: ids[i].Case, Trace: ids[i].Trace, Cells: cells, Cluster: clusterOf(i), Item: itemOf(i), Failed: traits.Status.Failed(), Tags: read}) {
			break
		}
	}
	return nil
}

// clusterNames names a row's cluster by its first case, unless that is all of it.
func (t tabulator) clusterNames() func(row int) string {
	var firsts []int32 // one more than the cluster's first row, or 0
	for cluster := range t.Clusters() {
		if t.Rows[cluster[0]].Case == t.Rows[cluster[len(cluster)-1]].Case {
			continue
		}
		if firsts == nil {
			firsts = make([]int32, len(t.Rows))
		}
		for _, row := range cluster {
			firsts[row] = cluster[0] + 1
		}
	}
	return func(row int) string {
		if firsts == nil || firsts[row] == 0 {
			return ""
		}
		return strconv.FormatInt(t.Rows[firsts[row]-1].Case, 16)
	}
}

// some reports whether any requirement on a column passes a test.
func (t tabulator) some(column string, test func(gate.Requirement) bool) bool {
	return slices.ContainsFunc(t.requirements, func(r gate.Requirement) bool { return metricOf(r).Column == column && test(r) })
}

// criterion is [results.Table.Criterion], with "all" for a run that has one judge.
func criterion(t *results.Table, name string) *results.CriterionColumn {
	c := t.Criterion(name)
	if i := slices.IndexFunc(t.Criteria, (*results.CriterionColumn).HasJudge); c == nil && name == evidence.All && i >= 0 {
		return t.Criteria[i]
	}
	return c
}

func (t tabulator) column(name string, kind gate.Kind) (gate.Column, cellOf, error) {
	if c := criterion(t.Table, name); c != nil {
		return t.judged(name, c), t.verdicts(name, c), nil
	}
	if m := t.Metric(name); m != nil {
		column, read := t.measurements(m, kind)
		return column, read, nil
	}
	passIf := func(test func(*results.Traits) bool) cellOf {
		return func(row int) (gate.Cell, error) {
			return gate.Cell{State: states[evidence.PassIf(test(t.Rows[row].Traits))]}, nil
		}
	}
	switch name {
	case completed:
		return gate.Column{}, passIf(func(r *results.Traits) bool { return r.Status == evidence.Completed }), nil
	case captured:
		return gate.Column{}, passIf(func(r *results.Traits) bool { return r.Capture == evidence.CaptureComplete }), nil
	}
	return gate.Column{}, nil, fmt.Errorf("the run has no results for %q", name)
}

var states = [...]gate.State{evidence.Pass: gate.Pass, evidence.Fail: gate.Fail, evidence.Unknown: gate.Unknown, evidence.NotApplicable: gate.NotApplicable}

// judged describes a criterion's column to the [gate.StandardEstimator].
func (t tabulator) judged(name string, c *results.CriterionColumn) gate.Column {
	column := gate.Column{Fallible: !c.Exact}
	if c.Exact || !t.some(name, needsCorrection) && t.against[name] == nil {
		return column
	}
	column.Settings = gate.JudgeSettings{
		Estimator: t.Run.Manifest.Estimator, Uniform: c.Sample != nil && c.Sample.Uniform, NoJudge: !c.HasJudge(), Against: t.against[name],
	}.Value()
	if calibration := t.borrowed[name]; calibration != nil {
		column.Calibration = gate.CalibrationValue(calibration.Calibration)
	}
	return column
}

func (t tabulator) verdicts(name string, c *results.CriterionColumn) cellOf {
	var labels []evidence.Outcome
	var strata []uint16
	switch {
	case c.Exact:
	case !t.some(name, needsCorrection):
		// Nothing is estimated from them, so a failure that any label found may count.
		if t.some(name, func(r gate.Requirement) bool { return r.Correction != gate.AsJudged }) {
			labels = c.Labels
		}
	case c.Sample != nil:
		labels, strata = c.Sample.Labels, c.Sample.Strata
	}
	return func(row int) (gate.Cell, error) {
		cell := gate.Cell{State: states[c.Outcomes[row]]}
		// Under the first rules a failure hid any violation, and tables keep their digests.
		cell.Unjudged = t.Run.Manifest.Rules > 0 && t.Unjudged(c, row)
		if labels != nil {
			cell.Label = states[labels[row]]
		}
		if strata != nil {
			cell.Stratum = strata[row]
		}
		return cell, nil
	}
}

func needsCorrection(r gate.Requirement) bool {
	return metricOf(r).Aggregate == gate.PassRate && r.Correction != gate.AsJudged
}

// measurements reads a user's metric in the unit of its threshold.
func (t tabulator) measurements(m *results.MetricColumn, kind gate.Kind) (gate.Column, cellOf) {
	column := gate.MetricColumn(m.Unit, kind)
	per := column.AmountOfOne()
	read := func(row int) (gate.Cell, error) {
		value, ok := m.Values.At(row)
		switch {
		case !ok:
			return gate.Cell{State: gate.Unknown}, nil
		case value < 0 || value*per > math.MaxInt64/2 || column.Kind == gate.KindBasisPoints && value > 1:
			return gate.Cell{}, fmt.Errorf("%s is %g: a contract takes no negative or vast value, and a share only from 0 to 1", m.Name, value)
		}
		return gate.Cell{State: gate.Measured, Amount: int64(math.Round(value * per))}, nil
	}
	if m.Unit != "" {
		return column, t.perExecution(m.Name, read)
	}
	return column, read
}

// perExecution counts once an execution that several items share. Where tags
// choose the cases it counts for each item, lest a slice miss it.
func (t tabulator) perExecution(name string, read cellOf) cellOf {
	sliced := t.some(name, func(r gate.Requirement) bool { return r.Population+r.Slice+r.WorstSlice != "" })
	return func(row int) (gate.Cell, error) {
		if !sliced && row > 0 && t.Rows[row].ExecutionRow == t.Rows[row-1].ExecutionRow {
			return gate.Cell{State: gate.NotApplicable}, nil
		}
		return read(row)
	}
}
