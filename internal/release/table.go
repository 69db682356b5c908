package release

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/measure"
	"github.com/assay-eval/assay/stats"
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
	measure.Snapshot
	requirements []gate.Requirement
	// loans has the calibration that each criterion borrows, and drawn its labelled
	// pairs with the baseline.
	loans map[string]*measure.Loan
	drawn map[string][]stats.PairStratum
}

// cellOf gives one column's cell for a row.
type cellOf func(row int) (gate.Cell, error)

func (t tabulator) table(policy evidence.ID) (gate.Table, error) {
	out := gate.Table{Policy: policy, Rows: t.rows()}
	var readers []cellOf
	for _, r := range t.requirements {
		name := metricOf(r).Column
		if slices.ContainsFunc(out.Columns, func(c gate.Column) bool { return c.Name == name }) {
			continue
		}
		column, read, err := t.column(name, r.Kind())
		if err != nil {
			return out, invalid(r, "metric", err)
		}
		column.Name = name
		out.Columns, readers = append(out.Columns, column), append(readers, read)
	}
	cells := make(gate.Cells, len(out.Rows)*len(readers))
	for i := range out.Rows {
		out.Rows[i].Cells, cells = cells[:len(readers)], cells[len(readers):]
		for j, read := range readers {
			cell, err := read(i)
			if err != nil {
				return out, err
			}
			out.Rows[i].Cells[j] = cell
		}
	}
	return out, nil
}

func (t tabulator) rows() []gate.Row {
	rows := make([]gate.Row, len(t.Rows))
	tags := map[*measure.Traits][]string{}
	for cluster := range t.Clusters() {
		// A cluster is named by its first case, unless that is all of it.
		name := ""
		if first := t.Rows[cluster[0]].Case; first != t.Rows[cluster[len(cluster)-1]].Case {
			name = strconv.FormatInt(first, 16)
		}
		for _, i := range cluster {
			traits := t.Rows[i].Traits
			read, known := tags[traits]
			if !known {
				read = slices.DeleteFunc(slices.Clone(traits.Tags), func(tag string) bool {
					return !slices.ContainsFunc(t.requirements, func(r gate.Requirement) bool { return r.Reads(tag) })
				})
				tags[traits] = read
			}
			rows[i] = gate.Row{Case: t.IDs[i].Case, Trace: t.IDs[i].Trace, Cluster: name, Failed: traits.Status.Failed(), Tags: read}
		}
	}
	return rows
}

// some reports whether any requirement on a column passes a test.
func (t tabulator) some(column string, test func(gate.Requirement) bool) bool {
	return slices.ContainsFunc(t.requirements, func(r gate.Requirement) bool { return metricOf(r).Column == column && test(r) })
}

// criterion is [measure.Table.Criterion], with "all" for a run that has one judge.
func criterion(t *measure.Table, name string) *measure.CriterionColumn {
	c := t.Criterion(name)
	if i := slices.IndexFunc(t.Criteria, (*measure.CriterionColumn).HasJudge); c == nil && name == evidence.All && i >= 0 {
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
	passIf := func(test func(*measure.Traits) bool) cellOf {
		return func(row int) (gate.Cell, error) {
			return gate.Cell{State: states[evidence.PassIf(test(t.Rows[row].Traits))]}, nil
		}
	}
	switch name {
	case completed:
		return gate.Column{}, passIf(func(r *measure.Traits) bool { return r.Status == evidence.Completed }), nil
	case captured:
		return gate.Column{}, passIf(func(r *measure.Traits) bool { return r.Capture == evidence.CaptureComplete }), nil
	}
	return gate.Column{}, nil, fmt.Errorf("the run has no results for %q", name)
}

var states = [...]gate.State{evidence.Pass: gate.Pass, evidence.Fail: gate.Fail, evidence.Unknown: gate.Unknown, evidence.NotApplicable: gate.NotApplicable}

// judged describes a criterion's column to the [Estimator].
func (t tabulator) judged(name string, c *measure.CriterionColumn) gate.Column {
	column := gate.Column{Fallible: !c.Exact}
	if c.Exact || !t.some(name, needsCorrection) {
		return column
	}
	column.Settings = valueOf(settings{
		Estimator: t.Run.Manifest.Estimator, Uniform: c.Sample != nil && c.Sample.Uniform, NoJudge: !c.HasJudge(), Drawn: t.drawn[name],
	})
	if loan := t.loans[name]; loan != nil {
		column.Calibration = valueOf(lent{loan.Sample, loan.Confusion, loan.Rows, loan.Uniform})
	}
	return column
}

func (t tabulator) verdicts(name string, c *measure.CriterionColumn) cellOf {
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

// builtIn has, for each unit of a built-in metric, its kind and scale.
var builtIn = map[measure.Unit]gate.Column{
	measure.Milliseconds: {Kind: gate.KindMilliseconds, Scale: 1000},
	measure.USD:          {Kind: gate.KindMicrounits},
	measure.Count:        {Kind: gate.KindCount},
	measure.Bytes:        {Kind: gate.KindBytes},
}

// perUnit is how many of a kind's smallest units make 1 in a metric's values,
// which are shares, dollars, milliseconds, bytes or counts.
func perUnit(kind gate.Kind) float64 {
	switch kind {
	case gate.KindBasisPoints:
		return 1e4
	case gate.KindMicrounits:
		return 1e6
	default:
		return 1
	}
}

// measurements reads a user's metric in the unit of its threshold.
func (t tabulator) measurements(m *measure.MetricColumn, kind gate.Kind) (gate.Column, cellOf) {
	column, isBuiltIn := builtIn[m.Unit]
	if !isBuiltIn {
		column = gate.Column{Kind: kind, Scale: 1_000_000}
	}
	per := perUnit(column.Kind) * float64(max(column.Scale, 1))
	read := func(row int) (gate.Cell, error) {
		value, ok := m.Values.At(row)
		switch {
		case !ok:
			return gate.Cell{State: gate.Unknown}, nil
		case value < 0 || value*per > math.MaxInt64/2 || column.Kind == gate.KindBasisPoints && value > 1:
			return gate.Cell{}, fmt.Errorf("%s is %g for trace %s: a contract takes no negative or vast value, and a share only from 0 to 1", m.Name, value, t.IDs[row].Trace.Short())
		}
		return gate.Cell{State: gate.Measured, Amount: int64(math.Round(value * per))}, nil
	}
	if isBuiltIn {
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
