package tabular

import "slices"

// A merge is a block of cells that shows its first cell's value. Rows count from 1, and columns from 0.
type merge struct {
	top, bottom, left, right int
	value                    string
}

// mergedCells follows a sheet's merges down its rows.
type mergedCells struct {
	// ahead is in order of top, and open holds those that cover the present row.
	ahead, open []merge
}

// reach makes a row the present one.
func (c *mergedCells) reach(row sheetRow) {
	for ; len(c.ahead) > 0 && c.ahead[0].top <= row.number; c.ahead = c.ahead[1:] {
		if m := c.ahead[0]; m.top == row.number && m.left < len(row.cells) {
			m.value = row.cells[m.left]
			c.open = append(c.open, m)
		}
	}
	c.open = slices.DeleteFunc(c.open, func(m merge) bool { return m.bottom < row.number })
}

// fill gives each merge's value to its first column, and to any other that has a name.
func (c *mergedCells) fill(cells, names []string) []string {
	for _, m := range c.open {
		last := max(min(m.right, len(names)-1), m.left)
		cells = padded(cells, last+1)
		for i := m.left; i <= last; i++ {
			if isBlank(cells[i]) && (i == m.left || names[i] != "") {
				cells[i] = m.value
			}
		}
	}
	return cells
}

// isHeading reports whether a row is one cell across all of several columns, as a section's title is.
func (c *mergedCells) isHeading(row sheetRow, names []string) bool {
	first := slices.IndexFunc(names, func(name string) bool { return name != "" })
	return first < len(names)-1 && slices.ContainsFunc(c.open, func(m merge) bool {
		return m.top == row.number && m.left <= first && m.right >= len(names)-1
	})
}
