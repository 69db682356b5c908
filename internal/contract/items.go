package contract

import "github.com/assay-eval/assay/internal/results"

// itemNumbers numbers the dataset rows of each case from 0. It must be asked about a
// table's rows in order.
func itemNumbers(t *results.Table) func(row int) int32 {
	numbers := map[int64]int32{}
	return func(row int) int32 {
		if row > 0 && t.Rows[row].Case != t.Rows[row-1].Case {
			clear(numbers)
		}
		number, seen := numbers[t.ItemOf(row)]
		if !seen {
			number = int32(len(numbers))
			numbers[t.ItemOf(row)] = number
		}
		return number
	}
}
