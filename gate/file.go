package gate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// bundleFile is the JSON of a bundle. Its rows are written and read one at a time.
type bundleFile struct {
	Format string `json:"format"`
	// Report is a report, or a signed envelope with one.
	Report    jsontext.Value `json:"report"`
	Table     tableFile      `json:"table"`
	Baselines []tableFile    `json:"baselines,omitempty"`
}

// tableFile is a table as JSON. After reading it has no table if it met tombstones.
type tableFile struct {
	*Table
	deleted *DeletedError
}

// Write writes the bundle as compact JSON. Equal bundles give equal bytes. Given a
// private key, it signs the report inside, whose receipts cover every row.
//
// The bundle must come from [Build], as [Verify] does not keep whole rows.
func (b *Bundle) Write(w io.Writer, privateKey []byte) error {
	var report bytes.Buffer
	if err := b.Report.Write(&report, privateKey); err != nil {
		return err
	}
	file := bundleFile{Format: BundleFormat, Report: report.Bytes(), Table: tableFile{Table: b.Table}}
	for _, t := range b.Baselines {
		file.Baselines = append(file.Baselines, tableFile{Table: t})
	}
	return withoutGoTypes(json.MarshalEncode(jsontext.NewEncoder(w), file))
}

// MarshalJSONTo implements [json.MarshalerTo].
func (f tableFile) MarshalJSONTo(enc *jsontext.Encoder) error {
	if f.rows == nil {
		return errors.New("a verified bundle cannot be written again; copy its file")
	}
	return json.MarshalEncode(enc, struct {
		Policy  evidence.ID `json:"policy"`
		Columns []Column    `json:"columns"`
		Rows    rowsFile    `json:"rows"`
	}{f.policy, f.columns, rowsFile{rows: f.rows}})
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom]. The rows must come last,
// as they also do if a tool has sorted the names.
func (f *tableFile) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var stored struct {
		Policy  evidence.ID `json:"policy"`
		Columns []Column    `json:"columns"`
		Rows    rowsFile    `json:"rows"`
	}
	stored.Rows.read = func(rows Rows) (err error) {
		if stored.Policy.IsZero() || stored.Columns == nil {
			return errors.New("the policy and columns must come before the rows")
		}
		if f.Table, err = NewTable(stored.Policy, stored.Columns, rows); err == nil {
			f.rows = nil
		} else if errors.As(err, &f.deleted) {
			return nil
		}
		return err
	}
	return json.UnmarshalDecode(dec, &stored)
}

// table returns what was read.
func (f tableFile) table() (*Table, error) {
	switch {
	case f.deleted != nil:
		return nil, f.deleted
	case f.Table == nil:
		return nil, errors.New("a table or its rows are missing")
	}
	return f.Table, nil
}

// rowsFile is a JSON array that is written from rows, and is handed to read.
type rowsFile struct {
	rows Rows
	read func(Rows) error
}

// MarshalJSONTo implements [json.MarshalerTo].
func (f rowsFile) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	var row Row
	var err error
	for row, err = range f.rows {
		if err == nil {
			err = json.MarshalEncode(enc, &row)
		}
		if err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndArray)
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (f *rowsFile) UnmarshalJSONFrom(dec *jsontext.Decoder) error { return f.read(decodeRows(dec)) }

// decodeRows yields, once, the array of rows that is next in dec.
func decodeRows(dec *jsontext.Decoder) Rows {
	return func(yield func(Row, error) bool) {
		open, err := dec.ReadToken()
		if err == nil && open.Kind() != '[' {
			err = errors.New("the rows are not a list")
		}
		for row := new(Row); err == nil && dec.PeekKind() != ']'; *row = (Row{}) {
			if err = json.UnmarshalDecode(dec, row, json.RejectUnknownMembers(true)); err == nil && !yield(*row, nil) {
				return
			}
		}
		if err == nil {
			_, err = dec.ReadToken()
		}
		if err != nil {
			yield(Row{}, err)
		}
	}
}

var rowsPointer = regexp.MustCompile(`^/(table|baselines/\d+)/rows$`)

// Forget copies an encoded bundle with the rows of some cases as tombstones, in
// every table. The copy then fails [Verify] with a [*DeletedError], though its
// report and any signature are as they were.
func Forget(w io.Writer, bundle io.Reader, cases ...evidence.ID) error {
	format, bundle, err := formatOf(bundle)
	if err != nil {
		return err
	}
	if format != BundleFormat {
		return fmt.Errorf("its format is %.80q, not %q", format, BundleFormat)
	}
	gone := make(map[evidence.ID]bool, len(cases))
	for _, id := range cases {
		gone[id] = true
	}
	dec, enc := jsontext.NewDecoder(bundle), jsontext.NewEncoder(w)
	for {
		token, err := dec.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = enc.WriteToken(token)
		}
		if err == nil && dec.PeekKind() == '[' && rowsPointer.MatchString(string(dec.StackPointer())) {
			err = rowsFile{rows: decodeRows(dec).without(gone)}.MarshalJSONTo(enc)
		}
		if err != nil {
			return err
		}
	}
}

// without yields a tombstone for each row of some cases.
func (rows Rows) without(gone map[evidence.ID]bool) Rows {
	return func(yield func(Row, error) bool) {
		for row, err := range rows {
			if gone[row.Case] {
				row = Row{Case: row.Case, Deleted: true}
			}
			if !yield(row, err) {
				return
			}
		}
	}
}
