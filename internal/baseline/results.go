package baseline

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"encoding/hex"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// The results are CSV in a YAML block, a line for each row of the table: these
// fields, then a cell for each criterion and each metric.
var rowFields = []string{"case", "trace", "item", "group", "slot", "repeat", "split", "status", "capture", "tags", "answers"}

const (
	indent = "  "
	// letters spells outcomes by their number, and no outcome as a dot.
	letters = ".PFU-"
	// violated stands for F where the application failed after a violation.
	violated = "V"
	// ownTraceMark follows a trace's ID where [results.Row.OwnTrace] does.
	ownTraceMark = "/"
)

type columns struct {
	Criteria []criterionColumn `json:"criteria"`
	Metrics  []metricColumn    `json:"metrics"`
}

// criterionColumn's cells hold the verdict, and where there are labels three
// more parts: any label, the label if it was drawn, and the stratum.
type criterionColumn struct {
	Name   string        `json:"name"`
	Sample *sampleColumn `json:"sample,omitempty"`
}

type sampleColumn struct {
	Uniform  bool            `json:"uniform"`
	Source   evidence.Source `json:"source"`
	Labeller string          `json:"labeller"`
}

// Labellers returns a sample without labels, which says who gave the baseline's labels of
// a criterion. It is nil if there are none.
func (b *Baseline) Labellers(criterion string) *estimate.Sample {
	for _, c := range b.Columns.Criteria {
		if c.Name != criterion || c.Sample == nil {
			continue
		}
		fromColumn := slices.ContainsFunc(b.Manifest.Criteria, func(graded evidence.GradedCriterion) bool {
			return graded.Criterion.Name == criterion && graded.Labels != nil && graded.Labels.Labeller == c.Sample.Labeller
		})
		return &estimate.Sample{Source: c.Sample.Source, Labeller: c.Sample.Labeller, FromColumn: fromColumn}
	}
	return nil
}

type metricColumn struct {
	Name          string        `json:"name"`
	Unit          estimate.Unit `json:"unit,omitempty"`
	LowerIsBetter bool          `json:"lower_is_better,omitzero"`
}

// checksum covers some lines of results, which it counts.
func (b *Baseline) checksum(results iter.Seq[[]byte]) (sum evidence.ID, lines int) {
	hash := sha256.New()
	for line := range results {
		hash.Write(line)
		lines++
	}
	return evidence.Hash("baseline", []any{b.Manifest.Fingerprint(), b.Columns, evidence.ID(hash.Sum(nil))}), lines
}

func ownCriteria(s results.Snapshot) []*results.CriterionColumn {
	return slices.DeleteFunc(slices.Clone(s.Criteria), func(c *results.CriterionColumn) bool { return len(c.Parts) > 0 })
}

// describe gives b the snapshot's columns and checksum.
func (b *Baseline) describe(s results.Snapshot) {
	for _, c := range ownCriteria(s) {
		column := criterionColumn{Name: c.Name()}
		if c.Sample != nil {
			column.Sample = &sampleColumn{c.Sample.Uniform, c.Sample.Source, c.Sample.Labeller}
		}
		b.Columns.Criteria = append(b.Columns.Criteria, column)
	}
	for _, m := range s.Metrics {
		b.Columns.Metrics = append(b.Columns.Metrics, metricColumn{m.Name, m.Unit, m.LowerIsBetter})
	}
	b.Checksum, _ = b.checksum(resultLines(s))
}

// write writes the whole file.
func (b *Baseline) write(w io.Writer, s results.Snapshot) error {
	header, err := yamlfile.Marshal(b)
	if err != nil {
		return err
	}
	// The buffer keeps the first error for Flush.
	file := bufio.NewWriter(w)
	_, _ = file.Write(append(header, resultsKey+"\n"...))
	for line := range resultLines(s) {
		_, _ = file.WriteString(indent)
		_, _ = file.Write(line)
	}
	return file.Flush()
}

// resultLines yields the CSV a line at a time, as a large one would not fit in memory.
func resultLines(s results.Snapshot) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var text bytes.Buffer
		w, criteria, record := csv.NewWriter(&text), ownCriteria(s), slices.Clone(rowFields)
		for _, c := range criteria {
			record = append(record, c.Name())
		}
		for _, m := range s.Metrics {
			record = append(record, m.Name)
		}
		for row := 0; ; row++ {
			_ = w.Write(record) // a buffer takes every write
			w.Flush()
			if !yield(text.Bytes()) || row == len(s.Rows) {
				return
			}
			text.Reset()
			record = appendRecord(record[:0], s, criteria, row)
		}
	}
}

func appendRecord(record []string, s results.Snapshot, criteria []*results.CriterionColumn, i int) []string {
	row, tags := s.Rows[i], ""
	if len(row.Tags) > 0 {
		tags = string(evidence.Canonical(row.Tags))
	}
	trace := hex.EncodeToString(s.IDs[i].Trace[:])
	if row.OwnTrace != 0 {
		trace += ownTraceMark + strconv.FormatInt(row.OwnTrace, 16)
	}
	record = append(record, hex.EncodeToString(s.IDs[i].Case[:]), trace,
		strconv.FormatInt(row.Item, 16), strconv.FormatInt(row.Group, 16), strconv.FormatInt(row.Slot, 16), strconv.FormatInt(int64(row.Repeat), 16),
		string(row.Split), string(row.Status), string(row.Capture), tags, strconv.FormatInt(row.Answers, 16))
	for _, c := range criteria {
		record = append(record, verdictCell(c, i))
	}
	for _, m := range s.Metrics {
		cell := ""
		if value, ok := m.Values.At(i); ok {
			cell = strconv.FormatFloat(value, 'g', -1, 64)
		}
		record = append(record, cell)
	}
	return record
}

func verdictCell(c *results.CriterionColumn, row int) string {
	var label, drawn evidence.Outcome
	var stratum uint16
	if c.Labels != nil {
		label = c.Labels[row]
	}
	if c.Sample != nil {
		drawn = c.Sample.Labels[row]
		if c.Sample.Strata != nil {
			stratum = c.Sample.Strata[row]
		}
	}
	verdict := string(letters[c.Outcomes[row]])
	if c.IsViolated(row) {
		verdict = violated
	}
	if label == 0 && drawn == 0 && stratum == 0 {
		return verdict
	}
	return fmt.Sprintf("%s%c%c%d", verdict, letters[label], letters[drawn], stratum)
}
