package promptfoo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/assay-eval/assay/internal/text/disk"
)

const fileScheme = "file://"

var (
	javaScriptFile = regexp.MustCompile(`\.[cm]?[jt]s$`)
	functionSuffix = regexp.MustCompile(`^(.*\.(?:[cm]?[jt]s|py|rb|go)):([\w.$]+)$`)
)

func isJavaScript(path string) bool { return javaScriptFile.MatchString(path) }

func isPython(path string) bool { return strings.HasSuffix(path, ".py") }

func isData(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path))
}

func isFileReference(value *node) bool {
	return value.is(kindText) && strings.HasPrefix(value.text, fileScheme)
}

// resolve returns the absolute path that a reference names, and the function after it, if any.
func (c *converter) resolve(reference string) (path, function string) {
	path = strings.TrimPrefix(reference, fileScheme)
	if parts := functionSuffix.FindStringSubmatch(path); parts != nil {
		path, function = parts[1], parts[2]
	}
	// Paths start at the config's folder, but some are written for the folder in which promptfoo was run.
	beside, inProject := disk.Resolve(c.base, path), disk.Resolve(c.dir, path)
	if !exists(beside) && exists(inProject) {
		return inProject, function
	}
	return beside, function
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// relative names a file from the project's folder.
func (c *converter) relative(path string) string {
	if relative, err := filepath.Rel(c.dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// glob returns the files that a path with or without wildcards names: at least one, or an error.
func (c *converter) glob(path string) ([]string, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return []string{path}, nil
	}
	paths, err := doublestar.FilepathGlob(path, doublestar.WithFilesOnly())
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("there is no file %s", c.relative(path))
	}
	slices.Sort(paths)
	return paths, nil
}

func (c *converter) readText(path string) (*node, error) {
	text, err := disk.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no file %s", c.relative(path))
	}
	return textNode(Place{c.relative(path), 1}, text), err
}

func (c *converter) readData(path string) (*node, error) {
	source, err := c.readText(path)
	if err != nil {
		return nil, err
	}
	data, err := parseYAML(source.File, source.text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.File, err)
	}
	return data, nil
}

// load returns the content of the file that a value refers to: its data, or its
// trimmed text. A reference to code, and any other value, is returned as it is.
func (c *converter) load(value *node) (*node, error) {
	if !isFileReference(value) {
		return value, nil
	}
	path, _ := c.resolve(value.text)
	switch {
	case isJavaScript(path) || isPython(path):
		return value, nil
	case isData(path):
		return c.readData(path)
	}
	text, err := c.readText(path)
	text.text = strings.TrimSpace(text.text)
	return text, err
}

// loadAll is load for every reference inside a value.
func (c *converter) loadAll(value *node) (*node, error) {
	var faults []error
	loaded := value.mapTexts("", func(_ string, text *node) *node {
		content, err := c.load(text)
		faults = append(faults, err)
		return content
	})
	return loaded, errors.Join(faults...)
}

// code is a user's function, as the bridges take it: in a file, or written out.
type code struct {
	File     string `json:"file,omitempty"`
	Function string `json:"function,omitempty"`
	Source   string `json:"source,omitempty"`
}

// codeIn returns the function that a reference names, which must be JavaScript or Python.
func (c *converter) codeIn(reference string) (code, error) {
	function, err := c.locate(reference)
	c.usesPython = c.usesPython || isPython(function.File)
	return function, err
}

// locate is codeIn for a function that the project will not call.
func (c *converter) locate(reference string) (code, error) {
	path, function := c.resolve(reference)
	if !isJavaScript(path) && !isPython(path) {
		return code{}, fmt.Errorf("%s is neither JavaScript nor Python", c.relative(path))
	}
	if _, err := c.glob(path); err != nil {
		return code{}, err
	}
	return code{File: c.relative(path), Function: function}, nil
}

// codeOf returns the function that a value names or spells out.
func (c *converter) codeOf(value *node) (code, error) {
	switch {
	case isFileReference(value):
		return c.codeIn(value.text)
	case !value.is(kindText) || strings.HasPrefix(value.text, "package:"):
		return code{}, errors.New("only code that is written out, or that is in a file, is converted")
	}
	return code{Source: value.text}, nil
}
