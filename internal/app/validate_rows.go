package app

import (
	"errors"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// withBadRows adds the rest of a file's bad rows to faults that name its first, at which
// the other checks stop.
func withBadRows(p *project.Project, faults error) error {
	if faults == nil {
		return nil
	}
	known := []string{faults.Error()}
	add := func(found []error) {
		for _, fault := range found {
			if !slices.ContainsFunc(known, func(text string) bool { return strings.Contains(text, fault.Error()) }) {
				known, faults = append(known, fault.Error()), errors.Join(faults, fault)
			}
		}
	}
	atFault := func(path string) bool {
		return slices.ContainsFunc(yamlfile.Faults(faults), func(fault *Fault) bool { return strings.Contains(fault.Error(), path+", ") })
	}
	for _, d := range p.Datasets {
		if atFault(d.Spec.Path) {
			add(dataset.BadRows(d.Spec.Path, ingest.ItemsPastFaults(p.Dir, d.Spec)))
		}
	}
	for _, arm := range p.Arms {
		if recorded := arm.Spec.Recorded; recorded != nil && atFault(recorded.Path) {
			add(dataset.BadRows(recorded.Path, ingest.RecordedPastFaults(p.Dir, *recorded)))
		}
	}
	return faults
}
