package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/assay-eval/assay/evidence"
)

// DecodeValue decodes v as strictly as [Load] decodes a file. Errors have a key
// path, but no file or line.
func DecodeValue(v evidence.Value, into any) error { return DecodeJSON(v.JSON(), into) }

// DecodeJSON is [DecodeValue] for JSON whose numbers are still spelled as they
// were written. Keys that data lacks keep what into already holds.
func DecodeJSON(data jsontext.Value, into any) error {
	node, err := readNode(jsontext.NewDecoder(bytes.NewBuffer(data)))
	if err != nil {
		return err
	}
	return decode(node, len(data), into)
}

func decode(node *yaml.Node, sourceSize int, into any) error {
	data, err := newConverter(sourceSize).convert(node, reflect.TypeOf(into))
	if err != nil {
		return err
	}
	return reword(json.Unmarshal(data, into, json.RejectUnknownMembers(true)))
}

// reword turns what only the json package or a type's own decoder could find
// into an error with a key path and no Go types.
func reword(err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	path := slices.Collect(semantic.JSONPointer.Tokens())
	switch cause := semantic.Err; {
	case errors.Is(cause, json.ErrUnknownName):
		name := semantic.JSONPointer.LastToken()
		err = fmt.Errorf("unknown key %q%s", name, Choices(name, shapeOf(semantic.GoType).fieldNames()))
	case errors.Is(cause, strconv.ErrRange) || errors.Is(cause, strconv.ErrSyntax):
		err = fmt.Errorf("%s is out of range", semantic.JSONValue)
	case cause != nil:
		err = reword(cause)
	default:
		err = fmt.Errorf("expected %s", shapeOf(semantic.GoType).expected())
	}
	return At(err, path...)
}

// readNode reads one JSON value as YAML nodes. Every string is marked as quoted.
func readNode(dec *jsontext.Decoder) (*yaml.Node, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	node := new(yaml.Node)
	switch token.Kind() {
	case '{':
		node.Kind = yaml.MappingNode
	case '[':
		node.Kind = yaml.SequenceNode
	case '"':
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: token.String()}, nil
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}, nil
	}
	for dec.PeekKind() != '}' && dec.PeekKind() != ']' {
		member, err := readNode(dec)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, member)
	}
	_, err = dec.ReadToken()
	return node, err
}
