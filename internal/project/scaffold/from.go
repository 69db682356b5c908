package scaffold

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/project"
)

// Options hold what the user knows of a file. All may be left empty.
type Options struct {
	// Input and Output name columns.
	Input, Output string
	// Pass names a column of verdicts and the values that pass, as in grade=A,B.
	Pass     string
	Encoding string
	// Sheet names one of a workbook's.
	Sheet string
	// Sampling says how the labelled rows were chosen, where only some are.
	Sampling evidence.Sampling
}

// From writes a project in dir for the file at path, which it leaves where it is.
func From(dir, path string, options Options) (Result, error) {
	if !slices.Contains([]evidence.Sampling{"", evidence.Random, evidence.Handpicked}, options.Sampling) {
		return Result{}, fmt.Errorf("%q is not a way of sampling: use random or handpicked", options.Sampling)
	}
	if err := checkFree(dir, project.FileName); err != nil {
		return Result{}, err
	}
	guessed, err := guessFile(path, options)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", path, err)
	}
	// The project's folder may not exist yet, and so no path can start from it.
	if guessed.source.Path, err = filepath.Abs(path); err != nil {
		return Result{}, err
	}
	if err := guessed.settle(dir); err != nil {
		return Result{}, err
	}
	relative, err := relativeTo(dir, path)
	if err != nil {
		return Result{}, err
	}
	config, err := guessed.config(relative, options)
	if err != nil {
		return Result{}, err
	}
	written, err := create(dir, newFile{project.FileName, config})
	return Result{Files: written, Guesses: guessed.guesses(), Notes: guessed.notes(options), Notices: guessed.notices()}, err
}

func relativeTo(dir, path string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path), nil
}
