package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// Validate checks the source without reading its file.
func (s Source) Validate() error {
	if s.Path == "" {
		return errors.New("path is missing: name the file to read")
	}
	return nil
}

// Items streams a dataset's rows.
func Items(dir string, spec DatasetSpec) iter.Seq2[Row, error] {
	return read(dir, RecordedSpec{Source: spec.Source}, false)
}

// Recorded streams a recorded arm's rows.
func Recorded(dir string, spec RecordedSpec) iter.Seq2[Row, error] { return read(dir, spec, true) }

func read(dir string, spec RecordedSpec, recorded bool) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		file, err := os.Open(resolve(dir, spec.Path))
		if err != nil {
			yield(Row{}, err)
			return
		}
		defer file.Close()
		dec := jsontext.NewDecoder(file)
		for n := 1; ; n++ {
			var cells map[string]evidence.Value
			if err := json.UnmarshalDecode(dec, &cells); errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				yield(Row{}, err)
				return
			}
			row := Row{Place: fmt.Sprintf("%s, line %d", spec.Path, n), Key: evidence.Hash("row", cells)}
			take := func(c Column, name string) evidence.Value {
				defer delete(cells, cmp.Or(c.Name, name))
				return cells[cmp.Or(c.Name, name)]
			}
			f := spec.Fields
			row.Item = evidence.Item{
				Name: take(f.ID, "id").String(), Case: evidence.Case{Input: take(f.Input, "input")},
				Reference: take(f.Reference, "reference"), Group: take(f.GroupID, "group_id").String(), Metadata: cells,
			}
			row.HasCase = !row.Item.Case.Input.IsZero()
			if recorded {
				row.Execution = evidence.Execution{Latency: evidence.NoLatency, Trace: evidence.Trace{
					Execution: evidence.Completed, Capture: evidence.CaptureComplete,
					Steps: []evidence.Step{
						{Kind: evidence.StepUser, Text: row.Item.Case.Input.String()},
						{Kind: evidence.StepAssistant, Text: take(f.Output, "output").String()},
					},
				}}
				row.Labels = map[string]evidence.Outcome{}
				for criterion, column := range spec.Labels {
					var outcome evidence.Outcome
					if outcome, err = evidence.ParseOutcome(cells[column.Name].String()); err != nil {
						yield(Row{}, err)
						return
					} else if outcome.Valid() {
						row.Labels[criterion] = outcome
					}
				}
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}
