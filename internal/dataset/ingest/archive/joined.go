package archive

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

// CasesAsking returns the cases of the traces in an arm's file that ask one of some
// questions, which are IDs of [evidence.Case.Question].
func CasesAsking(path string, questions map[evidence.ID]bool) (cases []evidence.ID, err error) {
	err = scan(path, func(_ key, line []byte, _ int) error {
		c, err := caseOf(line)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if !c.Input.IsZero() && questions[c.Question().ID()] {
			cases = append(cases, c.ID())
		}
		return nil
	})
	return cases, err
}

func caseOf(line []byte) (evidence.Case, error) {
	var row struct {
		Detail traces.Detail  `json:"trace"`
		Input  evidence.Value `json:"input"`
	}
	err := json.Unmarshal(line, &row)
	row.Detail.Case.Input = row.Input
	return row.Detail.Case, err
}
