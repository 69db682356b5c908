package web

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
)

// keyParameter carries the key in the link that opens a server which is not shared.
const keyParameter = "key"

var errNoKey = &statusError{http.StatusUnauthorized,
	errors.New("this needs the key in the link that was printed when the server started: open that link, or send the key as a bearer token")}

// KeyedLink returns the address of a server, with its key if it has one.
func KeyedLink(host, key string) string {
	return strings.TrimSuffix("http://"+host+query("/", keyParameter, key), "/")
}

func bearerToken(r *http.Request) string {
	token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	return token
}

func (s *Server) isKey(presented string) bool {
	return subtle.ConstantTimeCompare([]byte(presented), []byte(s.options.Key)) == 1
}

// keyCookieName differs from that of a token, so that neither replaces the other.
func (s *Server) keyCookieName() string { return s.cookieName() + "-key" }

// hasKey reports whether a request carries the key, in its address, a header or a cookie.
func (s *Server) hasKey(r *http.Request) bool {
	presented := []string{r.URL.Query().Get(keyParameter), bearerToken(r)}
	for _, cookie := range r.CookiesNamed(s.keyCookieName()) {
		presented = append(presented, cookie.Value)
	}
	return slices.ContainsFunc(presented, s.isKey)
}

// keepKey moves the key of a request that was let in from its address to a cookie, so that
// no link on the page holds it. It reports whether it sent a browser on to the bare address.
func (s *Server) keepKey(w http.ResponseWriter, r *http.Request) (redirected bool) {
	const stay = 365 * 24 * time.Hour
	values := r.URL.Query()
	if s.options.Shared || s.options.Key == "" || !values.Has(keyParameter) {
		return false
	}
	http.SetCookie(w, &http.Cookie{
		Name: s.keyCookieName(), Value: s.options.Key, Path: "/", MaxAge: int(stay.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
	values.Del(keyParameter)
	r.URL.RawQuery = values.Encode()
	if r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Dest") != "document" {
		return false
	}
	http.Redirect(w, r, string(localPage(r.URL.RequestURI())), http.StatusSeeOther)
	return true
}
