package web

import (
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/store"
)

type queues struct{}

// consult has the page warn of the runs in a result that are out of date.
func (r *request) consult(result interface{ Outdated() []app.Outdated }) {
	for _, outdated := range result.Outdated() {
		if run, err := r.store.Run(r.ctx, outdated.Run); err == nil {
			store.Consult(r.ctx, run)
		}
	}
}
