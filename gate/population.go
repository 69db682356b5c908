package gate

import (
	"fmt"
	"slices"
	"strings"
)

// Unit is one row with its cell in the column that a requirement reads.
type Unit struct {
	Row *Row
	Cell
}

// inSlice reports whether tag is key=value or key:value.
func inSlice(tag, key string) bool {
	rest, found := strings.CutPrefix(tag, key)
	return found && rest != "" && (rest[0] == '=' || rest[0] == ':')
}

func (r *Row) has(tag string) bool { return tag == "" || slices.Contains(r.Tags, tag) }

// slice returns, in row order, the applicable units of each slice that r must
// hold for. Without WorstSlice there is one, named "". A tag that matches no
// row is an error, since it is most likely a typo.
func (t Table) slice(r Requirement, column int) (map[string][]Unit, error) {
	selected := make([]Unit, 0, len(t.Rows))
	matched := false
	for i := range t.Rows {
		if row := &t.Rows[i]; row.has(r.Population) && row.has(r.Slice) {
			matched = true
			if cell := row.Cells[column]; cell.State != NotApplicable {
				selected = append(selected, Unit{row, cell})
			}
		}
	}
	if tags := strings.TrimSpace(r.Population + " " + r.Slice); !matched && tags != "" {
		return nil, fmt.Errorf("no case is tagged %q; check the population and slice", tags)
	}
	if r.WorstSlice == "" {
		return map[string][]Unit{"": selected}, nil
	}
	groups := map[string][]Unit{}
	var untagged []Unit
	for _, u := range selected {
		tagged := false
		for _, tag := range u.Row.Tags {
			if inSlice(tag, r.WorstSlice) {
				groups[tag], tagged = append(groups[tag], u), true
			}
		}
		if !tagged {
			untagged = append(untagged, u)
		}
	}
	if len(groups) == 0 {
		return nil, fmt.Errorf("no case has a tag such as %q; check worst_slice", r.WorstSlice+"=<value>")
	}
	if len(untagged) > 0 {
		name := r.WorstSlice + "="
		groups[name] = append(groups[name], untagged...)
		slices.SortStableFunc(groups[name], func(a, b Unit) int { return compareIDs(a.Row.Case, b.Row.Case) })
	}
	return groups, nil
}

// SlicesOf names the slices of r that a case with these tags counts in: none
// outside its population, and one named "" unless r has a WorstSlice.
func (r Requirement) SlicesOf(tags []string) []string {
	if row := (Row{Tags: tags}); !row.has(r.Population) || !row.has(r.Slice) {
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
