package project

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// checkEach checks each entry of a section, and says whose each fault is.
func checkEach[T any](section string, entries Named[T], check func(T) error) error {
	var faults []error
	for _, entry := range entries {
		faults = append(faults, yamlfile.At(check(entry.Spec), section, entry.Name))
	}
	return errors.Join(faults...)
}

// checkSection is checkEach for entries whose names become arguments of
// commands, and parts of file names and URLs.
func checkSection[T any](section string, entries Named[T], check func(T) error) error {
	var faults []error
	for _, name := range entries.Names() {
		if strings.Trim(name, ". ") == "" || strings.HasPrefix(name, "-") || strings.ContainsAny(name, `/\,`) || strings.ContainsFunc(name, unicode.IsControl) {
			faults = append(faults, yamlfile.At(fmt.Errorf("%q cannot be a name: use letters, digits, _ and -, and start with a letter or digit", name), section, name))
		}
	}
	return errors.Join(errors.Join(faults...), checkEach(section, entries, check))
}

func (p *Project) checkReservedNames() error {
	var faults []error
	for _, name := range []string{"all", "expectations"} {
		if _, ok := p.Criteria.Get(name); ok {
			faults = append(faults, yamlfile.At(fmt.Errorf("%s is a built-in criterion: choose another name", name), "criteria", name))
		}
	}
	if _, ok := p.Arms.Get("baseline"); ok {
		faults = append(faults, yamlfile.At(errors.New("baseline stands for the promoted run: choose another name, such as current"), "arms", "baseline"))
	}
	for _, name := range p.Metrics.Names() {
		if _, ok := p.Criteria.Get(name); ok {
			faults = append(faults, yamlfile.At(errors.New("a criterion has this name too: rename one"), "metrics", name))
		}
	}
	return errors.Join(faults...)
}

// checkReference reports a name that is not among those that a section declares.
func checkReference(noun, section, name string, declared []string) error {
	if len(declared) == 0 {
		return fmt.Errorf("there is no %s named %q: declare it under %s", noun, name, section)
	}
	return yamlfile.Known(noun, name, declared)
}

func (p *Project) checkModelName(name string) error {
	if name == "" {
		return nil
	}
	return checkReference("model", "models", name, slices.Sorted(maps.Keys(p.Models)))
}

func (p *Project) checkDatasetName(name string) error {
	return checkReference("dataset", "datasets", name, p.Datasets.Names())
}

func (p *Project) checkCriterionName(name string) error {
	return checkReference("criterion", "criteria", name, p.Criteria.Names())
}
