package yamlfile

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/assay-eval/assay/evidence"
)

const (
	maxDepth  = 200
	maxFaults = 20
	// Aliases may expand a file to this many bytes, and ten times its own size.
	expansionAllowance = 4 << 20
	// nodeCost is charged for each value, so that empty ones are bounded too.
	nodeCost = 8

	quoteTemplate = `put a value that holds {{...}} in quotes, as in "{{input}}"`
	noBreakSpace  = "the line holds a no-break space (U+00A0): replace it with a plain one"
)

// converter turns YAML nodes into the JSON that a Go type expects, collecting
// faults as it goes.
type converter struct {
	out     []byte
	path    []string
	faults  []error
	budget  int
	stopped bool
	// textKeys are those under which a number keeps its spelling in any case.
	textKeys []string
	// isData is true for cases, whose text may be a quotation.
	isData bool
}

type member struct{ key, value *yaml.Node }

func newConverter(sourceSize int) *converter {
	return &converter{budget: expansionAllowance + 10*sourceSize}
}

// convert returns the JSON for node.
func (c *converter) convert(node *yaml.Node, t reflect.Type) (jsontext.Value, error) {
	c.out, c.faults = nil, nil
	c.value(node, shapeOf(t))
	return c.out, errors.Join(c.faults...)
}

func (c *converter) fail(node *yaml.Node, format string, args ...any) {
	if !c.stopped {
		c.faults = append(c.faults, &Error{Line: node.Line, Path: slices.Clone(c.path), Err: fmt.Errorf(format, args...)})
		c.stopped = len(c.faults) == maxFaults
	}
}

// enter charges for a node at a depth, and reports whether to go on.
func (c *converter) enter(node *yaml.Node, depth int) bool {
	c.budget -= nodeCost + len(node.Value)
	var limit error
	switch {
	case c.stopped:
		return false
	case depth > maxDepth:
		limit = fmt.Errorf("values are nested deeper than the limit of %d, or an anchor refers to itself", maxDepth)
	case c.budget < 0:
		limit = fmt.Errorf("aliases expand the file past the limit of %d MiB plus ten times its size", expansionAllowance>>20)
	default:
		return true
	}
	c.faults, c.stopped = append(c.faults, &Error{Line: node.Line, Err: limit}), true
	return false
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode && node.Alias != nil {
		return node.Alias
	}
	return node
}

func (c *converter) value(node *yaml.Node, want *shape) {
	node = resolve(node)
	if !c.enter(node, len(c.path)) {
		return
	}
	if isTemplate(node) {
		c.fail(node, "%s", quoteTemplate)
		return
	}
	if tag := node.Tag; node.Style&yaml.TaggedStyle != 0 && !slices.Contains(plainTags, tag) {
		c.fail(node, "the YAML tag %q is not supported: put text that starts with ! in quotes", tag)
		return
	}
	if isNull(node) {
		if want.takesScalar() && (node.Value == "" || want.form != formChoice) {
			c.fail(node, "has no value: expected %s (put text that starts with # in quotes)", want.expected())
		}
		c.out = append(c.out, "null"...)
		return
	}
	chosen := choose(node, want)
	switch {
	case chosen == nil && strings.Contains(node.Value, "\u00a0"):
		c.fail(node, "expected %s, but %s", want.expected(), noBreakSpace)
	case chosen == nil && curlyQuoted.MatchString(node.Value):
		c.fail(node, "expected %s, found %s: remove the curly quotes", want.expected(), node.Value)
	case chosen == nil:
		c.fail(node, "expected %s, found %s", want.expected(), describe(node))
	case node.Kind == yaml.MappingNode:
		c.mapping(node, chosen)
	case node.Kind == yaml.SequenceNode:
		c.list(node, chosen)
	default:
		c.scalar(node, chosen)
	}
}

// choose returns the first option that takes the node as it is. Failing that, it
// is one that takes a scalar by its spelling, or that will name an unknown key.
func choose(node *yaml.Node, want *shape) *shape {
	var second *shape
	for _, option := range want.options() {
		fitting := fits(node, option.form)
		if fitting && (want.form != formChoice || knowsKeys(option, node)) {
			return option
		}
		if second == nil && (fitting || option.form == formText && node.Kind == yaml.ScalarNode) {
			second = option
		}
	}
	return second
}

func knowsKeys(option *shape, node *yaml.Node) bool {
	if option.form != formRecord || option.member != nil {
		return true
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if option.field(pair[0].Value) == nil {
			return false
		}
	}
	return true
}

func fits(node *yaml.Node, f form) bool {
	switch {
	case f == formAny:
		return true
	case node.Kind == yaml.MappingNode:
		return f == formMap || f == formRecord
	case node.Kind == yaml.SequenceNode:
		return f == formList
	default:
		_, ok := literal(node, f)
		return ok || f == formText && !isLiteral(node)
	}
}

