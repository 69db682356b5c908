package scaffold

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/celltype"
)

const (
	// maxSystems is the most values that a column can have and still name systems.
	maxSystems = 50
	maxColumns = 1000
)

// survey sums up a file's columns, in the order that they first appear.
type survey struct {
	rows    int
	columns []*column
	byName  map[string]*column
}

// column counts the kinds of value in a column, or in one key of a column of objects.
type column struct {
	// name is a JSONPath if nested is set.
	name   string
	nested bool
	words  []string

	filled, outcomes, decided, fractions int
	// distinct stops growing once it has more than maxSystems values.
	distinct []evidence.Value
	untyped  bool
}

func surveyFile(path, encoding string) (*survey, error) {
	format, err := tabular.FormatOf(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err) // the caller names the file
	}
	defer file.Close()
	s := &survey{byName: map[string]*column{}}
	options := tabular.Options{Format: format, Encoding: encoding, Expected: slices.Concat(inputNames, outputNames)}
	for record, err := range tabular.Read(file, options) {
		if err != nil {
			return nil, err
		}
		s.rows++
		for i, name := range record.Names {
			s.add(name, record.Values[i], record.Untyped)
		}
	}
	if s.rows == 0 {
		return nil, errors.New("the file has no rows")
	}
	return s, nil
}

func (s *survey) add(name string, value evidence.Value, untyped bool) {
	if c := s.column(name, name, false); c != nil {
		c.untyped = untyped
		c.count(value)
	}
	if value.IsText() || !strings.HasPrefix(value.String(), "{") {
		return
	}
	members, _ := value.Any().(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(members)) {
		c := s.column("$"+pathStep(name)+pathStep(key), name+" "+key, true)
		if member, err := evidence.ValueOf(members[key]); c != nil && err == nil {
			c.count(member)
		}
	}
}

func pathStep(key string) string {
	if identifier.MatchString(key) {
		return "." + key
	}
	return "[" + string(evidence.Text(key).JSON()) + "]"
}

func (s *survey) column(name, title string, nested bool) *column {
	c := s.byName[name]
	if c == nil && name != "" && len(s.columns) < maxColumns {
		c = &column{name: name, nested: nested, words: words(title)}
		s.byName[name], s.columns = c, append(s.columns, c)
	}
	return c
}

func (c *column) count(value evidence.Value) {
	text := strings.TrimSpace(value.String())
	if celltype.IsMissing(text) {
		return
	}
	c.filled++
	if len(c.distinct) <= maxSystems && !slices.Contains(c.distinct, value) {
		c.distinct = append(c.distinct, value)
	}
	const longestVerdict = 30
	if len(text) > longestVerdict {
		return
	}
	if outcome, err := evidence.ParseOutcome(text); err == nil {
		c.outcomes++
		if outcome.Decided() {
			c.decided++
		}
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= 0 && n <= 1 {
		c.fractions++
	}
}

func (c *column) holdsVerdicts() bool { return c.decided > 0 && c.outcomes == c.filled }

func (c *column) holdsMessages() bool {
	steps, err := model.Steps(c.distinct[0])
	return err == nil && len(steps) > 0
}

func (c *column) holdsProbabilities() bool { return c.fractions == c.filled && c.outcomes < c.filled }

func (s *survey) names() []string {
	var names []string
	for _, c := range s.columns {
		if !c.nested {
			names = append(names, c.name)
		}
	}
	return names
}
