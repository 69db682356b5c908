package project

import (
	"cmp"
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/text/disk"
)

func (p *Project) checkDataset(dataset ingest.DatasetSpec) error {
	return errors.Join(dataset.Validate(), p.checkScope(dataset.Scope))
}

// linkRecordedArms ties each recorded arm to the dataset that its file is, and
// makes those datasets if the project declares none.
func (p *Project) linkRecordedArms() {
	derive := len(p.Datasets) == 0
	for i := range p.Arms {
		arm := &p.Arms[i].Spec
		if arm.Recorded == nil {
			continue
		}
		if derive {
			arm.Dataset = cmp.Or(arm.Dataset, p.deriveDataset(p.Arms[i]))
		} else if arm.Dataset == "" {
			arm.Dataset = p.datasetOfFile(arm.Recorded.Source)
		}
		if dataset, ok := p.Datasets.Get(arm.Dataset); ok {
			arm.Recorded.Kind = dataset.Kind
		}
	}
	for i := range p.Datasets {
		p.Datasets[i].Spec.Kind = cmp.Or(p.Datasets[i].Spec.Kind, evidence.SingleTurn)
	}
}

// datasetOfFile returns the dataset that reads the source's file. Of several it
// is the one with the same filter, and "" if that does not settle it.
func (p *Project) datasetOfFile(source ingest.Source) string {
	candidates := slices.DeleteFunc(slices.Clone(p.Datasets), func(d Entry[ingest.DatasetSpec]) bool {
		return p.Path(d.Spec.Path) != p.Path(source.Path) || !d.Spec.SameSheet(source)
	})
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(d Entry[ingest.DatasetSpec]) bool { return d.Spec.Where != source.Where })
	}
	if len(candidates) != 1 {
		return ""
	}
	return candidates[0].Name
}

// deriveDataset returns the dataset of a recorded arm's own rows. Arms that read
// the same cases from one file share a dataset, so that they can be compared.
func (p *Project) deriveDataset(arm Entry[Arm]) string {
	source := arm.Spec.Recorded.Source
	for i := range p.Datasets {
		shared := &p.Datasets[i].Spec
		if p.Path(shared.Path) == p.Path(source.Path) && shared.SameSheet(source) && reflect.DeepEqual(itemFields(shared.Fields), itemFields(source.Fields)) {
			shared.Where = either(shared.Where, source.Where)
			return p.Datasets[i].Name
		}
	}
	dataset := ingest.DatasetSpec{Source: source}
	dataset.Fields = itemFields(source.Fields)
	// With no output to answer them, messages are the whole conversation here too.
	dataset.WholeConversations = source.WholeConversations || source.Fields.Output.IsZero()
	if !source.Fields.OutputA.IsZero() {
		dataset.Kind = evidence.Pairwise
	}
	name := disk.Stem(source.Path)
	for n := 2; slices.Contains(p.Datasets.Names(), name); n++ {
		name = disk.Stem(source.Path) + "-" + strconv.Itoa(n)
	}
	from := p.originOf(entryKey{"arms", arm.Name})
	p.origins[entryKey{"datasets", name}] = origin{doc: from.doc, path: from.pathTo([]string{"recorded"})}
	p.Datasets = append(p.Datasets, Entry[ingest.DatasetSpec]{name, dataset})
	return name
}

// itemFields leaves out what describes an execution. Messages stay, since a
// transcript may be all that gives the case.
func itemFields(f ingest.Fields) ingest.Fields {
	for _, column := range []*ingest.Column{&f.Output, &f.Retrieved, &f.Repeat, &f.LatencyMS, &f.CostUSD, &f.Error} {
		*column = ingest.Column{}
	}
	return f
}

// either returns a filter for the rows that pass a or b. No filter passes all.
func either(a, b string) string {
	switch {
	case a == "" || b == "":
		return ""
	case a == b:
		return a
	default:
		return "(" + strings.TrimSpace(a) + ") or (" + strings.TrimSpace(b) + ")"
	}
}

// Path returns the absolute form of a path written in the project.
func (p *Project) Path(written string) string { return filepath.Clean(disk.Resolve(p.Dir, written)) }
