package results

import (
	"math"
	"slices"
)

// Values is a column of numbers, any of which may be missing. One without any
// takes no memory, and one of small whole amounts takes half.
type Values struct {
	// whole holds each amount plus one, and 0 for none. It is nil if numbers is not.
	whole []uint32
	// per is the amount that makes 1.
	per float64
	// numbers holds NaN for none.
	numbers []float64
}

// At returns a row's value, or false if it has none.
func (v Values) At(row int) (float64, bool) {
	switch {
	case v.whole != nil && v.whole[row] > 0:
		return float64(v.whole[row]-1) / v.per, true
	case v.numbers != nil && !math.IsNaN(v.numbers[row]):
		return v.numbers[row], true
	}
	return 0, false
}

// IsEmpty reports whether no row has a value.
func (v Values) IsEmpty() bool { return v.whole == nil && v.numbers == nil }

func (v *Values) set(row, rows int, value float64) {
	if v.numbers == nil {
		numbers := slices.Repeat([]float64{math.NaN()}, rows)
		for i := range v.whole {
			if earlier, ok := v.At(i); ok {
				numbers[i] = earlier
			}
		}
		*v = Values{numbers: numbers}
	}
	v.numbers[row] = value
}

// setAmount sets a row to amount/per. The amount is not negative, and per is
// the same for every row.
func (v *Values) setAmount(row, rows int, amount int64, per float64) {
	if v.numbers != nil || amount >= math.MaxUint32 {
		v.set(row, rows, float64(amount)/per)
		return
	}
	if v.whole == nil {
		v.whole, v.per = make([]uint32, rows), per
	}
	v.whole[row] = uint32(amount + 1)
}

// keep replaces the column with a copy of the given rows.
func (v *Values) keep(rows []int32) { v.whole, v.numbers = pick(v.whole, rows), pick(v.numbers, rows) }
