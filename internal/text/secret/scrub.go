package secret

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf16"
)

// known is a remembered value.
type known struct {
	value string
	// anchor is a part of the value that no escaping changes. Text without it is
	// passed over at the cost of one substring search.
	anchor      string
	spellings   *regexp.Regexp
	placeholder string
	reach       reach
	// exposed matches an announced value only where it cannot be ordinary text.
	exposed *regexp.Regexp
}

// reach is the set of places where a value is replaced.
type reach int

const (
	// announced is after a word such as "Bearer" or "key=".
	announced reach = 1 << iota
	// inMessages is anywhere in an error message.
	inMessages
	inOutput
	everywhere       = announced | inMessages | inOutput
	nowhere    reach = 0
)

var (
	remembering sync.Mutex
	remembered  atomic.Pointer[[]known] // longest first, and never changed in place
)

func all() []known {
	if list := remembered.Load(); list != nil {
		return *list
	}
	return nil
}

// shortestCredential is the length below which a value would match inside most words.
const shortestCredential = 4

// remember takes a value that the configuration names.
func remember(variable, value string, k kind) {
	rememberAddress(variable, value)
	if k == plain {
		return
	}
	for _, part := range partsOf(variable, value) {
		add(variable, part.value, part.reach)
	}
	rememberParts(variable, value)
	switch {
	case distinctive(value, k):
		add(variable, value, everywhere)
	case k == credential:
		add(variable, value, announced|inMessages)
	}
}

// add has a value replaced by ${name}. A value keeps its first name, and its reach only grows.
func add(name, value string, r reach) {
	if r == nowhere || len(value) < shortestCredential {
		return
	}
	remembering.Lock()
	defer remembering.Unlock()
	list := slices.Clone(all())
	i := slices.IndexFunc(list, func(s known) bool { return s.value == value })
	switch {
	case i < 0:
		anchor, spellings := spell(value)
		i, list = len(list), append(list, known{value: value, anchor: anchor, spellings: spellings, placeholder: placeholder(name)})
	case list[i].reach&r == r:
		return
	}
	s := &list[i]
	s.reach |= r
	if s.reach != everywhere && s.reach&announced != 0 {
		s.exposed = exposure(value, s.spellings)
	}
	slices.SortStableFunc(list, func(a, b known) int { return len(b.value) - len(a.value) })
	remembered.Store(&list)
}

// exposure matches a short credential after a word that announces one, or as a
// word by itself if it mixes letters and digits. The first group is what precedes it.
func exposure(value string, spellings *regexp.Regexp) *regexp.Regexp {
	lead := `(?i:bearer(?: +|%20|\+)|(?:key|token|secret|password|auth|authorization)(?:\\*"?: *\\*"|[=:] *))`
	if isMixed(value) {
		lead = `\\[nt]|\b`
	}
	end := ""
	if alphanumerics.MatchString(value[len(value)-1:]) {
		end = `\b`
	}
	return regexp.MustCompile("(" + lead + ")" + spellings.String() + end)
}

// rememberParts takes the token of "Bearer token", and a URL's password and keys,
// for credentials, however ordinary they look.
func rememberParts(variable, value string) {
	if lead, token, ok := strings.Cut(value, " "); ok && credentialLead.MatchString(lead+" ") {
		remember(variable, token, credential)
	}
	address, err := url.Parse(value)
	if err != nil || address.Host == "" {
		return
	}
	if password, ok := address.User.Password(); ok {
		remember(variable, password, credential)
	}
	for name, values := range address.Query() {
		if credentialLead.MatchString(name + "=") {
			remember(variable, values[0], credential)
		}
	}
}

// Basic returns the token of HTTP's basic authentication. If the password is
// remembered, so is the token, from which anyone could read it.
func Basic(user, password string) string {
	token := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
	for _, s := range all() {
		if s.value == password {
			remember(nameIn(s.placeholder), token, credential)
		}
	}
	return token
}

var (
	alphanumerics = regexp.MustCompile(`[A-Za-z0-9]+`)
	shortEscapes  = map[rune]string{'\n': `|\\+n`, '\r': `|\\+r`, '\t': `|\\+t`, ' ': `|\+`, '&': `|&amp;`, '<': `|&lt;`, '>': `|&gt;`, '"': `|&quot;`}
)

// spell returns the longest run of letters and digits in value, and a pattern
// that matches value with any other character escaped for JSON, a URL or HTML.
func spell(value string) (anchor string, spellings *regexp.Regexp) {
	for _, run := range alphanumerics.FindAllString(value, -1) {
		if len(run) > len(anchor) {
			anchor = run
		}
	}
	var pattern strings.Builder
	for _, r := range value {
		char := string(r)
		if alphanumerics.MatchString(char) {
			pattern.WriteString(char)
			continue
		}
		pattern.WriteString(`(?i:`)
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&pattern, `\\+u%04x`, unit)
		}
		pattern.WriteString(`|`)
		for _, b := range []byte(char) {
			fmt.Fprintf(&pattern, `%%(?:25)?%02x`, b)
		}
		fmt.Fprintf(&pattern, `|&#%d;|&#x%[1]x;|\\*%s%s)`, r, regexp.QuoteMeta(char), shortEscapes[r])
	}
	return anchor, regexp.MustCompile(pattern.String())
}

// Scrub replaces each remembered value, escaped or not, with the ${NAME} that it
// came from, and each well-known kind of key with ${SECRET}. It leaves a word as
// ordinary as "en" or "ollama" unless it is given as a credential, so it is safe on
// an application's output.
func Scrub(text string) string { return scrubShapes(scrub(text, false), keyShapes, nil) }

// ScrubMessage is [Scrub] for an error message, where it also replaces
// credentials that are too ordinary to replace in output.
func ScrubMessage(text string) string { return scrubMessageShapes(scrub(text, true)) }

// scrub replaces the remembered values.
func scrub(text string, message bool) string {
	for _, s := range all() {
		switch {
		case !strings.Contains(text, s.anchor):
		case s.reach == everywhere || message && s.reach&inMessages != 0:
			text = s.spellings.ReplaceAllLiteralString(text, s.placeholder)
		case s.exposed != nil:
			text = s.exposed.ReplaceAllString(text, "${1}$"+s.placeholder)
		}
	}
	return text
}

// ScrubBytes replaces the remembered values as [Scrub] does, and leaves what only
// has the shape of a key. It never changes data, and returns data itself if that
// holds no secret.
func ScrubBytes(data []byte) []byte { return scrubBytes(data, nil) }

func scrubBytes(data []byte, w *Watch) []byte {
	for _, s := range all() {
		if !bytes.Contains(data, []byte(s.anchor)) {
			continue
		}
		before := data
		switch {
		case s.reach == everywhere:
			data = s.spellings.ReplaceAllLiteral(data, []byte(s.placeholder))
		case s.exposed != nil:
			data = s.exposed.ReplaceAll(data, []byte("${1}$"+s.placeholder))
		}
		if !bytes.Equal(data, before) {
			w.note(s.placeholder)
		}
	}
	return data
}
