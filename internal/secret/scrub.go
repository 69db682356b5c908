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
	// exposed, if set, matches a short value only where it cannot be ordinary text.
	// Messages lose it everywhere.
	exposed *regexp.Regexp
}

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

func remember(variable, value string, k kind) {
	if k == plain {
		return
	}
	rememberParts(variable, value)
	everywhere := distinctive(value, k)
	if !everywhere && (k != credential || len(value) < shortestCredential) {
		return
	}
	remembering.Lock()
	defer remembering.Unlock()
	if slices.ContainsFunc(all(), func(s known) bool { return s.value == value && (s.exposed == nil || !everywhere) }) {
		return
	}
	anchor, spellings := spell(value)
	added := known{value: value, anchor: anchor, spellings: spellings, placeholder: "${" + variable + "}"}
	if !everywhere {
		added.exposed = exposure(value, spellings)
	}
	list := append(slices.Clone(all()), added)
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

// rememberParts remembers the credentials inside a value, which a server may
// echo alone: the token of "Bearer token", and a URL's password and keys.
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
			remember(strings.Trim(s.placeholder, "${}"), token, credential)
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

// Scrub replaces each remembered value, escaped or not, with the ${NAME} that
// it came from. It leaves a word as ordinary as "en" or "ollama" unless it is given
// as a credential, so it is safe on an application's output.
func Scrub(text string) string { return scrub(text, false) }

// ScrubMessage is [Scrub] for an error message, where it also replaces
// credentials that are too ordinary to replace in output.
func ScrubMessage(text string) string { return scrub(text, true) }

func scrub(text string, message bool) string {
	for _, s := range all() {
		switch {
		case !strings.Contains(text, s.anchor):
		case s.exposed == nil || message:
			text = s.spellings.ReplaceAllLiteralString(text, s.placeholder)
		default:
			text = s.exposed.ReplaceAllString(text, "${1}$"+s.placeholder)
		}
	}
	return text
}

// ScrubBytes is [Scrub] for bytes. It never changes data, and returns data
// itself if that holds no secret.
func ScrubBytes(data []byte) []byte {
	for _, s := range all() {
		switch {
		case !bytes.Contains(data, []byte(s.anchor)):
		case s.exposed == nil:
			data = s.spellings.ReplaceAllLiteral(data, []byte(s.placeholder))
		default:
			data = s.exposed.ReplaceAll(data, []byte("${1}$"+s.placeholder))
		}
	}
	return data
}
