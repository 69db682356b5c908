package yamlfile

import (
	"slices"

	"go.yaml.in/yaml/v4"
)

// Remove takes the key at path out of the file, if it is there.
func Remove(path ...string) Change {
	return Change{path, func(parent *yaml.Node, key string) error {
		if i := keyIndex(parent, key); i >= 0 {
			parent.Content = slices.Delete(parent.Content, i, i+2)
		}
		return nil
	}}
}
