package gate

const pageSize = 1024

// list has a value for each row. It grows without copying, and takes no room for
// a page of zeros.
type list[T comparable] []*[pageSize]T

func (l *list[T]) set(row int, value T) {
	page := row / pageSize
	if page >= len(*l) {
		*l = append(*l, make(list[T], page+1-len(*l))...)
	}
	if (*l)[page] == nil {
		if value == *new(T) {
			return
		}
		(*l)[page] = new([pageSize]T)
	}
	(*l)[page][row%pageSize] = value
}

// at returns the value of a row that was set.
func (l *list[T]) at(row int) (value T) {
	if page := (*l)[row/pageSize]; page != nil {
		value = page[row%pageSize]
	}
	return value
}

// cellList holds a column's cells part by part, as most have only a state.
type cellList struct {
	states  list[State]
	amounts list[int64]
	labels  list[labelling]
}

type labelling struct {
	label, baselineLabel State
	stratum              uint16
}

func (l *cellList) set(row int, c Cell) {
	l.states.set(row, c.letter())
	l.amounts.set(row, c.Amount)
	l.labels.set(row, labelling{c.Label, c.BaselineLabel, c.Stratum})
}

func (l *cellList) at(row int) Cell {
	labels := l.labels.at(row)
	return Cell{Label: labels.label, BaselineLabel: labels.baselineLabel, Stratum: labels.stratum, Amount: l.amounts.at(row)}.withLetter(l.states.at(row))
}
