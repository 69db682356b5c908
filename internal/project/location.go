package project

import "github.com/assay-eval/assay/internal/store"

// Location returns where the project keeps its evidence.
func (p *Project) Location() store.Location {
	return store.Location{Dir: p.Dir, URL: p.Database, Project: p.Name}
}
