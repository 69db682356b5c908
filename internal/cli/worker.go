package cli

import (
	"cmp"
	"context"
	"errors"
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
	"github.com/assay-eval/assay/internal/runner/distributed"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/web/monitor"
)

type workerOptions struct {
	concurrency int
	takeover    time.Duration
	listen      string
}

func (a *program) workerCommand() *cobra.Command {
	var options workerOptions
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Make the calls of distributed runs, until stopped",
		Long: `Do the work that assay eval --distributed queues in the project's PostgreSQL database.

A worker uses the code of its own checkout and the keys of its own environment, and refuses
a run that they do not match. It logs JSON lines to stderr. Ctrl-C or SIGTERM lets the calls
in flight finish, and leaves the rest to other workers.`,
		Example: "  assay worker --concurrency 32 --listen 127.0.0.1:9464",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.takeover < 2*time.Second {
				return usageError(cmd, errors.New("--takeover must be 2s or more"))
			}
			return a.work(cmd.Context(), options)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&options.concurrency, "concurrency", 0, "calls at a time on this worker (default: run.concurrency)")
	flags.DurationVar(&options.takeover, "takeover", distributed.DefaultTakeover, "silence after which other workers take over this one's cases")
	flags.StringVar(&options.listen, "listen", "", "serve /healthz and /metrics at this `address`")
	return cmd
}

func (a *program) work(ctx context.Context, options workerOptions) error {
	p, err := a.project()
	if err != nil {
		return err
	}
	log := slog.New(slog.NewJSONHandler(a.stderr, nil))
	at := p.Location()
	at.Worker, at.Warn = true, func(message string) { log.Warn(message) }
	st, err := app.OpenStore(ctx, at)
	if err != nil {
		return err
	}
	defer st.Close()
	a.opened = sampling.NewStore(st, nil)
	q, err := a.queue(ctx)
	if err != nil {
		return err
	}
	defer q.Close()
	worker := q.NewWorker(cmp.Or(options.concurrency, p.Run.Concurrency), options.takeover, log)
	if options.listen != "" {
		listener, err := net.Listen("tcp", options.listen)
		if err != nil {
			return fmt.Errorf("--listen: %w", err)
		}
		server := &http.Server{Handler: workerMonitor(worker), ReadHeaderTimeout: 10 * time.Second}
		defer server.Close()
		go func() { _ = server.Serve(listener) }() // it ends only when closed
		log.Info("serving health and metrics", "address", listener.Addr().String())
	}
	// After the first signal, a second ends the process at once.
	ctx, restore := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer restore()
	context.AfterFunc(ctx, restore)
	return worker.Run(ctx)
}

func workerMonitor(w *distributed.Worker) http.Handler {
	mux := http.NewServeMux()
	monitor.Mount(mux, func(context.Context) bool { return w.Healthy() },
		monitor.Metric{Name: "assay_worker_rows_total", Help: "Rows of runs worked on.", Kind: monitor.Counter,
			Value: func() float64 { return float64(w.Progress().Done) }},
		monitor.Metric{Name: "assay_worker_errors_total", Help: "Calls that never got through.", Kind: monitor.Counter,
			Value: func() float64 { return float64(w.Progress().Errors) }},
		monitor.Metric{Name: "assay_worker_spent_usd_total", Help: "Dollars spent.", Kind: monitor.Counter,
			Value: func() float64 { return w.Progress().Spent.USD() }},
		monitor.Metric{Name: "assay_worker_busy", Help: "Units under way.", Kind: monitor.Gauge,
			Value: func() float64 { return float64(w.Busy()) }},
	)
	return mux
}
