package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/web/monitor"
)

func (a *program) workerCommand() *cobra.Command {
	var request app.WorkRequest
	var listen string
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Make the calls of distributed runs, until stopped",
		Long: `Do the work that assay eval --distributed queues in the project's PostgreSQL database.

A worker uses the code of its own checkout and the keys of its own environment, and refuses
a run that they do not match. It logs JSON lines to stderr. Ctrl-C or SIGTERM lets the calls
in flight finish, and leaves the rest to other workers.`,
		Example: "  assay worker --concurrency 32 --listen 127.0.0.1:9464",
		Args:    takes(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.work(cmd.Context(), request, listen) },
	}
	flags := cmd.Flags()
	flags.IntVar(&request.Concurrency, "concurrency", 0, "calls at a time on this worker (default: run.concurrency)")
	flags.DurationVar(&request.Takeover, "takeover", app.DefaultTakeover, "silence after which other workers take over this one's cases")
	flags.StringVar(&listen, "listen", "", "serve /healthz and /metrics at this `address`")
	return cmd
}

// work serves the worker's health and metrics at the address listen, unless that is empty.
func (a *program) work(ctx context.Context, request app.WorkRequest, listen string) error {
	request.Log = slog.New(slog.NewJSONHandler(a.stderr, nil))
	if listen != "" {
		server := &http.Server{ReadHeaderTimeout: 10 * time.Second}
		defer server.Close()
		request.Ready = func(status func() app.WorkerStatus) error {
			listener, err := net.Listen("tcp", listen)
			if err != nil {
				return fmt.Errorf("--listen: %w", err)
			}
			server.Handler = workerMonitor(status)
			go func() { _ = server.Serve(listener) }() // it ends only when closed
			request.Log.Info("serving health and metrics", "address", listener.Addr().String())
			return nil
		}
	}
	// After the first signal, a second ends the process at once.
	ctx, restore := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer restore()
	context.AfterFunc(ctx, restore)
	return a.app().Work(ctx, request)
}

func workerMonitor(status func() app.WorkerStatus) http.Handler {
	mux := http.NewServeMux()
	monitor.Mount(mux, func(context.Context) bool { return status().Healthy },
		monitor.Metric{Name: "assay_worker_rows_total", Help: "Rows of runs worked on.", Kind: monitor.Counter,
			Value: func() float64 { return float64(status().Done) }},
		monitor.Metric{Name: "assay_worker_errors_total", Help: "Calls that never got through.", Kind: monitor.Counter,
			Value: func() float64 { return float64(status().Errors) }},
		monitor.Metric{Name: "assay_worker_spent_usd_total", Help: "Dollars spent.", Kind: monitor.Counter,
			Value: func() float64 { return status().SpentUSD }},
		monitor.Metric{Name: "assay_worker_busy", Help: "Units under way.", Kind: monitor.Gauge,
			Value: func() float64 { return float64(status().Busy) }},
	)
	return mux
}
