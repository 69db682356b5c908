package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app/token"
)

// identify says who sent a request. On a shared server the token is checked
// every time, so that revoking it takes effect at once.
func (s *Server) identify(r *http.Request) (visitor, error) {
	who := visitor{Actor: s.options.Actor, Source: cmp.Or(s.options.Source, evidence.ByPerson), CanWrite: true, Text: true}
	if !s.options.Shared {
		if s.options.Key != "" && !s.hasKey(r) {
			return visitor{}, errNoKey
		}
		return who, nil
	}
	presented := bearerToken(r)
	if cookie, err := r.Cookie(s.cookieName()); err == nil {
		presented = cookie.Value
	}
	holder, err := s.options.App.TokenHolder(r.Context(), presented)
	if errors.Is(err, token.ErrUnknown) {
		err = &statusError{http.StatusUnauthorized, errors.New("sign in with a token")}
	}
	who.Actor, who.Shared, who.CanWrite = holder.Name, true, holder.Role == token.Labeller
	return who, err
}

// checkDrawnFor refuses what is sent from a page that was drawn for someone else. Tabs
// share a cookie, so signing in on one would put the others' answers under the new name.
func (r *request) checkDrawnFor() error {
	page, err := url.ParseQuery(r.Header.Get("Assay-Drawn-For"))
	if err != nil {
		return invalid(err)
	}
	actor, source := page.Get("actor"), evidence.Source(page.Get("source"))
	if actor == "" || r.Actor == "" || actor == r.Actor && source == r.Source {
		return nil
	}
	return &statusError{http.StatusConflict, fmt.Errorf(
		"this page was opened as %s (%s), and this browser is now %s (%s): go back to being %[1]s, or reload the page to work as %[3]s",
		actor, source, r.Actor, r.Source)}
}

// cookieName differs between projects, since browsers share cookies between ports.
func (s *Server) cookieName() string {
	p, _ := s.options.App.Project() // it has been read
	return "assay-" + evidence.Hash("cookie", cmp.Or(p.Name, p.Dir)).Short()
}

// turnAway answers a visitor who could not be identified. It shows nothing of the project.
func turnAway(w http.ResponseWriter, raw *http.Request, cause error) {
	r := &request{Request: raw}
	if statusOf(cause) != http.StatusUnauthorized {
		writeError(w, r, errors.New("tokens cannot be checked just now"))
		noteError(w, explain(cause))
		return
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	page := "sign-in"
	if errors.Is(cause, errNoKey) {
		page = "needs-key"
	}
	html, err := r.layout(page, content{Title: "Sign in", Bare: true, Data: raw.URL.RequestURI()}, "")
	if err != nil || raw.Method != http.MethodGet || wantsJSON(raw) {
		writeError(w, r, cmp.Or(err, cause))
		return
	}
	writeHTML(w, http.StatusUnauthorized, html)
}

// mountSignIn adds the actions that keep a token in a cookie, and drop it.
func (s *Server) mountSignIn() {
	const longestForm, stay = 16 << 10, 30 * 24 * time.Hour
	setCookie := func(w http.ResponseWriter, r *http.Request, value string, age time.Duration) {
		http.SetCookie(w, &http.Cookie{
			Name: s.cookieName(), Value: value, Path: "/", MaxAge: int(age.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
			Secure: strings.HasPrefix(r.Header.Get("Origin"), "https://"),
		})
	}
	handle := func(path string, do func(http.ResponseWriter, *request) (any, error)) {
		s.mux.HandleFunc("POST "+path, func(w http.ResponseWriter, raw *http.Request) {
			raw.Body = http.MaxBytesReader(w, raw.Body, longestForm)
			r := &request{Request: raw}
			if err := (action{do: func(r *request) (any, error) { return do(w, r) }}).serve(w, r); err != nil {
				writeError(w, r, err)
			}
		})
	}
	handle("/sign-in", func(w http.ResponseWriter, r *request) (any, error) {
		presented := strings.TrimSpace(r.PostFormValue("token"))
		holder, err := s.options.App.TokenHolder(r.Context(), presented)
		if err != nil {
			noteError(w, explain(err))
			return nil, &statusError{http.StatusUnauthorized, token.ErrUnknown}
		}
		noteActor(w, holder.Name)
		setCookie(w, r.Request, presented, stay)
		return localPage(r.PostFormValue("then")), nil
	})
	handle("/sign-out", func(w http.ResponseWriter, r *request) (any, error) {
		setCookie(w, r.Request, "", -time.Second)
		return redirect("/"), nil
	})
}
