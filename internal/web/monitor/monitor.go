// Package monitor answers health checks and Prometheus scrapes for assay's
// long-running commands.
package monitor

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

// Kind is a Prometheus metric type.
type Kind string

// A Counter only grows; a Gauge moves both ways.
const (
	Counter Kind = "counter"
	Gauge   Kind = "gauge"
)

// Metric is one number, read at each scrape. A counter's name ends in _total.
type Metric struct {
	Name, Help string
	Kind       Kind
	Value      func() float64
}

// Mount adds /healthz and /metrics to mux. Neither asks for a token, so the
// reason for ill health is left to the logs.
func Mount(mux *http.ServeMux, healthy func(context.Context) bool, metrics ...Metric) {
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
		defer cancel()
		if !healthy(ctx) {
			http.Error(w, "the store cannot be reached", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		for _, m := range metrics {
			fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n%[1]s %[4]g\n", m.Name, m.Help, m.Kind, m.Value())
		}
	})
}
