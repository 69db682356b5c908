package subprocess

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
)

var (
	javaScriptExtensions = []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"}
	moduleWord           = regexp.MustCompile(`[\pL\pN_]+`)
)

// GuessLoaded stands in for the loaded files where results were stored with no
// record of them. It runs nothing, and errs towards too many: it takes every module
// of the project whose name is a word in the function's file, or in one so taken.
func (c *Code) GuessLoaded() Files {
	guessed := Files{}
	if c.own == "" {
		return guessed
	}
	dir := realPath(c.dir)
	own := filepath.Join(dir, filepath.FromSlash(c.own))
	modules := modulesByWord(dir, own)
	for queue := []string{own}; len(queue) > 0; queue = queue[1:] {
		content, err := os.ReadFile(queue[0])
		if err != nil {
			continue // it could not be loaded either
		}
		path := relativePath(dir, queue[0])
		if _, declared := c.declared[path]; !declared {
			guessed[path] = evidence.HashBytes(content)
		}
		// A module's own package is loaded with it.
		for _, word := range moduleWord.FindAllString(string(content)+" "+path, -1) {
			queue = append(queue, modules[word]...)
			delete(modules, word)
		}
	}
	return guessed
}

// GuessLoadedAt is [Code.GuessLoaded] as of an earlier time. A module that was written
// since gets a digest that no content has, unless the function's own file was too, as
// in a new checkout of the same code.
func (c *Code) GuessLoadedAt(moment time.Time) Files {
	dir := realPath(c.dir)
	writtenSince := func(path string) bool {
		info, err := os.Stat(filepath.Join(dir, filepath.FromSlash(path)))
		return err == nil && info.ModTime().After(moment)
	}
	guessed := c.GuessLoaded()
	if writtenSince(c.own) {
		return guessed
	}
	for path := range guessed {
		if writtenSince(path) {
			guessed[path] = evidence.Hash("earlier content", path)
		}
	}
	return guessed
}

// modulesByWord lists the modules that own could load, by the first word of the name that they are imported under.
func modulesByWord(dir, own string) map[string][]string {
	extensions := javaScriptExtensions
	if filepath.Ext(own) == ".py" {
		extensions = []string{".py"}
	}
	roots := []string{dir}
	if !filepath.IsLocal(relativePath(dir, own)) {
		roots = append(roots, filepath.Dir(own))
	}
	modules := map[string][]string{}
	for _, root := range roots {
		// A folder that cannot be read holds nothing that could be loaded.
		_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, _ error) error {
			switch {
			case entry == nil || file == root:
			case entry.IsDir() && (isGenerated(entry.Name()) || entry.Name() == "site-packages"):
				return filepath.SkipDir
			case !entry.IsDir() && slices.Contains(extensions, filepath.Ext(file)):
				name := strings.TrimSuffix(entry.Name(), filepath.Ext(file))
				if name == "__init__" || name == "index" {
					name = filepath.Base(filepath.Dir(file))
				}
				word := moduleWord.FindString(name)
				modules[word] = append(modules[word], file)
			}
			return nil
		})
	}
	return modules
}