func (c *converter) scalar(node *yaml.Node, want *shape) {
	if err := c.mistyped(node, want); err != nil {
		c.fail(node, "%w", err)
	}
	if text, ok := literal(node, want.form); ok && !c.keepsSpelling(node) {
		c.out = append(c.out, text...)
		return
	}
	if want.form == formText {
		if parser, ok := reflect.TypeAssert[encoding.TextUnmarshaler](reflect.New(want.goType)); ok {
			if err := parser.UnmarshalText([]byte(node.Value)); err != nil {
				c.fail(node, "%w", err)
			}
		}
	}
	c.quote(node.Value)
}

// keepsSpelling reports whether the node is a number that JSON would respell,
// and is the value of a text key, or in its list.
func (c *converter) keepsSpelling(node *yaml.Node) bool {
	for _, step := range slices.Backward(c.path) {
		if slices.Contains(c.textKeys, step) {
			value, _ := evidence.ParseValue([]byte(node.Value))
			return typedNumber.MatchString(node.Value) && value.String() != node.Value
		}
		if strings.Trim(step, "0123456789") != "" {
			break
		}
	}
	return false
}

func (c *converter) quote(text string) {
	c.out, _ = jsontext.AppendQuote(c.out, text) // the parser has refused invalid UTF-8
}

func (c *converter) nested(step string, node *yaml.Node, t reflect.Type) {
	if t == nil {
		t = anyType
	}
	c.path = append(c.path, step)
	c.value(node, shapeOf(t))
	c.path = c.path[:len(c.path)-1]
}

func (c *converter) list(node *yaml.Node, want *shape) {
	c.out = append(c.out, '[')
	for i, item := range node.Content {
		if i > 0 {
			c.out = append(c.out, ',')
		}
		c.nested(strconv.Itoa(i), item, want.member)
	}
	c.out = append(c.out, ']')
}

func (c *converter) mapping(node *yaml.Node, want *shape) {
	c.out = append(c.out, '{')
	start := len(c.out)
	for _, m := range c.members(node, len(c.path)) {
		name, t := m.key.Value, want.member
		if f := want.field(name); f != nil {
			t, m.value = f.goType, f.respelled(m.value)
			// A key of a record is unset by null, or by leaving out what would be a list or keys.
			if value := resolve(m.value); isNull(value) && (value.Value != "" || !shapeOf(t).takesScalar()) {
				continue
			}
		} else if want.form == formRecord && t == nil {
			c.unknownKey(node, m, want)
			continue
		}
		if len(c.out) > start {
			c.out = append(c.out, ',')
		}
		c.quote(name)
		c.out = append(c.out, ':')
		c.nested(name, m.value, t)
	}
	c.out = append(c.out, '}')
}

func (c *converter) unknownKey(parent *yaml.Node, m member, want *shape) {
	hint := Choices(m.key.Value, want.fieldNames())
	// A record may know how what was meant is written.
	if speller, ok := reflect.TypeAssert[interface{ Spelling(key string) string }](reflect.New(want.goType)); ok {
		if spelling := speller.Spelling(m.key.Value); spelling != "" {
			hint = " (write " + spelling + ")"
		}
	}
	if parent.Style&yaml.FlowStyle != 0 && isNull(m.value) && m.value.Value == "" {
		hint = " (inside {...}, put text that holds a comma in quotes, and a space after each colon)"
	}
	c.fail(m.key, "unknown key %q%s", shorten(m.key.Value), hint)
}

// members returns a mapping's own pairs in order, then those merged in with <<.
func (c *converter) members(node *yaml.Node, depth int) []member {
	var members []member
	var merged []*yaml.Node
	lines := make(map[string]int, len(node.Content)/2)
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := resolve(pair[0]), pair[1]
		first, repeated := lines[key.Value]
		switch {
		case !c.enter(key, depth):
			return nil
		case key.Kind != yaml.ScalarNode:
			c.fail(key, "a key must be text, found %s", describe(key))
		case key.Value == "<<" && isPlain(key) && resolve(value).Kind == yaml.SequenceNode:
			merged = append(merged, resolve(value).Content...)
		case key.Value == "<<" && isPlain(key):
			merged = append(merged, value)
		case repeated:
			c.fail(pair[0], "the key %q is repeated: it is also on line %d", shorten(key.Value), first)
		default:
			lines[key.Value] = key.Line
			members = append(members, member{key, value})
		}
	}
	for _, source := range merged {
		source = resolve(source)
		if !c.enter(source, depth) {
			return nil
		}
		if source.Kind != yaml.MappingNode {
			c.fail(source, "<< merges keys with values, found %s", describe(source))
			continue
		}
		for _, m := range c.members(source, depth+1) {
			if _, hidden := lines[m.key.Value]; !hidden {
				lines[m.key.Value] = m.key.Line
				members = append(members, m)
			}
		}
	}
	return members
}
