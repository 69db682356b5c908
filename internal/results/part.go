package results

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

const (
	// partLayout must change whenever a part's meaning does.
	partLayout = 2
	partRows   = 1 << 12
)

var errDamagedPart = errors.New("a packed run is damaged")

// A part is some rows of a table, column by column, which is what gob reads fastest.
type part struct {
	// Of is the number of rows in the whole table.
	Of int
	// Keys has a list for each number in a [Row]. The last is a place in Traits.
	Keys     [11][]int64
	Traits   []Traits
	Criteria []criterionPart
	Metrics  []valuesPart
}

type criterionPart struct {
	Grading                    store.Row
	Outcomes, Recorded         []evidence.Outcome
	Probability, Cost, Latency valuesPart
}

type valuesPart struct {
	Whole   []uint32
	Per     float64
	Numbers []float64
}

func (t *Table) encodePart(from int) ([]byte, error) {
	rows := t.Rows[from:min(from+partRows, len(t.Rows))]
	p, places := part{Of: len(t.Rows)}, map[*Traits]int64{}
	for k := range p.Keys {
		p.Keys[k] = make([]int64, len(rows))
	}
	for i, r := range rows {
		place, known := places[r.Traits]
		if !known {
			place, p.Traits = int64(len(p.Traits)), append(p.Traits, *r.Traits)
			places[r.Traits] = place
		}
		for k, key := range [...]int64{r.Case, r.Item, r.Group, r.Trace, r.Answers, r.Slot, int64(r.ItemRow), int64(r.ExecutionRow), int64(r.Repeat), r.OwnTrace, place} {
			p.Keys[k][i] = key
		}
	}
	values := func(v Values) valuesPart { return valuesPart{stretch(v.whole, from), v.per, stretch(v.numbers, from)} }
	for _, c := range t.Criteria {
		p.Criteria = append(p.Criteria, criterionPart{
			c.GradingRow, stretch(c.Outcomes, from), stretch(c.RecordedLabels, from), values(c.Probability), values(c.JudgeCost), values(c.JudgeLatency),
		})
	}
	for _, m := range t.Metrics {
		p.Metrics = append(p.Metrics, values(m.Values))
	}
	var body bytes.Buffer
	err := gob.NewEncoder(&body).Encode(&p)
	return binary.BigEndian.AppendUint32(body.Bytes(), crc32.ChecksumIEEE(body.Bytes())), err
}

// stretch returns a part's rows of a column, which may be nil.
func stretch[T any](column []T, from int) []T {
	return column[min(from, len(column)):min(from+partRows, len(column))]
}

// decode reuses the lists of Keys, which every part fills.
func (p *part) decode(body []byte) error {
	end := len(body) - crc32.Size
	if end < 0 || binary.BigEndian.Uint32(body[end:]) != crc32.ChecksumIEEE(body[:end]) {
		return errDamagedPart
	}
	*p = part{Keys: p.Keys}
	return gob.NewDecoder(bytes.NewReader(body)).Decode(p)
}

// samePart compares what two parts hold. Their bytes may differ, as gob numbers
// its types in the order in which a process meets them.
func samePart(a, b []byte) bool {
	var again [2]bytes.Buffer
	for i, body := range [][]byte{a, b} {
		var p part
		if p.decode(body) != nil || gob.NewEncoder(&again[i]).Encode(&p) != nil {
			return false
		}
	}
	return bytes.Equal(again[0].Bytes(), again[1].Bytes())
}

// An unpacker puts a table together from its parts, in order.
type unpacker struct {
	table *Table
	// traits lets the rows of all parts share them, as those of a scan do.
	traits map[string]*Traits
	last   part
}

func newUnpacker(run store.Run) *unpacker {
	return &unpacker{table: newTable(run), traits: map[string]*Traits{}}
}

func (u *unpacker) add(body []byte) error {
	t, p := u.table, &u.last
	if err := p.decode(body); err != nil {
		return err
	}
	if t.Rows == nil {
		t.Rows = make([]Row, 0, p.Of)
	}
	shared := make([]*Traits, len(p.Traits))
	for i, traits := range p.Traits {
		key := fmt.Sprintf("%q", traits)
		if u.traits[key] == nil {
			u.traits[key] = &traits
		}
		shared[i] = u.traits[key]
	}
	k := &p.Keys
	for i := range k[0] {
		t.Rows = append(t.Rows, Row{
			Case: k[0][i], Item: k[1][i], Group: k[2][i], Trace: k[3][i], Answers: k[4][i], Slot: k[5][i],
			ItemRow: store.Row(k[6][i]), ExecutionRow: store.Row(k[7][i]), Repeat: int32(k[8][i]), OwnTrace: k[9][i], Traits: shared[k[10][i]],
		})
	}
	values := func(v *Values, more valuesPart) {
		*v = Values{extend(v.whole, more.Whole, p.Of), more.Per, extend(v.numbers, more.Numbers, p.Of)}
	}
	for i, c := range t.Criteria {
		more := &p.Criteria[i]
		c.GradingRow, c.Outcomes, c.RecordedLabels = more.Grading, extend(c.Outcomes, more.Outcomes, p.Of), extend(c.RecordedLabels, more.Recorded, p.Of)
		values(&c.Probability, more.Probability)
		values(&c.JudgeCost, more.Cost)
		values(&c.JudgeLatency, more.Latency)
	}
	for i, m := range t.Metrics {
		values(&m.Values, p.Metrics[i])
	}
	return nil
}

// extend appends to a column that will have so many rows. One that gets none stays nil.
func extend[T any](column, more []T, rows int) []T {
	if column == nil && len(more) > 0 {
		column = make([]T, 0, rows)
	}
	return append(column, more...)
}
