package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

// cancelWork stops the providers' batches or, if there are none and none were meant, the workers' work.
func (a *program) cancelWork(cmd *cobra.Command, request app.EvaluateRequest, workers *workerFlags, form *reportFlags) error {
	cancelled, err := a.app().CancelProviderBatches(cmd.Context(), request.Arms, request.Calls)
	if err != nil {
		return err
	}
	if len(cancelled.Batches) == 0 && cancelled.Shared && !request.Batch {
		return a.distribute(cmd, request, workers, form)
	}
	return a.print(cancelled, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, view.Clean(view.CancelledBatches(cancelled)))
		return err
	})
}
