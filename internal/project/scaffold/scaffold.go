// Package scaffold writes a new project: a small example, or a configuration
// guessed from a file that the user already has.
package scaffold

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/project/scaffold/promptfoo"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/notice"
)

var (
	//go:embed example/assay.yaml
	exampleProject string
	//go:embed example/cases.yaml
	exampleCases string
)

// Result says what was written, and on what assumptions.
type Result struct {
	// Files are relative to the project's folder.
	Files   []string `json:"files"`
	Guesses []Guess  `json:"guesses"`
	// Notes are what the user must decide before trusting a result.
	Notes []string `json:"notes"`
	// Notices are the notes that come with advice.
	Notices []notice.Notice `json:"notices,omitempty"`
	// Converted is set if the file was a promptfoo config.
	Converted *promptfoo.Summary `json:"converted,omitzero"`
}

// Guess is the part that a column was taken to play.
type Guess struct {
	// Role is input, output, reference, system, labels, judge or "other judge".
	Role   string `json:"role"`
	Column string `json:"column"`
	Detail string `json:"detail,omitempty"`
}

type newFile struct{ name, content string }

// Example writes a project that can be evaluated with no key or network.
func Example(dir string) (Result, error) {
	written, err := create(dir, newFile{project.FileName, exampleProject}, newFile{"cases.yaml", exampleCases})
	return Result{Files: written}, err
}

// create writes a project's files, and has git ignore the store.
func create(dir string, files ...newFile) ([]string, error) {
	written, err := writeNew(dir, files)
	if err != nil {
		return written, err
	}
	changed, err := ignoreStore(filepath.Join(dir, ".gitignore"))
	if changed {
		written = append(written, ".gitignore")
	}
	return written, err
}

// writeNew writes files into dir. If any of them exists, it writes none.
func writeNew(dir string, files []newFile) (written []string, err error) {
	for _, file := range files {
		if err := checkFree(dir, file.name); err != nil {
			return nil, err
		}
	}
	for _, file := range files {
		if err := disk.WriteFile(filepath.Join(dir, file.name), []byte(file.content)); err != nil {
			return written, err
		}
		written = append(written, file.name)
	}
	return written, nil
}

func checkFree(dir, name string) error {
	path := filepath.Join(dir, name)
	_, err := os.Lstat(path)
	switch {
	case err == nil:
		return notice.Errorf(notice.Exists, "%s already exists, so nothing was written: move it away first", path)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	default:
		return err
	}
}

func ignoreStore(path string) (changed bool, err error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	rules, lineEnd := string(data), "\n"
	for rule := range strings.Lines(rules) {
		if strings.Trim(rule, "/ \r\n") == ".assay" {
			return false, nil
		}
	}
	if strings.Contains(rules, "\r\n") {
		lineEnd = "\r\n"
	}
	if rules != "" && !strings.HasSuffix(rules, "\n") {
		rules += lineEnd
	}
	return true, disk.WriteFile(path, []byte(rules+".assay/"+lineEnd))
}
