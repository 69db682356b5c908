package baseline

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/disk"
)

// savedLines yields the lines of a file's results as resultLines did. It sets
// failure if they cannot be read.
func savedLines(file *os.File, failure *error) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		r := bufio.NewReader(disk.Decoded(io.NewSectionReader(file, 0, math.MaxInt64)))
		_, *failure = cutHeader(r)
		if *failure != nil {
			return
		}
		// The scanner drops the carriage returns that git may have added.
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, math.MaxInt)
		for lines.Scan() {
			if line := bytes.TrimPrefix(lines.Bytes(), []byte(indent)); len(line) > 0 && !yield(append(line, '\n')) {
				return
			}
		}
		*failure = lines.Err()
	}
}

func (b *Baseline) readResults(file *os.File) (_ results.Snapshot, err error) {
	sum, lines := b.checksum(savedLines(file, &err))
	if err == nil && (lines == 0 || sum != b.Checksum) {
		err = errors.New("its manifest or results were changed after it was promoted")
	}
	if err != nil {
		return results.Snapshot{}, err
	}
	d, err := b.newDecoder(lines - 1)
	if err != nil {
		return results.Snapshot{}, err
	}
	var text bytes.Buffer
	var unread error
	records, i := csv.NewReader(&text), 0
	records.ReuseRecord, records.FieldsPerRecord = true, len(rowFields)+len(d.criteria)+len(d.numbers)
	for line := range savedLines(file, &unread) {
		text.Write(line)
		record, err := records.Read()
		if err == nil && i > 0 && i < lines {
			err = d.readRow(i-1, record)
		}
		i++
		if err != nil {
			return results.Snapshot{}, fmt.Errorf("line %d of its results: %w", i, err)
		}
	}
	if unread != nil || i != lines {
		return results.Snapshot{}, cmp.Or(unread, errors.New("it changed while it was being read"))
	}
	var metrics []*results.MetricColumn
	for i, m := range b.Columns.Metrics {
		metrics = append(metrics, &results.MetricColumn{Name: m.Name, Unit: m.Unit, LowerIsBetter: m.LowerIsBetter, Values: results.NewValues(d.numbers[i])})
	}
	run := store.Run{Name: b.Run, Manifest: b.Manifest, State: store.RunComplete, Created: b.Created}
	return results.Snapshot{Table: results.NewTable(run, d.rows, d.criteria, metrics), IDs: d.ids}, nil
}

// decoder fills a table's columns row by row.
type decoder struct {
	rows     []results.Row
	ids      []results.RowIDs
	criteria []*results.CriterionColumn
	// numbers holds nil for a metric without any value.
	numbers [][]float64
	traits  map[[4]string]*results.Traits
}

func (b *Baseline) newDecoder(rows int) (*decoder, error) {
	d := &decoder{
		rows: make([]results.Row, rows), ids: make([]results.RowIDs, rows),
		numbers: make([][]float64, len(b.Columns.Metrics)), traits: map[[4]string]*results.Traits{},
	}
	for _, column := range b.Columns.Criteria {
		i := slices.IndexFunc(b.Manifest.Criteria, func(c evidence.GradedCriterion) bool { return c.Criterion.Name == column.Name })
		if i < 0 {
			return nil, fmt.Errorf("its manifest lacks the criterion %q", column.Name)
		}
		c := &results.CriterionColumn{GradedCriterion: b.Manifest.Criteria[i], Outcomes: make([]evidence.Outcome, rows)}
		if s := column.Sample; s != nil {
			c.Sample = b.Labellers(c.Name())
			c.Sample.Labels, c.Sample.Uniform = make([]evidence.Outcome, rows), s.Uniform
		}
		d.criteria = append(d.criteria, c)
	}
	return d, nil
}

func (d *decoder) readRow(i int, record []string) (err error) {
	id := func(digits string) (id evidence.ID) {
		if n, fault := hex.Decode(id[:], []byte(digits[:min(len(digits), 2*len(id))])); fault != nil || n != len(id) {
			err = fmt.Errorf("%q is not a digest", digits)
		}
		return id
	}
	key := func(digits string) int64 {
		n, fault := strconv.ParseInt(digits, 16, 64)
		err = errors.Join(err, fault)
		return n
	}
	d.ids[i] = results.RowIDs{Case: id(record[0]), Trace: id(record[1])}
	d.rows[i] = results.Row{Case: d.ids[i].Case.Key(), Item: key(record[2]), Group: key(record[3]), Slot: key(record[4]), Repeat: int32(key(record[5]))}
	d.rows[i].Trace, d.rows[i].Answers = d.ids[i].Trace.Key(), key(record[10])
	if _, own, has := strings.Cut(record[1], ownTraceMark); has {
		d.rows[i].OwnTrace = key(own)
	}

	words := [4]string(record[6:10])
	if d.traits[words] == nil {
		traits := &results.Traits{Split: evidence.Split(words[0]), Status: evidence.ExecutionStatus(words[1]), Capture: evidence.CaptureStatus(words[2])}
		d.traits[words] = traits
		if words[3] != "" {
			err = errors.Join(err, json.Unmarshal([]byte(words[3]), &traits.Tags))
		}
	}
	d.rows[i].Traits = d.traits[words]

	cells := record[len(rowFields):]
	for j, c := range d.criteria {
		err = errors.Join(err, readVerdict(c, i, cells[j]))
	}
	for j, cell := range cells[len(d.criteria):] {
		if cell == "" {
			continue
		}
		if d.numbers[j] == nil {
			d.numbers[j] = slices.Repeat([]float64{math.NaN()}, len(d.rows))
		}
		value, fault := strconv.ParseFloat(cell, 64)
		d.numbers[j][i], err = value, errors.Join(err, fault)
	}
	return err
}

func readVerdict(c *results.CriterionColumn, row int, cell string) error {
	if rest, found := strings.CutPrefix(cell, violated); found {
		c.MarkViolated(row)
		cell = string(letters[evidence.Fail]) + rest
	}
	outcomes := strings.TrimRight(cell, "0123456789")
	if n := len(outcomes); n != 1 && n != 3 || strings.Trim(outcomes, letters) != "" {
		return fmt.Errorf("%q is not a verdict", cell)
	}
	at := func(i int) evidence.Outcome { return evidence.Outcome(strings.IndexByte(letters, cell[i])) }
	c.Outcomes[row] = at(0)
	if len(outcomes) == 1 {
		return nil
	}
	if c.Labels == nil {
		c.Labels = make([]evidence.Outcome, len(c.Outcomes))
	}
	stratum, err := strconv.ParseUint(cell[3:], 10, 16)
	c.Labels[row] = at(1)
	if c.Sample == nil {
		return err
	}
	c.Sample.Labels[row] = at(2)
	if stratum > 0 {
		if c.Sample.Strata == nil {
			c.Sample.Strata = make([]uint16, len(c.Outcomes))
		}
		c.Sample.Strata[row] = uint16(stratum)
	}
	return err
}
