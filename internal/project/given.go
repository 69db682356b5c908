package project

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Given is a JSON object with the keys of the project file, which a program gives for one
// operation. Its arms, datasets, criteria, metrics and evaluations take the place of the
// file's. Its models, judges, environments and settings are added to the file's.
type Given = jsontext.Value

const startedByProgram = `# This file makes its folder an assay project, whose runs are kept in .assay.
# The evaluations are in Python code. Models, run settings and redaction that are written here apply to all of them.
{}
`

// startFor makes dir a project if it is in none, and what is given needs nothing of one.
func startFor(dir string, given Given) error {
	var keys struct {
		Arms jsontext.Value `json:"arms"`
	}
	if json.Unmarshal(given, &keys) != nil || keys.Arms == nil {
		return nil //nolint:nilerr // loading reports it
	}
	_, missing := Find(dir)
	_, misnamed := os.Stat(filepath.Join(dir, "assay.yml"))
	if _, err := os.Stat(dir); missing == nil || misnamed == nil || errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return disk.WriteFile(filepath.Join(dir, FileName), []byte(startedByProgram))
}

// apply changes what the files declare by what is given.
func (p *Project) apply(given Given, declared *file) error {
	var keys file
	if err := yamlfile.DecodeJSON(given, &keys); err != nil {
		return err
	}
	before := *declared
	if err := yamlfile.DecodeJSON(given, declared); err != nil {
		return err
	}
	declared.Models = with(before.Models, keys.Models)
	declared.Judges = with(before.Judges, keys.Judges)
	declared.Environments = with(before.Environments, keys.Environments)

	// What the files say of a dataset or a criterion goes with it.
	if keys.Datasets != nil {
		declared.Evaluations = keys.Evaluations
	}
	if keys.Datasets != nil && keys.Arms == nil {
		isBound := func(arm Entry[armKeys]) bool { return arm.Spec.Recorded != nil || arm.Spec.Dataset != "" }
		declared.Arms = slices.DeleteFunc(declared.Arms, isBound)
	}
	if keys.Criteria != nil && keys.Evaluations == nil {
		for i := range declared.Evaluations {
			declared.Evaluations[i].Spec.Criteria = nil
		}
	}
	p.HasGiven, p.ArmsGiven = true, keys.Arms != nil
	return p.noteGivenOrigins(given)
}

// noteGivenOrigins keeps a fault in what was given from being placed in a file.
func (p *Project) noteGivenOrigins(given Given) error {
	var sections Named[jsontext.Value]
	if err := json.Unmarshal(given, &sections); err != nil {
		return err
	}
	for _, section := range sections {
		var entries Named[jsontext.Value]
		_ = json.Unmarshal(section.Spec, &entries) // a key such as name has none
		for _, name := range entries.Names() {
			p.origins[entryKey{section.Name, name}] = origin{path: []string{section.Name, name}}
		}
	}
	return nil
}

// with returns the entries of both, and of two with one name the later.
func with[T any](entries, later Named[T]) Named[T] {
	isReplaced := func(entry Entry[T]) bool { return slices.Contains(later.Names(), entry.Name) }
	return append(slices.DeleteFunc(slices.Clone(entries), isReplaced), later...)
}
