package web

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/assay-eval/assay/internal/web/monitor"
)

// traffic counts what the server has answered.
type traffic struct{ requests, refused, failed, microseconds atomic.Int64 }

// watched remembers what a request's log record will say.
type watched struct {
	http.ResponseWriter
	status         int
	actor, problem string
}

// WriteHeader implements [http.ResponseWriter].
func (w *watched) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func noteActor(w http.ResponseWriter, actor string)   { w.(*watched).actor = actor }
func noteError(w http.ResponseWriter, problem string) { w.(*watched).problem = problem }

// watch counts and logs a request when done is called. The query stays out of
// the log, since it may hold what someone searched for.
func (s *Server) watch(raw http.ResponseWriter, r *http.Request) (w *watched, done func()) {
	w, start := &watched{ResponseWriter: raw, status: http.StatusOK}, time.Now()
	return w, func() {
		took, level := time.Since(start), slog.LevelInfo
		s.traffic.requests.Add(1)
		s.traffic.microseconds.Add(took.Microseconds())
		switch {
		case w.status >= http.StatusInternalServerError && r.Context().Err() == nil:
			s.traffic.failed.Add(1)
			level = slog.LevelError
		case w.status >= http.StatusBadRequest:
			s.traffic.refused.Add(1)
		}
		attrs := []any{"method", r.Method, "path", r.URL.Path, "status", w.status, "ms", float64(took.Microseconds()) / 1e3, "actor", w.actor}
		if w.problem != "" {
			attrs = append(attrs, "error", w.problem)
		}
		s.options.Log.Log(r.Context(), level, "request", attrs...)
	}
}

func (s *Server) mountMonitor() {
	counter := func(name, help string, count *atomic.Int64, per float64) monitor.Metric {
		return monitor.Metric{Name: "assay_ui_" + name + "_total", Help: help, Kind: monitor.Counter,
			Value: func() float64 { return float64(count.Load()) / per }}
	}
	monitor.Mount(s.mux, func(ctx context.Context) bool { return s.options.App.Ping(ctx) == nil },
		counter("requests", "Requests answered.", &s.traffic.requests, 1),
		counter("refused_requests", "Requests answered with a status from 400 to 499.", &s.traffic.refused, 1),
		counter("failed_requests", "Requests that the server could not serve.", &s.traffic.failed, 1),
		counter("request_seconds", "Time spent answering.", &s.traffic.microseconds, 1e6),
	)
}
