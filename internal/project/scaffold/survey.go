package scaffold

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/text/celltype"
)

const (
	// maxSystems is the most values that a column can have and still name systems.
	maxSystems = 50
	maxColumns = 1000
	// sampledRows is how many rows are kept to check a guess against.
	sampledRows = 10_000
	// maxKeys is the most keys that may lead to a column inside another.
	maxKeys = 3
)

// survey sums up a file's columns, in the order that they first appear.
type survey struct {
	rows    int
	columns []*column
	byName  map[string]*column
	// skipped has the places of the rows of totals or units, which are not counted.
	skipped []string
}

func surveyRows(file io.Reader, options tabular.Options) (*survey, error) {
	s := &survey{byName: map[string]*column{}}
	options.OnSkipped = func(at tabular.Position) { s.skipped = append(s.skipped, at.String()) }
	for record, err := range tabular.Read(file, options) {
		if err != nil {
			return nil, err
		}
		s.rows++
		for i, name := range record.Names {
			c := s.byName[name]
			if c == nil && name != "" && len(s.columns) < maxColumns {
				c = s.declare(&column{name: name, variable: variableFor(name)}, strings.Split(name, "."))
			}
			if c != nil {
				c.untyped = record.Untyped
				s.add(c, []string{name}, record.Values[i])
			}
		}
	}
	if s.rows == 0 {
		return nil, errors.New("the file has no rows")
	}
	return s, nil
}

func (s *survey) declare(c *column, keys []string) *column {
	c.entitle(keys)
	s.byName[c.name], s.columns = c, append(s.columns, c)
	if c.parent != nil {
		c.parent.children = append(c.parent.children, c)
	}
	return c
}

// add counts a value of the column that the keys lead to, and what is inside the value.
func (s *survey) add(c *column, keys []string, value evidence.Value) {
	unpacked := value
	if c.untyped {
		unpacked = celltype.Unpacked(value)
	}
	c.count(s.rows-1, value, unpacked)
	switch {
	case len(keys) == maxKeys:
	case opensWith(unpacked, '{'):
		path := c.path()
		members, _ := unpacked.Any().(map[string]any)
		// An expression cannot reach inside what Python printed.
		reachable := c.variable != "" && (!value.IsText() || !celltype.Structured(value).IsText())
		for _, key := range slices.Sorted(maps.Keys(members)) {
			inner := column{name: path + pathStep(key), parent: c}
			if reachable {
				inner.variable = c.variable + pathStep(key)
			}
			s.addInner(inner, append(slices.Clip(keys), key), members[key])
		}
	case opensWith(unpacked, '[') && slices.Contains(scoreHolders, c.key()):
		members, _ := unpacked.Any().([]any)
		for _, member := range members {
			s.addResult(c, member)
		}
	}
}

// addResult counts one member of a list of evaluators' results, as DeepEval writes it.
// An evaluator that could not run leaves no score, and a false success that is no verdict.
func (s *survey) addResult(list *column, member any) {
	result, _ := member.(map[string]any)
	for _, nameKey := range []string{"name", "metric", "key"} {
		name, named := result[nameKey].(string)
		if !named {
			continue
		}
		filter := list.path() + "[?@." + nameKey + "==" + string(evidence.Text(name).JSON()) + " && @.score && @.score!=null]"
		if result["score"] == nil {
			return
		}
		if result["success"] != nil {
			s.addInner(column{name: filter + ".success", shown: list.name + ": " + name + ": success", parent: list}, []string{list.title, keyOf(name), "passed"}, result["success"])
		}
		s.addInner(column{name: filter + ".score", shown: list.name + ": " + name + ": score", parent: list}, []string{list.title, keyOf(name), "score"}, result["score"])
		return
	}
}

func (s *survey) addInner(inner column, keys []string, member any) {
	c := s.byName[inner.name]
	if c == nil && len(s.columns) < maxColumns {
		c = s.declare(&inner, keys)
	}
	if value, err := evidence.ValueOf(member); c != nil && err == nil {
		s.add(c, keys, value)
	}
}

func pathStep(key string) string {
	if identifier.MatchString(key) {
		return "." + key
	}
	return "[" + string(evidence.Text(key).JSON()) + "]"
}

func (s *survey) columnNames() []string {
	var names []string
	for _, c := range s.columns {
		if c.parent == nil && c.parts == nil {
			names = append(names, c.name)
		}
	}
	return names
}
