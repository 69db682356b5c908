package gate

import (
	"fmt"
	"slices"
	"strings"
)

// Unit is one row's cell in the column that a requirement reads.
type Unit struct {
	Cell
	// Case is the [evidence.ID.Key] of the row's case.
	Case int64
	// Trace is that of its trace, or 0.
	Trace int64
	// Cluster numbers the row's cluster, alike in a candidate and its baseline. It is 0
	// for a case that stands alone.
	Cluster int32
	// Item and Failed are as in the [Row].
	Item   int32
	Failed bool
}

// inSlice reports whether tag is key=value or key:value.
func inSlice(tag, key string) bool {
	rest, found := strings.CutPrefix(tag, key)
	return found && rest != "" && (rest[0] == '=' || rest[0] == ':')
}

// view is one column of a table, split into the slices that a requirement must hold for.
type view struct {
	table  *Table
	column *Column
	cells  []Cell
	// slices has the applicable rows of each, in order. Without WorstSlice there is one, named "".
	slices map[string][]int32
	// clusters is set for a baseline, and renumbers the table's.
	clusters []int32
}

// view splits a column by r. A tag that matches no row is an error, since it is
// most likely a typo.
func (t *Table) view(r Requirement, column int) (view, error) {
	v := view{table: t, column: &t.columns[column], cells: t.cells[column], slices: map[string][]int32{}}
	names, matched := make([][]string, len(t.tagSets)), false
	for i, tags := range t.tagSets {
		names[i] = r.SlicesOf(tags)
		matched = matched || names[i] != nil
	}
	if tags := strings.TrimSpace(r.Population + " " + r.Slice); !matched && tags != "" {
		return v, fmt.Errorf("no case is tagged %q; check the population and slice", tags)
	}
	tagged := false
	for row, p := range t.places {
		if v.cells[row].State == NotApplicable {
			continue
		}
		for _, name := range names[p.tagSet] {
			v.slices[name] = append(v.slices[name], int32(row))
			tagged = tagged || slices.Contains(t.tagSets[p.tagSet], name)
		}
	}
	if r.WorstSlice != "" && !tagged {
		return v, fmt.Errorf("no case has a tag such as %q; check worst_slice", r.WorstSlice+"=<value>")
	}
	if r.WorstSlice == "" && len(v.slices) == 0 {
		v.slices[""] = nil
	}
	return v, nil
}

// units returns a new list of a slice's units.
func (v view) units(slice string) []Unit {
	units := make([]Unit, len(v.slices[slice]))
	for i, row := range v.slices[slice] {
		p := v.table.places[row]
		if v.clusters != nil {
			// A baseline's items are not numbered, so each row may be one, and the candidate's
			// items decide what a case weighs.
			p.cluster, p.item = v.clusters[p.cluster], row
		}
		units[i] = Unit{v.cells[row], p.caseKey, p.traceKey, p.cluster, p.item, p.failed}
	}
	return units
}

// labelled reports whether any slice has a Pass or Fail label.
func (v view) labelled() bool {
	for _, rows := range v.slices {
		if slices.ContainsFunc(rows, func(row int32) bool { return v.cells[row].Label.decided() }) {
			return true
		}
	}
	return false
}

// fails reports whether any row of a case has the verdict Fail, in a slice or not.
// An unjudged one counts only against another such.
func (v view) fails(caseKey int64, orUnjudged bool) bool {
	for row, end := v.table.rowsOf(caseKey); row < end; row++ {
		if cell := v.cells[row]; cell.State == Fail && (!cell.Unjudged || orUnjudged) {
			return true
		}
	}
	return false
}

// SlicesOf names the slices of r that a case with these tags counts in: none
// outside its population, and one named "" unless r has a WorstSlice.
func (r Requirement) SlicesOf(tags []string) []string {
	has := func(tag string) bool { return tag == "" || slices.Contains(tags, tag) }
	if !has(r.Population) || !has(r.Slice) {
		return nil
	}
	if r.WorstSlice == "" {
		return []string{""}
	}
	if own := slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return !inSlice(tag, r.WorstSlice) }); len(own) > 0 {
		return own
	}
	return []string{r.WorstSlice + "="}
}

// Reads reports whether a tag has a part in choosing r's cases.
func (r Requirement) Reads(tag string) bool {
	return tag == r.Population || tag == r.Slice || r.WorstSlice != "" && inSlice(tag, r.WorstSlice)
}
