package web

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

// Options say what to serve, and to whom.
type Options struct {
	// App is reloaded for each request, so an edit needs no restart.
	App *app.App
	// Shared asks every visitor for a token. Without it only requests addressed
	// to a loopback name are answered.
	Shared bool
	// Key, if set, is asked of every visitor to a server that is not shared.
	// One that listens on a port needs it, as every account can reach that.
	Key string
	// Actor names the user of a server that is not shared. The default is the system's user.
	Actor string
	// Source is that of the labels and reviews made through the server. The default is a person.
	Source evidence.Source
	// Log gets a record for each request. Nil discards them.
	Log *slog.Logger
}

// Server is the handler of a project's pages.
type Server struct {
	options Options
	// app has the last of the project's files that could be read.
	app     atomic.Pointer[app.App]
	mux     *http.ServeMux
	traffic traffic
}

// New returns the server of a project. The caller closes the App.
func New(ctx context.Context, options Options) (*Server, error) {
	if err := options.App.Open(ctx); err != nil {
		return nil, err
	}
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	options.Actor = cmp.Or(options.Actor, app.SystemUser())
	s := &Server{options: options, mux: http.NewServeMux()}
	s.app.Store(options.App)
	for _, f := range features {
		for _, p := range f.pages {
			s.route("GET "+p.path, p.writes, func(w http.ResponseWriter, r *request) error {
				html, err := p.draw(r, f.nav.Path)
				if err == nil {
					writeHTML(w, cmp.Or(r.status, http.StatusOK), html)
				}
				return err
			})
		}
		for _, a := range f.actions {
			s.route("POST "+a.path, true, a.serve)
		}
	}
	s.route("GET "+attachmentsPath+"{digest}", false, serveAttachment)
	s.route("/", false, func(_ http.ResponseWriter, r *request) error {
		return notFound("there is no page at %s", r.URL.Path)
	})
	s.mux.HandleFunc("GET /static/{name}", serveAsset)
	s.mountMonitor()
	if options.Shared {
		s.mountSignIn()
	}
	return s, nil
}

func (s *Server) route(pattern string, writes bool, serve func(http.ResponseWriter, *request) error) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, raw *http.Request) {
		who, err := s.identify(raw)
		if err != nil {
			turnAway(w, raw, err)
			return
		}
		if redirected := s.keepKey(w, raw); redirected {
			return
		}
		r := s.newRequest(raw, who)
		noteActor(w, who.Actor)
		if writes && !who.CanWrite {
			err = &statusError{http.StatusForbidden, errors.New("this token can only view: ask for one with the labeller role")}
		} else {
			err = serve(w, r)
		}
		if err != nil {
			writeError(w, r, err)
		}
	})
}

func (s *Server) newRequest(raw *http.Request, who visitor) *request {
	r := &request{Request: raw, ctx: app.AsVisitor(raw.Context(), who.Actor), visitor: who}
	r.app, r.problem = s.app.Load().Reload()
	if r.problem != nil {
		r.app = s.app.Load()
	} else {
		s.app.Store(r.app)
	}
	r.project, _ = r.app.Project() // it has been read
	return r
}

func (a action) serve(w http.ResponseWriter, r *request) error {
	if err := r.ParseForm(); err != nil {
		return invalid(err)
	}
	if err := r.checkDrawnFor(); err != nil {
		return err
	}
	result, err := a.do(r)
	if err != nil {
		return err
	}
	if to, ok := result.(redirect); ok {
		if !wantsJSON(r.Request) {
			http.Redirect(w, r.Request, string(to), http.StatusSeeOther)
			return nil
		}
		result = outcome{Location: string(to)}
	}
	return writeJSON(w, http.StatusOK, result)
}

// outcome tells a script how an action ended.
type outcome struct {
	Location string        `json:"location,omitempty"`
	Error    *view.Problem `json:"error,omitzero"`
}

func wantsJSON(r *http.Request) bool {
	return strings.HasPrefix(r.Header.Get("Accept"), "application/json")
}

func writeJSON(w http.ResponseWriter, status int, value any) error {
	body, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		write(w, status, "application/json", body)
	}
	return err
}

func writeHTML(w http.ResponseWriter, status int, html []byte) {
	write(w, status, "text/html; charset=utf-8", html)
}

func write(w http.ResponseWriter, status int, mediaType string, body []byte) {
	w.Header().Set("Content-Type", mediaType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // a visitor who has left cannot be told
}

func writeError(w http.ResponseWriter, r *request, cause error) {
	status, message := statusOf(cause), explain(cause)
	noteError(w, message)
	var err error
	if wantsJSON(r.Request) {
		err = writeJSON(w, status, outcome{Error: new(view.ProblemOf(cause, view.Commands{}))})
	} else {
		title := "This page could not be shown"
		if status == http.StatusNotFound {
			title = "Not found"
		}
		var html []byte
		if html, err = r.layout("error", content{Title: title, Data: cause}, ""); err == nil {
			writeHTML(w, status, html)
		}
	}
	if err != nil {
		http.Error(w, message, status)
	}
}
