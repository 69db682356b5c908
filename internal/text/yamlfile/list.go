package yamlfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-eval/assay/internal/text/disk"
)

// List returns the paths of the YAML files in a folder, in order of name. It skips
// hidden files, and the folder need not exist. Of two that differ only in their
// extension, the second is an error.
func List(dir string) (paths []string, err error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	first := map[string]string{}
	for _, each := range files {
		path, name := filepath.Join(dir, each.Name()), disk.Stem(each.Name())
		switch extension := strings.ToLower(filepath.Ext(path)); {
		case extension != ".yaml" && extension != ".yml", strings.HasPrefix(each.Name(), "."):
		case first[name] != "":
			twice := fmt.Errorf("%q is also declared in %s: keep one, or rename this file", name, displayName(first[name]))
			err = errors.Join(err, &Error{File: displayName(path), Line: 1, Err: twice})
		default:
			first[name], paths = path, append(paths, path)
		}
	}
	return paths, err
}
