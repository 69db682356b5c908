package yamlfile

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// Marshal returns v's JSON form as YAML, with a struct's keys in their order.
func Marshal(v any) ([]byte, error) {
	node, err := nodeOf(v)
	if err != nil {
		return nil, err
	}
	return dump(node)
}

func nodeOf(v any) (*yaml.Node, error) {
	data, err := json.Marshal(v, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	node, err := readNode(jsontext.NewDecoder(bytes.NewBuffer(data)))
	if err != nil {
		return nil, err
	}
	unquote(node)
	return node, nil
}

// unquote leaves it to the encoder to quote text, unless the text could be
// read back as something else.
func unquote(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode {
		bare := &yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}
		if !isLiteral(bare) && !isNull(bare) && node.Value != "<<" && !curlyQuoted.MatchString(node.Value) {
			node.Style = 0
		}
	}
	for _, member := range node.Content {
		unquote(member)
	}
}

func dump(node *yaml.Node) ([]byte, error) {
	return yaml.Dump(node, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
}
