package gate

import (
	"bytes"
	"fmt"
	"strconv"
)

// State says what a [Cell] holds. The zero State is none.
type State byte

// The states, as the letters that encode them.
const (
	Pass State = 'P'
	// Fail is also the verdict when the application itself failed.
	Fail State = 'F'
	// Unknown is an UNKNOWN verdict or a missing measurement.
	Unknown State = 'U'
	// NotApplicable leaves the row out of this column altogether.
	NotApplicable State = '-'
	// unjudged encodes a Fail that is [Cell.Unjudged].
	unjudged State = 'X'
	// Measured means that the cell has an Amount.
	Measured State = '#'
)

func (s State) decided() bool { return s == Pass || s == Fail || s == Measured }

// Cell is one execution's verdict on one criterion, or one of its measurements.
type Cell struct {
	State State
	// Unjudged marks a Fail that says only that the application failed. It is no
	// pass, and no failure of the criterion was seen. Its letter is X.
	Unjudged bool
	// Label is Pass, Fail or Unknown if the row is in the randomly drawn, labelled sample.
	Label State
	// BaselineLabel is the label of the baseline's output, where both were labelled as a pair.
	BaselineLabel State
	// Stratum numbers, from 1, the stratum that labels were drawn from.
	Stratum uint16
	// Amount is a measurement in the column's units. It is never negative.
	Amount int64
}

// Cells is one row's cells, in the order of the table's columns. It is encoded
// as one string, such as "P F@2=P 1850 U -": for each cell its state or amount,
// then any stratum after '@', label after '=' and baseline label after '~'.
type Cells []Cell

// AppendText appends the encoded cells to b.
func (cells Cells) AppendText(b []byte) ([]byte, error) {
	for i, c := range cells {
		if i > 0 {
			b = append(b, ' ')
		}
		b = c.appendText(b)
	}
	return b, nil
}

func (c Cell) appendText(b []byte) []byte {
	if c.State == Measured {
		b = strconv.AppendInt(b, c.Amount, 10)
	} else {
		b = append(b, byte(c.letter()))
	}
	if c.Stratum != 0 {
		b = strconv.AppendUint(append(b, '@'), uint64(c.Stratum), 10)
	}
	if c.Label != 0 {
		b = append(b, '=', byte(c.Label))
	}
	if c.BaselineLabel != 0 {
		b = append(b, '~', byte(c.BaselineLabel))
	}
	return b
}

// UnmarshalText reads cells exactly as [Cells.AppendText] writes them.
func (cells *Cells) UnmarshalText(text []byte) error {
	*cells = nil
	if len(text) == 0 {
		return nil
	}
	space := []byte{' '}
	*cells = make(Cells, 0, bytes.Count(text, space)+1)
	var scratch [32]byte
	for word := range bytes.SplitSeq(text, space) {
		// Writing the cell again catches every misspelling, overflow included.
		c := scanCell(word)
		if !bytes.Equal(c.appendText(scratch[:0]), word) {
			return fmt.Errorf("%.40q is not a cell", word)
		}
		*cells = append(*cells, c)
	}
	return nil
}

// scanCell reads a well-formed cell, and returns an arbitrary one for anything else.
func scanCell(word []byte) (c Cell) {
	if n := len(word) - 2; n > 0 && word[n] == '~' {
		c.BaselineLabel, word = State(word[n+1]), word[:n]
	}
	if n := len(word) - 2; n > 0 && word[n] == '=' {
		c.Label, word = State(word[n+1]), word[:n]
	}
	if at := bytes.IndexByte(word, '@'); at > 0 {
		for _, digit := range word[at+1:] {
			c.Stratum = c.Stratum*10 + uint16(digit-'0')
		}
		word = word[:at]
	}
	if len(word) == 1 && (word[0] < '0' || word[0] > '9') {
		return c.withLetter(State(word[0]))
	}
	c.State = Measured
	for _, digit := range word {
		c.Amount = c.Amount*10 + int64(digit-'0')
	}
	return c
}

// letter is the one byte that stands for the cell's State and Unjudged.
func (c Cell) letter() State {
	if c.Unjudged {
		return unjudged
	}
	return c.State
}

func (c Cell) withLetter(letter State) Cell {
	c.State, c.Unjudged = letter, letter == unjudged
	if c.Unjudged {
		c.State = Fail
	}
	return c
}

// fits reports whether the cell is legal in the column.
func (c Cell) fits(column *Column) bool {
	switch {
	case column.Kind == "":
		return (c.State.isVerdict() || c.State == NotApplicable) && c.Amount == 0 && (!c.Unjudged || c.State == Fail) &&
			(c.Label == 0 || c.Label.isVerdict()) && (c.BaselineLabel == 0 || c.BaselineLabel.isVerdict())
	case c.State == Measured:
		return c == Cell{State: Measured, Amount: c.Amount} && c.Amount >= 0 &&
			(column.Kind != KindBasisPoints || c.Amount <= wholeRate*column.scale())
	}
	return c == Cell{State: Unknown} || c == Cell{State: NotApplicable}
}

func (s State) isVerdict() bool { return s == Pass || s == Fail || s == Unknown }

// Describe words one of the column's cells: a verdict, or a measurement rounded up.
func (c *Column) Describe(cell Cell) string {
	switch {
	case cell.State == Measured:
		return Value{c.Kind, (cell.Amount + c.scale() - 1) / c.scale()}.String()
	case cell.Unjudged:
		return "NOT JUDGED"
	case cell.State == Pass && cell.Label == Fail:
		return "labelled FAIL"
	}
	return map[State]string{Pass: "PASS", Fail: "FAIL", Unknown: "UNKNOWN"}[cell.State]
}
