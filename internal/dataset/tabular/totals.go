package tabular

import (
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/celltype"
)

var totalsTitle = regexp.MustCompile(`(?i)^[\W_]*((grand|overall|macro|weighted) )?(totals?|sum|averages?|avg|mean|median|overall|summary|count|accuracy|pass rate|` +
	`summe|gesamt|mittelwert|moyenne|promedio|media|totale|итого|合计|合計|总计|平均)([ _](scores?|rate|passed|correct|général))?[\W_]*$`)

// A footer holds back the rows of a sheet that look like totals. They are passed on if an
// ordinary row follows, and so are left out only at the sheet's foot.
type footer struct {
	emit    func(Record) bool
	rows    int
	columns map[string]*columnTotal
	held    []Record
}

// columnTotal sums up a column's cells in the ordinary rows so far.
type columnTotal struct {
	filled int
	// hasText is set once a cell is neither a number nor a verdict, and ends the sum.
	hasText bool
	sum     float64
}

func (f *footer) add(record Record) bool {
	const mostHeld = 20
	if len(f.held) < mostHeld && f.isTotals(record) {
		f.held = append(f.held, record)
		return true
	}
	for _, held := range f.held {
		if !f.emit(held) {
			return false
		}
	}
	f.held = nil
	f.count(record)
	return f.emit(record)
}

func (f *footer) count(record Record) {
	f.rows++
	for i, name := range record.Names {
		column := f.columns[name]
		if column == nil {
			column = new(columnTotal)
			f.columns[name] = column
		}
		if celltype.IsEmpty(record.Values[i]) {
			continue
		}
		column.filled++
		if !column.hasText {
			amount, ok := amountOf(record.Values[i].String())
			column.sum, column.hasText = column.sum+amount, !ok
		}
	}
}

// amountOf reads a number, or a verdict as 1 or 0.
func amountOf(text string) (float64, bool) {
	if number, err := celltype.Number(text); err == nil {
		return celltype.Float(number), true
	}
	outcome, err := evidence.ParseOutcome(text)
	if outcome == evidence.Pass {
		return 1, true
	}
	return 0, err == nil
}

// figure matches what a formula shows, such as 1,204, 75% or $0.12, or the formula itself.
var figure = regexp.MustCompile(`^([-+$€£]? ?\d[\d.,/ ]*(%|€|ms|s)?|=[A-Z]+\(.*|#DIV/0!)$`)

// isTotals reports whether a row has figures and no text but a title such as Total. A case
// may have that shape too, so the row must also differ from those above in some way.
func (f *footer) isTotals(record Record) bool {
	const longestCell = 60
	if f.rows < 2 || slices.ContainsFunc(record.Values, func(v evidence.Value) bool { return len(v.JSON()) > longestCell }) {
		return false
	}
	var titled, hasFigure, hasText, lacksCell, misplaced, addsUp bool
	for i, name := range record.Names {
		text, above := strings.TrimSpace(record.Values[i].String()), f.columns[name]
		if above == nil {
			above = new(columnTotal)
		}
		switch {
		case text == "" || text == "-":
			lacksCell = lacksCell || above.filled == f.rows
		case figure.MatchString(text):
			hasFigure, hasText = true, hasText || above.hasText
			addsUp = addsUp || above.isSummedBy(text)
		case !titled && totalsTitle.MatchString(text):
			titled, misplaced = true, above.filled > 0 && !above.hasText
		default:
			return false
		}
	}
	if !titled {
		return lacksCell && addsUp && !hasText
	}
	return hasFigure && (lacksCell || misplaced || addsUp)
}

// isSummedBy reports whether a figure is the column's sum or mean. A 0 or a 1 is too
// likely to be one by chance.
func (c *columnTotal) isSummedBy(text string) bool {
	if c.hasText || c.filled == 0 || text == "0" || text == "1" {
		return false
	}
	digits := strings.Trim(text, "$€£% ")
	number, err := celltype.Number(digits)
	if err != nil {
		return false
	}
	value, mean := celltype.Float(number), c.sum/float64(c.filled)
	rounding := 1e-9
	if mark := strings.IndexAny(digits, ".,"); mark >= 0 {
		rounding += 0.5 * math.Pow10(mark+1-len(digits))
	}
	if strings.HasSuffix(text, "%") {
		return math.Abs(value-100*mean) <= 0.5
	}
	return math.Abs(value-c.sum) <= rounding || math.Abs(value-mean) <= rounding
}

// withoutTotals leaves out the totals at the foot of a sheet, and tells onTotals of each.
func withoutTotals(records iter.Seq2[Record, error], onTotals func(Position)) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		f := footer{emit: func(record Record) bool { return yield(record, nil) }, columns: map[string]*columnTotal{}}
		for record, err := range records {
			if err != nil || !record.Untyped {
				if !yield(record, err) {
					return
				}
			} else if !f.add(record) {
				return
			}
		}
		for _, record := range f.held {
			if onTotals != nil {
				onTotals(record.Position)
			}
		}
	}
}
