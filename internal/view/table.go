package view

import (
	"slices"
	"strings"
)

// Table is rows of cells under titled columns.
type Table struct {
	Columns []Column
	Rows    [][]Cell
}

// Column is one column of a [Table]. It is left out if all its cells are empty.
type Column struct {
	Title string
	// Right aligns the column as numbers are.
	Right bool
	// Shrinks lets the cells be cut short when the table is too wide.
	Shrinks bool
	// Names are cut in the middle, since names often differ only at the end.
	Names bool
}

// Cell is one line of text.
type Cell struct {
	Text string
	Tone Tone
}

// Cells makes a row of plain cells.
func Cells(texts ...string) []Cell {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	return cells
}

// Add appends a row, which has a cell for each column.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

const (
	gutter         = 2
	leastShrunk    = 12
	leastPlotWidth = 13
	mostPlotWidth  = 41
)

// Table draws a table. One that cannot fit is continued below, with its first
// column repeated.
func (p *Page) Table(t Table) {
	t = t.withoutEmptyColumns()
	if len(t.Columns) == 0 {
		return
	}
	if p.style.Markdown {
		p.markdownTable(t, nil)
		return
	}
	room := p.style.Width - len(indent)
	widths := t.widths()
	if fitted := t.shrink(slices.Clone(widths), room); span(fitted) <= room || len(widths) < 3 {
		p.textTable(t, fitted, nil)
		return
	}
	fit := len(widths) - 1
	for fit > 2 && span(widths[:fit]) > room {
		fit--
	}
	p.Table(t.keep(func(column int) bool { return column < fit }))
	p.Gap()
	p.Table(t.keep(func(column int) bool { return column == 0 || column >= fit }))
}

// Plot draws a table with each row's interval as a bar in the room that is left.
func (p *Page) Plot(t Table, plot Plot) {
	t = t.withoutEmptyColumns()
	if p.style.Markdown {
		p.markdownTable(t, plot.draw(2*leastPlotWidth-1))
		return
	}
	room := p.style.Width - len(indent) - gutter
	widths := t.shrink(t.widths(), room-leastPlotWidth)
	if left := room - span(widths); left >= leastPlotWidth {
		p.textTable(t, widths, plot.draw(min(left, mostPlotWidth)))
	} else {
		p.Table(t)
	}
}

func (t Table) keep(wanted func(column int) bool) Table {
	kept := Table{Rows: make([][]Cell, len(t.Rows))}
	for i, column := range t.Columns {
		if !wanted(i) {
			continue
		}
		kept.Columns = append(kept.Columns, column)
		for r, row := range t.Rows {
			kept.Rows[r] = append(kept.Rows[r], row[i])
		}
	}
	return kept
}

func (t Table) withoutEmptyColumns() Table {
	return t.keep(func(column int) bool {
		return slices.ContainsFunc(t.Rows, func(row []Cell) bool { return row[column].Text != "" })
	})
}

func (t Table) widths() []int {
	widths := make([]int, len(t.Columns))
	for i, column := range t.Columns {
		widths[i] = Width(column.Title)
		for _, row := range t.Rows {
			widths[i] = max(widths[i], Width(row[i].Text))
		}
	}
	return widths
}

// shrink narrows the widest of the columns that allow it until the table fits.
func (t Table) shrink(widths []int, room int) []int {
	for span(widths) > room {
		widest := -1
		for i, column := range t.Columns {
			if column.Shrinks && widths[i] > leastShrunk && (widest < 0 || widths[i] > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			break
		}
		widths[widest] = min(widths[widest]-1, room)
	}
	return widths
}

func span(widths []int) int {
	total := -gutter
	for _, width := range widths {
		total += width + gutter
	}
	return total
}

func (c Column) fit(text string, width int) string {
	if c.Names {
		return Abridge(text, width)
	}
	return Truncate(text, width)
}

// textTable takes the plot's axis and bars in bars, or nil.
func (p *Page) textTable(t Table, widths []int, bars []string) {
	titles := make([]Cell, len(t.Columns))
	for i, column := range t.Columns {
		titles[i] = Cell{column.Title, Faint}
	}
	for r, row := range slices.Concat([][]Cell{titles}, t.Rows) {
		var cells []string
		for i, cell := range row {
			text := t.Columns[i].fit(cell.Text, widths[i])
			padding := strings.Repeat(" ", widths[i]-Width(text))
			if t.Columns[i].Right {
				cells = append(cells, padding+p.paint(cell.Tone, text))
			} else {
				cells = append(cells, p.paint(cell.Tone, text)+padding)
			}
		}
		switch {
		case bars == nil:
		case r == 0:
			cells = append(cells, p.paint(Faint, bars[r]))
		default:
			cells = append(cells, p.paintBar(bars[r]))
		}
		p.text.WriteString(strings.TrimRight(indent+strings.Join(cells, strings.Repeat(" ", gutter)), " ") + "\n")
	}
}

func (p *Page) markdownTable(t Table, bars []string) {
	p.Gap()
	write := func(cells []string) { p.text.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	titles, rule := make([]Cell, len(t.Columns)), slices.Repeat([]string{"---"}, len(t.Columns)+min(len(bars), 1))
	for i, column := range t.Columns {
		titles[i].Text = column.Title
		if column.Right {
			rule[i] = "---:"
		}
	}
	for r, row := range slices.Concat([][]Cell{titles}, t.Rows) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = EscapeMarkdown(cell.Text)
			if cell.Tone == Strong && cells[i] != "" {
				cells[i] = "**" + cells[i] + "**"
			}
		}
		if bars != nil {
			// A browser would collapse plain spaces, and move the axis.
			cells = append(cells, codeSpan(strings.ReplaceAll(bars[r], " ", "\u00a0")))
		}
		write(cells)
		if r == 0 {
			write(rule)
		}
	}
}
