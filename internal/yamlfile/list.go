package yamlfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// List returns the paths of the YAML files in a folder, in order of name. It skips
// hidden files, and the folder need not exist.
func List(dir string) (paths []string, err error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, each := range files {
		extension := strings.ToLower(filepath.Ext(each.Name()))
		if (extension == ".yaml" || extension == ".yml") && !strings.HasPrefix(each.Name(), ".") {
			paths = append(paths, filepath.Join(dir, each.Name()))
		}
	}
	return paths, err
}
