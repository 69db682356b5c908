package target

import (
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
)

// Describer is a session that can say what made its answers.
type Describer interface {
	// Meta returns the latest _meta that the application gave, which may be zero.
	Meta() evidence.Value
}

// Meta implements [Describer].
func (s *functionSession) Meta() evidence.Value { return s.talk.meta }

// meta returns the answer's _meta, which is in the output if the whole of an object is that.
func (a answer) meta() evidence.Value {
	if !a.Meta.IsZero() || a.Output.IsText() || !strings.Contains(a.Output.String(), evidence.MetaKey) {
		return a.Meta
	}
	var members map[string]evidence.Value
	_ = json.Unmarshal(a.Output.JSON(), &members) // what is no object has none
	return members[evidence.MetaKey]
}
