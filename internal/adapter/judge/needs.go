package judge

import (
	"fmt"

	"github.com/assay-eval/assay/evidence"
)

// ParseNeeds reads a list of required evidence for a reader that sees no metadata.
func ParseNeeds(names []string) (evidence.Fields, error) {
	needs, columns, err := parseNeeds(names)
	if len(columns) > 0 {
		err = fmt.Errorf("a reviewer does not see metadata.%s: name evidence such as capture or observed.SUBJECT", columns[0])
	}
	return needs, err
}
