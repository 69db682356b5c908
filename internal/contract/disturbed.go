package contract

import (
	"path"
	"slices"

	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/project"
)

// Disturbed is a contract that would refuse to gate after an edit to the project.
type Disturbed struct {
	ID   string `json:"contract_id"`
	Path string `json:"path"`
	// Frozen is true if it would have drifted, and must be frozen again.
	Frozen bool `json:"frozen"`
	// Pinned is true if it gives its policy as a digest, which may no longer be the evaluation's.
	Pinned bool `json:"pinned"`
	// Baseline is true if it compares with a baseline, which must be promoted again.
	Baseline bool `json:"baseline"`
}

// DisturbedBy returns the project's contracts that would refuse to gate once its file was
// edited to change a criterion of some evaluations. One that cannot be read refuses already.
func DisturbedBy(p *project.Project, evaluations []string) (all []Disturbed, _ error) {
	paths, err := Paths(p)
	for _, path := range paths {
		f, fault := Load(path, p)
		if fault != nil {
			continue
		}
		lock, _ := f.Lock()
		measured := slices.Contains(evaluations, f.Evaluation)
		d := Disturbed{
			ID: f.ID(), Path: path, Frozen: lock != nil && (measured || f.citesProjectFile()), Pinned: f.Evaluation == "",
			Baseline: measured && slices.ContainsFunc(f.contract.Requirements, func(r gate.Requirement) bool { return r.NoWorseThan != nil }),
		}
		if d.Frozen || d.Pinned || d.Baseline {
			all = append(all, d)
		}
	}
	return all, err
}

func (f *File) citesProjectFile() bool {
	return path.Base(f.keys.Product) == project.FileName || path.Base(f.keys.Behavior) == project.FileName
}
